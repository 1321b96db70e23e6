//! The values that uniforms are set to, and fitting them to a uniform's type.

use std::str::FromStr;

use glam::{Mat2, Mat3, Mat4, Vec2, Vec3, Vec4};
use lasur_glsl::{Scalar, Shape};
use lasur_graph::Image;

use crate::{Colour, Error, ErrorKind, Formula, Picture, Text};

/// What a uniform is set to. Numbers, booleans, arrays, vectors, colours, pictures and text all convert to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// Any value as `custom()` spells it, or for a sampler a path, keywords or both.
    Text(String),
    /// A scalar, a vector, a matrix column by column, or an array of these.
    Numbers(Vec<f64>),
    /// A `bool`, a `bvec` or an array of these.
    Booleans(Vec<bool>),
    /// A `vec3` or a `vec4`.
    Colour(Colour),
    /// A sampler's image. Set the same name to keywords as well, to choose how it is read.
    Picture(Picture),
    /// Words that are drawn for a sampler.
    Lettering(Text),
}

macro_rules! conversions {
    ($($from:ty => $convert:expr,)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    &str => |text: &str| Self::Text(text.into()),
    String => Self::Text,
    f64 => |number| Self::from([number]),
    f32 => |number| Self::from([number]),
    i32 => |number| Self::from([number]),
    u32 => |number| Self::from([number]),
    Vec<f64> => Self::Numbers,
    bool => |boolean| Self::Booleans(vec![boolean]),
    Vec<bool> => Self::Booleans,
    Colour => Self::Colour,
    Picture => Self::Picture,
    Image => |image: Image| Self::Picture(image.into()),
    Formula => |formula: Formula| Self::Picture(formula.into()),
    Text => Self::Lettering,
    Vec2 => |vector: Vec2| Self::from(vector.to_array()),
    Vec3 => |vector: Vec3| Self::from(vector.to_array()),
    Vec4 => |vector: Vec4| Self::from(vector.to_array()),
    Mat2 => |matrix: Mat2| Self::from(matrix.to_cols_array()),
    Mat3 => |matrix: Mat3| Self::from(matrix.to_cols_array()),
    Mat4 => |matrix: Mat4| Self::from(matrix.to_cols_array()),
}

impl<T: Into<f64>, const N: usize> From<[T; N]> for Value {
    fn from(numbers: [T; N]) -> Self {
        Self::Numbers(numbers.map(Into::into).into())
    }
}

impl Value {
    /// For what is not a sampler.
    pub(crate) fn parsed(&self, name: &str) -> Result<lasur_css::Value, Error> {
        match self {
            Self::Text(text) => lasur_css::parse_value(&lasur_diagnostic::SourceText::new(name, text))
                .map_err(|mistakes| Error::of(ErrorKind::Parameter, mistakes)),
            Self::Numbers(numbers) => Ok(lasur_css::Value::Numbers(numbers.clone())),
            Self::Booleans(booleans) => Ok(lasur_css::Value::Booleans(booleans.clone())),
            Self::Colour(colour) => Ok(lasur_css::Value::Colour(colour.0)),
            Self::Picture(_) | Self::Lettering(_) => {
                Err(Error::new(ErrorKind::Parameter, format!("`{name}` is not a sampler")))
            }
        }
    }
}

/// A value for every uniform of one name. It parses from `NAME=VALUE`.
#[derive(Clone, Debug)]
pub struct Setting {
    /// A uniform, an array of them, or a path such as `balls[1].radius`.
    pub name: String,
    /// Its value.
    pub value: Value,
}

impl FromStr for Setting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, value) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or_else(|| {
            Error::usage(format!("`{text}` is not NAME=VALUE")).with_hint("write it as in `amount=0.5`")
        })?;
        Ok(Self { name: name.trim().into(), value: value.into() })
    }
}

/// A uniform, or the elements of an array, that a value is for.
pub(crate) struct Target<'a> {
    pub name: &'a str,
    pub shape: Shape,
    /// `None` unless it is an array.
    pub length: Option<usize>,
    pub is_mouse: bool,
}

