//! Which frames a job has, and when each is. Times are exact fractions, so they never drift.

use std::ops::Range;
use std::str::FromStr;

use std::sync::Arc;

use lasur_css::Fraction;
use lasur_graph::Size;
use lasur_media::Plays;

use crate::Error;
use crate::Filter;
use crate::options::{optional_number, parse_css};
use crate::reel::Film;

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

/// Which frames a job has. By default those are an animated source's own, or those of a moving filter at 30 a second,
/// or else one at time 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// The time of the first frame.
    pub time: Time,
    /// With the rate, gives the number of frames, to the nearest. It is also when a filter's transition ends.
    pub duration: Option<Time>,
    /// Frames in a second.
    pub fps: Option<Rate>,
    /// The number of frames, whatever the duration.
    pub frames: Option<u32>,
    /// The frames that are rendered. Each is the same as in the whole job.
    pub range: FrameRange,
}

/// A [`Timing`] that has been checked, and given its defaults.
#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    start: Fraction,
    fps: Fraction,
    /// The animation whose delays the frames keep.
    own_times: Option<Arc<Film>>,
    /// When a filter's transition ends.
    pub transition: Fraction,
    pub count: u32,
    pub range: Range<u32>,
    /// Whether the caller has said how many frames there are.
    pub has_length: bool,
    pub plays: Plays,
}

impl Schedule {
    /// `film` is the source's animation, and `pages` is how long those of the pages take.
    pub fn new<'a>(
        timing: &Timing,
        film: Option<Arc<Film>>,
        filters: impl Iterator<Item = &'a Filter>,
        pages: Option<Fraction>,
    ) -> Result<Self, Error> {
        let mean_rate = film.as_ref().map(|film| Rate(film.length().recip() * i128::from(film.frames())));
        let fps = timing.fps.or(mean_rate).unwrap_or_default().0;
        let stated = timing.duration.map(|duration| duration.0).or(film.as_ref().map(|film| film.length()));
        let transition = stated.unwrap_or(Fraction::ONE);
        let length = |filter: &Filter| filter.transition.as_ref().map(|_| transition).or(filter.timeline.duration());
        let duration = stated.or(filters.filter_map(length).chain(pages).max());
        if timing.duration.is_some_and(|duration| duration <= Time::default()) {
            return Err(Error::usage("the duration must be above 0"));
        }
        let count = match (timing.frames, duration) {
            (Some(0), _) => return Err(Error::usage("a job has at least 1 frame")),
            (Some(frames), _) => frames,
            (None, Some(duration)) => u32::try_from((duration * fps).round().to_integer().max(1))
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
        let plays = film.as_ref().map_or(Plays::Forever, |film| film.plays);
        let own_times = film.filter(|_| *timing == Timing { range: timing.range, ..Timing::default() });
        let has_length = timing.frames.is_some() || timing.duration.is_some() || timing.range.end.is_some();
        Ok(Self { start: timing.time.0, fps, own_times, transition, count, range, has_length, plays })
    }

    /// When a frame starts. That of one past the last is when the last ends.
    pub fn time(&self, index: u32) -> Fraction {
        match &self.own_times {
            Some(film) => film.times[index as usize],
            None => self.start + Fraction::from(i128::from(index)) / self.fps,
        }
    }

    /// How long a frame is shown.
    pub fn delay(&self, index: u32) -> Fraction {
        self.time(index + 1) - self.time(index)
    }

    /// What a host knows at a frame, but for its textures and its mesh.
    pub fn frame(&self, index: u32, size: Size) -> lasur_glsl::Frame<'static> {
        let time = self.time(index);
        let number = if self.own_times.is_some() { index.into() } else { (time * self.fps).round().to_integer() };
        lasur_glsl::Frame {
            time: float(time),
            number: u64::try_from(number).unwrap_or(0),
            fps: float(self.fps),
            progress: f64::from(index) / f64::from((self.count - 1).max(1)),
            ..lasur_glsl::Frame::first(size.sides())
        }
    }
}
