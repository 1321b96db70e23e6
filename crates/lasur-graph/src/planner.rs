//! Fuses a graph into passes. A new pass starts only where a picture is blurred or sampled, and covers only what is seen.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use by_address::ByAddress;
use lasur_ir::{Depth, Sampler, TextureLayout, Wrap};

use crate::graph::Operation;
use crate::recipe::{Encoding, Fragment, Kind, Reading, Shaded, Stage};
use crate::{
    Call, Draw, Edges, Graph, Layer, MAX_MESH_SIDE, Mesh, MeshCalls, Node, Pass, Plan, PlanError, Recipe, Rect,
    Shading, Source, Store, Texture, Work,
};

impl Graph {
    /// The passes that make a region of `output`, with straight alpha at `depth`.
    pub fn plan(&self, output: Node, region: Rect, depth: Depth) -> Result<Plan, PlanError> {
        // Quads start where a pass does, and must not move with the region that is asked for.
        let has_quads =
            self.0.iter().any(|entry| matches!(&entry.operation, Operation::Draw(draw) if draw.has_quads()));
        let computed = if has_quads { region.with_even_start() } else { region };
        let mut planner = Planner::new(self, output, computed)?;
        let work = planner.fuse(output, computed, Encoding::Output(depth));
        planner.passes.push(Pass { work, size: computed.size()?, layer: None });
        Ok(Plan { passes: planner.passes, surplus: offset_from(computed, region.start).map(i32::cast_unsigned) })
    }

    /// A node's mesh, and the passes that make the layers which its vertex shader reads.
    ///
    /// # Panics
    /// If the node has no mesh.
    pub fn plan_mesh(&self, node: Node) -> Result<(Vec<Pass>, MeshCalls), PlanError> {
        let Operation::Draw(draw) = &self.entry(node).operation else { panic!("the node is no draw") };
        let planner = Planner::new(self, node, draw.extent())?;
        let calls = planner.mesh(draw, draw.mesh.as_ref().expect("the draw has a mesh"));
        Ok((planner.passes, calls))
    }

    /// A draw's textures that must be layers.
    fn sampled<'a>(&'a self, draw: &'a Draw) -> impl Iterator<Item = Texture> + 'a {
        let textures = draw.shadings().flat_map(|shading| shading.textures.iter().enumerate());
        textures.filter_map(|(sampler, texture)| texture.filter(|&texture| !self.is_fused(draw, sampler, texture)))
    }

    fn is_fused(&self, draw: &Draw, sampler: usize, texture: Texture) -> bool {
        draw.reads_own_position(sampler, texture, self.size(texture.node))
    }

    /// The picture whose same pixel a draw reads, if any.
    fn fused_input(&self, draw: &Draw) -> Option<Node> {
        let mut textures = draw.fragment.textures.iter().enumerate();
        textures
            .find_map(|(sampler, texture)| Some(texture.filter(|&texture| self.is_fused(draw, sampler, texture))?.node))
    }

    /// The depth of the layer that a draw samples. A mesh at rest must give back even the colour of faint pixels.
    fn sampled_depth(&self, draw: &Draw, texture: Texture) -> Depth {
        let faint = draw.mesh.is_some() && draw.input == Some(texture.node) && !self.is_opaque(texture.node);
        if faint { Depth::Sixteen } else { self.depth(texture.node) }
    }

