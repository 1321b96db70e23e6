//! Machine instructions over virtual registers, in terms that do not depend on the instruction set.

use smallvec::SmallVec;

/// A virtual register. It is defined once: by an instruction, as a place's parameter, or by its home.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Reg(pub(crate) u32);

impl Reg {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A kind of physical register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Vector,
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Memory {
    /// A word of the constant pool, for all lanes.
    PoolWord(u32),
    /// A vector of the constant pool, from this word on.
    PoolVector(u32),
    /// A word of the frame table, for all lanes.
    Frame(u32),
    /// A word of the row table, for all lanes.
    Row(u32),
    /// A slot of the group's block of the column table.
    Column(u32),
    /// The low word of a field of the context, for all lanes.
    Context(u32),
    /// Where this register is spilled to.
    Spill(Reg),
    /// One of the two staging vectors.
    Staging(u8),
}

impl Memory {
    /// Whether it is one word that has to be copied to all lanes.
    pub(crate) fn is_word(self) -> bool {
        matches!(self, Self::PoolWord(_) | Self::Frame(_) | Self::Row(_) | Self::Context(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RegInfo {
    pub(crate) class: Class,
    /// Memory that always holds its value, so that it needs no definition and no spill.
    pub(crate) home: Option<Memory>,
}

/// What an instruction asks of its operands. A set of operands has a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Form {
    /// One of these may be in memory.
    pub(crate) memory: u8,
    /// That memory may be a single word.
    pub(crate) broadcasts: bool,
    /// The result overwrites one of these.
    pub(crate) tied: u8,
    /// Results are written before all operands are read.
    pub(crate) early: bool,
    /// It is kept even if no result is used.
    pub(crate) effect: bool,
}

/// Which element of an array is meant. A computed one is the first operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Element {
    /// The one at the array's vector itself.
    Fixed,
    /// The first lane says how many words further on.
    Uniform,
    /// Each lane says how many words further on its own word is.
    Varying,
}

/// A way to reach memory, which every instruction set has in some form.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Access {
    /// Counts against the budget, and leaves the function if that is spent.
    Spend(u32),
    ReadPlane {
        plane: usize,
        row: usize,
    },
    Write {
        slot: usize,
        row: usize,
    },
    /// From the array that starts at this vector of scratch memory.
    Load(usize, Element),
    /// The last operand is the value.
    Store(usize, Element),
    /// From this buffer. The operand is an index that all lanes have.
    GatherUniform(usize),
}

pub(crate) type Regs = SmallVec<[Reg; 4]>;

#[derive(Debug)]
pub(crate) enum Item<O> {
    /// Results that nothing uses serve as temporaries.
    Inst {
        op: O,
        form: Form,
        results: Regs,
        operands: Regs,
    },
    Place(usize),
    /// A conditional jump is taken if the test before it found any lane (`true`), or none. An undefined argument is `None`.
    Jump {
        when: Option<bool>,
        to: usize,
        args: Vec<Option<Reg>>,
    },
}

#[derive(Debug)]
pub(crate) struct Code<O> {
    pub(crate) items: Vec<Item<O>>,
    pub(crate) regs: Vec<RegInfo>,
    /// Each place's parameters.
    pub(crate) places: Vec<Vec<Reg>>,
}

impl<O> Code<O> {
    /// Drops the instructions that selection has folded into all of their users.
    pub(crate) fn remove_unused(&mut self) {
        let mut used = vec![false; self.regs.len()];
        let mut kept = Vec::with_capacity(self.items.len());
        for item in std::mem::take(&mut self.items).into_iter().rev() {
            if let Item::Inst { form, results, .. } = &item
                && !form.effect
                && !results.iter().any(|result| used[result.index()])
            {
                continue;
            }
            item.operands().for_each(|operand| used[operand.index()] = true);
            kept.push(item);
        }
        kept.reverse();
        self.items = kept;
    }
}

impl<O> Item<O> {
    pub(crate) fn operands(&self) -> impl Iterator<Item = Reg> {
        let (operands, args): (&[Reg], &[Option<Reg>]) = match self {
            Self::Inst { operands, .. } => (operands, &[]),
            Self::Jump { args, .. } => (&[], args),
            Self::Place(_) => (&[], &[]),
        };
        operands.iter().chain(args.iter().flatten()).copied()
    }

    pub(crate) fn results<'a>(&'a self, places: &'a [Vec<Reg>]) -> &'a [Reg] {
        match self {
            Self::Inst { results, .. } => results,
            Self::Place(place) => &places[*place],
            Self::Jump { .. } => &[],
        }
    }
}
