//! The code that turns a video's samples into sRGB and back. A pixel is luma, blue and red chroma, and alpha.

use lasur_ir::{Builder, Value};

use crate::colour::Colour;
use crate::real::Code;
use crate::{Primaries, Transfer, YuvFormat, YuvMatrix, encode_srgb};

/// From linear light to that of sRGB, by rows.
const FROM_P3: [[f32; 3]; 3] = [
    [1.224_940_2, -0.224_940_18, 0.0],
    [-0.042_056_955, 1.042_056_9, 0.0],
    [-0.019_637_555, -0.078_636_04, 1.098_273_6],
];
const FROM_BT2020: [[f32; 3]; 3] = [
    [1.660_491, -0.587_641_1, -0.072_849_86],
    [-0.124_550_47, 1.132_899_9, -0.008_349_423],
    [-0.018_150_764, -0.100_578_9, 1.118_729_7],
];

/// A format's numbers, as ITU-T H.273 gives them.
struct Levels {
    /// The weights of red, green and blue in luma.
    weights: [f32; 3],
    /// The greatest sample.
    full: f32,
    /// The sample for no luma, and how far above it white is.
    luma: [f32; 2],
    /// The sample for no chroma, and the span from least to most.
    chroma: [f32; 2],
}

impl YuvFormat {
    fn levels(self) -> Levels {
        let [red, blue] = match self.matrix {
            YuvMatrix::Bt601 => [0.299, 0.114],
            YuvMatrix::Bt709 => [0.2126, 0.0722],
            YuvMatrix::Bt2020 => [0.2627, 0.0593],
        };
        let (unit, full) = (f32::from(1_u16 << (self.bits - 8)), self.full() as f32);
        let [black, luma, chroma] =
            if self.full_range { [0.0, full, full] } else { [16.0, 219.0, 224.0].map(|level| level * unit) };
        Levels { weights: [red, 1.0 - red - blue, blue], full, luma: [black, luma], chroma: [128.0 * unit, chroma] }
    }

    /// A pixel, which it reads as inputs of the program. `opaque` says that alpha need not be read.
    pub(crate) fn load(self, b: &Builder, opaque: bool) -> Colour {
        let Levels { weights: [of_red, of_green, of_blue], full, luma, chroma } = self.levels();
        let words = self.depth().inputs(b);
        let sample = |channel| self.depth().stored(b, &words, channel);
        let grey = b.fma(sample(0), 1.0 / luma[1], -luma[0] / luma[1]);
        let [towards_blue, towards_red] = [1, 2].map(|channel| b.sub(sample(channel), chroma[0]));
        let [to_red, to_blue] = [of_red, of_blue].map(|weight| 2.0 * (1.0 - weight) / chroma[1]);
        let green = b.fma(towards_red, -to_red * of_red / of_green, grey);
        let green = b.fma(towards_blue, -to_blue * of_blue / of_green, green);
        let signal = [b.fma(towards_red, to_red, grey), green, b.fma(towards_blue, to_blue, grey)];
        let [red, green, blue] = self.to_srgb(b, signal.map(|channel| b.saturate(channel)));
        Colour::Straight([
            red,
            green,
            blue,
            if opaque { b.value(1.0) } else { b.saturate(b.mul(sample(3), 1.0 / full)) },
        ])
    }

    fn to_srgb(self, b: &Builder, signal: [Value; 3]) -> [Value; 3] {
        let gamut = match self.primaries {
            Primaries::Srgb if self.transfer == Transfer::Srgb => return signal,
            Primaries::Srgb => None,
            Primaries::P3 => Some(FROM_P3),
            Primaries::Bt2020 => Some(FROM_BT2020),
        };
        let light = signal.map(|channel| self.transfer.to_linear(Code(b, channel)).1);
        let light = gamut.map_or(light, |rows| rows.map(|row| b.dot(&light, &row.map(|weight| b.value(weight)))));
        let shown = self.transfer.tone_map(light.map(|channel| Code(b, channel)));
        shown.map(|channel| b.saturate(encode_srgb(Code(b, b.saturate(channel.1))).1))
    }

    /// A pixel's words, with sRGB's primaries and curve. Without an alpha plane, it lies on black.
    pub(crate) fn pack(self, b: &Builder, colour: Colour) -> Vec<Value> {
        let Levels { weights, full, luma, chroma } = self.levels();
        let [red, green, blue, alpha] = if self.alpha { colour.straight(b) } else { colour.premultiplied(b) };
        let grey = b.dot(&[red, green, blue], &weights.map(|weight| b.value(weight)));
        let towards = |channel, weight: f32| {
            b.fma(b.sub(channel, grey), chroma[1] / (2.0 * (1.0 - weight) * full), chroma[0] / full)
        };
        let samples = [
            b.fma(grey, luma[1] / full, luma[0] / full),
            towards(blue, weights[2]),
            towards(red, weights[0]),
            if self.alpha { alpha } else { b.value(0.0) },
        ];
        self.depth().pack_with_full(b, samples, self.full())
    }
}
