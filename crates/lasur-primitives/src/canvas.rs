//! The pictures of one filter, and the primitives that the graph has operations for.

use std::collections::hash_map::{Entry, HashMap};

use filtra_types::{Color, CompositeOperator as Operator, DropShadow, Primitive};
use lasur_css::{BlendMode, CompositeOperator};
use lasur_graph::{Blend, Boxes, Graph, Node, Rect, Size, SizeError, Window};

use crate::effect::Step;
use crate::{Call, Error, Mapping, Space, blend_mode, crop};

/// The weight past which a picture gets a pass of its own, so that no program grows with the filter.
const MAX_WEIGHT: u32 = 24;

/// The weight from which a picture is stored sooner than computed for each of its readers.
pub(crate) const COSTLY: u32 = 8;

/// A primitive's input or result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Picture {
    pub node: Node,
    /// `None` if it is black, which is the same in both.
    pub space: Option<Space>,
    /// About how many stages a pass needs for it.
    pub weight: u32,
}

/// A graph in which all pictures have one box.
pub(crate) struct Canvas<'a> {
    pub graph: &'a mut Graph,
    pub size: Size,
    pub mapping: Mapping,
    /// Each picture that has been brought into its other space.
    pub converted: HashMap<Node, Picture>,
    /// Each region of a picture that is sampled, so that two readers share its layer.
    cropped: HashMap<(Node, Rect), Node>,
}

impl<'a> Canvas<'a> {
    pub fn new(graph: &'a mut Graph, size: Size, mapping: Mapping) -> Self {
        Self { graph, size, mapping, converted: HashMap::new(), cropped: HashMap::new() }
    }

    pub fn crop(&mut self, picture: Picture, region: Rect) -> Result<Node, SizeError> {
        Ok(match self.cropped.entry((picture.node, region)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(crop(self.graph, picture.node, region)?),
        })
    }

    pub fn source(&self, node: Node) -> Picture {
        Picture { node, space: Some(Space::Srgb), weight: 1 }
    }

    pub fn transparent(&mut self) -> Picture {
        let flood = self.graph.flood([0.0; 4], self.size);
        Picture { node: self.graph.clip(flood, Rect::default(), true), space: None, weight: 0 }
    }

    pub fn stored(&mut self, picture: Picture) -> Picture {
        Picture { node: self.graph.layer(picture.node), weight: 1, ..picture }
    }

    pub fn clip(&mut self, picture: Picture, region: Rect) -> Picture {
        let extent = self.graph.extent(picture.node);
        let is_within = extent.is_empty() || region.contains(extent);
        if is_within { picture } else { Picture { node: self.graph.clip(picture.node, region, true), ..picture } }
    }

    /// Cuts a primitive's result to its region, and stores it where that saves work.
    pub fn finish(&mut self, picture: Picture, region: Rect, is_shared: bool) -> Picture {
        let picture = self.clip(picture, region);
        if picture.weight >= if is_shared { COSTLY } else { MAX_WEIGHT } { self.stored(picture) } else { picture }
    }

    pub fn draw(&mut self, call: Call, space: Option<Space>, weight: u32) -> Picture {
        Picture { node: call.draw(self.graph, self.size), space, weight }
    }

    /// Runs a program of a picture's own pixels, which leaves transparent ones as they are.
    pub fn draw_within(&mut self, call: Call, input: Picture, space: Option<Space>) -> Picture {
        let drawn = self.draw(call, space, input.weight + 1);
        self.clip(drawn, self.graph.extent(input.node))
    }

    pub fn composite(&mut self, source: Picture, backdrop: Picture, blend: Blend) -> Picture {
        let node = self.graph.composite(source.node, backdrop.node, blend);
        Picture { node, space: source.space.or(backdrop.space), weight: source.weight + backdrop.weight + 1 }
    }

