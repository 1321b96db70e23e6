//! Compiles a [`Kernel`] to machine code, and runs it.
//!
//! A register holds one row of a group's lanes. Shaders are chains of dependent operations, so several rows are
//! interleaved to keep the CPU busy. `x86::select` picks instructions over virtual registers, `allocate` places those,
//! and `x86::encode` writes the bytes.

mod allocate;
mod executable;
mod isa;
mod layout;
mod machine;
mod x86;

use lasur_ir::{Axis, Kernel, Step};

pub use executable::Executable;
pub use isa::Isa;

/// The most rows that a group can have.
pub const MAX_ROWS: usize = 4;

/// Choices that change how fast the code is, and never what it computes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    /// The rows to interleave: 1, 2 or 4. By default it follows from the kernel. Derivatives make it at least 2.
    pub rows: Option<usize>,
    /// Uses as few registers as it can, so that tests meet spills everywhere.
    pub starve_registers: bool,
}

/// Why there is no machine code.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The CPU lacks the instruction set.
    #[error("this CPU does not have {0}")]
    Missing(Isa),
    /// The system gave no executable memory.
    #[error("this system does not allow generated code: {0}")]
    Memory(#[from] std::io::Error),
}

/// Finds out whether code for `isa` can run here. A hardened system may refuse to make memory executable.
pub fn probe(isa: Isa) -> Result<(), Error> {
    if !isa.is_available() {
        return Err(Error::Missing(isa));
    }
    executable::map(&[0], &[])?;
    Ok(())
}

/// Compiles `kernel` for `isa`.
pub fn compile(kernel: &Kernel, isa: Isa, tuning: Tuning) -> Result<Executable, Error> {
    if !isa.is_available() {
        return Err(Error::Missing(isa));
    }
    let rows = tuning.rows.unwrap_or_else(|| choose_rows(kernel));
    let rows = rows.clamp(1 + usize::from(kernel.has_quads(Axis::Y)), MAX_ROWS).next_power_of_two();
    let mut layout = layout::Layout::new(kernel, isa.lanes(), rows);
    let (code, pool) = x86::select(kernel, isa, &layout);
    let placed = allocate::allocate(&code, x86::registers(isa, tuning.starve_registers));
    layout.spill_slots = placed.slot_count;
    Ok(Executable::new(&x86::encode(&placed, isa, &layout), pool, layout)?)
}

/// More rows hide more latency, but spill more, and wait longer for the slowest lane of a loop.
fn choose_rows(kernel: &Kernel) -> usize {
    let operations = kernel.steps().iter().filter(|step| matches!(step, Step::Define(_))).count();
    let elements: u64 = kernel.program().lengths().map(u64::from).sum();
    if operations > 100_000 || elements > 4096 {
        1
    } else if operations < 10_000 {
        4
    } else {
        2
    }
}
