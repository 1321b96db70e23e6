//! Turns a kernel's steps into instructions, once for each row whose values differ.

use lasur_ir::{Axis, Footprint, Kernel, Op, Program, Rate, Source, Step, Type, Value, Variable, clamp_index};
use rustc_hash::FxHashMap;

use super::emitter::{Emitter, Relation};
use super::gather::window;
use super::{Element, Inst, Opcode};
use crate::layout::{Field, Layout};
use crate::machine::{Class, Code, Form, Item, Memory, Reg, Regs};
use crate::{Isa, MAX_ROWS};

/// The code for one group, and its constants.
pub(crate) fn select(kernel: &Kernel, isa: Isa, layout: &Layout) -> (Code<Inst>, Vec<u32>) {
    let program = kernel.program();
    let mut selector = Selector {
        kernel,
        program,
        layout,
        e: Emitter::new(isa),
        regs: vec![[None; MAX_ROWS]; program.insts().len()],
        bundles: FxHashMap::default(),
        use_counts: count_uses(kernel),
    };
    for params in kernel.places() {
        let regs = params.iter().flat_map(|&param| selector.declare(param)).collect();
        selector.e.code.places.push(regs);
    }
    selector.read_planes();
    kernel.steps().iter().for_each(|step| selector.step(step));
    for (slot, &output) in program.outputs().iter().enumerate() {
        for row in 0..layout.rows {
            let word = selector.word(output, row);
            selector.e.effect(Inst::Write { slot, row }, &[word]);
        }
    }
    selector.e.code.remove_unused();
    (selector.e.code, selector.e.pool)
}

fn count_uses(kernel: &Kernel) -> Vec<u32> {
    let mut counts = vec![0; kernel.program().insts().len()];
    let mut count = |values: &[Value]| values.iter().for_each(|value| counts[value.index()] += 1);
    count(kernel.program().outputs());
    for step in kernel.steps() {
        match step {
            Step::Define(value) => count(&kernel.program()[*value].args),
            Step::Store { index, value, .. } => count(&[*index, *value]),
            Step::Jump { when, args, .. } => {
                count(when.map(|(condition, _)| condition).as_slice());
                count(args);
            }
            Step::Place(_) | Step::Spend(_) => {}
        }
    }
    counts
}

pub(super) struct Selector<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) program: &'a Program,
    layout: &'a Layout,
    pub(super) e: Emitter,
    /// Each value's register in each row.
    regs: Vec<[Option<Reg>; MAX_ROWS]>,
    /// The parts of each gather in each row.
    bundles: FxHashMap<(Value, usize), Regs>,
    use_counts: Vec<u32>,
}

