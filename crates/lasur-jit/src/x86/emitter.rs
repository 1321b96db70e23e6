//! Hides where AVX-512 and AVX2 differ.

use super::{Inst, Masking, Opcode};
use crate::emitter::Emitter;
use crate::machine::{Class, Form, Item, Reg, Regs};

/// A comparison, of floats or of integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Equal = 0,
    Less = 1,
    LessEqual = 2,
    Unordered = 3,
}

/// Added to a [`Relation`], the immediate of its opposite.
const NOT: u8 = 4;

impl Emitter<Inst> {
    /// An instruction whose last source, or either of two that commute, may be in memory.
    pub(super) fn plain(&mut self, opcode: Opcode, immediate: Option<u8>, class: Class, sources: &[Reg]) -> Reg {
        let encodings = opcode.encodings();
        let shift = matches!(opcode, Opcode::ShlBy | Opcode::IShrBy | Opcode::UShrBy);
        let masks = sources.iter().any(|source| self.code.regs[source.index()].class == Class::Mask);
        let registers_only = masks || opcode == Opcode::VectorToMask || (shift && !self.has_masks());
        let memory = if encodings.commutes { 0b11 } else { u8::from(!registers_only) << (sources.len() - 1) };
        let form = Form { memory, broadcasts: encodings.broadcasts && self.has_masks(), ..Form::default() };
        self.push(Inst::Plain { opcode, immediate, masking: Masking::None }, form, &[class], sources)[0]
    }

    pub(super) fn op(&mut self, opcode: Opcode, sources: &[Reg]) -> Reg {
        self.plain(opcode, None, Class::Vector, sources)
    }

    pub(super) fn op_with(&mut self, opcode: Opcode, sources: &[Reg], immediate: u8) -> Reg {
        self.plain(opcode, Some(immediate), Class::Vector, sources)
    }

    pub(super) fn op_constant(&mut self, opcode: Opcode, source: Reg, bits: u32) -> Reg {
        let constant = self.constant(bits);
        self.op(opcode, &[source, constant])
    }

    pub(super) fn fma(&mut self, negate_product: bool, negate_addend: bool, sources: [Reg; 3]) -> Reg {
        self.ternary(Inst::Fma { negate_product, negate_addend, masking: Masking::None }, sources)
    }

    /// An instruction that overwrites any one of three operands, and may have any other in memory.
    pub(super) fn ternary(&mut self, op: Inst, sources: [Reg; 3]) -> Reg {
        let form = Form { memory: 0b111, tied: 0b111, broadcasts: self.has_masks(), ..Form::default() };
        self.push(op, form, &[Class::Vector], &sources)[0]
    }

    /// A comparison of floats, or its opposite.
    pub(super) fn compare(&mut self, relation: Relation, opposite: bool, sources: [Reg; 2]) -> Reg {
        self.plain(Opcode::Compare, Some(relation as u8 + NOT * u8::from(opposite)), self.bool_class(), &sources)
    }

    /// A comparison of integers by `Equal` or `Less`, or its opposite.
    pub(super) fn compare_integers(
        &mut self,
        relation: Relation,
        signed: bool,
        opposite: bool,
        mut sources: [Reg; 2],
    ) -> Reg {
        if self.has_masks() {
            let opcode = if signed { Opcode::ICompare } else { Opcode::UCompare };
            return self.plain(opcode, Some(relation as u8 + NOT * u8::from(opposite)), Class::Mask, &sources);
        }
        if !signed {
            sources = sources.map(|source| self.op_constant(Opcode::Xor, source, 1 << 31));
        }
        let opcode = if relation == Relation::Equal { Opcode::IEqual } else { Opcode::IGreater };
        let holds = self.op(opcode, &[sources[1], sources[0]]);
        if opposite { self.not(holds) } else { holds }
    }

    fn is_mask(&self, reg: Reg) -> bool {
        self.code.regs[reg.index()].class == Class::Mask
    }

    pub(super) fn not(&mut self, source: Reg) -> Reg {
        if self.is_mask(source) {
            self.plain(Opcode::MaskNot, None, Class::Mask, &[source])
        } else {
            self.op_constant(Opcode::Xor, source, u32::MAX)
        }
    }

    /// `And`, `AndNot`, `Or` or `Xor`, of vectors or of masks.
    pub(super) fn logic(&mut self, opcode: Opcode, sources: [Reg; 2]) -> Reg {
        let for_masks = match opcode {
            _ if !self.is_mask(sources[0]) => return self.op(opcode, &sources),
            Opcode::And => Opcode::MaskAnd,
            Opcode::AndNot => Opcode::MaskAndNot,
            Opcode::Or => Opcode::MaskOr,
            _ => Opcode::MaskXor,
        };
        self.plain(for_masks, None, Class::Mask, &sources)
    }

    pub(super) fn select(&mut self, condition: Reg, then: Reg, otherwise: Reg) -> Reg {
        let masking = if self.has_masks() { Masking::Blend } else { Masking::None };
        let form = Form { memory: 0b010, broadcasts: self.has_masks(), ..Form::default() };
        let op = Inst::Plain { opcode: Opcode::Blend, immediate: None, masking };
        self.push(op, form, &[Class::Vector], &[otherwise, then, condition])[0]
    }

    /// `then` where the condition holds, and zero elsewhere.
    pub(super) fn select_or_zero(&mut self, condition: Reg, then: Reg) -> Reg {
        if !self.has_masks() {
            return self.op(Opcode::And, &[condition, then]);
        }
        let op = Inst::Plain { opcode: Opcode::Load, immediate: None, masking: Masking::Zero };
        self.push(op, Form { memory: 0b01, ..Form::default() }, &[Class::Vector], &[then, condition])[0]
    }

    /// Like [`select`](Self::select), where nothing else uses `then`. With AVX-512, the instruction that made it, if it
    /// is among the last few, is made again under the mask.
    pub(super) fn select_fresh(&mut self, condition: Reg, then: Reg, otherwise: Reg) -> Reg {
        let recent = self.code.items.iter().rev().take(if self.has_masks() { 48 } else { 0 });
        let mut straight = recent.map_while(|item| match item {
            Item::Inst { op, form, results, operands } => Some((*op, *form, results, operands)),
            _ => None,
        });
        let Some((op, form, _, sources)) = straight.find(|(_, _, results, _)| results[..] == [then]) else {
            return self.select(condition, then, otherwise);
        };
        let mut operands = sources.clone();
        operands.push(condition);
        let masking = Masking::Merge;
        let (op, form) = match op {
            Inst::Plain { opcode, immediate, masking: Masking::None } if opcode.encodings().broadcasts => {
                operands.push(otherwise);
                (Inst::Plain { opcode, immediate, masking }, Form { tied: 1 << (operands.len() - 1), ..form })
            }
            Inst::Fma { negate_product, negate_addend, masking: Masking::None } if sources[2] == otherwise => {
                (Inst::Fma { negate_product, negate_addend, masking }, Form { tied: 0b100, memory: 0b011, ..form })
            }
            _ => return self.select(condition, then, otherwise),
        };
        self.push(op, form, &[Class::Vector], &operands)[0]
    }

    /// Sets the flags for a jump on whether any lane of these booleans is set.
    pub(super) fn test(&mut self, booleans: &[Reg]) {
        let mut rest = Regs::from_slice(booleans);
        while rest.len() > 1 + usize::from(self.has_masks()) {
            rest = rest.chunks(2).map(|pair| self.logic(Opcode::Or, [pair[0], pair[pair.len() - 1]])).collect();
        }
        self.effect(Inst::Test, &rest);
    }
}
