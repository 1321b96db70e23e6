//! Cuts a slow pass into bands. What a device has been given cannot be cancelled, and systems reset one that is busy for
//! seconds.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use lasur_graph::Rect;

use crate::Error;
use crate::recorder::{Draw, Recorder, Target};
use crate::sheet::Sheet;

/// How long a band should take.
const BAND_TIME: Duration = Duration::from_millis(100);

/// A frame that keeps its caller waiting this long has a pass that has become slower than it was.
pub(crate) const TOO_SLOW: Duration = Duration::from_millis(500);

/// The pixels in a program's first band, and the fewest in any, which leave most of a large GPU idle.
const FIRST_PIXELS: u64 = 1 << 15;
const LEAST_PIXELS: u64 = 1 << 11;

/// How many pixels a program may be given at once, as far as it has been timed. Its clones share that.
#[derive(Clone)]
pub(crate) struct Pace(Arc<AtomicU64>);

impl Default for Pace {
    fn default() -> Self {
        Self(Arc::new(FIRST_PIXELS.into()))
    }
}

impl Pace {
    fn pixels(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub fn forget(&self) {
        self.0.fetch_min(FIRST_PIXELS, Ordering::Relaxed);
    }

    /// It grows in steps, since the next band may show more than the sky.
    fn learn(&self, pixels: u64, time: Duration) {
        let fitting = (pixels as f64 * BAND_TIME.div_duration_f64(time)) as u64;
        self.0.store(fitting.clamp(LEAST_PIXELS, self.pixels().saturating_mul(4)), Ordering::Relaxed);
    }
}

impl Recorder<'_> {
    /// Fills a sheet. Nothing is waited for once the program is known to be quick enough for all of it.
    pub fn fill_at_pace(&mut self, sheet: &Sheet, mut draw: Draw) -> Result<(), Error> {
        let (pace, size) = (draw.pipeline.pace.clone(), sheet.shape.size);
        if u64::from(size[0]) * u64::from(size[1]) <= pace.pixels() {
            self.fill(sheet, 0, &[draw]);
            return Ok(());
        }
        for (tile, layer) in sheet.tiles(0) {
            let (width, mut top) = (u64::from(tile.sides()[0]), tile.start[1]);
            while top < tile.end[1] {
                let rows = (pace.pixels() / width).clamp(1, tile.end[1].abs_diff(top).into()).next_multiple_of(2);
                draw.region = Rect { start: [tile.start[0], top], end: [tile.end[0], top + rows as i32] };
                let (colour, is_kept) = (sheet.attachment(0, layer), top > tile.start[1]);
                self.draw(&Target { colour, depth: None, region: tile, size, is_kept }, std::slice::from_ref(&draw));
                pace.learn(rows * width, self.run_to_end()?);
                top = draw.region.end[1];
            }
        }
        Ok(())
    }

    /// Runs all that has been recorded, and gives how long that took.
    fn run_to_end(&mut self) -> Result<Duration, Error> {
        let (began, submission) = (Instant::now(), self.submit()?);
        self.gpu.wait(&submission, || true, self.is_cancelled)?;
        Ok(began.elapsed())
    }
}
