//! Finds the rate that a clip's stamps mean.

use lasur_css::Fraction;

use crate::time::{ZERO, distance, milliseconds, to_float};

/// Rates that cameras and editors use. Those of NTSC are a thousandth slower than some of these.
const WHOLE_RATES: [i128; 14] = [10, 12, 15, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120, 240];
const NTSC_RATES: [i128; 6] = [15, 24, 30, 48, 60, 120];

/// When a clip's frames are shown.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub rate: Fraction,
    /// Seconds to a step of the stamps.
    pub tick: Fraction,
    /// The first frame's time on the clip's own clock.
    pub origin: Fraction,
    /// The last frame's time after the first, if that is known.
    pub last: Option<Fraction>,
    /// Whether the frames that were looked at keep to `rate`.
    pub is_regular: bool,
    /// Whether their number shows that all of them do.
    pub is_constant: bool,
}

impl Timing {
    pub fn constant(rate: Fraction) -> Self {
        Self { rate, tick: rate.recip(), origin: ZERO, last: None, is_regular: true, is_constant: true }
    }

    /// From the times of the first frames after the very first, and the rates that the file states.
    pub fn judge(times: &[Fraction], stated: &[Fraction], tick: Fraction) -> Self {
        let stated: Vec<_> = stated.iter().filter(|&&rate| rate < 1000.into()).map(|&rate| as_meant(rate)).collect();
        let error = |rate: Fraction| {
            let errors = (0..).zip(times).map(|(index, &time)| distance(time, Fraction::from(index) / rate));
            errors.max().unwrap_or(ZERO)
        };
        let is_exact = |&rate: &Fraction| error(rate) <= milliseconds(1).min(slack(rate));
        let nearest = |rates: &mut dyn Iterator<Item = Fraction>| {
            rates.min_by_key(|&rate| error(rate)).filter(|&rate| error(rate) <= slack(rate))
        };
        let average = times.last().filter(|&&last| last > ZERO).map(|last| last.recip() * (times.len() as i128 - 1));
        let regular = (stated.iter().copied().filter(|rate| is_usual(*rate)).find(is_exact))
            .or_else(|| average.and(nearest(&mut usual_rates())).filter(is_exact))
            .or_else(|| stated.iter().copied().find(is_exact))
            .or_else(|| average.and(nearest(&mut usual_rates())))
            .or_else(|| nearest(&mut stated.iter().copied()))
            .or_else(|| average.filter(is_exact));
        let rate = regular.unwrap_or_else(|| nominal(times, &stated));
        Self { tick, is_regular: regular.is_some(), is_constant: false, ..Self::constant(rate) }
    }

    /// The time that a frame's stamp stands for. Containers round stamps, and cameras jitter.
    pub fn meant(&self, time: Fraction) -> Fraction {
        self.on_grid(time).filter(|_| self.is_regular).unwrap_or(time - milliseconds(1).min(slack(self.rate)))
    }

    /// The multiple of a frame's length that is close to `time`, if one is.
    pub fn on_grid(&self, time: Fraction) -> Option<Fraction> {
        Some((time * self.rate).round() / self.rate).filter(|&point| distance(point, time) <= slack(self.rate))
    }
}

/// How far a frame can be from its place.
fn slack(rate: Fraction) -> Fraction {
    (rate.recip() / 4).min(milliseconds(10))
}

fn usual_rates() -> impl Iterator<Item = Fraction> {
    WHOLE_RATES.into_iter().map(Fraction::from).chain(NTSC_RATES.map(|rate| Fraction::new(rate * 1000, 1001)))
}

fn is_usual(rate: Fraction) -> bool {
    rate.is_integer() || usual_rates().any(|usual| usual == rate)
}

/// Matroska holds a frame's length in nanoseconds, from which ffmpeg makes 19001/317 of 60000/1001.
fn as_meant(rate: Fraction) -> Fraction {
    usual_rates().find(|&usual| distance(usual, rate) < rate / 5_000_000).unwrap_or(rate)
}

/// The rate while the picture moves: that of the shorter gaps, leaving out stray ones.
fn nominal(times: &[Fraction], stated: &[Fraction]) -> Fraction {
    let mut gaps: Vec<f64> = times.windows(2).map(|pair| to_float(pair[1] - pair[0])).collect();
    gaps.sort_by(f64::total_cmp);
    let Some(&short) = gaps.get(gaps.len().saturating_sub(1) / 4) else { return 25.into() };
    gaps.retain(|gap| (short * 0.6..short * 1.6).contains(gap));
    let measured = gaps.len() as f64 / gaps.iter().sum::<f64>();
    let miss = |rate: &Fraction| (to_float(*rate) / measured - 1.0).abs();
    let whole = WHOLE_RATES.into_iter().map(Fraction::from).min_by(|a, b| miss(a).total_cmp(&miss(b)));
    (stated.iter().copied().find(|rate| is_usual(*rate) && miss(rate) < 0.02))
        .or_else(|| usual_rates().find(|rate| miss(rate) < 0.0003))
        .or(whole.filter(|rate| miss(rate) < 0.05))
        .unwrap_or_else(|| (measured.round().clamp(1.0, 240.0) as i128).into())
}
