//! A fragment shader, ready to be fused.

use lasur_glsl::{Input, Shader};
use lasur_ir::{Axis, Limit, Op, Primitive, Program, Sampling, Value, optimise};

/// A fragment shader whose value-changing rewrites are done.
#[derive(Debug)]
pub struct Fragment {
    pub(crate) program: Program,
    pub(crate) inputs: Vec<Input>,
    pub(crate) y_up: bool,
    /// For each sampler, how its texels are read.
    pub(crate) reads: Vec<Reads>,
}

/// Where a shader reads a texture.
#[derive(Clone, Debug)]
pub(crate) enum Reads {
    Nowhere,
    /// At each pixel's own position, provided that these inputs hold the output's sides.
    OwnPosition(Vec<(usize, Axis)>),
    Anywhere,
}

impl Fragment {
    /// Optimises a compiled shader.
    pub fn new(shader: &Shader) -> Result<Self, Limit> {
        let program = optimise(&shader.program)?;
        let mut fragment = Self { program, inputs: shader.inputs.clone(), y_up: shader.y_up, reads: Vec::new() };
        let mut reads = vec![Reads::Nowhere; shader.samplers.len()];
        for (sampler, inst) in fragment.program.samples() {
            let reads = &mut reads[sampler as usize];
            *reads = match (std::mem::replace(reads, Reads::Anywhere), fragment.own_position(inst.op, &inst.args)) {
                (Reads::Nowhere, Some(sides)) => Reads::OwnPosition(sides),
                (Reads::OwnPosition(before), Some(sides)) if before == sides => Reads::OwnPosition(sides),
                _ => Reads::Anywhere,
            };
        }
        fragment.reads = reads;
        Ok(fragment)
    }

    fn input(&self, value: Value) -> Option<usize> {
        match self.program[value].op {
            Op::Input(index) => Some(index as usize),
            _ => None,
        }
    }

    /// If a read is at `gl_FragCoord.xy`, or at that divided by two inputs, those inputs.
    fn own_position(&self, op: Op, args: &[Value]) -> Option<Vec<(usize, Axis)>> {
        let plain = args.len() == 5 && args[2..].iter().all(|&arg| self.program.constant_of(arg) == Some(0));
        let step = if matches!(op, Op::Sample(_, Sampling::Fetch)) { Primitive::ToInt } else { Primitive::Div };
        let mut sides = Vec::new();
        for (axis, position) in [(Axis::X, Input::X), (Axis::Y, Input::Y)] {
            let operands = self.program.operands_of(args[axis as usize], step)?;
            (self.inputs[self.input(operands[0])?] == position).then_some(())?;
            for &divisor in &operands[1..] {
                sides.push((self.input(divisor)?, axis));
            }
        }
        plain.then_some(sides)
    }
}
