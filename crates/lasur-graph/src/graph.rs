//! What is done to make one frame.

use std::sync::Arc;

use lasur_css::{ColourFunction, ColourKind};
use lasur_glsl::Alpha;
use lasur_ir::{Depth, Filter, Wrap};

use crate::{Fragment, Image, Size};

/// A picture in a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(usize);

impl Node {
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

/// A picture as a shader's sampler reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    /// The picture.
    pub node: Node,
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Between texels and levels.
    pub filter: Filter,
    /// Whether the shader gets colour multiplied by alpha.
    pub premultiplied: bool,
}

/// A fragment shader run over a whole picture.
#[derive(Clone, Debug)]
pub struct Draw {
    /// The shader.
    pub fragment: Arc<Fragment>,
    /// The size of its result.
    pub size: Size,
    /// How its output is read.
    pub alpha: Alpha,
    /// The words of each of the shader's uniforms. Any that are missing are zero.
    pub uniforms: Vec<Vec<u32>>,
    /// What each of the shader's samplers reads. One with none gives opaque black, as in WebGL.
    pub textures: Vec<Option<Texture>>,
    /// The picture that it filters, if any. If it reads that only at each pixel's own position, no layer is made.
    pub input: Option<Node>,
}

#[derive(Debug)]
pub(crate) enum Operation {
    Image(Arc<Image>),
    Colour(Node, ColourFunction),
    Draw(Draw),
    Over(Node, [f32; 4]),
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) operation: Operation,
    pub(crate) size: Size,
    /// The depth that it is rounded to if it is sampled.
    pub(crate) depth: Depth,
}

/// The operations that make a frame. Each method adds one, and gives its result.
#[derive(Debug, Default)]
pub struct Graph(Vec<Entry>);

impl Graph {
    /// An empty graph.
    pub fn new() -> Self {
        Self::default()
    }

    fn push(&mut self, operation: Operation, size: Size, depth: Depth) -> Node {
        self.0.push(Entry { operation, size, depth });
        Node(self.0.len() - 1)
    }

    pub(crate) fn entry(&self, node: Node) -> &Entry {
        &self.0[node.0]
    }

    /// A decoded picture.
    pub fn image(&mut self, image: Arc<Image>) -> Node {
        let (size, depth) = (image.size(), image.depth());
        self.push(Operation::Image(image), size, depth)
    }

    /// A CSS colour function.
    pub fn colour(&mut self, input: Node, function: ColourFunction) -> Node {
        self.push(Operation::Colour(input, function), self.size(input), self.depth(input))
    }

    /// A fragment shader.
    pub fn draw(&mut self, draw: Draw) -> Node {
        let (size, depth) = (draw.size, draw.input.map_or(Depth::Eight, |input| self.depth(input)));
        self.push(Operation::Draw(draw), size, depth)
    }

    /// A picture composited over a straight colour.
    pub fn over(&mut self, input: Node, background: [f32; 4]) -> Node {
        self.push(Operation::Over(input, background), self.size(input), self.depth(input))
    }

    /// A picture's size.
    pub fn size(&self, node: Node) -> Size {
        self.entry(node).size
    }

    /// The depth of the image that a picture comes from, or 8 bits if it comes from a shader.
    pub fn depth(&self, node: Node) -> Depth {
        self.entry(node).depth
    }

    /// Whether a picture is known to have no transparency.
    pub(crate) fn is_opaque(&self, mut node: Node) -> bool {
        loop {
            match &self.entry(node).operation {
                Operation::Image(image) => return image.is_opaque(),
                Operation::Draw(draw) => return draw.alpha == Alpha::Opaque,
                Operation::Colour(_, function) if function.kind == ColourKind::Opacity => return false,
                Operation::Colour(input, _) | Operation::Over(input, _) => node = *input,
            }
        }
    }
}