    /// The region of each node that `region` of `output` depends on.
    fn needs(&self, output: Node, region: Rect) -> Vec<Rect> {
        let mut needs = vec![Rect::default(); output.0 + 1];
        needs[output.0] = region;
        for (index, entry) in self.0[..=output.0].iter().enumerate().rev() {
            let is_cut_out =
                matches!(entry.operation, Operation::Clip(_, region, false) if region.contains(needs[index]));
            let needed = if is_cut_out { Rect::default() } else { needs[index].intersect(entry.extent) };
            needs[index] = needed;
            let mut need = |input: Node, region: Rect| needs[input.0] = needs[input.0].union(region);
            match &entry.operation {
                _ if needed.is_empty() => {}
                Operation::Image(_) => {}
                Operation::Pixelwise { inputs, .. } => inputs.iter().for_each(|&input| need(input, needed)),
                Operation::Clip(input, ..) => need(*input, needed),
                Operation::Offset(input, by) => need(*input, needed.moved(by.map(|length| -length))),
                Operation::Blur(input, boxes, _) => {
                    need(*input, needed.grown(boxes.map(|boxes| boxes.reach().cast_signed())))
                }
                Operation::Draw(draw) => {
                    self.fused_input(draw).inspect(|&input| need(input, needed));
                    self.sampled(draw).for_each(|texture| need(texture.node, Rect::of(self.size(texture.node))));
                }
            }
        }
        needs
    }
}

/// A node, and how far it is moved on its way into a pass.
type Placed = (Node, [i32; 2]);

struct Planner<'a> {
    graph: &'a Graph,
    passes: Vec<Pass>,
    needs: Vec<Rect>,
    /// The pass that makes each blur.
    blurs: HashMap<Node, usize>,
    /// The pass that makes each texture.
    textures: HashMap<(Texture, Depth), usize>,
}

impl<'a> Planner<'a> {
    /// Plans every layer that `output` needs.
    fn new(graph: &'a Graph, output: Node, region: Rect) -> Result<Self, PlanError> {
        let needs = graph.needs(output, region);
        let mut planner = Self { graph, passes: Vec::new(), needs, blurs: HashMap::new(), textures: HashMap::new() };
        for node in (0..=output.0).map(Node) {
            match &graph.entry(node).operation {
                _ if planner.needs[node.0].is_empty() => {}
                Operation::Blur(..) => planner.blur(node)?,
                Operation::Draw(draw) => planner.sample(draw)?,
                _ => {}
            }
        }
        Ok(planner)
    }

    fn add_layer(
        &mut self,
        work: Work,
        region: Rect,
        depth: Depth,
        texture: Option<Texture>,
    ) -> Result<usize, PlanError> {
        let (size, mipmapped) = (region.size()?, texture.is_some_and(|texture| texture.filter.levels.is_some()));
        let layout = TextureLayout::new(size.sides(), depth, mipmapped).ok_or(PlanError::LayerTooLarge(size))?;
        let wrap = texture.map_or([Wrap::Clamp; 2], |texture| texture.wrap);
        self.passes.push(Pass { work, size, layer: Some(Layer { layout, wrap }) });
        Ok(self.passes.len() - 1)
    }

    fn sample(&mut self, draw: &Draw) -> Result<(), PlanError> {
        if draw.mesh.is_some() && draw.size.sides().iter().any(|&side| side > MAX_MESH_SIDE) {
            return Err(PlanError::MeshTooLarge(draw.size));
        }
        for texture in self.graph.sampled(draw) {
            let (region, depth) = (Rect::of(self.graph.size(texture.node)), self.graph.sampled_depth(draw, texture));
            if !self.textures.contains_key(&(texture, depth)) {
                let encoding =
                    if texture.premultiplied { Encoding::Premultiplied(depth) } else { Encoding::Straight(depth) };
                let pass = self.add_layer(self.fuse(texture.node, region, encoding), region, depth, Some(texture))?;
                self.textures.insert((texture, depth), pass);
            }
        }
        Ok(())
    }

