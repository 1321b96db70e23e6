//! The instructions for each primitive. Only the least and the greatest of two floats need mending.

use lasur_ir::Primitive::{self, *};
use lasur_ir::{Op, Value};

use super::{Inst, Opcode, Shift};
use crate::facts::Facts;
use crate::machine::Reg;
use crate::select::Selector;

impl Selector<'_, Inst> {
    pub(super) fn primitive(&mut self, value: Value, primitive: Primitive, row: usize) -> Reg {
        let args = &self.program[value].args[..];
        let opcode = match primitive {
            Add => Opcode::Add,
            Sub => Opcode::Sub,
            Mul => Opcode::Mul,
            Div => Opcode::Div,
            Sqrt => Opcode::Sqrt,
            Neg => Opcode::Neg,
            Abs => match self.program.operands_of(args[0], Sub) {
                Some(terms) if self.only_serves(args[0], value) => return self.plain(Opcode::Distance, terms, row),
                _ => Opcode::Abs,
            },
            Floor => Opcode::Floor,
            Ceil => Opcode::Ceil,
            Trunc => Opcode::Trunc,
            Round => Opcode::Round,
            Less => Opcode::Less,
            LessEqual => Opcode::LessEqual,
            Equal => Opcode::Equal,
            ToInt => Opcode::ToInt,
            FromInt => Opcode::FromInt,
            IAdd => Opcode::IAdd,
            ISub => Opcode::ISub,
            IMul => Opcode::IMul,
            IMin => Opcode::IMin,
            IMax => Opcode::IMax,
            UMin => Opcode::UMin,
            UMax => Opcode::UMax,
            IEqual => Opcode::IEqual,
            ILess => Opcode::ILess,
            ULess => Opcode::ULess,
            Xor => Opcode::Xor,
            Not => Opcode::Not,
            Fma => return self.fma(args, row),
            Min | Max => return self.extreme(primitive == Min, args, row),
            UMulHigh => {
                return self.widened([Opcode::MulLowWords, Opcode::MulHighWords], Opcode::UpperHalves, args, row);
            }
            HalvesDot => {
                return self.widened([Opcode::MulLowHalves, Opcode::MulHighHalves], Opcode::AddPairs, args, row);
            }
            Shl => return self.shift(Shift::Left, args, row),
            IShr => return self.shift(Shift::SignedRight, args, row),
            UShr => return self.shift(Shift::Right, args, row),
            And => {
                return self
                    .byte_shuffle(value, row)
                    .unwrap_or_else(|| self.logic([Opcode::And, Opcode::AndNot], args, row));
            }
            Or => {
                return self.insertion(args, row).unwrap_or_else(|| self.logic([Opcode::Or, Opcode::OrNot], args, row));
            }
            Select => return self.select(args, row),
        };
        self.plain(opcode, args, row)
    }

    fn plain(&mut self, opcode: Opcode, args: &[Value], row: usize) -> Reg {
        let sources = [self.get(args[0], row), self.get(args[args.len() - 1], row)];
        self.e.op(opcode, &sources[..args.len()])
    }

    /// What a value negates or inverts and `true`, or else itself and `false`.
    fn without(&self, primitive: Primitive, value: Value) -> (Value, bool) {
        self.program.operands_of(value, primitive).map_or((value, false), |inside| (inside[0], true))
    }

    fn fma(&mut self, args: &[Value], row: usize) -> Reg {
        let [first, second] = [0, 1].map(|index| self.without(Neg, args[index]));
        let sources: [Reg; 3] = self.all(&[first.0, second.0, args[2]], row);
        let opcode = if first.1 == second.1 { Opcode::MulAdd } else { Opcode::MulSub };
        self.e.overwriting(Inst::Plain(opcode), 0b100, &sources)
    }

    /// NEON keeps a signalling NaN, and counts minus zero as less than zero.
    fn extreme(&mut self, is_least: bool, args: &[Value], row: usize) -> Reg {
        let (facts, [first, second]) = (Facts(self.program), self.all(args, row));
        let is_nonzero = |&arg: &Value| facts.float(arg).is_some_and(|number| number != 0.0);
        let zeros_agree = args.iter().any(is_nonzero) || facts.is_never_minus_zero(args[usize::from(!is_least)]);
        if zeros_agree && args.iter().all(|&arg| facts.never_signals(arg)) {
            return self.e.op(if is_least { Opcode::Min } else { Opcode::Max }, &[first, second]);
        }
        let mut is_first = self.e.op(Opcode::Less, &if is_least { [first, second] } else { [second, first] });
        if !facts.is_never_nan(args[1]) {
            let is_number = self.e.op(Opcode::Equal, &[second]);
            is_first = self.e.op(Opcode::OrNot, &[is_first, is_number]);
        }
        self.e.select(is_first, first, second)
    }

    /// Wide products of the lower lanes and of the upper ones, narrowed again.
    fn widened(&mut self, halves: [Opcode; 2], join: Opcode, args: &[Value], row: usize) -> Reg {
        let products = halves.map(|opcode| self.plain(opcode, args, row));
        self.e.op(join, &products)
    }

    fn shift(&mut self, shift: Shift, args: &[Value], row: usize) -> Reg {
        let source = self.get(args[0], row);
        match self.program.constant_of(args[1]).map(|count| count as u8 & 31) {
            Some(0) => return source,
            Some(count) => return self.e.shift(shift, source, count),
            None => {}
        }
        let sources = [self.get(args[1], row), self.e.constant(31)];
        let count = self.e.op(Opcode::And, &sources);
        // A negative count shifts right.
        let count = if shift == Shift::Left { count } else { self.e.op(Opcode::INeg, &[count]) };
        self.e.op(if shift == Shift::SignedRight { Opcode::SignedShift } else { Opcode::Shift }, &[source, count])
    }

    fn select(&mut self, args: &[Value], row: usize) -> Reg {
        let (condition, is_inverted) = self.without(Not, args[0]);
        let [then, otherwise] = if is_inverted { [args[2], args[1]] } else { [args[1], args[2]] };
        match [then, otherwise].map(|choice| self.program.constant_of(choice)) {
            [_, Some(0)] => self.plain(Opcode::And, &[then, condition], row),
            [Some(0), _] => self.plain(Opcode::AndNot, &[otherwise, condition], row),
            _ => {
                let [condition, then, otherwise] = self.all(&[condition, then, otherwise], row);
                self.e.select(condition, then, otherwise)
            }
        }
    }

    fn logic(&mut self, [plain, inverting]: [Opcode; 2], args: &[Value], row: usize) -> Reg {
        match [0, 1].map(|index| self.without(Not, args[index])) {
            [_, (inside, true)] => self.plain(inverting, &[args[0], inside], row),
            [(inside, true), _] => self.plain(inverting, &[args[1], inside], row),
            _ => self.plain(plain, args, row),
        }
    }

    fn byte_shuffle(&mut self, value: Value, row: usize) -> Option<Reg> {
        let (source, pattern) = Facts(self.program).byte_shuffle(value)?;
        let sources = [self.get(source, row), self.e.vector(pattern)];
        Some(self.e.op(Opcode::ShuffleBytes, &sources))
    }

    /// A shifted value joined to just those bits of another that the shift left empty.
    fn insertion(&mut self, args: &[Value], row: usize) -> Option<Reg> {
        let program = self.program;
        let (shift, count, sources) =
            [[args[0], args[1]], [args[1], args[0]]].into_iter().find_map(|[moved, rest]| {
                let (kept, moved) = (program.operands_of(rest, And)?, &program[moved]);
                let count = program.constant_of(*moved.args.get(1)?).filter(|count| (1..32).contains(count))?;
                let (shift, filled) = match moved.op {
                    Op::Primitive(Shl) => (Shift::InsertLeft, u32::MAX << count),
                    Op::Primitive(UShr) => (Shift::InsertRight, u32::MAX >> count),
                    _ => return None,
                };
                (program.constant_of(kept[1])? == !filled).then_some((shift, count as u8, [moved.args[0], kept[0]]))
            })?;
        let sources: [Reg; 2] = self.all(&sources, row);
        Some(self.e.overwriting(Inst::Shift(shift, count), 0b10, &sources))
    }
}
