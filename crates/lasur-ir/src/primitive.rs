//! The operations that back ends implement. Each is defined here, once, for every input.
//!
//! A value is 32 bits, whatever its type. Which NaN an operation gives is left open, since no program can see it.

use crate::Type;

/// The bits of `true`. `false` is zero.
pub const TRUE: u32 = u32::MAX;

/// A view of 32 bits.
trait Word {
    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! words {
    ($($view:ty: $from:expr, $to:expr;)*) => {$(
        impl Word for $view {
            #[inline(always)]
            fn from_word(word: u32) -> Self {
                $from(word)
            }

            #[inline(always)]
            fn to_word(self) -> u32 {
                $to(self)
            }
        }
    )*};
}

words! {
    f32: f32::from_bits, f32::to_bits;
    i32: u32::cast_signed, i32::cast_unsigned;
    u32: std::convert::identity, std::convert::identity;
    bool: |word| word != 0, |truth| if truth { TRUE } else { 0 };
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident($($arg:ident: $view:ty),+) -> $result:expr => $definition:expr;)*) => {
        /// An operation that every back end implements, with exactly the result of [`Primitive::apply`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive {
            $($(#[$doc])* $name,)*
        }

        impl Primitive {
            /// Every primitive.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// How many operands it takes.
            pub fn arity(self) -> usize {
                match self {
                    $(Self::$name => [$(stringify!($arg)),+].len(),)*
                }
            }

            /// The type of its result, or `None` where that is the type of its last operand.
            pub fn result_type(self) -> Option<Type> {
                use Type::*;
                match self {
                    $(Self::$name => $result.into(),)*
                }
            }

            /// Its result in each of `N` lanes. Operands past its arity are not read.
            #[inline(always)]
            pub fn apply_lanes<const N: usize>(self, operands: [&[u32; N]; 3], result: &mut [u32; N]) {
                match self {
                    $(Self::$name => {
                        let [$($arg,)+ ..] = operands;
                        for (lane, result) in result.iter_mut().enumerate() {
                            $(let $arg = <$view>::from_word($arg[lane]);)+
                            *result = Word::to_word($definition);
                        }
                    })*
                }
            }
        }
    };
}

primitives! {
    /// Float sum.
    Add(a: f32, b: f32) -> Float => a + b;
    /// Float difference.
    Sub(a: f32, b: f32) -> Float => a - b;
    /// Float product.
    Mul(a: f32, b: f32) -> Float => a * b;
    /// Float quotient.
    Div(a: f32, b: f32) -> Float => a / b;
    /// `a * b + c`, rounded once.
    Fma(a: f32, b: f32, c: f32) -> Float => a.mul_add(b, c);
    /// Square root.
    Sqrt(a: f32) -> Float => a.sqrt();
    /// Flips the sign.
    Neg(a: f32) -> Float => -a;
    /// Clears the sign.
    Abs(a: f32) -> Float => a.abs();
    /// The lesser float. A NaN is dropped, and of two zeros it gives the second.
    Min(a: f32, b: f32) -> Float => if a < b || b.is_nan() { a } else { b };
    /// The greater float. A NaN is dropped, and of two zeros it gives the second.
    Max(a: f32, b: f32) -> Float => if a > b || b.is_nan() { a } else { b };
    /// Rounds down.
    Floor(a: f32) -> Float => a.floor();
    /// Rounds up.
    Ceil(a: f32) -> Float => a.ceil();
    /// Rounds towards zero.
    Trunc(a: f32) -> Float => a.trunc();
    /// Rounds to the nearest whole number, and halves to the even one.
    Round(a: f32) -> Float => a.round_ties_even();
    /// Float `<`.
    Less(a: f32, b: f32) -> Bool => a < b;
    /// Float `<=`.
    LessEqual(a: f32, b: f32) -> Bool => a <= b;
    /// Float `==`.
    Equal(a: f32, b: f32) -> Bool => a == b;
    /// Float to signed integer, towards zero. It saturates, and NaN gives 0.
    ToInt(a: f32) -> Int => a as i32;
    /// Signed integer to the nearest float.
    FromInt(a: i32) -> Float => a as f32;

    /// Wrapping integer sum.
    IAdd(a: u32, b: u32) -> Int => a.wrapping_add(b);
    /// Wrapping integer difference.
    ISub(a: u32, b: u32) -> Int => a.wrapping_sub(b);
    /// Wrapping integer product.
    IMul(a: u32, b: u32) -> Int => a.wrapping_mul(b);
    /// The upper half of the unsigned product.
    UMulHigh(a: u32, b: u32) -> Int => ((u64::from(a) * u64::from(b)) >> 32) as u32;
    /// The product of the signed low halves plus that of the signed high halves.
    HalvesDot(a: i32, b: i32) -> Int => (i32::from(a as i16) * i32::from(b as i16)).wrapping_add((a >> 16) * (b >> 16));
    /// The lesser signed integer.
    IMin(a: i32, b: i32) -> Int => a.min(b);
    /// The greater signed integer.
    IMax(a: i32, b: i32) -> Int => a.max(b);
    /// The lesser unsigned integer.
    UMin(a: u32, b: u32) -> Int => a.min(b);
    /// The greater unsigned integer.
    UMax(a: u32, b: u32) -> Int => a.max(b);
    /// Shifts left. The count wraps at 32.
    Shl(a: u32, b: u32) -> Int => a.wrapping_shl(b);
    /// Shifts right, copying the sign. The count wraps at 32.
    IShr(a: i32, b: u32) -> Int => a.wrapping_shr(b);
    /// Shifts right, filling with zeros. The count wraps at 32.
    UShr(a: u32, b: u32) -> Int => a.wrapping_shr(b);
    /// Integer `==`.
    IEqual(a: u32, b: u32) -> Bool => a == b;
    /// Signed `<`.
    ILess(a: i32, b: i32) -> Bool => a < b;
    /// Unsigned `<`.
    ULess(a: u32, b: u32) -> Bool => a < b;

    /// And, of two integers' bits or of two booleans.
    And(a: u32, b: u32) -> None => a & b;
    /// Or, of two integers' bits or of two booleans.
    Or(a: u32, b: u32) -> None => a | b;
    /// Exclusive or, of two integers' bits or of two booleans.
    Xor(a: u32, b: u32) -> None => a ^ b;
    /// Not, of an integer's bits or of a boolean.
    Not(a: u32) -> None => !a;
    /// `if condition { a } else { b }`, for any type.
    Select(condition: bool, a: u32, b: u32) -> None => if condition { a } else { b };
}

impl Primitive {
    /// Its result for one set of operands.
    pub fn apply(self, operands: &[u32]) -> u32 {
        let operands = [0, 1, 2].map(|index| [operands.get(index).copied().unwrap_or(0)]);
        let mut result = [0];
        self.apply_lanes(operands.each_ref(), &mut result);
        result[0]
    }

    /// Whether its first two operands may change places.
    pub fn commutes(self) -> bool {
        use Primitive::*;
        matches!(self, Add | Mul | Fma | Equal | And | Or | Xor)
            || matches!(self, IAdd | IMul | UMulHigh | HalvesDot | IMin | IMax | UMin | UMax | IEqual)
    }
}
