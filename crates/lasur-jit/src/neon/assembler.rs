//! Writes instructions as bytes, and reaches offsets and labels that one instruction cannot.

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

/// Holds an offset or an address for the next instruction alone.
const SPARE: u8 = 16;

macro_rules! a64 {
    ($asm:expr; $($code:tt)*) => {{
        let bytes = &mut $asm.bytes;
        dynasmrt::dynasm!(bytes; .arch aarch64; $($code)*)
    }};
}
pub(super) use a64;

macro_rules! opcodes {
    (|$to:ident, $a:ident, $b:ident| $($name:ident [$($code:tt)*])*) => {
        /// An instruction on whole vectors.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opcode {
            $($name,)*
        }

        impl Assembler {
            pub(super) fn vector(&mut self, opcode: Opcode, $to: u8, [$a, $b]: [u8; 2]) {
                match opcode {
                    $(Opcode::$name => a64!(self; $($code)*),)*
                }
            }
        }
    };
}

opcodes! { |to, a, b|
    Add [fadd V(to).S4, V(a).S4, V(b).S4]
    Sub [fsub V(to).S4, V(a).S4, V(b).S4]
    Mul [fmul V(to).S4, V(a).S4, V(b).S4]
    Div [fdiv V(to).S4, V(a).S4, V(b).S4]
    MulAdd [fmla V(to).S4, V(a).S4, V(b).S4]
    MulSub [fmls V(to).S4, V(a).S4, V(b).S4]
    Distance [fabd V(to).S4, V(a).S4, V(b).S4]
    Min [fminnm V(to).S4, V(a).S4, V(b).S4]
    Max [fmaxnm V(to).S4, V(a).S4, V(b).S4]
    Equal [fcmeq V(to).S4, V(a).S4, V(b).S4]
    IAdd [add V(to).S4, V(a).S4, V(b).S4]
    ISub [sub V(to).S4, V(a).S4, V(b).S4]
    IMul [mul V(to).S4, V(a).S4, V(b).S4]
    AddPairs [addp V(to).S4, V(a).S4, V(b).S4]
    IMin [smin V(to).S4, V(a).S4, V(b).S4]
    IMax [smax V(to).S4, V(a).S4, V(b).S4]
    UMin [umin V(to).S4, V(a).S4, V(b).S4]
    UMax [umax V(to).S4, V(a).S4, V(b).S4]
    UMaxPairs [umaxp V(to).S4, V(a).S4, V(b).S4]
    IEqual [cmeq V(to).S4, V(a).S4, V(b).S4]
    Shift [ushl V(to).S4, V(a).S4, V(b).S4]
    SignedShift [sshl V(to).S4, V(a).S4, V(b).S4]
    EvenLanes [trn1 V(to).S4, V(a).S4, V(b).S4]
    OddLanes [trn2 V(to).S4, V(a).S4, V(b).S4]
    LowerHalves [uzp1 V(to).S4, V(a).S4, V(b).S4]
    UpperHalves [uzp2 V(to).S4, V(a).S4, V(b).S4]
    Less [fcmgt V(to).S4, V(b).S4, V(a).S4]
    LessEqual [fcmge V(to).S4, V(b).S4, V(a).S4]
    ILess [cmgt V(to).S4, V(b).S4, V(a).S4]
    ULess [cmhi V(to).S4, V(b).S4, V(a).S4]
    Sqrt [fsqrt V(to).S4, V(a).S4]
    Neg [fneg V(to).S4, V(a).S4]
    Abs [fabs V(to).S4, V(a).S4]
    Floor [frintm V(to).S4, V(a).S4]
    Ceil [frintp V(to).S4, V(a).S4]
    Trunc [frintz V(to).S4, V(a).S4]
    Round [frintn V(to).S4, V(a).S4]
    ToInt [fcvtzs V(to).S4, V(a).S4]
    FromInt [scvtf V(to).S4, V(a).S4]
    INeg [neg V(to).S4, V(a).S4]
    And [and V(to).B16, V(a).B16, V(b).B16]
    AndNot [bic V(to).B16, V(a).B16, V(b).B16]
    Or [orr V(to).B16, V(a).B16, V(b).B16]
    OrNot [orn V(to).B16, V(a).B16, V(b).B16]
    Xor [eor V(to).B16, V(a).B16, V(b).B16]
    ChooseByResult [bsl V(to).B16, V(a).B16, V(b).B16]
    InsertIf [bit V(to).B16, V(a).B16, V(b).B16]
    InsertUnless [bif V(to).B16, V(a).B16, V(b).B16]
    Not [mvn V(to).B16, V(a).B16]
    ShuffleBytes [tbl V(to).B16, {V(a).B16 * 1}, V(b).B16]
    MulLowWords [umull V(to).D2, V(a).S2, V(b).S2]
    MulHighWords [umull2 V(to).D2, V(a).S4, V(b).S4]
    MulLowHalves [smull V(to).S4, V(a).H4, V(b).H4]
    MulHighHalves [smull2 V(to).S4, V(a).H8, V(b).H8]
}

