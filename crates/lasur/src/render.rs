//! A prepared job, and the loop over its frames.

use std::ops::Range;
use std::sync::Arc;

use lasur_cpu::{Cancel, Control, Layers};
use lasur_css::ColourFunction;
use lasur_diagnostic::Diagnostic;
use lasur_glsl::{Frame, HostValue, Shape};
use lasur_graph::{Depth, Draw, Graph, Image, Node, Plan, Size, Texture};
use lasur_ir::{Filter, Wrap};

use crate::timing::Timeline;
use crate::{Colour, Error, ErrorKind, Format, Monitor, Output, Renderer};

/// A job that is ready to give its frames, as often as they are wanted.
#[derive(Debug)]
pub struct Render {
    pub(crate) renderer: Renderer,
    pub(crate) size: Size,
    pub(crate) timeline: Timeline,
    pub(crate) images: Vec<Arc<Image>>,
    pub(crate) start: Start,
    pub(crate) stages: Vec<Stage>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) monitor: Option<Monitor>,
}

#[derive(Debug)]
pub(crate) enum Start {
    /// One of the images.
    Image(usize),
    Drawing(Drawing),
}

#[derive(Debug)]
pub(crate) enum Stage {
    Colour(ColourFunction),
    Drawing(Drawing),
    Over(Colour),
}

/// A shader with all its values but those that change from frame to frame.
#[derive(Debug)]
pub(crate) struct Drawing {
    pub draw: Draw,
    /// For each sampler.
    pub bindings: Vec<Option<Binding>>,
    /// The uniforms that follow the time.
    pub moving: Vec<(usize, HostValue, Shape)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    /// One of the images, or `None` for the picture that is filtered.
    pub image: Option<usize>,
    pub wrap: [Wrap; 2],
    pub filter: Filter,
    pub premultiplied: bool,
}

impl Drawing {
    fn at(&self, frame: &Frame<'_>, images: &[Node], input: Option<Node>) -> Draw {
        let texture = |Binding { image, wrap, filter, premultiplied }| {
            Some(Texture { node: image.map(|image| images[image]).or(input)?, wrap, filter, premultiplied })
        };
        let textures = self.bindings.iter().map(|binding| binding.and_then(texture)).collect();
        let mut draw = Draw { textures, input, ..self.draw.clone() };
        for &(index, value, shape) in &self.moving {
            draw.uniforms[index] = value.words(shape, frame);
        }
        draw
    }
}

impl Render {
    /// The size of each frame.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The frames that it gives, counted from the first of the whole job.
    pub fn frames(&self) -> Range<u32> {
        self.timeline.range.clone()
    }

    /// What is rendered, but may not be what was meant. These should be shown to the user.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Renders the first of its frames. That has 16 bits if the source has.
    pub fn image(&self) -> Result<Image, Error> {
        let first = self.frames().start;
        self.run(first..first + 1, Format::PNG, |_, _| Ok::<_, Error>(()))
    }

    /// Renders its frames in order into one image, and shows each to `visit` on one of the renderer's threads.
    ///
    /// ```
    /// use lasur::{Job, Renderer, Shader, Timing};
    ///
    /// let text = "void mainImage(out vec4 colour, vec2 point) { colour = vec4(iTime); }";
    /// let shader = Shader::compile("fade.frag", text, &Default::default())?;
    /// let timing = Timing { duration: Some("0.6s".parse()?), fps: Some("5".parse()?), ..Default::default() };
    /// let job = Job { timing, size: "8x8".parse()?, ..Job::new(shader) };
    ///
    /// let mut reds = Vec::new();
    /// Renderer::new(&Default::default())?.prepare(job)?.for_each(|_, image| {
    ///     reds.push(image.pixel(0, 0)[0]);
    ///     Ok::<_, lasur::Error>(())
    /// })?;
    /// assert_eq!(reds, [0, 51, 102]);
    /// # Ok::<(), lasur::Error>(())
    /// ```
    pub fn for_each<E: From<Error> + Send>(
        &self,
        visit: impl FnMut(u32, &Image) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        self.run(self.frames(), Format::PNG, visit).map(drop)
    }

    /// Renders its frames and writes them. Files appear whole, and all together, or not at all.
    pub fn save(&self, output: Output<'_>) -> Result<(), Error> {
        let format = output.format();
        let mut writer = output.open(self.size, self.frames())?;
        self.run(self.frames(), format, |index, image| writer.write(index, image))?;
        self.monitor.iter().try_for_each(Monitor::check)?;
        writer.finish()
    }

    /// Renders frames as `format` can hold them, and gives the last.
    fn run<E: From<Error> + Send>(
        &self,
        frames: Range<u32>,
        format: Format,
        mut visit: impl FnMut(u32, &Image) -> Result<(), E> + Send,
    ) -> Result<Image, E> {
        let depth = match self.start {
            Start::Image(image) => self.images[image].depth().min(format.0.max_depth()),
            Start::Drawing(_) => Depth::Eight,
        };
        let count = frames.len() as f64;
        let (monitor, never) = (self.monitor.as_ref(), Cancel::default());
        let advance = |share: f64| monitor.iter().for_each(|monitor| monitor.advance(share / count));
        let control = Control { cancel: monitor.map_or(&never, |monitor| &monitor.cancel), advance: &advance };
        let report = |done: usize| monitor.iter().for_each(|monitor| monitor.set(done as f64 / count));

        self.renderer.pool.install(|| {
            let mut image = Image::new(self.size, depth);
            let mut layers = (frames.len() > 1).then(Layers::default);
            report(0);
            for (done, index) in frames.enumerate() {
                let plan = self.plan(index, depth, format.0.has_alpha())?;
                self.renderer.engine.run(plan, &mut image, layers.as_mut(), control).map_err(Error::from)?;
                report(done + 1);
                visit(index, &image)?;
            }
            Ok(image)
        })
    }

    fn plan(&self, index: u32, depth: Depth, keeps_alpha: bool) -> Result<Plan, Error> {
        let frame = self.timeline.frame(index, self.size.sides());
        let mut graph = Graph::new();
        let images: Vec<_> = self.images.iter().map(|image| graph.image(image.clone())).collect();
        let start = match &self.start {
            Start::Image(image) => images[*image],
            Start::Drawing(drawing) => graph.draw(drawing.at(&frame, &images, None)),
        };
        let paper = (!keeps_alpha).then_some(Stage::Over(Colour([1.0; 4])));
        let end = self.stages.iter().chain(&paper).fold(start, |node, stage| match stage {
            Stage::Colour(function) => graph.colour(node, *function),
            Stage::Drawing(drawing) => graph.draw(drawing.at(&frame, &images, Some(node))),
            Stage::Over(colour) => graph.over(node, colour.0),
        });
        graph.plan(end, depth).map_err(|error| Error::new(ErrorKind::Limit, error))
    }
}
