//! Writes instructions and jumps as bytes.

use iced_x86::{Code, Encoder, Instruction, OpKind, Register};

use super::Opcode;
use crate::Isa;

/// `[base + index * scale + offset]`
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) base: Register,
    pub(super) index: Register,
    pub(super) scale: u32,
    pub(super) offset: usize,
}

impl Address {
    pub(super) fn at(base: Register, offset: usize) -> Self {
        Self { base, index: Register::None, scale: 1, offset }
    }

    /// So many words further on.
    pub(super) fn indexed(self, index: Register) -> Self {
        Self { index, scale: 4, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    Memory(Address),
    /// A word in memory, for all lanes.
    Broadcast(Address),
    Byte(u8),
    /// Extended to 64 bits.
    Number(u32),
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<Address> for Operand {
    fn from(address: Address) -> Self {
        Self::Memory(address)
    }
}

/// A position in the code, which may not be known yet.
#[derive(Clone, Copy)]
pub(super) struct Target(usize);

pub(super) struct Assembler {
    pub(super) isa: Isa,
    encoder: Encoder,
    length: usize,
    targets: Vec<usize>,
    /// The end of each jump, whose last four bytes are to say where it goes.
    jumps: Vec<(usize, Target)>,
}

impl Assembler {
    pub(super) fn new(isa: Isa) -> Self {
        Self { isa, encoder: Encoder::new(64), length: 0, targets: Vec::new(), jumps: Vec::new() }
    }

    fn write(&mut self, instruction: &Instruction) {
        let encoded = self.encoder.encode(instruction, 0);
        self.length += encoded.unwrap_or_else(|error| panic!("{:?} has wrong operands: {error}", instruction.code()));
    }

    /// An instruction under an AVX-512 mask, which may zero the other lanes.
    pub(super) fn masked(&mut self, code: Code, operands: &[Operand], mask: Register, zeroing: bool) {
        let mut instruction = Instruction::new();
        instruction.set_code(code);
        for (&operand, index) in operands.iter().zip(0..) {
            let kind = match operand {
                Operand::Register(register) => {
                    instruction.set_op_register(index, register);
                    OpKind::Register
                }
                Operand::Memory(address) | Operand::Broadcast(address) => {
                    instruction.set_memory_base(address.base);
                    instruction.set_memory_index(address.index);
                    instruction.set_memory_index_scale(address.scale);
                    instruction.set_memory_displacement64(address.offset as u64);
                    instruction.set_memory_displ_size(u32::from(address.offset != 0));
                    instruction.set_is_broadcast(matches!(operand, Operand::Broadcast(_)));
                    OpKind::Memory
                }
                Operand::Byte(byte) => {
                    instruction.set_immediate8(byte);
                    OpKind::Immediate8
                }
                Operand::Number(number) => {
                    instruction.set_immediate32to64(number.into());
                    OpKind::Immediate32to64
                }
            };
            instruction.set_op_kind(index, kind);
        }
        instruction.set_op_mask(mask);
        instruction.set_zeroing_masking(zeroing);
        self.write(&instruction);
    }

    pub(super) fn emit(&mut self, code: Code, operands: &[Operand]) {
        self.masked(code, operands, Register::None, false);
    }

    pub(super) fn vector(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.emit(opcode.code(self.isa), operands);
    }

    pub(super) fn target(&mut self) -> Target {
        self.targets.push(usize::MAX);
        Target(self.targets.len() - 1)
    }

    pub(super) fn bind(&mut self, target: Target) {
        self.targets[target.0] = self.length;
    }

    /// `code` has a 32-bit distance.
    pub(super) fn jump(&mut self, code: Code, target: Target) {
        self.write(&Instruction::with_branch(code, 0).expect("it is a branch"));
        self.jumps.push((self.length, target));
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        let mut bytes = self.encoder.take_buffer();
        for (end, target) in self.jumps {
            let distance = i32::try_from(self.targets[target.0] as i64 - end as i64).expect("code is below 2 GB");
            bytes[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
        bytes
    }
}

/// The whole vector register of this number.
pub(super) fn full(isa: Isa, number: u8) -> Register {
    (if isa == Isa::Avx512 { Register::ZMM0 } else { Register::YMM0 }) + u32::from(number)
}

/// The lower half of a whole vector register.
pub(super) fn half(register: Register) -> Register {
    (if register >= Register::ZMM0 { Register::YMM0 } else { Register::XMM0 }) + number(register)
}

/// The first four lanes of a whole vector register.
pub(super) fn xmm(register: Register) -> Register {
    Register::XMM0 + number(register)
}

fn number(register: Register) -> u32 {
    register as u32 - (if register >= Register::ZMM0 { Register::ZMM0 } else { Register::YMM0 }) as u32
}
