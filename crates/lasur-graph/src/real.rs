//! Lets one formula serve both the host and a program.

use std::ops::{Add, Div, Mul, Sub};

use lasur_ir::{Builder, Compound, Value};

/// A float, or the code that computes one.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
{
    /// The greater of the two.
    fn max(self, other: Self) -> Self;
    /// It, or 0 if it is less.
    fn positive(self) -> Self;
    /// It to a power. It is not below 0.
    fn pow(self, exponent: f32) -> Self;
    /// `e` to its power.
    fn exp(self) -> Self;
    /// `low` if it is at most `edge`, and otherwise `high`.
    fn split_at(self, edge: f32, low: Self, high: Self) -> Self;
}

impl Real for f32 {
    fn max(self, other: Self) -> Self {
        Self::max(self, other)
    }

    fn positive(self) -> Self {
        self.max(0.0)
    }

    fn pow(self, exponent: f32) -> Self {
        libm::powf(self, exponent)
    }

    fn exp(self) -> Self {
        libm::expf(self)
    }

    fn split_at(self, edge: f32, low: Self, high: Self) -> Self {
        if self <= edge { low } else { high }
    }
}

/// A value of a program that is being built.
#[derive(Clone, Copy)]
pub(crate) struct Code<'a>(pub(crate) &'a Builder, pub(crate) Value);

macro_rules! operators {
    ($($operator:ident $method:ident,)*) => {$(
        impl $operator for Code<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$method(self.1, other.1))
            }
        }

        impl $operator<f32> for Code<'_> {
            type Output = Self;

            fn $method(self, other: f32) -> Self {
                Self(self.0, self.0.$method(self.1, other))
            }
        }
    )*};
}

operators! { Add add, Sub sub, Mul mul, Div div, }

impl Real for Code<'_> {
    fn max(self, other: Self) -> Self {
        Self(self.0, self.0.max(self.1, other.1))
    }

    fn positive(self) -> Self {
        Self(self.0, self.0.max(self.1, 0.0))
    }

    fn pow(self, exponent: f32) -> Self {
        Self(self.0, self.0.op(Compound::Pow, &[self.1, self.0.value(exponent)]))
    }

    fn exp(self) -> Self {
        Self(self.0, self.0.op(Compound::Exp, &[self.1]))
    }

    fn split_at(self, edge: f32, low: Self, high: Self) -> Self {
        Self(self.0, self.0.select(self.0.less_equal(self.1, edge), low.1, high.1))
    }
}
