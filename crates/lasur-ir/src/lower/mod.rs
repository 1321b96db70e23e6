//! From a program for one pixel to kernels for many lanes. Every step is exact, and shared by all CPU back ends.

mod expand;
mod masks;
mod sampling;
mod split;

use crate::passes::promote::promote;
use crate::passes::with_deep_stack;
use crate::{Kernel, Limit, Program, Sampler};

/// A program cut by rate. Each stage's outputs are the table that later stages read at its rate.
#[derive(Debug)]
pub struct Stages {
    /// Runs once. Its frame table is the program's frame inputs, then each texture's
    /// [`parameters`](crate::TextureLayout::parameters).
    pub frame: Kernel,
    /// Runs with a lane for each column. Its planes are the program's column inputs.
    pub columns: Kernel,
    /// Runs with a lane for each row. Its planes are the program's row inputs.
    pub rows: Kernel,
    /// Runs with a lane for each pixel. Its planes are the program's pixel inputs, and its outputs the program's.
    pub pixels: Kernel,
}

/// Lowers a program whose sampler `n` is `samplers[n]`. Its texture is buffer `n + 1`; buffer 0 is the frame table.
pub fn lower(program: &Program, samplers: &[Sampler]) -> Result<Stages, Limit> {
    with_deep_stack(|| {
        let program = sampling::expand(program, samplers)?;
        let program = masks::add(&program)?;
        let program = promote(&program, &mut expand::Expand)?;
        split::split(&program)
    })
}
