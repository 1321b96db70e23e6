//! Numbers with units.

use std::f64::consts::PI;

use cssparser::Token;
use lasur_diagnostic::Diagnostic;

use crate::mistakes::suggest;
use crate::tree::{Node, look_up};

/// The power of each base type, as CSS's typed arithmetic counts them: `1deg * 1s / 1s` is an angle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type([i64; 6]);

impl Type {
    pub const NUMBER: Self = Self([0; 6]);
    pub const PERCENTAGE: Self = Self::base(0);
    pub const ANGLE: Self = Self::base(1);
    pub const LENGTH: Self = Self::base(2);
    pub const TIME: Self = Self::base(3);
    const FREQUENCY: Self = Self::base(4);
    const RESOLUTION: Self = Self::base(5);

    const fn base(index: usize) -> Self {
        let mut powers = [0; 6];
        powers[index] = 1;
        Self(powers)
    }

    /// This type, multiplied by `other` to the given power.
    pub fn times(self, other: Self, power: i64) -> Self {
        Self(std::array::from_fn(|base| self.0[base] + power * other.0[base]))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::NUMBER => "a number",
            Self::PERCENTAGE => "a percentage",
            Self::ANGLE => "an angle",
            Self::LENGTH => "a length",
            Self::TIME => "a time",
            Self::FREQUENCY => "a frequency",
            Self::RESOLUTION => "a resolution",
            _ => "a product of units",
        }
    }
}

const UNITS: &[(&str, (Type, f64))] = &[
    ("deg", (Type::ANGLE, 1.0)),
    ("grad", (Type::ANGLE, 0.9)),
    ("rad", (Type::ANGLE, 180.0 / PI)),
    ("turn", (Type::ANGLE, 360.0)),
    ("px", (Type::LENGTH, 1.0)),
    ("in", (Type::LENGTH, 96.0)),
    ("cm", (Type::LENGTH, 96.0 / 2.54)),
    ("mm", (Type::LENGTH, 96.0 / 25.4)),
    ("q", (Type::LENGTH, 96.0 / 101.6)),
    ("pt", (Type::LENGTH, 96.0 / 72.0)),
    ("pc", (Type::LENGTH, 16.0)),
    ("em", (Type::LENGTH, 16.0)),
    ("rem", (Type::LENGTH, 16.0)),
    ("s", (Type::TIME, 1.0)),
    ("ms", (Type::TIME, 0.001)),
    ("hz", (Type::FREQUENCY, 1.0)),
    ("khz", (Type::FREQUENCY, 1000.0)),
    ("dppx", (Type::RESOLUTION, 1.0)),
    ("x", (Type::RESOLUTION, 1.0)),
    ("dpi", (Type::RESOLUTION, 1.0 / 96.0)),
    ("dpcm", (Type::RESOLUTION, 2.54 / 96.0)),
];

/// A value in its type's first unit, such as degrees. `50%` holds 50.
#[derive(Clone, Copy)]
pub struct Quantity {
    pub value: f64,
    pub kind: Type,
}

impl Quantity {
    pub fn number(value: f64) -> Self {
        Self { value, kind: Type::NUMBER }
    }

    /// A number, percentage or dimension as written. `what` is wanted here, should it be none of them.
    pub fn literal(node: &Node, what: &str) -> Result<Self, Diagnostic> {
        let (kind, scale) = match &node.token {
            Token::Number { .. } => (Type::NUMBER, 1.0),
            Token::Percentage { .. } => (Type::PERCENTAGE, 1.0),
            Token::Dimension { unit, .. } => look_up(UNITS, unit).ok_or_else(|| {
                let otherwise = "use a unit such as `px`, `em`, `deg`, `turn` or `s`";
                node.error(format!("the unit of {} is not supported", node.quoted())).with_hint(suggest(
                    unit,
                    UNITS.iter().map(|unit| unit.0),
                    otherwise,
                ))
            })?,
            _ => return Err(node.expected(what)),
        };
        let value: f64 = node.numeral().parse().map_err(|_| node.expected(what))?;
        Ok(Self { value: value * scale, kind })
    }

    /// A number as it is, or a percentage as a fraction.
    pub fn factor(self) -> Option<f64> {
        match self.kind {
            Type::NUMBER => Some(finite(self.value)),
            Type::PERCENTAGE => Some(finite(self.value / 100.0)),
            _ => None,
        }
    }

    /// The degrees of an angle. CSS has one that is out of range become a whole number of turns.
    pub fn degrees(self) -> f64 {
        const MOST_EXACT_TURNS: f64 = ((1 << f32::MANTISSA_DIGITS) / 360) as f64;
        if self.value.abs() > f32::MAX.into() {
            (MOST_EXACT_TURNS * 360.0).copysign(self.value)
        } else {
            finite(self.value)
        }
    }
}

/// What CSS makes of a finished calculation: NaN and -0 are 0, and an infinity is the largest value there is.
pub fn finite(value: f64) -> f64 {
    if value.is_nan() || value == 0.0 { 0.0 } else { value.clamp(f32::MIN.into(), f32::MAX.into()) }
}
