//! Writes the animations whose header needs what is known only at the end: WebP's length, and APNG's number of
//! frames after some are dropped. The coded frames wait in a temporary file that has no name.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};

use lasur_graph::Image;
use rayon::prelude::*;

use super::animation::Sink;
use super::pacing::Delay;
use crate::error::Fault;
use crate::rectangle::Rectangle;
use crate::sample::{Sample, at_depth};

/// Frames are coded side by side, one to a thread, while they have fewer pixels than this together.
const BATCH_PIXELS: usize = 1 << 24;

/// The part of a frame that differs from the one before.
pub(super) struct Patch {
    pub place: Rectangle,
    pub pixels: Image,
    pub delay: Delay,
    /// Whether nothing differs.
    pub is_idle: bool,
}

/// The bytes of a format.
pub(super) trait Container: Send + Sync {
    type Coded: Send;
    /// What a frame's left and top are multiples of.
    const ALIGNMENT: usize;

    /// Compresses a frame's pixels, in any order.
    fn code(&self, patch: &Patch) -> Result<Self::Coded, Fault>;

    /// The next frame.
    fn frame(&mut self, patch: &Patch, coded: Self::Coded) -> Vec<u8>;

    /// What goes before and after the frames, which have this length.
    fn ends(&self, length: u64) -> Result<[Vec<u8>; 2], Fault>;
}

pub(super) struct Spool<C> {
    container: C,
    previous: Option<Image>,
    batch: Vec<Patch>,
    file: File,
}

/// Tells the temporary file's failures from the writer's.
pub(super) fn spooling(error: io::Error) -> Fault {
    Fault::new(format!("a temporary file in {} failed: {error}", std::env::temp_dir().display()))
}

fn changed<S: Sample>(before: &Image, after: &Image) -> Option<Rectangle> {
    Rectangle::around(S::pixels(before), S::pixels(after), after.size().width() as usize, |a, b| a != b)
}

impl<C: Container> Spool<C> {
    pub fn new(container: C) -> Result<Self, Fault> {
        Ok(Self { container, previous: None, batch: Vec::new(), file: tempfile::tempfile().map_err(spooling)? })
    }

    fn code_batch(&mut self) -> Result<(), Fault> {
        let coded: Result<Vec<_>, _> = self.batch.par_iter().map(|patch| self.container.code(patch)).collect();
        for (patch, coded) in self.batch.drain(..).zip(coded?) {
            self.file.write_all(&self.container.frame(&patch, coded)).map_err(spooling)?;
        }
        Ok(())
    }
}

impl<C: Container> Sink for Spool<C> {
    fn write(&mut self, image: Image, delay: Delay, _writer: &mut dyn Write) -> Result<(), Fault> {
        let change = match self.previous.take().filter(|previous| previous.depth() == image.depth()) {
            Some(previous) => at_depth!(image.depth(), changed(&previous, &image)),
            None => Some(Rectangle::whole(image.size())),
        };
        let place = change.map_or(Rectangle::CORNER, |place| {
            let [left, top] = [place.left, place.top].map(|at| at - at % C::ALIGNMENT);
            place.union(Rectangle { left, top, ..Rectangle::CORNER })
        });
        self.batch.push(Patch { place, pixels: place.crop(&image), delay, is_idle: change.is_none() });
        self.previous = Some(image);
        let pixels: usize = self.batch.iter().map(|patch| patch.place.pixels()).sum();
        if self.batch.len() >= rayon::current_num_threads() || pixels >= BATCH_PIXELS {
            self.code_batch()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, writer: &mut dyn Write) -> Result<(), Fault> {
        self.code_batch()?;
        let [start, end] = self.container.ends(self.file.stream_position().map_err(spooling)?)?;
        self.file.rewind().map_err(spooling)?;
        writer.write_all(&start)?;
        io::copy(&mut BufReader::with_capacity(1 << 16, self.file), writer)?;
        Ok(writer.write_all(&end)?)
    }
}