impl Selector<'_> {
    /// How many registers a value takes: one if all rows agree on it.
    fn rows(&self, value: Value) -> usize {
        if self.kernel.rate(value).within(Rate::COLUMN) { 1 } else { self.layout.rows }
    }

    /// Whether `user` could take over computing `value` at no extra cost.
    pub(super) fn only_serves(&self, value: Value, user: Value) -> bool {
        self.use_counts[value.index()] == 1 && self.rows(value) == self.rows(user)
    }

    fn class(&self, value: Value) -> Class {
        if self.program[value].ty == Type::Bool { self.e.bool_class() } else { Class::Vector }
    }

    fn declare(&mut self, value: Value) -> Regs {
        let regs: Regs = (0..self.rows(value)).map(|_| self.e.reg(self.class(value), None)).collect();
        regs.iter().enumerate().for_each(|(row, &reg)| self.regs[value.index()][row] = Some(reg));
        regs
    }

    pub(super) fn get(&mut self, value: Value, row: usize) -> Reg {
        let row = row % self.rows(value);
        if let Some(reg) = self.regs[value.index()][row] {
            return reg;
        }
        let home = match self.program[value].op {
            Op::Constant(bits) => return self.e.constant_in(self.class(value), bits),
            Op::Undefined => return self.e.constant_in(self.class(value), 0),
            Op::Input(input) => match self.kernel.sources()[input as usize] {
                Source::Frame(slot) => Memory::Frame(slot),
                Source::Row(slot) => Memory::Row(slot * self.layout.lanes as u32 + row as u32),
                Source::Column(slot) => Memory::Column(slot),
                Source::Plane(_) => unreachable!("planes are read first"),
            },
            _ => unreachable!("{value:?} is used before it is defined"),
        };
        *self.regs[value.index()][row].insert(self.e.reg(Class::Vector, Some(home)))
    }

    /// The value as a vector, even if it is a boolean.
    fn word(&mut self, value: Value, row: usize) -> Reg {
        let reg = self.get(value, row);
        if self.class(value) == Class::Mask { self.e.op(Opcode::MaskToVector, &[reg]) } else { reg }
    }

    fn read_planes(&mut self) {
        for (index, inst) in self.program.insts().iter().enumerate() {
            if let Op::Input(input) = inst.op
                && let Source::Plane(plane) = self.kernel.sources()[input as usize]
            {
                for row in 0..self.layout.rows {
                    let read = Inst::ReadPlane { plane: plane as usize, row };
                    self.regs[index][row] = Some(self.e.push(read, Form::default(), &[Class::Vector], &[])[0]);
                }
            }
        }
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Define(value) => {
                for row in 0..self.rows(value) {
                    self.regs[value.index()][row] = self.define(value, row);
                }
            }
            Step::Store { variable, index, value } => {
                for row in 0..self.layout.rows {
                    let (start, element, mut operands) = self.element(variable, index, row);
                    operands.push(self.word(value, row));
                    self.e.effect(Inst::Store(start, element), &operands);
                }
            }
            Step::Place(place) => self.e.code.items.push(Item::Place(place)),
            Step::Spend(cost) => self.e.effect(Inst::Spend(cost), &[]),
            Step::Jump { when, to, ref args } => {
                let mut passed = Vec::new();
                for (&param, &arg) in self.kernel.places()[to].iter().zip(args) {
                    let defined = self.program[arg].op != Op::Undefined;
                    passed.extend((0..self.rows(param)).map(|row| defined.then(|| self.get(arg, row))));
                }
                if let Some((condition, _)) = when {
                    let rows: Regs = (0..self.rows(condition)).map(|row| self.get(condition, row)).collect();
                    self.e.test(&rows);
                }
                self.e.code.items.push(Item::Jump { when: when.map(|(_, any)| any), to, args: passed });
            }
        }
    }

    fn define(&mut self, value: Value, row: usize) -> Option<Reg> {
        let inst = &self.program[value];
        let operand = inst.args[0];
        Some(match inst.op {
            Op::Primitive(primitive) => self.primitive(value, primitive, row),
            Op::Quad(Axis::Y, second) => self.get(operand, (row & !1) + usize::from(second)),
            Op::Quad(Axis::X, second) => {
                let source = self.get(operand, row);
                self.e.op(if second { Opcode::OddLanes } else { Opcode::EvenLanes }, &[source])
            }
            Op::Load(variable) => {
                let (start, element, operands) = self.element(variable, operand, row);
                let form = Form { early: true, ..Form::default() };
                let classes = [Class::Vector, self.e.bool_class()];
                let classes = &classes[..1 + usize::from(matches!(element, Element::Varying))];
                let word = self.e.push(Inst::Load(start, element), form, classes, &operands)[0];
                match self.class(value) {
                    Class::Vector => word,
                    Class::Mask => self.e.plain(Opcode::VectorToMask, None, Class::Mask, &[word]),
                }
            }
            Op::Gather(buffer, footprint) => {
                let parts = self.gather(buffer as usize, footprint, operand, row);
                self.bundles.insert((value, row), parts);
                return None;
            }
            Op::Part(part) => self.bundles[&(operand, row % self.rows(operand))][usize::from(part)],
            op => unreachable!("lowering leaves no {op:?}"),
        })
    }

    /// Where an array's element is. The clamp here is what keeps the access inside the array.
    fn element(&mut self, variable: Variable, index: Value, row: usize) -> (usize, Element, Regs) {
        let (start, length) = (self.layout.array(variable, row), self.program.length(variable));
        if let Some(index) = self.program.constant_of(index) {
            return (start + clamp_index(index, length as usize) * self.layout.rows, Element::Fixed, Regs::new());
        }
        let unclamped = self.get(index, row);
        let positive = self.e.op_constant(Opcode::IMax, unclamped, 0);
        let clamped = self.e.op_constant(Opcode::IMin, positive, length - 1);
        let words = self.e.op_with(Opcode::ShlBy, &[clamped], (self.layout.rows * self.layout.lanes).ilog2() as u8);
        if self.kernel.rate(index).within(Rate::ROW) {
            return (start, Element::Uniform, Regs::from_slice(&[words]));
        }
        let lanes = self.e.vector(|lane| lane);
        (start, Element::Varying, Regs::from_slice(&[self.e.op(Opcode::IAdd, &[words, lanes])]))
    }

    /// The clamp here is what keeps the reads inside the buffer.
    fn gather(&mut self, buffer: usize, footprint: Footprint, index: Value, row: usize) -> Regs {
        let unclamped = self.get(index, row);
        let e = &mut self.e;
        let last = e.reg(Class::Vector, Some(Memory::Context(self.layout.index(Field::BufferLast(buffer)) as u32)));
        let clamped = e.op(Opcode::UMin, &[unclamped, last]);
        let mut classes = vec![Class::Vector; footprint.parts()];
        if self.kernel.rate(index).within(Rate::ROW) {
            return e.push(Inst::GatherUniform(buffer), Form::default(), &classes, &[clamped]);
        }
        // Along a smooth warp, the least index is at one end of the row.
        let last_lane = e.constant(self.layout.lanes as u32 - 1);
        let ends = [e.op(Opcode::Broadcast, &[clamped]), e.op(Opcode::Permute, &[last_lane, clamped])];
        let least = e.op(Opcode::UMin, &ends);
        let distances = e.op(Opcode::ISub, &[clamped, least]);
        let window = e.constant(window(e.isa) - 1);
        let far = e.compare_integers(Relation::Less, false, false, [window, distances]);
        e.test(&[far]);
        classes.extend([Class::Vector; 2]);
        classes.extend(e.has_masks().then_some(Class::Mask));
        e.push(Inst::Gather(buffer, footprint), Form { early: true, ..Form::default() }, &classes, &[least, distances])
    }
}
