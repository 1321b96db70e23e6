//! A prepared job, and the loop over its frames.

use std::ops::Range;
use std::sync::Arc;

use lasur_cpu::{Cancel, Control, Layers};
use lasur_diagnostic::Diagnostic;
use lasur_graph::{Depth, Graph, Image, Node, Plan, Rect, Size};

use crate::chain::{Chain, Sketch};
use crate::reel::{Player, Reel};
use crate::timing::Schedule;
use crate::{Blend, Colour, Error, ErrorKind, Format, Monitor, Output, Renderer};

/// A job that is ready to give its frames.
#[derive(Debug)]
pub struct Render {
    pub(crate) renderer: Renderer,
    /// What the frames show, from the source's top left corner.
    pub(crate) region: Rect,
    /// That of the region.
    pub(crate) size: Size,
    /// That of the source.
    pub(crate) depth: Depth,
    pub(crate) schedule: Schedule,
    pub(crate) images: Vec<Arc<Image>>,
    pub(crate) reels: Vec<Reel>,
    pub(crate) chain: Chain,
    pub(crate) layers: Vec<Placed>,
    pub(crate) backdrop: Option<(Backdrop, Blend)>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) monitor: Option<Monitor>,
}

#[derive(Debug)]
pub(crate) enum Backdrop {
    Colour(Colour),
    /// It has the result's size.
    Image(Arc<Image>),
}

/// A layer, ready to draw.
#[derive(Debug)]
pub(crate) struct Placed {
    pub chain: Chain,
    pub position: [i32; 2],
    pub blend: Blend,
}

impl Placed {
    fn draw(&self, sketch: &mut Sketch, below: Node) -> Result<Node, Error> {
        let own = self.chain.draw(sketch, false)?;
        let graph = &mut sketch.graph;
        let own = graph.offset(own, self.position);
        let blended = graph.composite(own, below, self.blend.0);
        if let lasur_graph::Blend::Css(..) = self.blend.0 {
            return Ok(blended);
        }
        // A WebGL draw leaves alone what it does not cover.
        let covered = Rect::of(self.chain.viewport.size).moved(self.position);
        let (inside, outside) = (graph.clip(blended, covered, true), graph.clip(below, covered, false));
        Ok(graph.composite(inside, outside, Blend::default().0))
    }
}

impl Render {
    /// The size of each frame. [`Bounds`](crate::Bounds) may have made it larger than the source.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Where the source's top left corner lies in each frame, in pixels right and down.
    pub fn source_position(&self) -> [u32; 2] {
        self.region.start.map(i32::unsigned_abs)
    }

    /// The size that the source has in each frame.
    pub fn source_size(&self) -> Size {
        self.chain.viewport.size
    }

    /// The frames that it gives, counted from the first of the whole job.
    pub fn frames(&self) -> Range<u32> {
        self.schedule.range.clone()
    }

    /// What is rendered, but may not be what was meant. These should be shown to the user.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Renders the first of its frames. That has 16 bits if the source has.
    pub fn image(&self) -> Result<Image, Error> {
        let first = self.frames().start;
        self.run(self.images.clone(), first..first + 1, Format::PNG, |_, _| Ok::<_, Error>(()))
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
        self.run(self.images.clone(), self.frames(), Format::PNG, visit).map(drop)
    }

    /// Renders its frames and writes them. Files appear whole, and all together, or not at all.
    ///
    /// An output that holds one picture gets the first frame, unless the job's timing asks for several. Saving uses
    /// the render up, so that a large source is freed as soon as it has been read.
    pub fn save(mut self, output: Output<'_>) -> Result<(), Error> {
        let (format, mut frames) = (output.format(), self.frames());
        if !output.holds_frames() && !self.schedule.has_length {
            frames.end = frames.start + 1;
        }
        let mut writer = output.open(self.size, frames.clone(), self.schedule.plays)?;
        let images = std::mem::take(&mut self.images);
        self.run(images, frames, format, |index, image| writer.write(index, image, self.schedule.delay(index)))?;
        self.check_monitor()?;
        writer.finish()
    }

