//! Runs plans, and keeps what the next frame can use again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use lasur_graph::{Call, Graph, Image, MeshCalls, Node, Pass, Plan, Recipe, Rect, Store, Work};

use crate::blur::blur;
use crate::mesh::{Geometry, Raster};
use crate::{Backend, Bound, Cancel, Control, Error, Grid, Source, Staged, Target, Texture, View};

/// Past this many compiled programs, all are forgotten, so that a server that sees ever new filters does not grow.
const MAX_PROGRAMS: usize = 256;

/// Compiles each recipe once. Many threads may share it.
pub struct Engine {
    backend: Backend,
    programs: Mutex<HashMap<Recipe, Arc<Staged>>>,
}

/// What a picture paints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ink {
    /// Its box, grown to hold the rest.
    pub region: Rect,
    /// Whether a mesh leaves its box.
    pub mesh_overflows: bool,
    /// Whether a mesh has triangles that reach too far to count.
    pub has_strays: bool,
}

/// The layers of the frame before. One that would come out the same is not made again.
#[derive(Default)]
pub struct Layers {
    passes: Vec<Pass>,
    textures: Vec<Option<Texture>>,
    /// A layer that is no longer needed, whose memory the next may take.
    spare: Option<Texture>,
    /// No frame follows, so each picture can go as soon as it has been read.
    is_last: bool,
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

    /// How many programs it holds. Changing a value or a size adds none.
    pub fn compiled(&self) -> usize {
        self.programs.lock().unwrap_or_else(PoisonError::into_inner).len()
    }

    fn program(&self, recipe: &Recipe) -> Result<Arc<Staged>, Error> {
        let programs = || self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(program) = programs().get(recipe) {
            return Ok(program.clone());
        }
        let program = Arc::new(Staged::new(&recipe.program()?, recipe.samplers(), self.backend)?);
        let mut programs = programs();
        if programs.len() == MAX_PROGRAMS {
            programs.clear();
        }
        programs.insert(recipe.clone(), program.clone());
        Ok(program)
    }

    /// Runs a plan into `output`. If more frames follow, give each the same `layers`.
    ///
    /// # Panics
    /// If `output` has another size or depth than the plan makes.
    pub fn run(
        &self,
        plan: Plan,
        output: &mut Image,
        layers: Option<&mut Layers>,
        control: Control<'_>,
    ) -> Result<(), Error> {
        let mut passes = plan.passes;
        let last = passes.pop().expect("a plan has a pass");
        let sides = [0, 1].map(|axis| output.size().sides()[axis] + plan.surplus[axis]);
        assert_eq!(sides, last.size.sides(), "the output fits the plan");
        let mut once = Layers { is_last: true, ..Layers::default() };
        let layers = layers.unwrap_or(&mut once);
        let share = self.make_layers(passes, &last.reads(), last.size.pixels(), layers, control)?;
        layers.spare.take_if(|_| layers.is_last);
        let advance = |part| (control.advance)(part * share);
        let run = |image: &mut Image| {
            let stride = last.size.width() as usize * image.depth().words();
            let target = Target { words: image.words_mut(), stride };
            self.run_pass(&last, &layers.textures, target, Control { advance: &advance, ..control })
        };
        if plan.surplus == [0; 2] {
            return run(output);
        }
        let mut larger = Image::new(last.size, output.depth());
        run(&mut larger)?;
        let [left, line] =
            [plan.surplus[0], output.size().width()].map(|pixels| pixels as usize * output.depth().words());
        let rows = larger.words().chunks(left + line).skip(plan.surplus[1] as usize);
        output.words_mut().chunks_mut(line).zip(rows).for_each(|(to, from)| to.copy_from_slice(&from[left..]));
        Ok(())
    }

    /// What a picture paints. This runs vertex shaders, and no more than they need.
    pub fn ink(&self, graph: &Graph, node: Node, layers: &mut Layers, cancel: &Cancel) -> Result<Ink, Error> {
        let (mut mesh_overflows, mut has_strays) = (false, false);
        let region = graph.ink(node, |mesh| {
            let (passes, mesh) = graph.plan_mesh(mesh)?;
            self.make_layers(passes, &mesh.vertex.textures, 0, layers, Control { cancel, advance: &|_| {} })?;
            let (covered, strays) = self.geometry(&mesh, &layers.textures, cancel)?.bounds();
            mesh_overflows |= !Rect::of(mesh.size).contains(covered);
            has_strays |= strays;
            Ok::<_, Error>(covered)
        })?;
        Ok(Ink { region, mesh_overflows, has_strays })
    }

