//! What the parsers return.

use lasur_diagnostic::Location;
use lasur_ir::{Filter, Wrap};

/// One step of a filter.
#[derive(Clone, Debug, PartialEq)]
pub enum Function {
    /// `brightness()`, `sepia()` and their like.
    Colour(ColourFunction),
    /// `custom()`.
    Custom(Custom),
}

/// A standard function that changes each pixel by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourFunction {
    /// Which function it is.
    pub kind: ColourKind,
    /// A finite factor, already clamped as CSS says; degrees for [`ColourKind::HueRotate`].
    pub amount: f32,
}

/// The name of a [`ColourFunction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColourKind {
    /// `brightness()`, from 0 up.
    Brightness,
    /// `contrast()`, from 0 up.
    Contrast,
    /// `grayscale()`, from 0 to 1.
    Grayscale,
    /// `hue-rotate()`, by any angle.
    HueRotate,
    /// `invert()`, from 0 to 1.
    Invert,
    /// `opacity()`, from 0 to 1.
    Opacity,
    /// `saturate()`, from 0 up.
    Saturate,
    /// `sepia()`, from 0 to 1.
    Sepia,
}

/// A fragment shader with values for its uniforms.
#[derive(Clone, Debug, PartialEq)]
pub struct Custom {
    /// Where the shader is.
    pub shader: Url,
    /// In the order written. Of a repeated name only the last is kept.
    pub parameters: Vec<Parameter>,
    /// The whole of `custom(...)`.
    pub location: Location,
}

/// A reference to a file, not yet resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    /// The path itself: quotes are gone, and the escapes of `url()`, such as `%20`, are decoded.
    pub text: String,
    /// Where it was written.
    pub location: Location,
}

/// A value for one uniform.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// The uniform, or a path into it such as `balls[1].radius`.
    pub name: String,
    /// What it is set to.
    pub value: Value,
    /// Where the name was written.
    pub location: Location,
}

/// What a uniform can be set to. Numbers are finite, and lists are not empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `1 2 3` or `vec3(1, 2, 3)`. Every 32-bit integer is exact.
    Numbers(Vec<f64>),
    /// `true false`.
    Booleans(Vec<bool>),
    /// `array(1, 2, 3)`.
    Array(Vec<f64>),
    /// `mat2()`, `mat3()` or `mat4()`.
    Matrix {
        /// The number of columns, and of rows.
        order: usize,
        /// Column by column.
        values: Vec<f64>,
    },
    /// Straight sRGB and alpha, from 0 to 1.
    Colour([f32; 4]),
    /// A sampler's image, how it is read, or both.
    Texture(Texture),
}

/// A sampler's value. What is `None` was not chosen, and stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texture {
    /// The image.
    pub url: Option<Url>,
    /// What lies beyond its edges, in x and in y.
    pub wrap: Option<[Wrap; 2]>,
    /// How it is read between texels.
    pub filter: Option<Filter>,
}
