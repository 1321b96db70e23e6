//! A filter on a grid of pixels: what each primitive must compute, and adding that to a graph.

use filtra_types::{self as types, CompositeOperator, EdgeMode, Filter, Input, Primitive};
use lasur_graph::{Boxes, Graph, Node, Rect, Size, SizeError};

use crate::canvas::{Canvas, Picture};
use crate::{Space, crop, neighbours};

/// The least distance beyond what is visible from which a pixel still counts.
const LEAST_REACH: u32 = 2048;

/// How far past a pixel's edge a region may reach without taking it in.
const SLACK: f32 = 1e-3;

/// Why a filter cannot be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It would need a picture past the limit.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// A convolution has too many weights.
    #[error("a kernel of {0}x{1} is past the limit of {limit} weights", limit = neighbours::MAX_WEIGHTS)]
    Kernel(u32, u32),
}

/// How user units lie on the pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    /// Pixels to a unit, across and down. Both are above 0.
    pub scale: [f32; 2],
    /// Where the units' origin lies.
    pub origin: [f32; 2],
}

impl Mapping {
    pub(crate) fn lengths(self, lengths: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| lengths[axis] * self.scale[axis])
    }

    pub(crate) fn point(self, point: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.lengths(point)[axis] + self.origin[axis])
    }

    /// The pixels that a rectangle touches.
    pub fn pixels(self, rect: types::Rect) -> Rect {
        if !(rect.width > 0.0 && rect.height > 0.0) {
            return Rect::default();
        }
        let start = self.point([rect.x, rect.y]).map(|at| (at + SLACK).floor() as i32);
        let end = self.point([rect.x + rect.width, rect.y + rect.height]).map(|at| (at - SLACK).ceil() as i32);
        Rect { start, end }.intersect(Rect::EVERYWHERE)
    }

    /// An offset in whole pixels.
    pub(crate) fn offset(self, lengths: [f32; 2]) -> [i32; 2] {
        self.lengths(lengths).map(|length| (length - 0.5).ceil().clamp(-2e8, 2e8) as i32)
    }

    /// A blur's standard deviations in pixels. Chromium's have this limit too.
    pub(crate) fn deviations(self, deviations: [f32; 2]) -> [f32; 2] {
        self.lengths(deviations).map(|deviation| if deviation > 0.0 { deviation.min(532.0) } else { 0.0 })
    }
}

/// What is asked of a primitive's result, or of the source.
#[derive(Clone, Copy, Debug, Default)]
struct Demand {
    region: Rect,
    /// The space in which its colour is first read, or `None` if only its alpha is.
    space: Option<Space>,
    readers: usize,
}

/// One primitive while it is added to a graph. Regions count from the canvas's corner.
pub(crate) struct Step {
    /// What it computes.
    pub region: Rect,
    /// Its subregion, within the filter's region.
    pub bounds: Rect,
    /// Its subregion as it was written.
    pub subregion: types::Rect,
    /// Where it computes.
    pub space: Space,
    /// See [`Demand::space`].
    pub wanted: Option<Space>,
}

/// A filter that is fitted to the pixels that are seen.
#[derive(Clone, Debug)]
pub struct Effect {
    filter: Filter<()>,
    mapping: Mapping,
    /// Nothing is read beyond this.
    limit: Rect,
    subregions: Vec<types::Rect>,
    /// For each primitive, and then for the source.
    demands: Vec<Demand>,
}

impl Effect {
    /// Works out what each primitive must compute for `visible` to be right.
    pub fn new(filter: Filter<()>, mapping: Mapping, visible: Rect) -> Self {
        let reach = visible.sides().into_iter().fold(LEAST_REACH, u32::max).cast_signed();
        Self::within(filter, mapping, visible, visible.grown([reach; 2]))
    }