    /// `input_region` is the subregion of the first input.
    pub fn primitive(
        &mut self,
        primitive: &Primitive<()>,
        inputs: &[Picture],
        input_region: Rect,
        step: &Step,
    ) -> Result<Picture, Error> {
        Ok(match (primitive, inputs) {
            (Primitive::Flood(flood), []) => {
                self.flood(flood.color.with_opacity(flood.opacity), step.wanted.unwrap_or(Space::Srgb))
            }
            (Primitive::Offset(offset), &[input]) => {
                Picture { node: self.graph.offset(input.node, self.mapping.offset([offset.dx, offset.dy])), ..input }
            }
            (Primitive::GaussianBlur(blur), &[input]) => {
                self.blur(input, [blur.std_dev_x, blur.std_dev_y], step.wanted.is_some())
            }
            (Primitive::DropShadow(shadow), &[input]) => self.drop_shadow(input, shadow, step.space),
            (Primitive::Merge(_), &[first, ref rest @ ..]) => rest.iter().fold(first, |below, &above| {
                let merged = self.composite(above, below, Blend::OVER);
                self.finish(merged, Rect::EVERYWHERE, false)
            }),
            (Primitive::Blend(blend), &[source, backdrop]) => self.composite(
                source,
                backdrop,
                Blend::Css(blend_mode(blend.mode.keyword()), CompositeOperator::SourceOver),
            ),
            (Primitive::Composite(composite), &[source, backdrop]) => {
                self.operate(composite.operator, source, backdrop, step)
            }
            (Primitive::ColorMatrix(matrix), &[input]) => self.colour_matrix(input, matrix, step.space),
            (Primitive::ComponentTransfer(transfer), &[input]) => self.transfer(input, transfer, step.space),
            (Primitive::Morphology(morphology), &[input]) => self.morphology(input, morphology),
            (Primitive::ConvolveMatrix(kernel), &[input]) => self.convolve(input, kernel, step)?,
            (Primitive::DisplacementMap(how), &[input, map]) => self.displace(input, map, how, step)?,
            (Primitive::Tile(_), &[input]) => self.tile(input, input_region)?,
            (Primitive::Turbulence(turbulence), []) => self.turbulence(turbulence, step),
            (Primitive::DiffuseLighting(lighting), &[input]) => {
                self.light(input, input_region, &lighting.into(), step)?
            }
            (Primitive::SpecularLighting(lighting), &[input]) => {
                self.light(input, input_region, &lighting.into(), step)?
            }
            _ => self.transparent(),
        })
    }

    fn flood(&mut self, colour: Color, space: Space) -> Picture {
        Picture { node: self.graph.flood(space.colour(colour), self.size), space: Some(space), weight: 1 }
    }

    fn blur(&mut self, input: Picture, deviations: [f32; 2], has_colour: bool) -> Picture {
        let boxes = self.mapping.deviations(deviations).map(Boxes::for_deviation);
        if boxes.map(Boxes::reach) == [0; 2] {
            return input;
        }
        let space = input.space.filter(|_| has_colour);
        let window = if space.is_some() { Window::Blur(boxes) } else { Window::AlphaBlur(boxes) };
        Picture { node: self.graph.window(input.node, window), space, weight: 1 }
    }

    fn drop_shadow(&mut self, input: Picture, shadow: &DropShadow, space: Space) -> Picture {
        let blurred = self.blur(input, [shadow.std_dev_x, shadow.std_dev_y], false);
        let mut moved = self.stored(blurred);
        // Unlike an offset, a shadow may lie between pixels.
        for (axis, length) in self.mapping.lengths([shadow.dx, shadow.dy]).into_iter().enumerate() {
            let (whole, node) = (length.round().clamp(-2e8, 2e8), moved.node);
            let mut by = |length: f32| {
                self.graph.offset(node, [0, 1].map(|along| if along == axis { length as i32 } else { 0 }))
            };
            moved.node = by(whole);
            if (0.01..1.0).contains(&(length - whole).abs()) {
                let other = by(whole + (length - whole).signum());
                moved.node = self.graph.crossfade(moved.node, other, (length - whole).abs());
            }
        }
        let tint = self.flood(shadow.color.with_opacity(shadow.opacity), space);
        let tinted = self.keep_in(tint, moved);
        self.composite(input, tinted, Blend::OVER)
    }

    fn keep_in(&mut self, source: Picture, shape: Picture) -> Picture {
        let kept = self.composite(source, shape, Blend::Css(BlendMode::Normal, CompositeOperator::SourceIn));
        let both = self.graph.extent(source.node).intersect(self.graph.extent(shape.node));
        self.clip(Picture { space: source.space, ..kept }, both)
    }

    fn operate(&mut self, operator: Operator, source: Picture, backdrop: Picture, step: &Step) -> Picture {
        let (operator, backdrop) = match operator {
            Operator::Arithmetic { k1, k2, k3, k4 } => {
                return self.arithmetic([source, backdrop], [k1, k2, k3, k4], step.space);
            }
            Operator::In => return self.keep_in(source, backdrop),
            Operator::Out => (CompositeOperator::SourceOut, Picture { space: None, ..backdrop }),
            Operator::Over => (CompositeOperator::SourceOver, backdrop),
            Operator::Atop => (CompositeOperator::SourceAtop, backdrop),
            Operator::Xor => (CompositeOperator::Xor, backdrop),
            Operator::Lighter => (CompositeOperator::PlusLighter, backdrop),
        };
        self.composite(source, backdrop, Blend::Css(BlendMode::Normal, operator))
    }
}
