//! Exact times, to and from ffmpeg's text.

use lasur_css::Fraction;

pub(crate) const ZERO: Fraction = Fraction::new_raw(0, 1);

pub(crate) fn milliseconds(count: i128) -> Fraction {
    Fraction::new(count, 1000)
}

pub(crate) fn to_float(time: Fraction) -> f64 {
    *time.numer() as f64 / *time.denom() as f64
}

pub(crate) fn distance(a: Fraction, b: Fraction) -> Fraction {
    a.max(b) - a.min(b)
}

/// To the microsecond, which is as far as ffmpeg reads.
pub(crate) fn to_text(time: Fraction) -> String {
    format!("{:.6}", to_float(time))
}

/// The nearest whole number of steps, at `rate` to the second.
pub(crate) fn steps(time: Fraction, rate: impl Into<Fraction>) -> i128 {
    (time * rate.into()).round().to_integer()
}

/// Reads `30000/1001` or `4:3`. ffmpeg writes a zero for "unknown".
pub(crate) fn parse_ratio(text: &str) -> Option<Fraction> {
    let (above, below) = text.split_once(['/', ':'])?;
    let [above, below] = [above, below].map(|part| part.parse::<u32>().ok().filter(|&part| part > 0));
    Some(Fraction::new(above?.into(), below?.into()))
}

/// Reads decimal seconds.
pub(crate) fn parse_seconds(text: &str) -> Option<Fraction> {
    Some(Fraction::new(((text.parse::<f64>().ok()? * 1e6).round() as i64).into(), 1_000_000))
}

/// Reads `01:02:03.5`.
pub(crate) fn parse_clock(text: &str) -> Option<Fraction> {
    text.splitn(3, ':').try_fold(ZERO, |sum, part| Some(sum * 60 + parse_seconds(part)?))
}

/// The nearest rate that ffmpeg and the containers can hold, by continued fractions.
pub(crate) fn storable_rate(rate: Fraction) -> Fraction {
    const LIMIT: i128 = 1_001_000;
    let (mut before, mut best, mut rest) = ((0, 1), (1, 0), rate);
    loop {
        let whole = rest.to_integer();
        let next = (whole * best.0 + before.0, whole * best.1 + before.1);
        if next.0.max(next.1) > LIMIT {
            return Fraction::new(best.0.max(1), if best.0 == 0 { LIMIT } else { best.1.max(1) });
        }
        if rest.is_integer() {
            return Fraction::new(next.0, next.1);
        }
        (before, best, rest) = (best, next, rest.fract().recip());
    }
}
