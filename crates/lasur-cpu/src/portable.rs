//! Runs a kernel on any CPU: each step applies its operation's one definition to a batch of lanes.

use std::array::from_fn;
use std::sync::atomic::Ordering;

use fearless_simd::{Level, dispatch};
use lasur_ir::{Axis, Call, Kernel, Op, OverBudget, Primitive, Source, Step, Value, Variable, clamp_index};

pub(crate) const LANES: usize = 32;
pub(crate) const ROWS: usize = 2;

/// A value in each lane of a group, row after row.
type Batch = [u32; LANES * ROWS];

/// The index of a batch in scratch memory.
type Slot = usize;

#[derive(Clone, Copy)]
struct Array {
    first: Slot,
    length: usize,
}

enum Instruction {
    Primitive(Primitive, Slot, [Slot; 3]),
    /// Each lane takes the value of the one whose index differs from its own at most in this bit.
    Quad {
        to: Slot,
        from: Slot,
        bit: usize,
        set: bool,
    },
    Gather {
        to: Slot,
        index: Slot,
        buffer: usize,
        part: usize,
    },
    Load {
        to: Slot,
        index: Slot,
        array: Array,
    },
    Store {
        from: Slot,
        index: Slot,
        array: Array,
    },
    Jump {
        when: Option<(Slot, bool)>,
        place: usize,
        moves: Vec<(Slot, Slot)>,
    },
    Spend(u32),
}

pub(crate) struct Evaluator {
    instructions: Vec<Instruction>,
    /// The instruction at each place.
    places: Vec<usize>,
    constants: Vec<(Slot, u32)>,
    inputs: Vec<(Slot, Source)>,
    column_slots: usize,
    outputs: Vec<Slot>,
    slots: usize,
}

/// Gives values slots, and shares one among values whose lives do not overlap, so that they stay in the cache.
struct Slots {
    of: Vec<Option<Slot>>,
    free: Vec<Slot>,
    count: usize,
}

impl Slots {
    fn fresh(&mut self, count: usize) -> Slot {
        self.count += count;
        self.count - count
    }

    fn get(&mut self, value: Value) -> Slot {
        let slot = self.of[value.index()].or_else(|| self.free.pop()).unwrap_or_else(|| self.fresh(1));
        *self.of[value.index()].insert(slot)
    }
}

/// What a step reads. A gather is made part by part, so each part reads its index.
fn operands<'a>(kernel: &'a Kernel, step: &'a Step) -> impl Iterator<Item = Value> + 'a {
    let program = kernel.program();
    let (listed, single): (&[Value], _) = match step {
        Step::Define(value) => match program[*value].op {
            Op::Part(_) => (&program[program[*value].args[0]].args, [None; 2]),
            _ => (&program[*value].args, [None; 2]),
        },
        Step::Store { index, value, .. } => (&[], [Some(*index), Some(*value)]),
        Step::Jump { when, args, .. } => (args, [when.map(|(condition, _)| condition), None]),
        Step::Place(_) | Step::Spend(_) => (&[], [None; 2]),
    };
    listed.iter().copied().chain(single.into_iter().flatten())
}

/// The values whose slots are free after each step. Only those that are used within their own straight run are shared.
fn last_uses(kernel: &Kernel) -> Vec<Vec<Value>> {
    let mut lives = vec![None; kernel.program().insts().len()];
    let mut run = 0;
    for (position, step) in kernel.steps().iter().enumerate() {
        for value in operands(kernel, step) {
            let life = &mut lives[value.index()];
            *life = life.filter(|&(_, born, _)| born == run).map(|(value, born, _)| (value, born, position));
        }
        match *step {
            Step::Define(value) => lives[value.index()] = Some((value, run, position)),
            Step::Place(_) => run += 1,
            _ => {}
        }
    }
    kernel.program().outputs().iter().for_each(|output| lives[output.index()] = None);
    let mut dying = vec![Vec::new(); kernel.steps().len()];
    lives.into_iter().flatten().for_each(|(value, _, last)| dying[last].push(value));
    dying
}

