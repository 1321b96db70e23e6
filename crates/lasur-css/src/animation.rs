//! One animation: the timing model of Web Animations, and the keyframes that it runs through.

use std::borrow::Cow;
use std::sync::Arc;

use crate::easing::snap;
use crate::interpolate::{accumulate, unclamped};
use crate::{Defaults, Easing, Function};

#[derive(Clone, Debug)]
pub struct Animation {
    /// In order, at distinct offsets, from 0 to 1.
    pub keyframes: Vec<Keyframe>,
    pub timing: Timing,
    /// For keyframes that have none of their own.
    pub easing: Easing,
    pub composition: Composition,
}

#[derive(Clone, Debug, Default)]
pub struct Keyframe {
    pub offset: f64,
    /// `None` at an end that was left out, which takes the value below the animation.
    pub filter: Option<Arc<[Function]>>,
    pub easing: Option<Easing>,
    pub composition: Option<Composition>,
}

/// How a keyframe meets the value below its animation.
#[derive(Clone, Copy, Debug, Default)]
pub enum Composition {
    /// It takes its place.
    #[default]
    Replace,
    /// It follows it.
    Add,
    /// Their arguments are added.
    Accumulate,
}

impl Composition {
    /// What a keyframe's filter comes to.
    pub fn apply<'f>(self, below: &[Function], filter: &'f [Function]) -> Cow<'f, [Function]> {
        match self {
            Self::Replace => filter.into(),
            Self::Add => [below, filter].concat().into(),
            Self::Accumulate => accumulate(below, filter).map_or(filter.into(), Cow::Owned),
        }
    }
}

/// When an animation or a transition runs. Times are seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Before it starts.
    pub delay: f64,
    /// Of one iteration.
    pub duration: f64,
    /// They may be infinite.
    pub iterations: f64,
    /// Whether even iterations run backwards, and whether odd ones do.
    pub reversed: [bool; 2],
    /// Whether it applies before its start, and after its end.
    pub fill: [bool; 2],
    /// Whether it stays as it is at time 0.
    pub paused: bool,
}

impl Timing {
    /// One iteration, forwards, that takes no time.
    pub const ONCE: Self =
        Self { delay: 0.0, duration: 0.0, iterations: 1.0, reversed: [false; 2], fill: [false; 2], paused: false };

    fn active_duration(&self) -> f64 {
        if self.duration == 0.0 { 0.0 } else { self.duration * self.iterations }
    }

    /// When it has shown everything. An endless one counts for one cycle, or two if it alternates.
    pub fn natural_end(&self) -> f64 {
        if self.paused {
            0.0
        } else if self.active_duration().is_finite() {
            self.delay + self.active_duration()
        } else {
            self.delay.max(0.0) + self.duration * if self.reversed[0] == self.reversed[1] { 1.0 } else { 2.0 }
        }
    }

    /// The keyframes on either side of a time and the eased progress from one to the other, if it applies then. `read`
    /// gives a keyframe's offset and easing. The offsets are in order, distinct, and run from 0 to 1.
    pub fn between<'k, K>(
        &self,
        time: f64,
        keyframes: &'k [K],
        read: impl Fn(&'k K) -> (f64, &'k Easing),
    ) -> Option<(&'k K, &'k K, f64)> {
        let (progress, before) = self.progress(time)?;
        let reached = keyframes.iter().take_while(|keyframe| snap(progress - read(keyframe).0) >= 0.0).count();
        let next = reached.clamp(1, keyframes.len() - 1);
        let (from, to) = (&keyframes[next - 1], &keyframes[next]);
        let ((start, easing), (end, _)) = (read(from), read(to));
        Some((from, to, easing.at(((progress - start) / (end - start)).clamp(0.0, 1.0), before)))
    }

    /// The place among the keyframes and CSS's "before flag", if the animation applies at `time`.
    fn progress(&self, time: f64) -> Option<(f64, bool)> {
        const HALF_NANOSECOND: f64 = 0.5e-9;
        let local = if self.paused { 0.0 } else { time } - self.delay;
        let is_before = local < -HALF_NANOSECOND;
        let is_after = !is_before && local >= self.active_duration() - HALF_NANOSECOND;
        let overall = match (is_before, is_after) {
            (true, _) => self.fill[0].then_some(0.0)?,
            (_, true) => self.fill[1].then_some(if self.iterations.is_finite() { self.iterations } else { 1.0 })?,
            _ => snap(local.max(0.0) / self.duration),
        };
        // An animation that is over rests at the end of its last iteration, and does not start another.
        let iteration = if is_after && overall > 0.0 { libm::ceil(overall) - 1.0 } else { libm::floor(overall) };
        let progress = overall - iteration;
        let is_reversed = self.reversed[usize::from(libm::fmod(iteration, 2.0) == 1.0)];
        Some(if is_reversed { (1.0 - progress, is_after) } else { (progress, is_before) })
    }
}

impl Animation {
    pub fn between(from: &[Function], to: &[Function], timing: Timing, easing: Easing) -> Self {
        let keyframe =
            |offset, filter: &[Function]| Keyframe { offset, filter: Some(filter.into()), ..Keyframe::default() };
        Self {
            keyframes: vec![keyframe(0.0, from), keyframe(1.0, to)],
            timing,
            easing,
            composition: Composition::Replace,
        }
    }

    /// What becomes of the filter `below` at `time`, if the animation applies then.
    pub fn at(&self, time: f64, below: &[Function], defaults: &dyn Defaults) -> Option<Vec<Function>> {
        let (from, to, eased) = self.timing.between(time, &self.keyframes, |keyframe| {
            (keyframe.offset, keyframe.easing.as_ref().unwrap_or(&self.easing))
        })?;
        Some(unclamped(&self.value(from, below), &self.value(to, below), eased, defaults))
    }

    fn value<'v>(&self, keyframe: &'v Keyframe, below: &'v [Function]) -> Cow<'v, [Function]> {
        let composition = keyframe.composition.unwrap_or(self.composition);
        keyframe.filter.as_deref().map_or(below.into(), |filter| composition.apply(below, filter))
    }
}