    fn within(filter: Filter<()>, mapping: Mapping, visible: Rect, limit: Rect) -> Self {
        let count = filter.nodes().len();
        let mut effect = Self {
            subregions: filter.subregions(),
            filter,
            mapping,
            limit,
            demands: vec![Demand::default(); count + 1],
        };
        let Some(last) = count.checked_sub(1) else { return effect };
        effect.demands[last] = Demand { region: visible, space: Some(Space::Srgb), readers: 1 };
        for index in (0..count).rev() {
            let Demand { region, space, .. } = effect.demands[index];
            let region = region.intersect(effect.bounds(index));
            effect.demands[index].region = if region.is_empty() { Rect::default() } else { region };
            let node = &effect.filter.nodes()[index];
            for (slot, &input) in node.inputs.iter().enumerate().filter(|_| !region.is_empty()) {
                let (read, place) = (effect.read_by(index, slot, region).intersect(limit), effect.place(input));
                let demand = &mut effect.demands[place];
                demand.region = demand.region.union(read);
                demand.space = space_read(node, slot, space).or(demand.space);
                demand.readers += 1;
            }
        }
        effect
    }

    /// The pixels that it paints at most, of a source that paints these.
    pub fn ink(&self, source: Rect) -> Rect {
        let mut graph = Graph::new();
        let everywhere = graph.flood([0.0; 4], Size::new(1, 1).expect("it has a pixel"));
        let source = graph.clip(everywhere, source, true);
        self.add(&mut graph, source, |_| Some(everywhere)).map_or(self.region(), |result| graph.extent(result))
    }

    fn region(&self) -> Rect {
        self.demands.iter().rev().nth(1).map_or(Rect::default(), |last| last.region)
    }

    /// The pixels of the source that it reads.
    pub fn source_region(&self) -> Rect {
        self.demands[self.demands.len() - 1].region
    }

    /// The pixels that are read of a primitive, and its subregion in user units.
    pub fn region_of(&self, primitive: usize) -> (Rect, types::Rect) {
        (self.demands[primitive].region, self.subregions[primitive])
    }

    fn place(&self, input: Input) -> usize {
        if let Input::Result(index) = input { index } else { self.subregions.len() }
    }

    fn subregion(&self, input: Input) -> Rect {
        self.mapping.pixels(self.subregions.get(self.place(input)).copied().unwrap_or(self.filter.region))
    }

    fn bounds(&self, index: usize) -> Rect {
        self.subregion(Input::Result(index)).intersect(self.mapping.pixels(self.filter.region))
    }

    /// What a region of a primitive reads of one of its inputs.
    fn read_by(&self, index: usize, slot: usize, region: Rect) -> Rect {
        let (node, mapping) = (&self.filter.nodes()[index], self.mapping);
        let moved = |by| region.moved(mapping.offset(by).map(|length| -length));
        let reach =
            |deviations| mapping.deviations(deviations).map(|one| Boxes::for_deviation(one).reach().cast_signed());
        match &node.primitive {
            Primitive::Offset(offset) => moved([offset.dx, offset.dy]),
            Primitive::GaussianBlur(blur) => region.grown(reach([blur.std_dev_x, blur.std_dev_y])),
            Primitive::DropShadow(shadow) => moved([shadow.dx, shadow.dy])
                .grown(reach([shadow.std_dev_x, shadow.std_dev_y]))
                .grown([1; 2])
                .union(region),
            Primitive::Morphology(morphology) => region.grown(neighbours::radii(morphology, mapping)),
            Primitive::DiffuseLighting(_) | Primitive::SpecularLighting(_) => region.grown([1; 2]),
            Primitive::ConvolveMatrix(kernel) if kernel.edge_mode == EdgeMode::Wrap => self.bounds(index),
            Primitive::ConvolveMatrix(kernel) => region.grown(neighbours::kernel_reach(kernel)),
            Primitive::DisplacementMap(map) if slot == 0 => region.grown(neighbours::displacement_reach(map, mapping)),
            Primitive::Tile(_) => self.subregion(node.inputs[slot]),
            _ => region,
        }
    }

    /// Adds its nodes. `image` gives what the `feImage` at an index shows.
    pub fn apply(&self, graph: &mut Graph, source: Node, image: impl Fn(usize) -> Option<Node>) -> Result<Node, Error> {
        // Noise or light that is cut to a small shape need not fill a large region first.
        let painted = self.ink(graph.extent(source)).intersect(self.region());
        if painted == self.region() {
            return self.add(graph, source, image);
        }
        Self::within(self.filter.clone(), self.mapping, painted, self.limit).add(graph, source, image)
    }

