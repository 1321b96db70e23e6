//! Turns placed instructions into a function `extern "C" fn(context) -> bool`, which is false if it ran over budget.
//!
//! It calls nothing, and leaves alone x18, which some systems keep for themselves.

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};
use smallvec::SmallVec;

use super::Inst;
use super::assembler::{Address, Assembler, Opcode, a64};
use crate::allocate::{Allocation, Location, Move, Physical};
use crate::layout::{Field, Layout};
use crate::machine::{Access, Element, Memory};
use crate::target::{Encoder, write_group};

const CONTEXT: u8 = 0;
const FRAME: u8 = 1;
const ROWS: u8 = 2;
const COLUMNS: u8 = 3;
const SCRATCH: u8 = 4;
const POOL: u8 = 5;
/// The current group's offset in a row of a plane, and of the output.
const IN_PLANE: u8 = 6;
const IN_OUTPUT: u8 = 7;
const SPENT: u8 = 8;
const BUDGET: u8 = 15;
/// These last no longer than one [`Inst`], or a test and its jump.
const FIRST: u8 = 9;
const SECOND: u8 = 10;
const LANES: [u8; 4] = [11, 12, 13, 14];

/// `None` if a jump cannot reach its label.
pub(super) fn encode(allocation: &Allocation<Inst>, layout: &Layout, is_long: bool) -> Option<Vec<u8>> {
    let mut asm = Assembler { bytes: VecAssembler::new(0), is_long };
    let over_budget = asm.bytes.new_dynamic_label();
    let mut function = Function { asm, allocation, layout, over_budget };
    function.write();
    function.asm.bytes.finalize().ok()
}

struct Function<'a> {
    asm: Assembler,
    allocation: &'a Allocation<Inst>,
    layout: &'a Layout,
    over_budget: DynamicLabel,
}

