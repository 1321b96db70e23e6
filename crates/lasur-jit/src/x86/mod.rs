//! AVX-512 and AVX2. A boolean is a mask register with the first, and a vector of all-ones lanes with the second.

mod arithmetic;
mod assembler;
mod emitter;
mod encode;
mod gather;
mod opcodes;
mod select;

use lasur_ir::Footprint;

pub(crate) use self::encode::encode;
use self::opcodes::Opcode;
pub(crate) use self::select::select;
use crate::Isa;
use crate::allocate::Registers;

/// The most vector registers that one instruction takes: a gather's operands, results and temporaries.
const FEWEST_VECTORS: u32 = 8;

pub(crate) fn registers(isa: Isa, starve: bool) -> Registers {
    // Mask register 0 cannot select lanes.
    match isa {
        _ if starve => Registers { vectors: (1 << FEWEST_VECTORS) - 1, masks: 0b110 },
        Isa::Avx512 => Registers { vectors: u32::MAX, masks: 0b1111_1110 },
        Isa::Avx2 => Registers { vectors: 0xffff, masks: 0 },
    }
}

/// What an AVX-512 instruction leaves in the lanes that its mask does not select.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Masking {
    /// There is no mask.
    None,
    /// The last operand is the mask. Other lanes are zero.
    Zero,
    /// The last operand is the mask, which a blend picks its second source by.
    Blend,
    /// The last two operands are the mask and what the other lanes keep.
    Merge,
}

/// Which element of an array is meant. A computed one is the first operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Element {
    /// The one at the array's vector itself.
    Fixed,
    /// The first lane says how many words further on.
    Uniform,
    /// Each lane says how many words further on its own word is.
    Varying,
}

/// One instruction, or a short sequence that also uses the scalar scratch registers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst {
    /// The result, the operands in order, and perhaps an immediate. Two that commute are swapped to put memory last.
    Plain {
        opcode: Opcode,
        immediate: Option<u8>,
        masking: Masking,
    },
    /// `±(a * b) ± c`, in whichever of its three forms fits where the operands are.
    Fma {
        negate_product: bool,
        negate_addend: bool,
        masking: Masking,
    },
    /// Any function of three operands' bits, by its truth table.
    Logic(u8),
    /// Clears the zero flag if a lane is set in the operand, or with AVX-512 in either of two.
    Test,
    Spend(u32),
    ReadPlane {
        plane: usize,
        row: usize,
    },
    Write {
        slot: usize,
        row: usize,
    },
    /// From the array that starts at this vector of scratch memory.
    Load(usize, Element),
    /// The last operand is the value.
    Store(usize, Element),
    /// The operands are the least index in all lanes, and each lane's distance from it. A test of whether any distance
    /// is too long for a permute has just been made.
    Gather(usize, Footprint),
    /// The operand is an index that all lanes have.
    GatherUniform(usize),
}
