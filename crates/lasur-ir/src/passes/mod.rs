//! Passes over the upper IR. None depends on the target.

pub(crate) mod copy;
mod inline;
pub(crate) mod promote;
mod relax;
mod unroll;

pub use inline::Binding;

use crate::{Limit, Program};

/// Each round unrolls the loops that have none inside them.
const UNROLL_ROUNDS: usize = 3;

/// Passes recurse as deep as programs nest.
pub(crate) fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(7 << 20, 16 << 20, work)
}

/// Readies one shader to be fused and lowered.
///
/// This alone may change a value, as GLSL allows. Every later pass is exact, so that neither what the shader is fused
/// with nor what it runs on changes a bit of its result.
pub fn optimise(program: &Program) -> Result<Program, Limit> {
    with_deep_stack(|| {
        let mut program = promote::promote(program, &mut copy::Unchanged)?;
        for _ in 0..UNROLL_ROUNDS {
            // The copy drops the loop parameters that turned out not to change.
            program = promote::promote(&program, &mut copy::Unchanged)?;
            match unroll::unroll(&program)? {
                Some(unrolled) => program = unrolled,
                None => break,
            }
        }
        relax::relax(&program)
    })
}
