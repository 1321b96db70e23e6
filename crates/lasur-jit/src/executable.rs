//! Owns machine code, and is the one door into it.

use lasur_ir::{Call, OverBudget};
use smallvec::{SmallVec, smallvec};

use crate::layout::{Field, Layout};
use crate::pages::Pages;
use crate::{Error, Isa};

/// Words in a cache line, which scratch memory and constants are aligned to.
const LINE: usize = 16;

/// A kernel's instructions, which only [`generate`](crate::generate) makes.
#[derive(Debug)]
pub struct MachineCode {
    pub(crate) isa: Isa,
    pub(crate) bytes: Vec<u8>,
    pub(crate) pool: Vec<u32>,
    pub(crate) layout: Layout,
}

impl MachineCode {
    /// For a disassembler.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The pixels that it computes at once.
    pub fn group_size(&self) -> usize {
        self.layout.lanes * self.layout.rows
    }
}

/// A compiled kernel. Many threads may run it at once.
#[derive(Debug)]
pub struct Executable {
    /// The constants, then the code.
    pages: Pages,
    entry: usize,
    layout: Layout,
}

impl Executable {
    /// Makes code ready to run, if this CPU has its instruction set.
    pub fn new(MachineCode { isa, bytes: code, pool, layout }: MachineCode) -> Result<Self, Error> {
        if !isa.is_available() {
            return Err(Error::Missing(isa));
        }
        let mut bytes: Vec<u8> = pool.into_iter().flat_map(u32::to_le_bytes).collect();
        let entry = bytes.len().next_multiple_of(4 * LINE);
        bytes.resize(entry, 0);
        bytes.extend(code);
        Ok(Self { pages: Pages::new(&bytes)?, entry, layout })
    }

    /// The lanes in a row of a group.
    pub fn lanes(&self) -> usize {
        self.layout.lanes
    }

    /// The rows in a group.
    pub fn rows(&self) -> usize {
        self.layout.rows
    }

    /// Runs the kernel. `scratch` is grown as needed, and is worth keeping for the next call.
    ///
    /// # Panics
    /// If the call's memory is too small for the kernel.
    pub fn run(&self, call: Call<'_>, scratch: &mut Vec<u32>) -> Result<(), OverBudget> {
        if call.groups == 0 {
            return Ok(());
        }
        let layout = &self.layout;
        let Layout { lanes, rows, .. } = *layout;
        let words = |slots: usize| call.groups.checked_mul(slots * lanes).expect("the groups fit in memory");
        let mut context: SmallVec<[usize; 64]> = smallvec![0; layout.context_words()];
        let mut set = |field, word| context[layout.index(field)] = word;
        // Each address comes from a slice of all that the code reads or writes through it, so a short one panics here.
        let address = |slice: &[u32]| slice.as_ptr().expose_provenance();

        set(Field::Frame, address(&call.frame[..layout.frame_slots]));
        set(Field::Rows, address(&call.rows[..(layout.row_slots * lanes + rows).saturating_sub(lanes)]));
        set(Field::Columns, address(&call.columns[..words(layout.column_slots)]));
        set(Field::Pool, self.pages.start().expose_provenance());
        set(Field::Budget, call.budget.as_ptr().expose_provenance());
        set(Field::Width, words(4));
        for (index, plane) in call.planes[..layout.planes].iter().enumerate() {
            for row in 0..rows {
                set(Field::Plane { plane: index, row }, address(&plane.words[row * plane.stride..][..words(1)]));
            }
        }
        for (index, buffer) in call.buffers[..layout.buffers].iter().enumerate() {
            set(Field::BufferLast(index), buffer.last_index() as usize);
            set(Field::Buffer(index), address(buffer.words));
            set(Field::BufferBelow(index), address(&buffer.words[buffer.stride..]));
        }
        let [group_step, slot_step] = call.output_steps(lanes, layout.output_slots);
        let steps = [(call.output_stride, rows), (group_step, call.groups), (slot_step, layout.output_slots.max(1))];
        let end = steps.into_iter().try_fold(lanes, |end, (step, count)| end.checked_add(step.checked_mul(count - 1)?));
        assert!(end.is_some_and(|end| end <= call.output.len()), "the output is too small");
        set(Field::GroupStep, 4 * group_step);
        set(Field::SlotStep, 4 * slot_step);
        let output = call.output.as_mut_ptr().expose_provenance();
        for row in 0..rows {
            set(Field::Output { row }, output + 4 * row * call.output_stride);
        }
        let scratch_words = layout.spill(layout.spill_slots) * lanes + LINE;
        if scratch.len() < scratch_words {
            *scratch = vec![0; scratch_words];
        }
        set(Field::Scratch, scratch.as_mut_ptr().expose_provenance().next_multiple_of(4 * LINE));

        if self.enter(&context) { Ok(()) } else { Err(OverBudget) }
    }

    #[expect(unsafe_code, reason = "generated code has to be called")]
    fn enter(&self, context: &[usize]) -> bool {
        #[cfg(target_arch = "x86_64")]
        type Function = unsafe extern "sysv64" fn(*const usize) -> bool;
        #[cfg(not(target_arch = "x86_64"))]
        type Function = unsafe extern "C" fn(*const usize) -> bool;
        // Another thread may have written the code, and this core may have fetched ahead.
        dynasmrt::cache_control::prepare_for_execution(&[]);
        // SAFETY: the pages are executable and hold a whole function of this signature and calling convention, on every
        // system, for an instruction set that `new` found the CPU to have.
        let function =
            unsafe { std::mem::transmute::<*const u8, Function>(self.pages.start().wrapping_add(self.entry)) };
        // SAFETY: the code reaches memory only through the context, which `run` has just filled from live borrows. Its
        // fixed offsets lie within the lengths that were checked there. It clamps each computed index itself: into an
        // array to that array's length, and into a buffer to `last_index`, past which it reads less than the slack.
        unsafe { function(context.as_ptr()) }
    }
}
