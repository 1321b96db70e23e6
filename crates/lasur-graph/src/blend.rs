//! Every way that one picture meets another: Compositing and Blending's modes and operators, and WebGL's functions.

use std::array::from_fn;

use lasur_css::{BlendMode, CompositeOperator};
use lasur_ir::{Builder, Value};

use crate::colour::Colour;

/// How a source meets its backdrop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    /// The mode mixes the colours where both are present, and the operator says which parts remain.
    Css(BlendMode, CompositeOperator),
    /// As a WebGL draw does, on premultiplied values.
    Gl(GlBlend),
}

impl Blend {
    /// The source simply lies on top.
    pub const OVER: Self = Self::Css(BlendMode::Normal, CompositeOperator::SourceOver);
}

/// The state that `blendFuncSeparate` and `blendEquationSeparate` set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlBlend {
    /// For red, green and blue.
    pub colour: GlFunction,
    /// For alpha.
    pub alpha: GlFunction,
}

/// `equation(source * source factor, destination * destination factor)`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlFunction {
    /// How the two terms combine.
    pub equation: Equation,
    /// The source's factor.
    pub source: Factor,
    /// The destination's factor.
    pub destination: Factor,
}

impl GlBlend {
    /// `blendFunc`
    pub fn func(source: Factor, destination: Factor) -> Self {
        Self::func_separate(source, destination, source, destination)
    }

    /// `blendFuncSeparate`
    pub fn func_separate(source: Factor, destination: Factor, source_alpha: Factor, destination_alpha: Factor) -> Self {
        let adding = |source, destination| GlFunction { equation: Equation::Add, source, destination };
        Self { colour: adding(source, destination), alpha: adding(source_alpha, destination_alpha) }
    }

    /// `blendEquation`
    pub fn equation(self, equation: Equation) -> Self {
        Self { colour: GlFunction { equation, ..self.colour }, alpha: GlFunction { equation, ..self.alpha } }
    }
}

/// A WebGL blend equation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Equation {
    /// `FUNC_ADD`
    Add,
    /// `FUNC_SUBTRACT`: the source's term less the destination's.
    Subtract,
    /// `FUNC_REVERSE_SUBTRACT`
    ReverseSubtract,
    /// `MIN`, which ignores the factors.
    Min,
    /// `MAX`, which ignores the factors.
    Max,
}

/// A WebGL blend factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Factor {
    /// `ZERO`
    Zero,
    /// `ONE`
    One,
    /// `SRC_COLOR`
    SrcColor,
    /// `ONE_MINUS_SRC_COLOR`
    OneMinusSrcColor,
    /// `DST_COLOR`
    DstColor,
    /// `ONE_MINUS_DST_COLOR`
    OneMinusDstColor,
    /// `SRC_ALPHA`
    SrcAlpha,
    /// `ONE_MINUS_SRC_ALPHA`
    OneMinusSrcAlpha,
    /// `DST_ALPHA`
    DstAlpha,
    /// `ONE_MINUS_DST_ALPHA`
    OneMinusDstAlpha,
    /// `SRC_ALPHA_SATURATE`
    SrcAlphaSaturate,
    /// The `CONSTANT_*` factors: the 8-bit red, green, blue and alpha that they would give.
    Constant([u8; 4]),
}

impl Factor {
    fn of(self, b: &Builder, channel: usize, source: [Value; 4], destination: [Value; 4]) -> Value {
        match self {
            Self::Zero => b.value(0.0),
            Self::One => b.value(1.0),
            Self::SrcColor => source[channel],
            Self::OneMinusSrcColor => b.sub(1.0, source[channel]),
            Self::DstColor => destination[channel],
            Self::OneMinusDstColor => b.sub(1.0, destination[channel]),
            Self::SrcAlpha => source[3],
            Self::OneMinusSrcAlpha => b.sub(1.0, source[3]),
            Self::DstAlpha => destination[3],
            Self::OneMinusDstAlpha => b.sub(1.0, destination[3]),
            Self::SrcAlphaSaturate if channel == 3 => b.value(1.0),
            Self::SrcAlphaSaturate => b.min(source[3], b.sub(1.0, destination[3])),
            Self::Constant(colour) => b.value(f32::from(colour[channel]) / 255.0),
        }
    }
}

/// A Porter-Duff operator is a pair of blend factors.
fn factors(operator: CompositeOperator) -> GlBlend {
    use Factor::*;
    let (source, destination) = match operator {
        CompositeOperator::Clear => (Zero, Zero),
        CompositeOperator::Copy => (One, Zero),
        CompositeOperator::Destination => (Zero, One),
        CompositeOperator::SourceOver => (One, OneMinusSrcAlpha),
        CompositeOperator::DestinationOver => (OneMinusDstAlpha, One),
        CompositeOperator::SourceIn => (DstAlpha, Zero),
        CompositeOperator::DestinationIn => (Zero, SrcAlpha),
        CompositeOperator::SourceOut => (OneMinusDstAlpha, Zero),
        CompositeOperator::DestinationOut => (Zero, OneMinusSrcAlpha),
        CompositeOperator::SourceAtop => (DstAlpha, OneMinusSrcAlpha),
        CompositeOperator::DestinationAtop => (OneMinusDstAlpha, SrcAlpha),
        CompositeOperator::Xor => (OneMinusDstAlpha, OneMinusSrcAlpha),
        CompositeOperator::PlusLighter => (One, One),
    };
    GlBlend::func(source, destination)
}