impl Function<'_> {
    fn load_field(&mut self, register: u8, field: Field) {
        self.asm.load_pointer(register, (CONTEXT, 8 * self.layout.index(field)));
    }

    fn address(&self, memory: Memory) -> Address {
        let (base, offset) = self.layout.place(memory, self.allocation);
        ([CONTEXT, FRAME, ROWS, COLUMNS, SCRATCH, POOL][base as usize], offset)
    }

    fn scratch(&self, vector: usize) -> Address {
        (SCRATCH, vector * self.layout.vector_bytes())
    }

    fn write(&mut self) {
        // A caller expects to find the lower halves of these again.
        a64!(self.asm; stp d8, d9, [sp, -64]!; stp d10, d11, [sp, 16]; stp d12, d13, [sp, 32]; stp d14, d15, [sp, 48]);
        self.load_field(FRAME, Field::Frame);
        self.load_field(ROWS, Field::Rows);
        self.load_field(COLUMNS, Field::Columns);
        self.load_field(SCRATCH, Field::Scratch);
        self.load_field(POOL, Field::Pool);
        self.load_field(BUDGET, Field::Budget);
        self.asm.number(IN_PLANE, 0);
        self.asm.number(IN_OUTPUT, 0);

        let (group, allocation) = (self.label(), self.allocation);
        self.bind(group);
        self.asm.number(SPENT, 0);
        write_group(self, allocation, |function| function.end(group));
    }

    /// Goes on to the next group, or returns.
    fn end(&mut self, group: DynamicLabel) {
        let bytes = self.layout.vector_bytes();
        self.asm.add(COLUMNS, (COLUMNS, bytes * self.layout.column_slots));
        self.load_field(FIRST, Field::GroupStep);
        a64!(self.asm; add X(IN_OUTPUT), X(IN_OUTPUT), X(FIRST));
        self.asm.add(IN_PLANE, (IN_PLANE, bytes));
        self.load_field(FIRST, Field::Width);
        self.asm.jump_if_below([IN_PLANE, FIRST], group);

        // The flags now say "not below". After a jump for the budget, they say "below".
        self.bind(self.over_budget);
        a64!(self.asm; cset w0, hs);
        a64!(self.asm; ldp d14, d15, [sp, 48]; ldp d12, d13, [sp, 32]; ldp d10, d11, [sp, 16]; ldp d8, d9, [sp], 64; ret);
    }

    /// Points `to` as many words past [`FIRST`] as the first lane of `indices` says.
    fn point(&mut self, to: u8, indices: u8) {
        a64!(self.asm; fmov W(to), S(indices); add XSP(to), XSP(FIRST), W(to), UXTW 2);
    }

    /// The same for each lane, into [`LANES`]. Moves out of vectors are slow, so each takes two lanes.
    fn point_lanes(&mut self, indices: u8) {
        for (&[even, odd], pair) in LANES.as_chunks().0.iter().zip(0u32..) {
            a64!(self.asm; umov X(even), V(indices).D[pair]; lsr X(odd), X(even), 32);
            for lane in [even, odd] {
                a64!(self.asm; add XSP(lane), XSP(FIRST), W(lane), UXTW 2);
            }
        }
    }

    /// Reads a word at each of [`LANES`]. The first load writes the whole register, and so waits for nothing in it.
    fn gather_words(&mut self, to: u8) {
        a64!(self.asm; ldr S(to), [XSP(LANES[0])]);
        for (pointer, lane) in LANES.into_iter().zip(0u32..).skip(1) {
            a64!(self.asm; ld1 {V(to).S * 1}[lane], [XSP(pointer)]);
        }
    }

    /// Reads a word and the next at each of [`LANES`], and moves those on by [`SECOND`].
    fn gather_pairs(&mut self, [left, right]: [u8; 2], spare: u8) {
        for (&[even, odd], to) in LANES.as_chunks().0.iter().zip([left, spare]) {
            a64!(self.asm; ld1 {V(to).S2 * 1}, [XSP(even)], X(SECOND); ld1 {V(to).D * 1}[1], [XSP(odd)], X(SECOND));
        }
        self.asm.vector(Opcode::UpperHalves, right, [left, spare]);
        self.asm.vector(Opcode::LowerHalves, left, [left, spare]);
    }

    fn gather(&mut self, buffer: usize, results: &[u8], indices: u8) {
        self.load_field(FIRST, Field::Buffer(buffer));
        self.point_lanes(indices);
        let &[top_left, top_right, bottom_left, bottom_right, spare] = results else {
            return self.gather_words(results[0]);
        };
        self.load_field(SECOND, Field::BufferBelow(buffer));
        a64!(self.asm; sub X(SECOND), X(SECOND), X(FIRST));
        self.gather_pairs([top_left, top_right], spare);
        self.gather_pairs([bottom_left, bottom_right], spare);
    }

    /// Where an array's element is, or `None` if [`LANES`] now say that for each lane.
    fn element(&mut self, start: usize, element: Element, operands: &[u8]) -> Option<Address> {
        if let Element::Fixed = element {
            return Some(self.scratch(start));
        }
        self.asm.add(FIRST, self.scratch(start));
        if let Element::Varying = element {
            self.point_lanes(operands[0]);
            return None;
        }
        self.point(SECOND, operands[0]);
        Some((SECOND, 0))
    }

    fn access(&mut self, access: Access, results: &[u8], operands: &[u8]) {
        match access {
            Access::Spend(cost) => {
                self.asm.add(SPENT, (SPENT, cost as usize));
                self.asm.load_pointer(FIRST, (BUDGET, 0));
                self.asm.jump_if_below([FIRST, SPENT], self.over_budget);
            }
            Access::ReadPlane { plane, row } => {
                self.load_field(FIRST, Field::Plane { plane, row });
                a64!(self.asm; ldr Q(results[0]), [XSP(FIRST), X(IN_PLANE)]);
            }
            Access::Write { slot, row } => {
                self.load_field(FIRST, Field::Output { row });
                if slot > 0 {
                    self.load_field(SECOND, Field::SlotStep);
                    self.asm.number(LANES[0], slot);
                    a64!(self.asm; madd X(FIRST), X(SECOND), X(LANES[0]), X(FIRST));
                }
                a64!(self.asm; str Q(operands[0]), [XSP(FIRST), X(IN_OUTPUT)]);
            }
            Access::Load(start, element) => match self.element(start, element, operands) {
                Some(address) => self.asm.load(results[0], address),
                None => self.gather_words(results[0]),
            },
            Access::Store(start, element) => {
                let value = operands[operands.len() - 1];
                if let Some(address) = self.element(start, element, operands) {
                    return self.asm.store(address, value);
                }
                for (pointer, lane) in LANES.into_iter().zip(0u32..) {
                    a64!(self.asm; st1 {V(value).S * 1}[lane], [XSP(pointer)]);
                }
            }
            Access::GatherUniform(buffer) => {
                // A result may take the index's register, so both rows are found first.
                let rows = results.chunks(2).zip(LANES);
                for ((_, pointer), field) in rows.clone().zip([Field::Buffer(buffer), Field::BufferBelow(buffer)]) {
                    self.load_field(FIRST, field);
                    self.point(pointer, operands[0]);
                }
                for (pair, pointer) in rows {
                    pair.iter().zip([0, 4]).for_each(|(&part, offset)| self.asm.broadcast(part, (pointer, offset)));
                }
            }
        }
    }
}