impl Target<'_> {
    fn refuse(&self, problem: impl std::fmt::Display) -> Error {
        let length = self.length.map(|length| format!("[{length}]")).unwrap_or_default();
        Error::new(ErrorKind::Parameter, format!("`{}` has the type `{}{length}`, {problem}", self.name, self.shape))
    }

    /// The words of its first elements, or of all. Interpolation may have left numbers that it cannot hold exactly.
    pub fn nearest_words(&self, value: &lasur_css::Value, css_size: [f32; 2]) -> Vec<u32> {
        let scalar = self.shape.scalar;
        let nearest = |number: f64| match scalar {
            Scalar::Float => number.clamp(f32::MIN.into(), f32::MAX.into()),
            Scalar::Int => (number + 0.5).floor().clamp(i32::MIN.into(), i32::MAX.into()),
            Scalar::Uint => number.round().clamp(0.0, u32::MAX.into()),
            Scalar::Bool => f64::from(number >= 0.5),
        };
        self.numbers(value, css_size).into_iter().flatten().map(|number| scalar.word(nearest(number))).collect()
    }

    /// Checks that a value is for its first elements, or for all.
    pub fn check(&self, value: &lasur_css::Value) -> Result<(), Error> {
        let numbers = self.numbers(value, [1.0; 2])?;
        let numbers = if matches!(value, lasur_css::Value::Transform(_)) { vec![0.0; numbers.len()] } else { numbers };
        let (each, given) = (self.shape.components(), numbers.len());
        let most = each * self.length.unwrap_or(1);
        if !(1..=most).contains(&given) || given % each != 0 {
            let wanted = match (self.length, each) {
                (None, 1) => "1 value".into(),
                (None, _) => format!("{each} values"),
                (Some(_), 1) => format!("up to {most} values"),
                (Some(_), _) => format!("up to {most} values, {each} for each element"),
            };
            let error = self.refuse(format!("and takes {wanted}, not {given}"));
            return Err(match numbers[..] {
                [number] if !self.shape.is_matrix() && self.length.is_none() && self.shape.scalar != Scalar::Bool => {
                    error.with_hint(format!("`{}({number})` gives them all the same value", self.shape))
                }
                _ => error,
            });
        }
        numbers.into_iter().try_for_each(|number| self.check_number(number))
    }

    fn numbers(&self, value: &lasur_css::Value, css_size: [f32; 2]) -> Result<Vec<f64>, Error> {
        use lasur_css::Value::{Array, Booleans, Colour, Label, Matrix, Numbers, Texture, Transform};
        let Shape { scalar, columns, rows } = self.shape;
        match value {
            // A position alone is a pointer whose button is not held.
            Numbers(position) if self.is_mouse && position.len() == 2 => {
                Ok(position.iter().copied().chain([0.0; 2]).take(self.shape.components()).collect())
            }
            Transform(list) if [columns, rows] == [4; 2] => Ok(list.uniform(css_size).map(f64::from).into()),
            Transform(_) => Err(self.refuse("and cannot take a transform, which is a `mat4`")),
            Numbers(numbers) | Array(numbers) => Ok(numbers.clone()),
            Booleans(booleans) if scalar == Scalar::Bool => Ok(booleans.iter().copied().map(f64::from).collect()),
            Booleans(_) => Err(self.refuse("and cannot take `true` or `false`")),
            Matrix { order, values } if [columns, rows].map(usize::from) == [*order; 2] => Ok(values.clone()),
            Matrix { order, .. } => Err(self.refuse(format!("and cannot take a `mat{order}`"))),
            Colour(_) if (scalar, columns) != (Scalar::Float, 1) || rows < 3 => {
                Err(self.refuse("and cannot take a colour"))
            }
            Colour([.., alpha]) if rows == 3 && *alpha < 1.0 => {
                Err(self.refuse("and has no room for a colour's alpha"))
            }
            Colour(colour) => Ok(colour[..rows.into()].iter().copied().map(f64::from).collect()),
            Texture(_) => Err(self.not_a_sampler()),
            Label { mistake, .. } => Err(Error::of(ErrorKind::Compile, (**mistake).clone())),
        }
    }

    pub fn not_a_sampler(&self) -> Error {
        self.refuse("and is not a sampler")
    }

    fn check_number(&self, number: f64) -> Result<(), Error> {
        let scalar = self.shape.scalar;
        let word = scalar.word(number);
        let wanted = match scalar {
            Scalar::Float if scalar.number(word).is_finite() => return Ok(()),
            Scalar::Float => "numbers that fit in 32 bits".into(),
            _ if scalar.number(word) == number => return Ok(()),
            Scalar::Int => format!("whole numbers from {} to {}", i32::MIN, i32::MAX),
            Scalar::Uint => format!("whole numbers from 0 to {}", u32::MAX),
            Scalar::Bool => "`true`, `false`, 1 or 0".into(),
        };
        let given = if number.abs() < 1e15 { number.to_string() } else { format!("{number:e}") };
        Err(self.refuse(format!("and takes {wanted}, not {given}")))
    }
}
