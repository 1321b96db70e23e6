//! The layers of a plan: which must be made, when each can go, and what the next frame can use again.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Layer, Pass, Work};

/// The layers of the frame before, each a back end's `T`. One that would come out the same is not made again.
pub struct Layers<T> {
    passes: Vec<Pass>,
    textures: Vec<Option<Arc<T>>>,
    /// The buffers that were kept, by slot.
    slots: HashMap<usize, Arc<T>>,
    spare: Vec<T>,
    /// No frame follows, so each picture can go as soon as it has been read.
    is_last: bool,
}

/// A layer that a back end is asked for.
pub struct Making<'a, T> {
    /// What makes it.
    pub pass: &'a Pass,
    /// How it is stored.
    pub layer: Layer,
    /// The layers of earlier passes, while they are needed.
    pub textures: &'a [Option<Arc<T>>],
    /// Layers that are no longer needed, whose memory it may take.
    pub spare: &'a mut Vec<T>,
    /// What was kept in the slot that it recalls, which may have another size or form.
    pub recalled: Option<Arc<T>>,
    /// Its share of the frame's work.
    pub share: f64,
}

impl<T> Default for Layers<T> {
    fn default() -> Self {
        Self { passes: Vec::new(), textures: Vec::new(), slots: HashMap::new(), spare: Vec::new(), is_last: false }
    }
}

impl<T> Layers<T> {
    /// For a frame that has none before it or after it.
    pub fn once() -> Self {
        Self { is_last: true, ..Self::default() }
    }

    /// Each pass's layer, if it was wanted.
    pub fn textures(&self) -> &[Option<Arc<T>>] {
        &self.textures
    }

    /// Makes the `wanted` layers with `run`, and frees others once they are read. Gives the share that `further` pixels
    /// are of all.
    pub fn make<E>(
        &mut self,
        passes: Vec<Pass>,
        wanted: &[usize],
        further: usize,
        mut run: impl FnMut(Making<'_, T>) -> Result<Arc<T>, E>,
    ) -> Result<f64, E> {
        let before = std::mem::take(&mut self.passes);
        self.textures.resize_with(passes.len(), || None);
        let reads: Vec<_> = passes.iter().map(Pass::reads).collect();
        let mut changed: Vec<bool> = Vec::new();
        for (index, pass) in passes.iter().enumerate() {
            let is_new = matches!(pass.work, Work::Recall(_)) || before.get(index) != Some(pass);
            changed.push(is_new || reads[index].iter().any(|&read| changed[read]));
        }
        drop(before);
        let mut last_reader = vec![None; passes.len()];
        wanted.iter().for_each(|&read| last_reader[read] = Some(passes.len()));
        let mut made = vec![false; passes.len()];
        for index in (0..passes.len()).rev() {
            made[index] = last_reader[index].is_some() && (changed[index] || self.textures[index].is_none());
            if made[index] || last_reader[index].is_none() {
                self.free(index);
            }
            for &read in reads[index].iter().filter(|_| made[index]) {
                last_reader[read].get_or_insert(index);
            }
        }

        let cost = |pass: &Pass| if let Work::Recall(_) = pass.work { 0 } else { pass.size.pixels() };
        let pixels = passes.iter().zip(&made).map(|(pass, &made)| if made { cost(pass) } else { 0 });
        let work = (further + pixels.sum::<usize>()) as f64;
        let remembered = if self.is_last { Vec::new() } else { passes.clone() };
        for (index, pass) in passes.into_iter().enumerate().filter(|&(index, _)| made[index]) {
            let layer = pass.layer.expect("only the last pass makes no layer");
            let recalled = if let Work::Recall(slot) = pass.work { self.slots.remove(&slot) } else { None };
            let (textures, spare, share) = (&self.textures[..], &mut self.spare, cost(&pass) as f64 / work);
            self.textures[index] = Some(run(Making { pass: &pass, layer, textures, spare, recalled, share })?);
            // A layer is worth keeping only where the still part of the plan meets the moving part.
            let is_done = |&&read: &&usize| last_reader[read] == Some(index) && changed[read] == changed[index];
            reads[index].iter().filter(is_done).for_each(|&read| self.free(read));
        }
        self.passes = remembered;
        self.spare.retain(|_| !self.is_last);
        Ok(further as f64 / work)
    }

    /// Puts the layers of some passes in slots.
    pub fn keep(&mut self, kept: &[(usize, usize)]) {
        for &(slot, pass) in kept {
            let replaced = self.textures[pass].clone().and_then(|texture| self.slots.insert(slot, texture));
            self.spare.extend(replaced.and_then(Arc::into_inner));
        }
    }

    fn free(&mut self, pass: usize) {
        self.spare.extend(self.textures[pass].take().and_then(Arc::into_inner));
    }
}
