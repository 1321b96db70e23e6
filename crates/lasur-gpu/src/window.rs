//! Blur and morphology, along one axis and then the other.

use lasur_graph::{Boxes, Edges, Window};

use crate::Error;
use crate::bindings::Bindings;
use crate::pipelines::{Code, Mode};
use crate::recorder::Recorder;
use crate::sheet::{Filling, Shape, Sheet};

const WINDOWS: &str = include_str!("shaders/windows.wgsl");

/// The fewest pixels of a line that one thread blurs.
const LEAST_STRETCH: u32 = 32;

/// A sheet, and where its first pixel lies in the pass.
type Placed<'a> = (&'a Sheet, [i32; 2]);

impl Recorder<'_> {
    pub fn window(&mut self, source: Placed<'_>, window: Window, edges: Edges, target: &Sheet) -> Result<(), Error> {
        // The rows of the source that the target needs, or else its nearest.
        let (reach, top, [width, height]) = (window.reach()[1], source.1[1], target.shape.size);
        let within = |row: i32| row.clamp(top, top + source.0.shape.size[1].cast_signed() - 1);
        let (first, last) = (within(-reach), within(height.cast_signed() - 1 + reach));
        let size = [width, last.abs_diff(first) + 1];
        let halfway = self.take(Shape::new(size, wgpu::TextureFormat::Rgba16Unorm, Filling::Compute));
        for (axis, from, to) in [(0, source, (&halfway, [0, first])), (1, (&halfway, [0, first]), (target, [0; 2]))] {
            match window {
                Window::Blur(boxes) => self.blur(axis, from, to, boxes[axis], [edges == Edges::Repeat, false]),
                Window::AlphaBlur(boxes) => self.blur(axis, from, to, boxes[axis], [edges == Edges::Repeat, true]),
                Window::Least(radii) => self.extremes(axis, from, to, radii[axis], true),
                Window::Greatest(radii) => self.extremes(axis, from, to, radii[axis], false),
            }?;
        }
        self.stores.pool.spare.push(halfway);
        Ok(())
    }

    /// `flags` say whether the edges repeat, and whether only alpha counts.
    fn blur(
        &mut self,
        axis: usize,
        from: Placed<'_>,
        to: Placed<'_>,
        boxes: Boxes,
        flags: [bool; 2],
    ) -> Result<(), Error> {
        // A thread starts its sums a window early, which is then at most half of its work.
        let words = [boxes.width, boxes.last_width(), flags[0].into(), flags[1].into()];
        let line = Line { axis, reach: boxes.reach(), stretch: (2 * boxes.reach()).max(LEAST_STRETCH), words };
        self.sweep("blur", line, [from, from], to)
    }

    fn extremes(
        &mut self,
        axis: usize,
        from: Placed<'_>,
        to: Placed<'_>,
        radius: u32,
        is_least: bool,
    ) -> Result<(), Error> {
        let line = Line { axis, reach: radius, stretch: 2 * radius + 1, words: [is_least.into(), 0, 0, 0] };
        let backwards = self.take(to.0.shape);
        self.sweep("extremes_backwards", line, [from, from], (&backwards, to.1))?;
        self.sweep("extremes_forwards", line, [from, (&backwards, to.1)], to)?;
        self.stores.pool.spare.push(backwards);
        Ok(())
    }

    fn sweep(
        &mut self,
        name: &'static str,
        line: Line,
        read: [Placed<'_>; 2],
        (to, origin): Placed<'_>,
    ) -> Result<(), Error> {
        let Line { axis, reach, stretch, words } = line;
        let before = (origin[axis] + reach.cast_signed() - read[0].1[axis]).max(0).cast_unsigned().min(2 * reach);
        let early = if stretch < to.shape.size[axis] { 2 * reach } else { before };
        if early + stretch.min(to.shape.size[axis]) > self.gpu.budget.iterations() {
            return Err(Error::TooLarge(format!("a window that reaches {reach} pixels")));
        }
        let mut bindings = Bindings::default();
        (bindings.numbers, bindings.words) =
            ([axis as i32, reach.cast_signed(), stretch.cast_signed(), 0], words.into());
        read.into_iter().for_each(|(sheet, origin)| _ = bindings.sheet(sheet.view(), origin));
        bindings.written(to, origin);
        let pipeline = self.gpu.pipeline(Code::Own(name), Mode::Compute, &bindings, || Ok(WINDOWS.into()))?;
        self.dispatch(&pipeline, &bindings, [to.shape.size[1 - axis], to.shape.size[axis].div_ceil(stretch)]);
        Ok(())
    }
}

/// How a window moves along each line.
#[derive(Clone, Copy)]
struct Line {
    axis: usize,
    /// To each side.
    reach: u32,
    /// The pixels that one thread writes.
    stretch: u32,
    words: [u32; 4],
}
