//! Owns machine code, and is the one door into it.

use std::io;

use lasur_ir::{Call, OverBudget};
use memmap2::{Mmap, MmapMut};
use smallvec::{SmallVec, smallvec};

use crate::layout::{Field, Layout};

/// Words in a cache line, which scratch memory and constants are aligned to.
const LINE: usize = 16;

/// All that depends on the operating system. The pages are writable first and executable afterwards, never both.
pub(crate) fn map(constants: &[u8], code: &[u8]) -> io::Result<Mmap> {
    let mut pages = MmapMut::map_anon(constants.len() + code.len())?;
    pages[..constants.len()].copy_from_slice(constants);
    pages[constants.len()..].copy_from_slice(code);
    pages.make_exec()
}

/// A compiled kernel. Many threads may run it at once.
#[derive(Debug)]
pub struct Executable {
    /// The constants, then the code.
    pages: Mmap,
    entry: usize,
    layout: Layout,
}

impl Executable {
    pub(crate) fn new(code: &[u8], pool: Vec<u32>, layout: Layout) -> io::Result<Self> {
        let mut bytes: Vec<u8> = pool.into_iter().flat_map(u32::to_le_bytes).collect();
        let entry = bytes.len().next_multiple_of(4 * LINE);
        bytes.resize(entry, 0);
        Ok(Self { pages: map(&bytes, code)?, entry, layout })
    }

    /// The lanes in a row of a group.
    pub fn lanes(&self) -> usize {
        self.layout.lanes
    }

    /// The rows in a group.
    pub fn rows(&self) -> usize {
        self.layout.rows
    }

    /// The machine code, for a disassembler.
    pub fn code(&self) -> &[u8] {
        &self.pages[self.entry..]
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
        set(Field::Pool, self.pages.as_ptr().expose_provenance());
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

    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "generated code has to be called")]
    fn enter(&self, context: &[usize]) -> bool {
        // SAFETY: the pages are executable and hold a whole function of this signature and calling convention, on every
        // system, for an instruction set that `compile` found the CPU to have.
        let function = unsafe {
            std::mem::transmute::<*const u8, unsafe extern "sysv64" fn(*const usize) -> bool>(self.code().as_ptr())
        };
        // SAFETY: the code reaches memory only through the context, which `run` has just filled from live borrows. Its
        // fixed offsets lie within the lengths that were checked there. It clamps each computed index itself: into an
        // array to that array's length, and into a buffer to `last_index`, past which it reads less than the slack.
        unsafe { function(context.as_ptr()) }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn enter(&self, _: &[usize]) -> bool {
        unreachable!("no instruction set is available, so nothing was compiled")
    }
}
