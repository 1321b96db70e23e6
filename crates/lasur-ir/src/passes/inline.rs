//! Puts one program inside another, which is how shaders are fused with the stages around them.

use super::copy::{Copier, Rewrite};
use super::with_deep_stack;
use crate::analysis::Liveness;
use crate::program::walk;
use crate::{Axis, Builder, Inst, Limit, Op, Program, Sampling, Stmt, Type, Value};

/// What a sampler of an inlined program reads.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    /// A sampler of the outer program.
    Sampler {
        /// Its index there.
        index: u32,
        /// Without mipmaps, a read needs no derivatives.
        mipmapped: bool,
    },
    /// One colour, wherever it is read.
    Colour {
        /// Red, green, blue and alpha.
        colour: [Value; 4],
        /// The width and height that it claims, as integers.
        size: [Value; 2],
    },
}

impl Builder {
    /// Runs `program` here, and gives its outputs. With `y_up`, its y axis points against this program's.
    pub fn inline(
        &self,
        program: &Program,
        inputs: Vec<Value>,
        samplers: &[Binding],
        y_up: bool,
    ) -> Result<Vec<Value>, Limit> {
        with_deep_stack(|| {
            Copier::new(program, &Liveness::of(program), self, inputs).run(&mut Inline { samplers, y_up })
        })
    }
}

impl Program {
    /// The instructions that read texels, with the index of each one's sampler.
    pub fn samples(&self) -> Vec<(u32, &Inst)> {
        let mut samples = Vec::new();
        with_deep_stack(|| {
            walk(&self.body, &mut |stmt| {
                if let Stmt::Define(value) = *stmt
                    && let Op::Sample(sampler, _) = self[value].op
                {
                    samples.push((sampler, &self[value]));
                }
            });
        });
        samples
    }
}

struct Inline<'a> {
    samplers: &'a [Binding],
    y_up: bool,
}

impl Rewrite for Inline<'_> {
    fn define(&mut self, c: &mut Copier<'_>, value: Value) -> Option<Value> {
        let (b, inst) = (c.b, &c.from[value]);
        Some(match inst.op {
            Op::Derivative(Axis::Y) if self.y_up => b.sub(0.0, c.copy(value)),
            Op::TextureSize(sampler, axis) => match self.samplers[sampler as usize] {
                Binding::Sampler { index, .. } => b.insert(Op::TextureSize(index, axis), Type::Int, &[]),
                Binding::Colour { size, .. } => size[axis as usize],
            },
            Op::Sample(sampler, sampling) => {
                let Binding::Sampler { index, mipmapped } = self.samplers[sampler as usize] else { return None };
                let args = c.args(value);
                if mipmapped || sampling == Sampling::Fetch {
                    b.insert(Op::Sample(index, sampling), Type::Bundle, &args)
                } else {
                    b.insert(Op::Sample(index, Sampling::Level), Type::Bundle, &[&args[..4], &[b.value(0.0)]].concat())
                }
            }
            Op::Part(channel) => match c.from[inst.args[0]].op {
                Op::Sample(sampler, _) => match self.samplers[sampler as usize] {
                    Binding::Colour { colour, .. } => colour[usize::from(channel)],
                    Binding::Sampler { .. } => c.copy(value),
                },
                _ => c.copy(value),
            },
            _ => c.copy(value),
        })
    }
}
