//! SVG: usvg resolves it, and resvg draws its shapes and text.

use std::sync::Arc;

use lasur_css::Function;
use lasur_diagnostic::Diagnostic;
use lasur_graph::{Depth, Image, Node, Size};
use resvg::{tiny_skia, usvg};

use crate::{Document, Error, Host, Input, Staged, View};

#[derive(Debug)]
pub(crate) struct Svg(usvg::Tree);

impl Svg {
    pub fn open(input: Input) -> Result<Self, Error> {
        let mut resolvers = usvg::Resolvers::default();
        resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
        Ok(Self(usvg::Tree::from_data(&input.bytes, &usvg::Options::default(), &resolvers)?))
    }
}

impl Document for Svg {
    fn size(&self) -> [f32; 2] {
        [self.0.size().width(), self.0.size().height()]
    }

    fn stage(self: Arc<Self>, view: &View) -> Result<Box<dyn Staged>, Error> {
        let (mut image, [width, height]) = (Image::new(view.size, Depth::Eight), view.size.sides());
        let mut pixmap = tiny_skia::PixmapMut::from_bytes(image.bytes_mut(), width, height).ok_or("it is too wide")?;
        let transform = usvg::Transform::from_scale(width as f32 / self.size()[0], height as f32 / self.size()[1]);
        resvg::render(&self.0, transform, &mut pixmap);
        Ok(Box::new(Painted(image.into())))
    }
}

#[derive(Debug)]
struct Painted(Arc<Image>);

impl Staged for Painted {
    fn size(&self) -> Size {
        self.0.size()
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        Vec::new()
    }

    fn functions(&self) -> Vec<Function> {
        Vec::new()
    }

    fn draw(&self, host: &mut dyn Host) -> Result<Node, Error> {
        Ok(host.graph().premultiplied(self.0.clone()))
    }
}
