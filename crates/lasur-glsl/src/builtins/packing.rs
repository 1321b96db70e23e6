//! Floats as fields of one integer, the first in the lowest bits.

use lasur_ir::{Builder, Compound, Value};
use smallvec::smallvec;

use super::Scalars;

/// Converts to or from a field of this many bits.
type Field = fn(&Builder, Value, u32) -> Value;

/// What a float's bits exceed a half's by, once they are aligned: the difference of their exponents' biases.
const REBIAS: u32 = 112 << 23;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_NAN: u32 = 0x7e00;
/// How many of the smallest half there are in 1.
const HALF_STEPS: f32 = (1 << 24) as f32;

fn ones(bits: u32) -> u32 {
    (1 << bits) - 1
}

pub fn pack(b: &Builder, floats: &[Value], convert: Field) -> Scalars {
    let bits = 32 / floats.len() as u32;
    let fields = floats.iter().zip(0..).map(|(&x, at)| b.shl(b.and(convert(b, x, bits), ones(bits)), at * bits));
    smallvec![fields.fold(b.value(0), |word, field| b.or(word, field))]
}

pub fn unpack(b: &Builder, word: Value, bits: u32, convert: Field) -> Scalars {
    (0..32 / bits).map(|at| convert(b, b.and(b.ushr(word, at * bits), ones(bits)), bits)).collect()
}

pub fn to_unorm(b: &Builder, x: Value, bits: u32) -> Value {
    b.to_int(b.round(b.mul(b.clamp(x, 0.0, 1.0), ones(bits) as f32)))
}

pub fn from_unorm(b: &Builder, field: Value, bits: u32) -> Value {
    b.div(b.to_float(field), ones(bits) as f32)
}

pub fn to_snorm(b: &Builder, x: Value, bits: u32) -> Value {
    b.to_int(b.round(b.mul(b.clamp(x, -1.0, 1.0), ones(bits - 1) as f32)))
}

pub fn from_snorm(b: &Builder, field: Value, bits: u32) -> Value {
    let signed = b.ishr(b.shl(field, 32 - bits), 32 - bits);
    b.max(from_unorm(b, signed, bits - 1), -1.0)
}

/// Rounds to the nearest half, and ties to the even one.
pub fn to_half(b: &Builder, x: Value, _: u32) -> Value {
    let word = b.op(Compound::FloatToBits, &[x]);
    let magnitude = b.and(word, ones(31));
    let rounded = b.iadd(b.iadd(magnitude, ones(12)), b.and(b.ushr(magnitude, 13), 1));
    let normal = b.umin(b.ushr(b.isub(rounded, REBIAS), 13), HALF_INFINITY);
    let subnormal = b.to_int(b.round(b.mul(b.abs(x), HALF_STEPS)));
    let number = b.select(b.uless(magnitude, REBIAS + (1 << 23)), subnormal, normal);
    b.or(b.select(b.equal(x, x), number, HALF_NAN), b.and(b.ushr(word, 16), 0x8000))
}

pub fn from_half(b: &Builder, field: Value, _: u32) -> Value {
    let magnitude = b.and(field, ones(15));
    let rebias = b.select(b.uless(magnitude, HALF_INFINITY), REBIAS, 2 * REBIAS);
    let normal = b.op(Compound::BitsToFloat, &[b.iadd(b.shl(magnitude, 13), rebias)]);
    let size = b.select(b.uless(magnitude, 1 << 10), b.div(b.to_float(magnitude), HALF_STEPS), normal);
    b.select(b.iequal(field, magnitude), size, b.neg(size))
}
