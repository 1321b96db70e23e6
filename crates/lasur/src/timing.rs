//! Which frames a job has, and when each is. Times are exact fractions, so they never drift.

use std::ops::Range;
use std::str::FromStr;

use lasur_css::Fraction;

use crate::Error;
use crate::options::{optional_number, parse_css};

/// A moment or a length of time. It parses from `1.5s`, `200ms` or bare seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(Fraction);

impl Time {
    /// The nearest nanosecond.
    pub fn from_seconds(seconds: f64) -> Result<Self, Error> {
        seconds.to_string().parse()
    }

    /// In seconds.
    pub fn seconds(self) -> f64 {
        float(self.0)
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_css("time", text, lasur_css::parse_time).map(Self)
    }
}

/// Frames in a second. It parses from `30`, `29.97` or `30000/1001`, and is 30 by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rate(Fraction);

impl Default for Rate {
    fn default() -> Self {
        Self(30.into())
    }
}

impl FromStr for Rate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_css("rate", text, lasur_css::parse_rate).map(Self)
    }
}

fn float(fraction: Fraction) -> f64 {
    *fraction.numer() as f64 / *fraction.denom() as f64
}

/// Some of a job's frames, counted from 0. It parses from `10..20`, `10..` or `..20`, and is all of them by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FrameRange {
    /// The first frame.
    pub start: u32,
    /// The frame after the last, or `None` for all the rest.
    pub end: Option<u32>,
}

impl FromStr for FrameRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once("..").map(|(start, end)| [start, end].map(optional_number)) {
            Some([Some(start), Some(end)]) => Ok(Self { start: start.unwrap_or(0), end }),
            _ => Err(Error::usage(format!("`{text}` is not a range of frames"))
                .with_hint("write `10..20` for frames 10 to 19; either end may be left out")),
        }
    }
}

/// Which frames a job has. By default that is one, at time 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// The time of the first frame.
    pub time: Time,
    /// With the rate, gives the number of frames, to the nearest.
    pub duration: Option<Time>,
    /// Frames in a second.
    pub fps: Option<Rate>,
    /// The number of frames, whatever the duration.
    pub frames: Option<u32>,
    /// The frames that are rendered. Each is the same as in the whole job.
    pub range: FrameRange,
}

/// A [`Timing`] that has been checked.
#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    start: Fraction,
    fps: Fraction,
    pub count: u32,
    pub range: Range<u32>,
}

impl Timeline {
    pub fn new(timing: &Timing) -> Result<Self, Error> {
        let fps = timing.fps.unwrap_or_default().0;
        if timing.duration.is_some_and(|duration| duration <= Time::default()) {
            return Err(Error::usage("the duration must be above 0"));
        }
        let count = match (timing.frames, timing.duration) {
            (Some(0), _) => return Err(Error::usage("a job has at least 1 frame")),
            (Some(frames), _) => frames,
            (None, Some(duration)) => u32::try_from((duration.0 * fps).round().to_integer().max(1))
                .map_err(|_| Error::usage(format!("a job has at most {} frames", u32::MAX)))?,
            (None, None) => 1,
        };
        let range = timing.range.start..timing.range.end.unwrap_or(count);
        if range.start >= count || range.end > count {
            return Err(Error::usage(format!("the range reaches past the job's frames, which are 0..{count}")));
        }
        if range.is_empty() {
            return Err(Error::usage(format!("the range {range:?} has no frames"))
                .with_hint("its end is left out, so `3..4` is frame 3"));
        }
        Ok(Self { start: timing.time.0, fps, count, range })
    }

    /// What a host knows at a frame, but for its textures.
    pub fn frame(&self, index: u32, size: [u32; 2]) -> lasur_glsl::Frame<'static> {
        let time = self.start + Fraction::from(i128::from(index)) / self.fps;
        lasur_glsl::Frame {
            time: float(time),
            number: u64::try_from((time * self.fps).round().to_integer()).unwrap_or(0),
            fps: float(self.fps),
            progress: f64::from(index) / f64::from((self.count - 1).max(1)),
            ..lasur_glsl::Frame::first(size)
        }
    }
}
