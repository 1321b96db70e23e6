//! Runs plans, and keeps what the next frame can use again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use lasur_graph::{Image, Pass, Plan, Recipe};

use crate::{Backend, Control, Error, Grid, GridProgram, Target, Texture};

/// Past this many compiled passes, all are forgotten, so that a server that sees ever new filters does not grow.
const MAX_PROGRAMS: usize = 256;

/// Compiles each kind of pass once. Many threads may share it.
pub struct Engine {
    backend: Backend,
    programs: Mutex<HashMap<Recipe, Arc<GridProgram>>>,
}

/// The layers of the frame before. One that would come out the same is not made again.
#[derive(Default)]
pub struct Layers {
    passes: Vec<Pass>,
    textures: Vec<Option<Texture>>,
}

impl Engine {
    /// An engine that has compiled nothing yet.
    pub fn new(backend: Backend) -> Self {
        Self { backend, programs: Mutex::default() }
    }

    /// What it runs kernels with.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    fn program(&self, recipe: &Recipe) -> Result<Arc<GridProgram>, Error> {
        let programs = || self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(program) = programs().get(recipe) {
            return Ok(program.clone());
        }
        let program = Arc::new(GridProgram::new(&recipe.program()?, recipe.samplers(), self.backend)?);
        let mut programs = programs();
        if programs.len() == MAX_PROGRAMS {
            programs.clear();
        }
        programs.insert(recipe.clone(), program.clone());
        Ok(program)
    }

    /// Runs a plan into `output`. If more frames follow, give each the same `layers`; without, each layer is freed as
    /// soon as it has been read.
    ///
    /// # Panics
    /// If `output` has another size or depth than the plan makes.
    pub fn run(
        &self,
        plan: Plan,
        output: &mut Image,
        mut layers: Option<&mut Layers>,
        control: Control<'_>,
    ) -> Result<(), Error> {
        let passes = plan.passes;
        let Layers { passes: before, mut textures } = layers.as_deref_mut().map(std::mem::take).unwrap_or_default();
        textures.resize_with(passes.len(), || None);
        let mut changed: Vec<bool> = Vec::new();
        let mut last_reader = vec![0; passes.len()];
        for (index, pass) in passes.iter().enumerate() {
            changed.push(before.get(index) != Some(pass) || pass.textures.iter().any(|&read| changed[read]));
            pass.textures.iter().for_each(|&read| last_reader[read] = index);
        }
        let mut needed = vec![false; passes.len()];
        needed[passes.len() - 1] = true;
        let mut kept = vec![false; passes.len()];
        for (index, pass) in passes.iter().enumerate().rev() {
            for &read in pass.textures.iter().filter(|_| needed[index]).collect::<Vec<_>>() {
                needed[read] |= changed[read] || textures[read].is_none();
                // A layer is worth keeping where the still part of the plan meets the moving part.
                kept[read] |= layers.is_some() && (changed[index] || pass.layer.is_none());
            }
        }

        let work: usize =
            passes.iter().zip(&needed).filter(|(_, needed)| **needed).map(|(pass, _)| pass.size.pixels()).sum();
        for (index, pass) in passes.iter().enumerate() {
            let reusable = textures[index].take_if(|_| changed[index] || needed[index]);
            if needed[index] {
                let advance = |share| (control.advance)(share * pass.size.pixels() as f64 / work as f64);
                let control = Control { advance: &advance, ..control };
                textures[index] = self.run_pass(pass, &textures, reusable, output, control)?;
            }
            for &read in pass.textures.iter().filter(|&&read| last_reader[read] == index && !kept[read]) {
                textures[read] = None;
            }
        }
        if let Some(layers) = layers {
            *layers = Layers { passes, textures };
        }
        Ok(())
    }

    /// Gives the layer that the pass makes, in the memory of `reusable` if that fits.
    fn run_pass(
        &self,
        pass: &Pass,
        textures: &[Option<Texture>],
        reusable: Option<Texture>,
        output: &mut Image,
        control: Control<'_>,
    ) -> Result<Option<Texture>, Error> {
        let program = self.program(&pass.recipe)?;
        let read =
            pass.textures.iter().map(|&read| textures[read].as_ref().expect("a layer is made before it is read"));
        let grid = Grid {
            size: pass.size.sides().map(|side| side as usize),
            uniforms: &pass.uniforms,
            source: pass.source.as_ref().map_or(&[], |image| image.words()),
            textures: &read.collect::<Vec<_>>(),
        };
        let Some(layer) = pass.layer else {
            assert_eq!((output.size(), output.depth()), (pass.size, pass.recipe.depth()), "the output fits the plan");
            let stride = grid.size[0] * output.depth().words();
            program.run(grid, Target { words: output.words_mut(), stride }, control)?;
            return Ok(None);
        };
        let reusable = reusable.filter(|texture| texture.layout() == layer.layout);
        let mut texture = reusable.unwrap_or_else(|| Texture::new(layer.layout));
        program.run(grid, texture.target(), control)?;
        texture.finish(layer.wrap);
        Ok(Some(texture))
    }
}