    fn add(&self, graph: &mut Graph, source: Node, image: impl Fn(usize) -> Option<Node>) -> Result<Node, Error> {
        if self.region().is_empty() {
            return Ok(graph.clip(source, Rect::default(), true));
        }
        // All pictures get one box, so that those which are read pixel by pixel are fused.
        let frame = self.demands.iter().fold(Rect::default(), |frame, demand| frame.union(demand.region));
        let local = |region: Rect| region.moved(frame.start.map(|at| -at));
        let mapping =
            Mapping { origin: [0, 1].map(|axis| self.mapping.origin[axis] - frame.start[axis] as f32), ..self.mapping };
        let (own_size, framed) = (graph.size(source), crop(graph, source, frame)?);
        let mut canvas = Canvas::new(graph, frame.size()?, mapping);
        let is_shared = |place: usize| self.demands[place].readers > 1;
        let source = canvas.source(framed);

        let mut results: Vec<Picture> = Vec::new();
        for (index, node) in self.filter.nodes().iter().enumerate() {
            let Demand { region, space: wanted, .. } = self.demands[index];
            if region.is_empty() {
                results.push(canvas.transparent());
                continue;
            }
            let step = Step {
                region: local(region),
                bounds: local(self.bounds(index)),
                subregion: self.subregions[index],
                space: node.color_interpolation.into(),
                wanted,
            };
            // A window reads the source where it lies, and the colour is taken from its result instead.
            let is_window = matches!(node.primitive, Primitive::GaussianBlur(_) | Primitive::Morphology(_));
            let is_black = is_window && node.inputs == [Input::SourceAlpha];
            let step = Step { wanted: wanted.filter(|_| !is_black), ..step };
            let mut inputs = Vec::new();
            for (slot, &input) in node.inputs.iter().enumerate() {
                let mut picture = if let Input::Result(index) = input { results[index] } else { source };
                // Each way to a picture that is moved is a copy of its stages.
                if matches!(node.primitive, Primitive::Offset(_)) && is_shared(self.place(input)) {
                    picture = canvas.stored(picture);
                }
                inputs.push(match space_read(node, slot, step.wanted) {
                    Some(_) if input == Input::SourceAlpha => canvas.alpha(picture),
                    Some(space) if !only_moves(&node.primitive, slot) => canvas.convert(picture, space),
                    _ => picture,
                });
            }
            let input_region = node.inputs.first().map_or(step.bounds, |&input| local(self.subregion(input)));
            let picture = match (&node.primitive, image(index)) {
                (Primitive::Image(()), Some(image)) => {
                    let framed = crop(canvas.graph, image, frame)?;
                    canvas.source(framed)
                }
                (primitive, _) => canvas.primitive(primitive, &inputs, input_region, &step)?,
            };
            let picture = if is_black { canvas.alpha(picture) } else { picture };
            results.push(canvas.finish(picture, step.region, is_shared(index)));
        }
        let result = canvas.convert(results[results.len() - 1], Space::Srgb).node;
        let placed = if frame.start == [0; 2] { result } else { graph.offset(result, frame.start) };
        Ok(graph.reframe(placed, own_size))
    }
}

/// Whether a primitive takes an input's pixels elsewhere and leaves them as they are.
fn only_moves(primitive: &Primitive<()>, slot: usize) -> bool {
    matches!(primitive, Primitive::Offset(_) | Primitive::Tile(_) | Primitive::DisplacementMap(_)) && slot == 0
}

/// The space in which a primitive reads an input's colour, if it does. `wanted` says the same of its own result.
fn space_read(node: &types::Node<()>, slot: usize, wanted: Option<Space>) -> Option<Space> {
    let own = node.color_interpolation.into();
    match &node.primitive {
        primitive if only_moves(primitive, slot) => wanted,
        Primitive::DiffuseLighting(_) | Primitive::SpecularLighting(_) => None,
        Primitive::Composite(types::Composite { operator: CompositeOperator::In | CompositeOperator::Out })
            if slot == 1 =>
        {
            None
        }
        Primitive::ColorMatrix(_) | Primitive::DisplacementMap(_) => Some(own),
        _ => wanted.map(|_| own),
    }
}