/// A shift by a constant. Inserting keeps the bits of the result that the shift leaves empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shift {
    Left,
    Right,
    SignedRight,
    InsertLeft,
    InsertRight,
}

/// A general register, and so many bytes on.
pub(super) type Address = (u8, usize);

pub(super) struct Assembler {
    pub(super) bytes: VecAssembler<Aarch64Relocation>,
    /// A conditional jump reaches only a megabyte, so in a long function it skips a plain one instead.
    pub(super) is_long: bool,
}

impl Assembler {
    pub(super) fn shift(&mut self, shift: Shift, to: u8, from: u8, count: u32) {
        match shift {
            Shift::Left => a64!(self; shl V(to).S4, V(from).S4, count),
            Shift::Right => a64!(self; ushr V(to).S4, V(from).S4, count),
            Shift::SignedRight => a64!(self; sshr V(to).S4, V(from).S4, count),
            Shift::InsertLeft => a64!(self; sli V(to).S4, V(from).S4, count),
            Shift::InsertRight => a64!(self; sri V(to).S4, V(from).S4, count),
        }
    }

    pub(super) fn number(&mut self, to: u8, number: usize) {
        a64!(self; movz X(to), number as u32 & 0xffff);
        let mut rest = (1..4).map(|part| (16 * part, (number as u64 >> (16 * part)) as u32 & 0xffff));
        while let Some((shift, bits)) = rest.find(|&(_, bits)| bits != 0) {
            a64!(self; movk X(to), bits, LSL shift);
        }
    }

    pub(super) fn add(&mut self, to: u8, (base, offset): Address) {
        if offset < 1 << 12 {
            return a64!(self; add XSP(to), XSP(base), offset as u32);
        }
        self.number(SPARE, offset);
        a64!(self; add X(to), X(base), X(SPARE));
    }

    /// A base and an offset that a load or a store of so many bytes can hold. With none, it can hold no offset.
    fn within_reach(&mut self, address @ (base, offset): Address, bytes: usize) -> (u8, u32) {
        if offset == 0 || offset < bytes << 12 {
            return (base, offset as u32);
        }
        self.add(SPARE, address);
        (SPARE, 0)
    }

    pub(super) fn load_pointer(&mut self, to: u8, address: Address) {
        let (base, offset) = self.within_reach(address, 8);
        a64!(self; ldr X(to), [XSP(base), offset]);
    }

    pub(super) fn load(&mut self, to: u8, address: Address) {
        let (base, offset) = self.within_reach(address, 16);
        a64!(self; ldr Q(to), [XSP(base), offset]);
    }

    pub(super) fn store(&mut self, address: Address, from: u8) {
        let (base, offset) = self.within_reach(address, 16);
        a64!(self; str Q(from), [XSP(base), offset]);
    }

    /// Loads one word into all lanes.
    pub(super) fn broadcast(&mut self, to: u8, address: Address) {
        let (base, _) = self.within_reach(address, 0);
        a64!(self; ld1r {V(to).S4 * 1}, [XSP(base)]);
    }

    /// Jumps if a general register is not zero (`true`), or if it is.
    pub(super) fn jump_if(&mut self, register: u8, is_set: bool, to: DynamicLabel) {
        match (self.is_long, is_set) {
            (false, true) => a64!(self; cbnz X(register), =>to),
            (false, false) => a64!(self; cbz X(register), =>to),
            (true, true) => a64!(self; cbz X(register), 8; b =>to),
            (true, false) => a64!(self; cbnz X(register), 8; b =>to),
        }
    }

    /// Jumps if one general register is below another.
    pub(super) fn jump_if_below(&mut self, [first, second]: [u8; 2], to: DynamicLabel) {
        a64!(self; cmp X(first), X(second));
        if self.is_long { a64!(self; b.hs 8; b =>to) } else { a64!(self; b.lo =>to) }
    }
}
