//! The loop over a job's frames.

use std::ops::Range;
use std::sync::Arc;

use lasur_cpu::{Cancel, Control, Layers};
use lasur_diagnostic::Diagnostic;
use lasur_graph::{Graph, Image, Node, Packing, Yuv};

use crate::feed::Playing;
use crate::render::Paper;
use crate::{Error, Render};

/// One pass over some frames, with all that lasts from each to the next.
pub(crate) struct Run<'a> {
    render: &'a Render,
    pub playing: Playing<'a>,
    /// There are none for a lone frame, which frees each picture as soon as it is read.
    pub layers: Option<Layers>,
    cancel: Cancel,
    /// The frames that are computed. With feedback, those from time 0 on come before the first that is shown.
    computed: Range<i64>,
    first_shown: i64,
    pub next: i64,
}

/// A frame that is ready to be painted.
pub(crate) struct Composed {
    pub index: u32,
    pub graph: Graph,
    pub end: Node,
}

impl<'a> Run<'a> {
    pub fn new(render: &'a Render, stills: Vec<Arc<Image>>, frames: Range<u32>) -> Result<Self, Error> {
        Ok(Self::of(render, Playing::new(&render.feeds, stills, &render.projection())?, frames))
    }

    pub fn of(render: &'a Render, playing: Playing<'a>, frames: Range<u32>) -> Self {
        let first_shown = frames.start.into();
        let computed = render.schedule.feedback_start.unwrap_or(first_shown)..frames.end.into();
        let (next, layers) = (computed.start, (computed.end - computed.start > 1).then(Layers::default));
        Self { render, playing, layers, cancel: render.cancel(), computed, first_shown, next }
    }

    /// The next frame that is shown, if there is one.
    pub fn compose(&mut self, paper: Paper) -> Result<Option<Composed>, Error> {
        loop {
            let index = self.next;
            self.report(index);
            if index == self.computed.end {
                return Ok(None);
            }
            self.render.check_monitor()?;
            let mut sketch = self.render.sketch(index, &mut self.playing)?;
            if self.render.schedule.is_open && self.playing.has_run_dry() {
                self.computed.end = index;
                continue;
            }
            self.next += 1;
            self.playing.stills.retain(|_| self.next < self.computed.end);
            let end = self.render.compose(&mut sketch, paper)?;
            if index >= self.first_shown {
                return Ok(Some(Composed { index: index as u32, graph: sketch.graph, end }));
            }
            let plan = sketch.graph.plan_kept()?;
            self.paint(|engine, layers, control| engine.run_kept(plan, layers.expect("a frame follows"), control))?;
        }
    }

    /// What the frames so far may not have been meant to show.
    pub fn warning(&self) -> Option<Diagnostic> {
        let is_held = self.playing.has_run_dry() && !self.render.schedule.is_open;
        is_held.then(|| Diagnostic::warning("the pipe ended early, and its last frame is held"))
    }

    pub fn paint_image(&mut self, Composed { graph, end, .. }: Composed, image: &mut Image) -> Result<(), Error> {
        let plan = graph.plan(end, self.render.region, image.depth())?;
        drop(graph);
        self.paint(|engine, layers, control| engine.run(plan, image, layers, control))
    }

    pub fn paint_yuv(&mut self, Composed { graph, end, .. }: Composed, frame: &mut Yuv) -> Result<(), Error> {
        let plan = graph.plan(end, self.render.region, Packing::Yuv(frame.format()))?;
        drop(graph);
        self.paint(|engine, layers, control| engine.run_yuv(plan, frame, layers, control))
    }

    fn paint(
        &mut self,
        paint: impl FnOnce(&lasur_cpu::Engine, Option<&mut Layers>, Control<'_>) -> Result<(), lasur_cpu::Error>,
    ) -> Result<(), Error> {
        let (monitor, count) = (&self.render.monitor, (self.computed.end - self.computed.start) as f64);
        let advance = |share: f64| monitor.iter().for_each(|monitor| monitor.advance(share / count));
        let control = Control { cancel: &self.cancel, advance: &advance };
        paint(&self.render.renderer.engine, self.layers.as_mut(), control)?;
        self.report(self.next);
        Ok(())
    }

    /// Tells the monitor that the frames before this are done.
    fn report(&self, index: i64) {
        let [done, count] = [index, self.computed.end].map(|index| (index - self.computed.start) as u64);
        let is_known = self.computed.end < u32::MAX.into();
        self.render.monitor.iter().for_each(|monitor| monitor.set(done, is_known.then_some(count)));
    }
}
