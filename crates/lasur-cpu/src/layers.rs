//! The layers of a plan: which must be made, when each can go, and what the next frame can use again.

use std::collections::HashMap;
use std::sync::Arc;

use lasur_graph::{Layer, Pass, Work};

use crate::{Control, Error, Texture};

/// Each pass's layer, while it is needed.
pub(crate) type Textures = [Option<Arc<Texture>>];

/// The layers of the frame before. One that would come out the same is not made again.
#[derive(Default)]
pub struct Layers {
    passes: Vec<Pass>,
    pub(crate) textures: Vec<Option<Arc<Texture>>>,
    /// The buffers that were kept, by slot.
    slots: HashMap<usize, Arc<Texture>>,
    /// Layers that are no longer needed, whose memory others may take.
    spare: Vec<Texture>,
    /// No frame follows, so each picture can go as soon as it has been read.
    is_last: bool,
}

impl Layers {
    /// For a frame that has none before it or after it.
    pub(crate) fn once() -> Self {
        Self { is_last: true, ..Self::default() }
    }

    /// Makes the `wanted` layers with `run`, and frees others once they are read. Gives the share that `further` pixels
    /// are of all.
    pub(crate) fn make(
        &mut self,
        passes: Vec<Pass>,
        wanted: &[usize],
        further: usize,
        control: Control<'_>,
        run: impl Fn(&Pass, &Textures, &mut Texture, Control<'_>) -> Result<(), Error>,
    ) -> Result<f64, Error> {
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
            self.textures[index] = Some(if let Work::Recall(slot) = pass.work {
                self.recall(slot, layer)
            } else {
                let mut texture = Texture::reusing(layer.layout, &mut self.spare);
                let advance = |share| (control.advance)(share * cost(&pass) as f64 / work);
                run(&pass, &self.textures, &mut texture, Control { advance: &advance, ..control })?;
                texture.finish(layer.wrap);
                texture.into()
            });
            // A layer is worth keeping only where the still part of the plan meets the moving part.
            let is_done = |&&read: &&usize| last_reader[read] == Some(index) && changed[read] == changed[index];
            reads[index].iter().filter(is_done).for_each(|&read| self.free(read));
        }
        self.passes = remembered;
        self.spare.retain(|_| !self.is_last);
        Ok(further as f64 / work)
    }

    /// Puts the layers of some passes in slots.
    pub(crate) fn keep(&mut self, kept: &[(usize, usize)]) {
        for &(slot, pass) in kept {
            let replaced = self.textures[pass].clone().and_then(|texture| self.slots.insert(slot, texture));
            self.spare.extend(replaced.and_then(Arc::into_inner));
        }
    }

    fn free(&mut self, pass: usize) {
        self.spare.extend(self.textures[pass].take().and_then(Arc::into_inner));
    }

    fn recall(&mut self, slot: usize, layer: Layer) -> Arc<Texture> {
        match self.slots.remove(&slot) {
            Some(kept) if kept.is(layer) => kept,
            other => {
                let mut texture = Texture::new(layer.layout);
                other.inspect(|other| texture.copy_from(other));
                texture.finish(layer.wrap);
                texture.into()
            }
        }
    }
}