    fn blur(&mut self, node: Node) -> Result<(), PlanError> {
        let entry = self.graph.entry(node);
        let Operation::Blur(input, boxes, edges) = entry.operation else { unreachable!("only blurs are passed") };
        let (region, depth) = (self.needs[node.0], entry.depth);
        let within = if edges == Edges::Repeat { entry.extent } else { self.graph.entry(input).extent };
        let (store, read) = match &self.graph.entry(input).operation {
            // Without transparency, a picture is premultiplied as it is.
            Operation::Image(image) if image.is_opaque() => (Store::Image(ByAddress(image.clone())), within),
            _ => {
                let read =
                    region.grown(boxes.map(|boxes| boxes.reach().cast_signed())).intersect(within).with_even_start();
                let work = self.fuse(input, read, Encoding::Premultiplied(depth));
                (Store::Layer(self.add_layer(work, read, depth, None)?), read)
            }
        };
        let work = Work::Blur { store, origin: offset_from(region, read.start), boxes, edges };
        let pass = self.add_layer(work, region, depth, None)?;
        self.blurs.insert(node, pass);
        Ok(())
    }

    /// What a placed node reads at the same pixel.
    fn inputs(&self, (node, moved): Placed) -> Vec<Placed> {
        match &self.graph.entry(node).operation {
            Operation::Pixelwise { inputs, .. } => inputs.iter().map(|&input| (input, moved)).collect(),
            Operation::Clip(input, ..) => vec![(*input, moved)],
            Operation::Offset(input, by) => vec![(*input, [0, 1].map(|axis| moved[axis].saturating_add(by[axis])))],
            Operation::Draw(draw) => self.graph.fused_input(draw).map(|input| (input, moved)).into_iter().collect(),
            Operation::Image(_) | Operation::Blur(..) => Vec::new(),
        }
    }

    /// One pass for a region of `last`, which reaches back as far as each pixel depends only on single pixels before.
    fn fuse(&self, last: Node, region: Rect, encoding: Encoding) -> Work {
        // Each use gets a stage of its own, even where two happen to coincide, so that the code does not change with them.
        let mut order = BTreeMap::new();
        let mut pending = BTreeSet::from([(last, None)]);
        let mut moves = HashMap::from([(None, [0; 2])]);
        while let Some((node, by_way_of)) = pending.pop_last() {
            let moved = moves[&by_way_of];
            let is_offset = matches!(self.graph.entry(node).operation, Operation::Offset(..));
            let inputs = if self.needs[node.0].is_empty() { Vec::new() } else { self.inputs((node, moved)) };
            let inputs = inputs.into_iter().map(|(input, moved)| {
                let way = if is_offset { Some(moves.len()) } else { by_way_of };
                moves.insert(way, moved);
                pending.insert((input, way));
                (input, way)
            });
            order.insert((node, by_way_of), inputs.collect::<Vec<_>>());
        }

        let mut fused = Fused::default();
        let mut stage_of = HashMap::new();
        for (key @ (node, by_way_of), inputs) in order {
            let inputs = inputs.iter().map(|input| stage_of[input]).collect();
            let stage = self.stage((node, moves[&by_way_of]), inputs, region, &mut fused);
            stage_of.insert(key, fused.stages.len());
            fused.stages.push(stage);
        }
        Work::Pixels(fused.bound.call(Kind::Pixels { stages: fused.stages, encoding }), fused.sources)
    }

    fn stage(&self, (node, moved): Placed, inputs: Vec<usize>, region: Rect, fused: &mut Fused) -> Stage {
        let origin = |start: [i32; 2]| offset_from(region, [0, 1].map(|axis| start[axis].saturating_add(moved[axis])));
        let entry = self.graph.entry(node);
        match &entry.operation {
            _ if self.needs[node.0].is_empty() => Stage::Transparent,
            Operation::Clip(_, kept, inside) => {
                [kept.start, kept.end]
                    .into_iter()
                    .for_each(|corner| fused.bound.numbers(origin(corner).map(|at| at as f32)));
                Stage::Clip { input: inputs[0], inside: *inside }
            }
            Operation::Offset(..) => Stage::Same(inputs[0]),
            Operation::Pixelwise { function, numbers, .. } => {
                fused.bound.uniforms.extend(numbers.iter().map(|number| number.to_bits()));
                Stage::Function(*function, inputs)
            }
            Operation::Image(image) => {
                fused.sources.push(Source::Stored(Store::Image(ByAddress(image.clone())), origin([0; 2])));
                Stage::Load(Encoding::Straight(image.depth()))
            }
            Operation::Blur(..) => {
                fused.sources.push(Source::Stored(Store::Layer(self.blurs[&node]), origin(self.needs[node.0].start)));
                Stage::Load(Encoding::Premultiplied(entry.depth))
            }
            Operation::Draw(draw) => {
                if let Some(mesh) = &draw.mesh {
                    fused.sources.push(Source::Mesh(Box::new(self.mesh(draw, mesh)), origin([0; 2])));
                    return Stage::Rasterised;
                }
                fused.bound.numbers(origin([0; 2]).map(|start| start as f32));
                let clipped = !entry.extent.moved(moved).contains(region);
                Stage::Draw { fragment: self.fragment(draw, &mut fused.bound), input: inputs.first().copied(), clipped }
            }
        }
    }