    /// Makes the `wanted` layers, and frees others once they are read. Gives the share that `further` pixels are of all.
    fn make_layers(
        &self,
        passes: Vec<Pass>,
        wanted: &[usize],
        further: usize,
        layers: &mut Layers,
        control: Control<'_>,
    ) -> Result<f64, Error> {
        let Layers { passes: before, mut textures, mut spare, is_last } = std::mem::take(layers);
        textures.resize_with(passes.len(), || None);
        let reads: Vec<_> = passes.iter().map(Pass::reads).collect();
        let mut changed: Vec<bool> = Vec::new();
        for (index, pass) in passes.iter().enumerate() {
            changed.push(before.get(index) != Some(pass) || reads[index].iter().any(|&read| changed[read]));
        }
        let mut last_reader = vec![None; passes.len()];
        wanted.iter().for_each(|&read| last_reader[read] = Some(passes.len()));
        let mut made = vec![false; passes.len()];
        for index in (0..passes.len()).rev() {
            made[index] = last_reader[index].is_some() && (changed[index] || textures[index].is_none());
            if made[index] || last_reader[index].is_none() {
                spare = textures[index].take().or(spare);
            }
            for &read in reads[index].iter().filter(|_| made[index]) {
                last_reader[read].get_or_insert(index);
            }
        }

        let pixels = passes.iter().zip(&made).map(|(pass, &made)| if made { pass.size.pixels() } else { 0 });
        let work = (further + pixels.sum::<usize>()) as f64;
        let remembered = if is_last { Vec::new() } else { passes.clone() };
        for (index, pass) in passes.into_iter().enumerate().filter(|&(index, _)| made[index]) {
            let layer = pass.layer.expect("only the last pass makes no layer");
            let mut texture = Texture::reusing(layer.layout, spare.take());
            let advance = |share| (control.advance)(share * pass.size.pixels() as f64 / work);
            self.run_pass(&pass, &textures, texture.target(), Control { advance: &advance, ..control })?;
            texture.finish(layer.wrap);
            textures[index] = Some(texture);
            // A layer is worth keeping only where the still part of the plan meets the moving part.
            for &read in
                reads[index].iter().filter(|&&read| last_reader[read] == Some(index) && changed[read] == changed[index])
            {
                spare = textures[read].take().or(spare);
            }
        }
        *layers = Layers { passes: remembered, textures, spare, is_last };
        Ok(further as f64 / work)
    }

    fn geometry(&self, mesh: &MeshCalls, textures: &[Option<Texture>], cancel: &Cancel) -> Result<Geometry, Error> {
        let program = self.program(&mesh.vertex.recipe)?;
        let size = mesh.grid.vertices().map(|count| count as usize);
        let stride = size[0] * program.pixels.outputs;
        let mut words = vec![0; stride * size[1]];
        let bound = bind(&program, &mesh.vertex, textures, cancel)?;
        Grid { size, sources: &[] }.run(&bound, Target { words: &mut words, stride }, &|_| {})?;
        Ok(Geometry::new(mesh, words, program.pixels.outputs))
    }

    fn run_pass(
        &self,
        pass: &Pass,
        textures: &[Option<Texture>],
        target: Target<'_>,
        control: Control<'_>,
    ) -> Result<(), Error> {
        let size = pass.size.sides().map(|side| side as usize);
        let (call, wanted) = match &pass.work {
            Work::Blur { store, origin, boxes, edges } => {
                return blur(view(store, *origin, textures), *boxes, *edges, size, target, control);
            }
            Work::Pixels(call, sources) => (call, sources),
        };
        let surfaces = wanted.iter().filter_map(|source| match source {
            lasur_graph::Source::Mesh(mesh, _) => Some(self.program(&mesh.fragment.recipe)),
            lasur_graph::Source::Stored(..) => None,
        });
        let surfaces = surfaces.collect::<Result<Vec<_>, _>>()?;
        let mut surfaces = surfaces.iter();
        let sources = wanted.iter().map(|source| match source {
            lasur_graph::Source::Stored(store, origin) => Ok(Source::Stored(view(store, *origin, textures))),
            lasur_graph::Source::Mesh(mesh, origin) => {
                let geometry = self.geometry(mesh, textures, control.cancel)?;
                let fragment =
                    bind(surfaces.next().expect("each mesh has one"), &mesh.fragment, textures, control.cancel)?;
                Ok(Source::Mesh(Box::new(Raster::new(
                    geometry,
                    fragment,
                    &mesh.interpolants,
                    *origin,
                    Rect::of(pass.size),
                )?)))
            }
        });
        let sources = sources.collect::<Result<Vec<_>, Error>>()?;
        let program = self.program(&call.recipe)?;
        Grid { size, sources: &sources }.run(&bind(&program, call, textures, control.cancel)?, target, control.advance)
    }
}

fn layer(textures: &[Option<Texture>], pass: usize) -> &Texture {
    textures[pass].as_ref().expect("a layer is made before it is read")
}

fn bind<'a>(
    program: &'a Staged,
    call: &Call,
    textures: &'a [Option<Texture>],
    cancel: &'a Cancel,
) -> Result<Bound<'a>, Error> {
    program.bind(&call.uniforms, &call.textures.iter().map(|&pass| layer(textures, pass)).collect::<Vec<_>>(), cancel)
}

fn view<'a>(store: &'a Store, origin: [i32; 2], textures: &'a [Option<Texture>]) -> View<'a> {
    match store {
        Store::Layer(pass) => layer(textures, *pass).view(origin),
        Store::Image(image) => {
            let (size, pixel_words) = (image.size().sides().map(|side| side as usize), image.depth().words());
            View { words: image.words(), stride: size[0] * pixel_words, pixel_words, size, origin }
        }
    }
}
