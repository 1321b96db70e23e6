//! Macros that stand for one number, which a caller may replace by another.

use super::Preprocessor;
use crate::Scalar;
use crate::lexer::{Kind, Literal, Operator, Token, number};

/// A `#define` whose body is one number, perhaps signed or in brackets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Define {
    /// The macro.
    pub name: String,
    /// The kind of number that is written.
    pub scalar: Scalar,
    /// The number that it was compiled with, as [`Scalar::word`] has it.
    pub word: u32,
    /// Whether the macro is ever expanded.
    pub is_read: bool,
}

/// More of them than this are a table, and no knobs.
const MAX_DEFINES: usize = 4096;

impl Preprocessor<'_> {
    /// If a macro's body is a number, lists it. Gives its place in the list, and the body with the caller's number.
    pub(super) fn offer(&mut self, name: &Token, body: &[Token]) -> Option<(usize, Vec<Token>)> {
        let depth = body.iter().take_while(|token| token.kind == Kind::OpenParen).count();
        let (opening, rest) = body.split_at(depth);
        let (inner, closing) = rest.split_at(rest.len().checked_sub(depth)?);
        let (sign, digits) = match *inner {
            [digits] => (None, digits),
            [Token { kind: Kind::Binary(sign @ (Operator::Add | Operator::Subtract)), .. }, digits] => {
                (Some(sign), digits)
            }
            _ => return None,
        };
        let is_number = digits.kind == Kind::Number && closing.iter().all(|token| token.kind == Kind::CloseParen);
        (is_number && self.setup.defines.len() < MAX_DEFINES).then_some(())?;
        let is_negative = sign == Some(Operator::Subtract);
        let signed = |word: u32| if is_negative { word.wrapping_neg() } else { word };
        let (scalar, written) = match number(self.context.text(digits.text)).ok()? {
            Literal::Float(value) => (Scalar::Float, if is_negative { -value } else { value }.to_bits()),
            Literal::Int(word) => (Scalar::Int, signed(word)),
            Literal::Uint(word) => (Scalar::Uint, signed(word)),
            Literal::Bool(_) => return None,
        };
        let name = self.context.text(name.text).to_owned();
        let word = self.given.iter().rfind(|given| given.0 == name).map_or(written, |given| scalar.word(given.1));
        let place = self.setup.defines.len();
        self.setup.defines.push(Define { name, scalar, word, is_read: false });
        if word == written {
            return Some((place, body.into()));
        }

        let value = scalar.number(word);
        let text = match scalar {
            Scalar::Float => format!("{:?}", value.abs() as f32),
            Scalar::Uint => format!("{value}u"),
            Scalar::Int | Scalar::Bool => value.abs().to_string(),
        };
        let digits = Token { text: self.context.intern(&text), ..digits };
        // A golfed shader may use the sign as its operator.
        let sign = if value < 0.0 { Some((Operator::Subtract, "-")) } else { sign.map(|_| (Operator::Add, "+")) };
        let sign =
            sign.map(|(sign, text)| Token { kind: Kind::Binary(sign), text: self.context.intern(text), ..digits });
        Some((place, [opening, sign.as_slice(), &[digits], closing].concat()))
    }
}