    fn shaded(&self, draw: &Draw, shading: &Shading, bound: &mut Bound) -> Shaded {
        bound.uniforms.extend(draw.words(shading));
        let readings = (0..shading.shader.reads.len()).map(|sampler| {
            let Some(texture) = shading.textures.get(sampler).copied().flatten() else { return Reading::Unbound };
            if self.graph.is_fused(draw, sampler, texture) {
                return Reading::Own { premultiplied: texture.premultiplied };
            }
            let (Texture { node, wrap, filter, .. }, depth) = (texture, self.graph.sampled_depth(draw, texture));
            bound.textures.push(self.textures[&(texture, depth)]);
            bound.samplers.push(Sampler {
                depth,
                wrap,
                filter,
                opaque: self.graph.is_opaque(node),
                y_up: shading.shader.y_up,
            });
            Reading::Layer(bound.samplers.len() as u32 - 1)
        });
        Shaded { shader: ByAddress(shading.shader.clone()), readings: readings.collect() }
    }

    fn fragment(&self, draw: &Draw, bound: &mut Bound) -> Fragment {
        bound.numbers(draw.size.sides().map(|side| side as f32));
        Fragment { shaded: self.shaded(draw, &draw.fragment, bound), alpha: draw.alpha, mix: draw.mix }
    }

    fn mesh(&self, draw: &Draw, mesh: &Mesh) -> MeshCalls {
        let (mut vertex, mut fragment) = (Bound::default(), Bound::default());
        let (carried, interpolants) = draw.fragment.shader.interpolants();
        vertex.numbers(mesh.grid.tiles.map(|count| count as f32));
        let shaded = self.shaded(draw, &mesh.vertex, &mut vertex);
        let surface = Kind::Surface(self.fragment(draw, &mut fragment));
        MeshCalls {
            vertex: vertex.call(Kind::Vertices { shaded, detached: mesh.grid.detached, carried }),
            fragment: fragment.call(surface),
            interpolants,
            grid: mesh.grid,
            size: draw.size,
            extent: draw.extent(),
        }
    }
}

fn offset_from(region: Rect, position: [i32; 2]) -> [i32; 2] {
    [0, 1].map(|axis| position[axis].saturating_sub(region.start[axis]))
}

/// A pass so far.
#[derive(Default)]
struct Fused {
    stages: Vec<Stage>,
    sources: Vec<Source>,
    bound: Bound,
}

/// What a program reads, in the order that its recipe asks for it.
#[derive(Default)]
struct Bound {
    uniforms: Vec<u32>,
    samplers: Vec<Sampler>,
    textures: Vec<usize>,
}

impl Bound {
    fn numbers(&mut self, numbers: [f32; 2]) {
        self.uniforms.extend(numbers.map(f32::to_bits));
    }

    fn call(self, kind: Kind) -> Call {
        Call { recipe: Recipe { kind, samplers: self.samplers }, uniforms: self.uniforms, textures: self.textures }
    }
}
