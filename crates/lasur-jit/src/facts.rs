//! What is known of a value from how it is made, which lets a cheaper instruction give the same bits.

use lasur_ir::Primitive::*;
use lasur_ir::{Op, Program, Value};

/// How far back a value's operands are followed.
const DEPTH: u32 = 3;

/// A product of floats that comes near a term this large is so coarse that their sum cannot underflow.
const SIZEABLE: f32 = 1e-20;

#[derive(Clone, Copy)]
pub(crate) struct Facts<'a>(pub(crate) &'a Program);

impl Facts<'_> {
    pub(crate) fn float(self, value: Value) -> Option<f32> {
        self.0.constant_of(value).map(f32::from_bits)
    }

    /// Whether `rule` holds of a value. It is given the operation, and a way to ask the same of an operand.
    fn holds(self, value: Value, depth: u32, rule: &impl Fn(Op, &[Value], &dyn Fn(usize) -> bool) -> bool) -> bool {
        let inst = &self.0[value];
        rule(inst.op, &inst.args, &|index| depth > 0 && self.holds(inst.args[index], depth - 1, rule))
    }

    pub(crate) fn is_never_nan(self, value: Value) -> bool {
        self.holds(value, DEPTH, &|op, _, operand| match op {
            Op::Constant(bits) => !f32::from_bits(bits).is_nan(),
            Op::Primitive(FromInt) => true,
            Op::Primitive(Min | Max) => operand(1) || operand(0),
            Op::Primitive(Neg | Abs | Floor) => operand(0),
            Op::Primitive(Select) => operand(1) && operand(2),
            _ => false,
        })
    }

    /// Arithmetic gives only quiet NaNs, but a shader can make any from bits.
    pub(crate) fn never_signals(self, value: Value) -> bool {
        self.is_never_nan(value)
            || self.holds(value, DEPTH, &|op, _, operand| match op {
                Op::Constant(bits) => !f32::from_bits(bits).is_nan(),
                Op::Primitive(Add | Sub | Mul | Div | Fma | Sqrt | Floor | Ceil | Trunc | Round | FromInt) => true,
                Op::Primitive(Neg | Abs | Min | Max) => operand(0),
                Op::Primitive(Select) => operand(1) && operand(2),
                _ => false,
            })
    }

    /// Whether it is a NaN or has no sign.
    fn is_never_negative(self, value: Value) -> bool {
        self.holds(value, DEPTH, &|op, args, operand| match op {
            Op::Constant(bits) => bits >> 31 == 0,
            Op::Primitive(Abs) => true,
            Op::Primitive(Mul) => args[0] == args[1],
            Op::Primitive(Fma) => args[0] == args[1] && operand(2),
            Op::Primitive(Add) => operand(1) && operand(0),
            Op::Primitive(Sqrt) => operand(0),
            Op::Primitive(Max) => self.is_never_nan(args[1]) && operand(1),
            _ => false,
        })
    }

    pub(crate) fn is_never_minus_zero(self, value: Value) -> bool {
        let is_sizeable = |value| self.float(value).is_some_and(|number| number.abs() > SIZEABLE);
        self.is_never_negative(value)
            || self.holds(value, DEPTH, &|op, args, operand| match op {
                Op::Constant(bits) => bits != (-0f32).to_bits(),
                Op::Primitive(Abs | FromInt) => true,
                Op::Primitive(Add) => operand(1) || operand(0),
                Op::Primitive(Sub) => is_sizeable(args[1]) || self.is_never_negative(args[0]) || operand(0),
                Op::Primitive(Fma) => is_sizeable(args[2]),
                Op::Primitive(Sqrt | Floor) => self.is_never_negative(args[0]) || operand(0),
                Op::Primitive(Max) if self.0.constant_of(args[1]) == Some(0) => true,
                Op::Primitive(Min | Max) => operand(1) && operand(0),
                Op::Primitive(Select) => operand(1) && operand(2),
                _ => false,
            })
    }

    /// If `value` shifts by whole bytes and masks whole bytes, as pixels are taken apart and put together: its source,
    /// and for each lane where its bytes are among the source's sixteen. One that is to be zero is out of range.
    pub(crate) fn byte_shuffle(self, value: Value) -> Option<(Value, impl Fn(u32) -> u32 + use<>)> {
        let program = self.0;
        let &[shifted, mask] = program.operands_of(value, And)? else { return None };
        let mask = program.constant_of(mask)?.to_le_bytes();
        let (args, direction) = match program[shifted].op {
            Op::Primitive(UShr) => (&program[shifted].args, 1),
            Op::Primitive(Shl) => (&program[shifted].args, -1),
            _ => return None,
        };
        let count = program.constant_of(args[1]).filter(|count| matches!(count, 8 | 16 | 24))? as i32;
        let pattern = move |lane: u32| {
            u32::from_le_bytes(std::array::from_fn(|byte| match byte as i32 + direction * count / 8 {
                from @ 0..4 if mask[byte] != 0 => 4 * (lane % 4) as u8 + from as u8,
                _ => 0x80,
            }))
        };
        mask.iter().all(|byte| matches!(byte, 0 | 255)).then_some((args[0], pattern))
    }
}