impl Encoder<Inst> for Function<'_> {
    type Label = DynamicLabel;

    fn label(&mut self) -> DynamicLabel {
        self.asm.bytes.new_dynamic_label()
    }

    fn bind(&mut self, label: DynamicLabel) {
        self.asm.bytes.dynamic_label(label);
    }

    fn jump(&mut self, when: Option<bool>, to: DynamicLabel) {
        match when {
            Some(any) => self.asm.jump_if(FIRST, any, to),
            None => a64!(self.asm; b =>to),
        }
    }

    fn copy(&mut self, Move { to, from, .. }: Move) {
        use Location::{Memory, Register};
        match (to, from) {
            (Register(to), Register(from)) => self.asm.vector(Opcode::Or, to.number(), [from.number(); 2]),
            (Register(to), Memory(from)) if from.is_word() => self.asm.broadcast(to.number(), self.address(from)),
            (Register(to), Memory(from)) => self.asm.load(to.number(), self.address(from)),
            (Memory(to), Register(from)) => self.asm.store(self.address(to), from.number()),
            (Memory(_), Memory(_)) => unreachable!("at most one side is memory"),
        }
    }

    fn inst(&mut self, op: Inst, results: &[Physical], operands: &[Location]) {
        let held = |&operand: &Location| match operand {
            Location::Register(physical) => physical.number(),
            Location::Memory(_) => unreachable!("no instruction's form allows memory"),
        };
        let results: SmallVec<[_; 8]> = results.iter().map(|result| result.number()).collect();
        let operands: SmallVec<[_; 8]> = operands.iter().map(held).collect();
        match op {
            Inst::Plain(opcode) => {
                self.asm.vector(opcode, results[0], [operands[0], *operands.get(1).unwrap_or(&operands[0])]);
            }
            Inst::Shift(shift, count) => self.asm.shift(shift, results[0], operands[0], count.into()),
            Inst::Select => match (results[0], &operands[..]) {
                (to, &[test, then, other]) if to == test => self.asm.vector(Opcode::ChooseByResult, to, [then, other]),
                (to, &[test, then, other]) if to == then => self.asm.vector(Opcode::InsertUnless, to, [other, test]),
                (to, _) => self.asm.vector(Opcode::InsertIf, to, [operands[1], operands[0]]),
            },
            Inst::Test => {
                self.asm.vector(Opcode::UMaxPairs, results[0], [operands[0]; 2]);
                a64!(self.asm; fmov X(FIRST), D(results[0]));
            }
            Inst::Access(access) => self.access(access, &results, &operands),
            Inst::Gather(buffer) => self.gather(buffer, &results, operands[0]),
        }
    }
}