pub(crate) fn composite(b: &Builder, blend: Blend, source: Colour, backdrop: Colour) -> Colour {
    let (mut over, under) = (source.premultiplied(b), backdrop.premultiplied(b));
    let functions = match blend {
        Blend::Gl(functions) => functions,
        Blend::Css(mode, operator) => {
            if mode != BlendMode::Normal {
                let [top, bottom] =
                    [source, backdrop].map(|colour| colour.straight(b)).map(|[red, green, blue, _]| [red, green, blue]);
                let (both, alone) = (b.mul(over[3], under[3]), b.sub(1.0, under[3]));
                for (channel, mixed) in over.iter_mut().zip(mix(b, mode, bottom, top)) {
                    *channel = b.fma(mixed, both, b.mul(*channel, alone));
                }
            }
            factors(operator)
        }
    };
    let result = from_fn(|channel| {
        let GlFunction { equation, source, destination } =
            if channel == 3 { functions.alpha } else { functions.colour };
        let first = b.mul(over[channel], source.of(b, channel, over, under));
        let second = b.mul(under[channel], destination.of(b, channel, over, under));
        b.saturate(match equation {
            Equation::Add => b.add(first, second),
            Equation::Subtract => b.sub(first, second),
            Equation::ReverseSubtract => b.sub(second, first),
            Equation::Min => b.min(over[channel], under[channel]),
            Equation::Max => b.max(over[channel], under[channel]),
        })
    });
    let stays_opaque =
        functions == factors(CompositeOperator::SourceOver) && b.constant_of(under[3]) == Some(1f32.to_bits());
    if stays_opaque {
        Colour::Straight([result[0], result[1], result[2], under[3]])
    } else {
        Colour::Premultiplied(result)
    }
}

type Rgb = [Value; 3];

/// The specification's function B, of straight colours.
fn mix(b: &Builder, mode: BlendMode, backdrop: Rgb, source: Rgb) -> Rgb {
    let each =
        |function: &dyn Fn(Value, Value) -> Value| from_fn(|channel| function(backdrop[channel], source[channel]));
    let screen = |under, over| b.sub(b.add(under, over), b.mul(under, over));
    let hard_light = |under, over| {
        let twice = b.add(over, over);
        b.select(b.less_equal(over, 0.5), b.mul(under, twice), screen(under, b.sub(twice, 1.0)))
    };
    // Nothing over nothing is 0 here, which `saturate` makes of a NaN.
    let dodge = |under, over| b.saturate(b.div(under, b.sub(1.0, over)));
    match mode {
        BlendMode::Normal => source,
        BlendMode::Multiply => each(&|under, over| b.mul(under, over)),
        BlendMode::Screen => each(&screen),
        BlendMode::Overlay => each(&|under, over| hard_light(over, under)),
        BlendMode::Darken => each(&|under, over| b.min(under, over)),
        BlendMode::Lighten => each(&|under, over| b.max(under, over)),
        BlendMode::ColorDodge => each(&dodge),
        BlendMode::ColorBurn => each(&|under, over| b.sub(1.0, dodge(b.sub(1.0, under), b.sub(1.0, over)))),
        BlendMode::HardLight => each(&hard_light),
        BlendMode::SoftLight => each(&|under, over| {
            let dark = b.mul(b.fma(b.fma(under, 16.0, -12.0), under, 4.0), under);
            let lightest = b.select(b.less_equal(under, 0.25), dark, b.sqrt(under));
            let range = b.select(b.less_equal(over, 0.5), b.mul(under, b.sub(1.0, under)), b.sub(lightest, under));
            b.fma(b.fma(over, 2.0, -1.0), range, under)
        }),
        BlendMode::Difference => each(&|under, over| b.abs(b.sub(under, over))),
        BlendMode::Exclusion => each(&|under, over| b.sub(screen(under, over), b.mul(under, over))),
        BlendMode::Hue => with_luminosity(b, with_saturation(b, source, backdrop), backdrop),
        BlendMode::Saturation => with_luminosity(b, with_saturation(b, backdrop, source), backdrop),
        BlendMode::Color => with_luminosity(b, source, backdrop),
        BlendMode::Luminosity => with_luminosity(b, backdrop, source),
    }
}

/// The least and the greatest channel.
fn extremes(b: &Builder, [red, green, blue]: Rgb) -> (Value, Value) {
    (b.min(b.min(red, green), blue), b.max(b.max(red, green), blue))
}

fn with_saturation(b: &Builder, colour: Rgb, like: Rgb) -> Rgb {
    let ((least, greatest), (low, high)) = (extremes(b, colour), extremes(b, like));
    // Unpremultiplying may leave a grey's channels a rounding apart, which must not become a hue.
    let spread = b.sub(greatest, least);
    let scale = b.select(b.less(1e-6, spread), b.div(b.sub(high, low), spread), 0.0);
    colour.map(|channel| b.mul(b.sub(channel, least), scale))
}

fn with_luminosity(b: &Builder, colour: Rgb, like: Rgb) -> Rgb {
    let luminosity = |colour: Rgb| b.dot(&colour, &[0.3, 0.59, 0.11].map(|weight| b.value(weight)));
    let (own, wanted) = (luminosity(colour), luminosity(like));
    let chroma = colour.map(|channel| b.sub(channel, own));
    // As much of the chroma as keeps every channel between 0 and 1.
    let (least, greatest) = extremes(b, chroma);
    let room = b.min(b.div(wanted, b.abs(least)), b.div(b.sub(1.0, wanted), b.abs(greatest)));
    chroma.map(|channel| b.fma(channel, b.saturate(room), wanted))
}