impl Evaluator {
    pub(crate) fn new(kernel: &Kernel) -> Self {
        let program = kernel.program();
        let mut slots = Slots { of: vec![None; program.insts().len()], free: Vec::new(), count: 0 };
        let arrays: Vec<_> = (program.lengths().map(|length| length as usize))
            .map(|length| Array { first: slots.fresh(length), length })
            .collect();
        let array = |variable: Variable| arrays[variable.index()];
        let (mut constants, mut inputs) = (Vec::new(), Vec::new());
        let used =
            kernel.steps().iter().flat_map(|step| operands(kernel, step)).chain(program.outputs().iter().copied());
        for value in used {
            match program[value].op {
                _ if slots.of[value.index()].is_some() => {}
                Op::Constant(bits) => constants.push((slots.get(value), bits)),
                Op::Undefined => constants.push((slots.get(value), 0)),
                Op::Input(input) => inputs.push((slots.get(value), kernel.sources()[input as usize])),
                _ => {}
            }
        }

        let (mut instructions, mut places) = (Vec::new(), vec![0; kernel.places().len()]);
        for (step, dying) in kernel.steps().iter().zip(last_uses(kernel)) {
            let read: Vec<_> = operands(kernel, step).map(|value| slots.get(value)).collect();
            instructions.extend(match *step {
                Step::Define(value) => {
                    let (to, from, inst) = (slots.get(value), read[0], &program[value]);
                    match (inst.op, program[inst.args[0]].op) {
                        (Op::Primitive(primitive), _) => {
                            Some(Instruction::Primitive(primitive, to, from_fn(|index| read[index % read.len()])))
                        }
                        (Op::Quad(axis, set), _) => {
                            Some(Instruction::Quad { to, from, bit: if axis == Axis::X { 1 } else { LANES }, set })
                        }
                        (Op::Part(part), Op::Gather(buffer, _)) => {
                            Some(Instruction::Gather { to, index: from, buffer: buffer as usize, part: part.into() })
                        }
                        (Op::Load(variable), _) => Some(Instruction::Load { to, index: from, array: array(variable) }),
                        (Op::Gather(..), _) => None,
                        (op, _) => unreachable!("lowering leaves no {op:?}"),
                    }
                }
                Step::Store { variable, .. } => {
                    Some(Instruction::Store { from: read[1], index: read[0], array: array(variable) })
                }
                Step::Spend(cost) => Some(Instruction::Spend(cost)),
                Step::Place(place) => {
                    places[place] = instructions.len();
                    None
                }
                Step::Jump { when, to, .. } => {
                    let moves = kernel.places()[to].iter().map(|&param| slots.get(param)).zip(read.iter().copied());
                    let when = when.map(|(_, any)| (read[read.len() - 1], any));
                    Some(Instruction::Jump { when, place: to, moves: moves.collect() })
                }
            });
            slots.free.extend(dying.into_iter().filter_map(|value| slots.of[value.index()]));
        }
        let outputs = program.outputs().iter().map(|&output| slots.get(output)).collect();
        let column_slots = kernel.sources().iter().filter(|source| matches!(source, Source::Column(_))).count();
        Self { instructions, places, constants, inputs, column_slots, outputs, slots: slots.count }
    }

    pub(crate) fn run(&self, call: Call<'_>, scratch: &mut Vec<u32>) -> Result<(), OverBudget> {
        scratch.resize(scratch.len().max(self.slots * LANES * ROWS), 0);
        let batches = scratch.as_chunks_mut().0;
        self.constants.iter().for_each(|&(slot, bits)| batches[slot].fill(bits));
        let (mut moving, [group_step, slot_step]) = (Vec::new(), call.output_steps(LANES, self.outputs.len()));
        (0..call.groups).try_for_each(|group| {
            self.read_inputs(&call, group, batches);
            // Compiled for the best vector instructions that this CPU has, among them fused multiply-add.
            dispatch!(Level::new(), _ => self.execute(&call, batches, &mut moving))?;
            for (slot, &output) in self.outputs.iter().enumerate() {
                for (row, words) in batches[output].chunks(LANES).enumerate() {
                    let start = row * call.output_stride + group * group_step + slot * slot_step;
                    call.output[start..][..LANES].copy_from_slice(words);
                }
            }
            Ok(())
        })
    }

    fn read_inputs(&self, call: &Call<'_>, group: usize, batches: &mut [Batch]) {
        for &(slot, source) in &self.inputs {
            for (row, words) in batches[slot].chunks_mut(LANES).enumerate() {
                match source {
                    Source::Frame(_) | Source::Row(_) if group > 0 => {}
                    Source::Frame(slot) => words.fill(call.frame[slot as usize]),
                    Source::Row(slot) => words.fill(call.rows[slot as usize * LANES + row]),
                    Source::Column(slot) => {
                        words.copy_from_slice(
                            &call.columns[(group * self.column_slots + slot as usize) * LANES..][..LANES],
                        );
                    }
                    Source::Plane(plane) => {
                        let plane = call.planes[plane as usize];
                        words.copy_from_slice(&plane.words[row * plane.stride + group * LANES..][..LANES]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn execute(&self, call: &Call<'_>, batches: &mut [Batch], moving: &mut Vec<Batch>) -> Result<(), OverBudget> {
        let (mut next, mut spent) = (0, 0);
        while let Some(instruction) = self.instructions.get(next) {
            next += 1;
            match *instruction {
                Instruction::Primitive(primitive, to, [a, b, c]) => {
                    let mut result = [0; _];
                    primitive.apply_lanes([&batches[a], &batches[b], &batches[c]], &mut result);
                    batches[to] = result;
                }
                Instruction::Quad { to, from, bit, set } => {
                    batches[to] = from_fn(|lane| batches[from][if set { lane | bit } else { lane & !bit }]);
                }
                Instruction::Gather { to, index, buffer, part } => {
                    let buffer = call.buffers[buffer];
                    let (words, last) = (&buffer.words[part / 2 * buffer.stride + part % 2..], buffer.last_index());
                    batches[to] = batches[index].map(|index| words[index.min(last) as usize]);
                }
                Instruction::Load { to, index, array } => {
                    batches[to] =
                        from_fn(|lane| batches[array.first + clamp_index(batches[index][lane], array.length)][lane]);
                }
                Instruction::Store { from, index, array } => {
                    for (lane, (index, word)) in batches[index].into_iter().zip(batches[from]).enumerate() {
                        batches[array.first + clamp_index(index, array.length)][lane] = word;
                    }
                }
                Instruction::Jump { when, place, ref moves } => {
                    if when.is_none_or(|(condition, any)| any == (batches[condition].iter().fold(0, |a, b| a | b) != 0))
                    {
                        moving.clear();
                        moving.extend(moves.iter().map(|&(_, from)| batches[from]));
                        moves.iter().zip(&*moving).for_each(|(&(to, _), batch)| batches[to] = *batch);
                        next = self.places[place];
                    }
                }
                Instruction::Spend(cost) => {
                    spent += u64::from(cost);
                    if spent > call.budget.load(Ordering::Relaxed) {
                        return Err(OverBudget);
                    }
                }
            }
        }
        Ok(())
    }
}