    pub(crate) fn check_monitor(&self) -> Result<(), Error> {
        self.monitor.iter().try_for_each(Monitor::check)
    }

    pub(crate) fn cancel(&self) -> Cancel {
        self.monitor.as_ref().map(|monitor| monitor.cancel.clone()).unwrap_or_default()
    }

    pub(crate) fn players(&self) -> Vec<Player<'_>> {
        self.reels.iter().map(Player::new).collect()
    }

    /// Renders frames as `format` can hold them, and gives the last.
    fn run<E: From<Error> + Send>(
        &self,
        mut images: Vec<Arc<Image>>,
        frames: Range<u32>,
        format: Format,
        mut visit: impl FnMut(u32, &Image) -> Result<(), E> + Send,
    ) -> Result<Image, E> {
        let depth = self.depth.min(format.0.max_depth());
        let count = frames.len() as f64;
        let (monitor, cancel) = (self.monitor.as_ref(), &self.cancel());
        let advance = |share: f64| monitor.iter().for_each(|monitor| monitor.advance(share / count));
        let control = Control { cancel, advance: &advance };
        let report = |done: usize| monitor.iter().for_each(|monitor| monitor.set(done as f64 / count));

        self.renderer.pool.install(|| {
            let mut image = Image::new(self.size, depth);
            let mut layers = (frames.len() > 1).then(Layers::default);
            let mut players = self.players();
            report(0);
            for (done, index) in frames.clone().enumerate() {
                let plan = self.plan(self.sketch(index, &images, &mut players, index)?, depth, format.0.has_alpha())?;
                images.retain(|_| index + 1 < frames.end);
                self.renderer.engine.run(plan, &mut image, layers.as_mut(), control).map_err(Error::from)?;
                report(done + 1);
                visit(index, &image)?;
            }
            Ok(image)
        })
    }

    /// Starts a frame's graph. Animated pictures are as they are at the frame `shown`.
    pub(crate) fn sketch(
        &self,
        index: u32,
        images: &[Arc<Image>],
        players: &mut [Player<'_>],
        shown: u32,
    ) -> Result<Sketch, Error> {
        let mut graph = Graph::new();
        let images = images.iter().map(|image| graph.image(image.clone())).collect();
        let reels = players.iter_mut().map(|player| Ok(graph.image(player.at(self.schedule.time(shown))?)));
        let reels = reels.collect::<Result<_, Error>>()?;
        let (time, frame) = (self.schedule.time(index), self.schedule.frame(index, self.source_size()));
        Ok(Sketch {
            graph,
            images,
            reels,
            time,
            frame,
            renderer: self.renderer.clone(),
            cancel: self.cancel(),
            uses: Default::default(),
        })
    }

    fn plan(&self, mut sketch: Sketch, depth: Depth, keeps_alpha: bool) -> Result<Plan, Error> {
        // With no page behind it, a blurred picture has nothing to fade into.
        let solid = !keeps_alpha && self.backdrop.is_none() && self.size == self.source_size();
        let filtered = self.chain.draw(&mut sketch, solid)?;
        let mut end = self.layers.iter().try_fold(filtered, |below, layer| layer.draw(&mut sketch, below))?;
        let graph = &mut sketch.graph;
        if let Some((backdrop, blend)) = &self.backdrop {
            let behind = match backdrop {
                Backdrop::Colour(colour) => graph.flood(colour.0, self.size),
                Backdrop::Image(image) => {
                    let image = graph.image(image.clone());
                    graph.offset(image, self.region.start)
                }
            };
            end = graph.composite(end, behind, blend.0);
        }
        if !keeps_alpha {
            let paper = graph.flood([1.0; 4], self.size);
            end = graph.composite(end, paper, Blend::default().0);
        }
        graph.plan(end, self.region, depth).map_err(|error| Error::new(ErrorKind::Limit, error))
    }
}
