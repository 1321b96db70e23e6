//! The CSS colour functions, as the Filter Effects specification defines them on straight sRGB.

use std::array::from_fn;

use lasur_css::{ColourFunction, ColourKind};
use lasur_ir::{Builder, Compound, Value};

use crate::colour::{Colour, map_rgb};

type Matrix = [[f32; 3]; 3];

const GREY: Matrix = [[0.2126, 0.7152, 0.0722]; 3];
/// `saturate()` and `hue-rotate()` have weights of their own, with one digit less.
const ROUNDED_GREY: Matrix = [[0.213, 0.715, 0.072]; 3];
const SEPIA: Matrix = [[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]];
const QUARTER_TURN: Matrix = [[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]];

/// Any greater factor gives the same picture, until it overflows.
const MAX_FACTOR: f32 = 1e30;

/// The uniform that [`apply`] takes for a function.
pub(crate) fn amount(function: ColourFunction) -> f32 {
    match function.kind {
        ColourKind::HueRotate => (function.amount % 360.0).to_radians(),
        _ => function.amount.min(MAX_FACTOR),
    }
}

/// Each function clamps its result, so a chain's matrices cannot be merged.
pub(crate) fn apply(b: &Builder, kind: ColourKind, amount: Value, colour: Colour) -> Colour {
    let channels = colour.straight(b);
    // From `base` at 0 to the identity at 1.
    let towards_identity = |base: Matrix, share: Value| -> [[Value; 3]; 3] {
        from_fn(|row| from_fn(|column| b.fma(share, f32::from(row == column) - base[row][column], base[row][column])))
    };
    let transform = |matrix: [[Value; 3]; 3]| {
        let [red, green, blue, alpha] = channels;
        let [red, green, blue] =
            matrix.map(|row| b.saturate(b.fma(blue, row[2], b.fma(green, row[1], b.mul(red, row[0])))));
        [red, green, blue, alpha]
    };
    Colour::Straight(match kind {
        ColourKind::Brightness => map_rgb(channels, |channel| b.saturate(b.mul(channel, amount))),
        ColourKind::Contrast => map_rgb(channels, |channel| b.saturate(b.fma(b.sub(channel, 0.5), amount, 0.5))),
        ColourKind::Invert => map_rgb(channels, |channel| b.saturate(b.fma(channel, b.fma(amount, -2.0, 1.0), amount))),
        ColourKind::Grayscale => transform(towards_identity(GREY, b.sub(1.0, amount))),
        ColourKind::Sepia => transform(towards_identity(SEPIA, b.sub(1.0, amount))),
        ColourKind::Saturate => {
            // Not as a matrix, whose huge entries would fail to cancel on a grey.
            let ([red, green, blue, _], [_, to_green, to_blue]) = (channels, ROUNDED_GREY[0]);
            let grey = b.fma(b.sub(blue, red), to_blue, b.fma(b.sub(green, red), to_green, red));
            map_rgb(channels, |channel| b.saturate(b.fma(b.sub(channel, grey), amount, grey)))
        }
        ColourKind::HueRotate => {
            let [cosine, sine] = [Compound::Cos, Compound::Sin].map(|function| b.op(function, &[amount]));
            let faded = towards_identity(ROUNDED_GREY, cosine);
            transform(from_fn(|row| from_fn(|column| b.fma(sine, QUARTER_TURN[row][column], faded[row][column]))))
        }
        ColourKind::Opacity => {
            return match colour {
                Colour::Straight([red, green, blue, alpha]) => {
                    Colour::Straight([red, green, blue, b.mul(alpha, amount)])
                }
                Colour::Premultiplied(channels) | Colour::Data(channels) => {
                    Colour::Premultiplied(channels.map(|channel| b.mul(channel, amount)))
                }
            };
        }
    })
}

pub(crate) fn gamma(b: &Builder, [amplitude, exponent, offset]: [Value; 3], colour: Colour) -> Colour {
    let curve = |channel| b.saturate(b.fma(b.op(Compound::Pow, &[channel, exponent]), amplitude, offset));
    Colour::Straight(map_rgb(colour.straight(b), curve))
}

pub(crate) fn sharpen(b: &Builder, [amount, threshold]: [Value; 2], colour: Colour, blurred: Colour) -> Colour {
    let (sharp, soft) = (colour.straight(b), blurred.straight(b));
    let [red, green, blue] = from_fn(|channel| {
        let detail = b.sub(sharp[channel], soft[channel]);
        // A thousandth of a level makes up for rounding, so that a difference of just the threshold counts.
        let counts = b.less_equal(b.sub(threshold, 4e-6), b.abs(detail));
        b.saturate(b.fma(b.select(counts, detail, 0.0), amount, sharp[channel]))
    });
    Colour::Straight([red, green, blue, sharp[3]])
}
