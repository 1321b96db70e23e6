//! Adds instructions over virtual registers, and keeps their constants.

use rustc_hash::FxHashMap;

use crate::Isa;
use crate::machine::{Class, Code, Form, Item, Memory, Reg, RegInfo, Regs};

pub(crate) struct Emitter<O> {
    pub(crate) isa: Isa,
    pub(crate) code: Code<O>,
    pub(crate) pool: Vec<u32>,
    words: FxHashMap<(u32, Class), Reg>,
    vectors: FxHashMap<Vec<u32>, Reg>,
}

impl<O> Emitter<O> {
    /// `pool` is what the encoder expects the constants to start with.
    pub(crate) fn new(isa: Isa, pool: Vec<u32>) -> Self {
        let code = Code { items: Vec::new(), regs: Vec::new(), places: Vec::new() };
        Self { isa, code, pool, words: FxHashMap::default(), vectors: FxHashMap::default() }
    }

    pub(crate) fn has_masks(&self) -> bool {
        self.isa == Isa::Avx512
    }

    /// Without masks, a boolean is a vector whose true lanes are all ones.
    pub(crate) fn bool_class(&self) -> Class {
        if self.has_masks() { Class::Mask } else { Class::Vector }
    }

    pub(crate) fn reg(&mut self, class: Class, home: Option<Memory>) -> Reg {
        self.code.regs.push(RegInfo { class, home });
        Reg(self.code.regs.len() as u32 - 1)
    }

    pub(crate) fn constant_in(&mut self, class: Class, bits: u32) -> Reg {
        if let Some(&known) = self.words.get(&(bits, class)) {
            return known;
        }
        let reg = if self.has_masks() {
            self.pool.push(bits);
            self.reg(class, Some(Memory::PoolWord(self.pool.len() as u32 - 1)))
        } else {
            self.vector(|_| bits)
        };
        self.words.insert((bits, class), reg);
        reg
    }

    pub(crate) fn constant(&mut self, bits: u32) -> Reg {
        self.constant_in(Class::Vector, bits)
    }

    /// A constant with a word of its own in each lane.
    pub(crate) fn vector(&mut self, lane: impl Fn(u32) -> u32) -> Reg {
        let words: Vec<_> = (0..self.isa.lanes() as u32).map(lane).collect();
        if let Some(&known) = self.vectors.get(&words) {
            return known;
        }
        self.pool.resize(self.pool.len().next_multiple_of(words.len()), 0);
        let reg = self.reg(Class::Vector, Some(Memory::PoolVector(self.pool.len() as u32)));
        self.pool.extend(&words);
        self.vectors.insert(words, reg);
        reg
    }

    pub(crate) fn push(&mut self, op: impl Into<O>, form: Form, classes: &[Class], operands: &[Reg]) -> Regs {
        let results: Regs = classes.iter().map(|&class| self.reg(class, None)).collect();
        let (op, operands) = (op.into(), Regs::from_slice(operands));
        self.code.items.push(Item::Inst { op, form, results: results.clone(), operands });
        results
    }

    pub(crate) fn effect(&mut self, op: impl Into<O>, operands: &[Reg]) {
        self.push(op, Form { effect: true, ..Form::default() }, &[], operands);
    }
}
