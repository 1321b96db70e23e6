//! The rewrites that change a value by a rounding, or for NaN and signed zero, as GLSL allows.
//!
//! Lattice noise hashes one point from several cells, and shows seams unless each gets the same bits. So nothing is
//! reassociated, and a choice never depends on the order in which values were made.

use super::copy::{Copier, Rewrite, rewrite};
use crate::Primitive::*;
use crate::analysis::{Liveness, Rates};
use crate::program::walk;
use crate::{Builder, Compound, Limit, Op, Program, Rate, Stmt, Value};

/// The greatest whole exponent for which multiplying beats `exp2(y * log2(x))`.
const MAX_MULTIPLIED_POWER: f32 = 128.0;

/// How a value is used.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// By something other than a sum, which would see another value than the sums if a product were fused.
    outside_sums: bool,
    /// By something that turns a last-place error into a jump, as `floor(x / 3.)` does.
    at_a_jump: bool,
    /// As the divisor of this many quotients that may be inexact.
    divisions: u32,
}

pub(super) fn relax(program: &Program) -> Result<Program, Limit> {
    let live = Liveness::of(program);
    let mut uses = vec![Uses::default(); program.insts.len()];
    let mut quotients = Vec::new();
    let mut note = |values: &[Value], op: Op| {
        for value in values {
            let uses = &mut uses[value.index()];
            uses.outside_sums |= !matches!(op, Op::Primitive(Add | Sub));
            uses.at_a_jump |= matches!(op, Op::Primitive(Floor | Ceil | Trunc | Round | ToInt | Equal))
                || matches!(op, Op::Compound(Compound::ToUint | Compound::FloatToBits));
        }
    };
    note(&program.outputs, Op::Merge);
    walk(&program.body, &mut |stmt| match stmt {
        _ if !live.stmt(stmt) => {}
        Stmt::Define(value) => {
            note(&program[*value].args, program[*value].op);
            quotients.extend(program.operands_of(*value, Div).map(|args| (*value, args[1])));
        }
        Stmt::Store { value, .. } => note(&[*value], Op::Merge),
        Stmt::Exit(exit) => {
            note(&live.matching(program.results(exit.label), &exit.args).collect::<Vec<_>>(), Op::Merge)
        }
        Stmt::Loop(repeat) => note(&[&repeat.init[..], &repeat.next].concat(), Op::Merge),
        _ => {}
    });
    for (quotient, divisor) in quotients {
        uses[divisor.index()].divisions += u32::from(!uses[quotient.index()].at_a_jump);
    }
    rewrite(program, &live, &mut Relax { rates: Rates::of(program), uses })
}

struct Relax {
    rates: Rates,
    uses: Vec<Uses>,
}

impl Relax {
    /// The factors of the copy of `term`, if it is a product that `sum` should absorb.
    fn factors(&self, c: &mut Copier<'_>, term: Value, sum: Value) -> Option<[Value; 2]> {
        let computed_ahead = self.rates.is_hoistable(term) && self.rates.value(term) != self.rates.value(sum);
        if computed_ahead || self.uses[term.index()].outside_sums {
            return None;
        }
        let (product, program) = (c.get(term), c.b.program());
        let factors: [Value; 2] = program.operands_of(product, Mul)?.try_into().ok()?;
        // Fused, `mod(1., .1)` would come out below zero.
        factors.iter().all(|&factor| program.operands_of(factor, Floor).is_none()).then_some(factors)
    }

    fn sum(&self, c: &mut Copier<'_>, value: Value, subtract: bool) -> Option<Value> {
        let b = c.b;
        let (old, new) = (&c.from[value].args, c.args(value));
        let signed = |term| if subtract { b.neg(term) } else { term };
        if is_zero(b, new[1]) {
            Some(new[0])
        } else if is_zero(b, new[0]) {
            Some(signed(new[1]))
        } else if new[0] == new[1] {
            None
        } else if let Some([x, y]) = self.factors(c, old[1], value) {
            Some(b.fma(x, signed(y), new[0]))
        } else {
            self.factors(c, old[0], value).map(|[x, y]| b.fma(x, y, signed(new[1])))
        }
    }

    fn quotient(&self, c: &mut Copier<'_>, value: Value) -> Option<Value> {
        let (b, divisor, new) = (c.b, c.from[value].args[1], c.args(value));
        let pays = self.rates.value(divisor) != Rate::PIXEL || self.uses[divisor.index()].divisions > 1;
        let allowed = self.rates.value(value) == Rate::PIXEL && !self.uses[value.index()].at_a_jump;
        (pays && allowed).then(|| b.mul(new[0], b.div(1.0, new[1])))
    }
}

impl Rewrite for Relax {
    fn define(&mut self, c: &mut Copier<'_>, value: Value) -> Option<Value> {
        let (b, args) = (c.b, c.args(value));
        let relaxed = match c.from[value].op {
            Op::Primitive(Add) => self.sum(c, value, false),
            Op::Primitive(Sub) => self.sum(c, value, true),
            Op::Primitive(Mul) => args.iter().copied().find(|&factor| is_zero(b, factor)),
            Op::Primitive(Div) => self.quotient(c, value),
            // With the constant second, one instruction drops a NaN on any CPU.
            Op::Primitive(op @ (Min | Max)) => b.constant_of(args[0]).map(|_| b.op(op, &[args[1], args[0]])),
            Op::Compound(Compound::Pow) => {
                b.constant_of(args[1]).and_then(|bits| power(b, args[0], f32::from_bits(bits)))
            }
            _ => None,
        };
        Some(relaxed.unwrap_or_else(|| c.copy(value)))
    }
}

fn is_zero(b: &Builder, value: Value) -> bool {
    b.constant_of(value).is_some_and(|bits| f32::from_bits(bits) == 0.0)
}

fn power(b: &Builder, base: Value, exponent: f32) -> Option<Value> {
    let base = b.abs(base);
    if exponent == 0.5 {
        return Some(b.sqrt(base));
    }
    if exponent.fract() != 0.0 || !(1.0..=MAX_MULTIPLIED_POWER).contains(&exponent) {
        return None;
    }
    // `pow` gives no denormal, which some CPUs are very slow to compute.
    let least = libm::exp2f(-125.9 / exponent);
    Some(b.power(b.select(b.less(base, least), 0.0, base), exponent as u32))
}
