//! Times and frame rates as exact fractions, so that frame times never drift.

use std::sync::Arc;

use cssparser::Token;
use lasur_diagnostic::{Diagnostic, Diagnostics, SourceText};

use crate::tree::{self, Node};

/// A time in seconds or a rate in frames a second. It is wide enough for `start + frame / rate` with any parsed
/// values and any `u32` frame.
pub type Fraction = num_rational::Ratio<i128>;

/// Later decimals are rounded, which makes a script's `0.30000000000000004` the three tenths that it meant.
const DECIMALS: u32 = 9;
const MAX_SECONDS: i128 = 1_000_000_000;
const MAX_RATE: i128 = 1_000_000;

/// Parses `1.5s`, `200ms` or bare seconds, exact to the nanosecond. The time may be negative.
pub fn parse_time(source: &Arc<SourceText>) -> Result<Fraction, Diagnostics> {
    let with_hint = |mistake: Diagnostic| mistake.with_hint("write a time as in `1.5s` or `200ms`");
    let root = tree::parse(source)?;
    let node = root.only(&root.children, "the time").map_err(with_hint)?;
    let shift = match &node.token {
        Token::Number { .. } => 0,
        Token::Dimension { unit, .. } if unit.eq_ignore_ascii_case("s") => 0,
        Token::Dimension { unit, .. } if unit.eq_ignore_ascii_case("ms") => -3,
        _ => return Err(with_hint(node.expected("a time")).into()),
    };
    let seconds = decimal(node.numeral(), shift).filter(|seconds| seconds.ceil().to_integer() <= MAX_SECONDS);
    let seconds = seconds.ok_or_else(|| node.error(format!("a time is at most {MAX_SECONDS} seconds")))?;
    Ok(if node.text().starts_with('-') { -seconds } else { seconds })
}

/// Parses a positive frame rate: `30`, `29.97` or `30000/1001`.
pub fn parse_rate(source: &Arc<SourceText>) -> Result<Fraction, Diagnostics> {
    let root = tree::parse(source)?;
    Ok(rate(&root).map_err(|mistake| mistake.with_hint("write a rate as in `30`, `29.97` or `30000/1001`"))?)
}

/// The nearest time that could have been parsed.
pub fn from_seconds(seconds: f64) -> Fraction {
    let scale = 10_i128.pow(DECIMALS);
    Fraction::new(libm::round(seconds.min(MAX_SECONDS as f64) * scale as f64) as i128, scale)
}

/// The nearest float.
pub fn to_seconds(time: Fraction) -> f64 {
    *time.numer() as f64 / *time.denom() as f64
}

fn rate(root: &Node) -> Result<Fraction, Diagnostic> {
    let rate = match &root.children[..] {
        [frames, Node { token: Token::Delim('/'), .. }, seconds] => {
            Some(Fraction::new(whole(frames)?, whole(seconds)?))
        }
        nodes => match root.only(nodes, "the frame rate")? {
            node @ Node { token: Token::Number { value: 0.0.., .. }, .. } => decimal(node.numeral(), 0),
            node => return Err(node.expected("a frame rate")),
        },
    };
    rate.filter(|rate| (1..=MAX_RATE).contains(&rate.ceil().to_integer()))
        .ok_or_else(|| root.error(format!("a frame rate is above 0 and at most {MAX_RATE}")))
}

fn whole(node: &Node) -> Result<i128, Diagnostic> {
    let number = node.text().parse::<u32>().ok().filter(|&number| number > 0);
    number.map(i128::from).ok_or_else(|| node.expected(&format!("a whole number from 1 to {}", u32::MAX)))
}

/// The magnitude of a CSS numeral times ten to the `shift`, unless that is enormous.
fn decimal(numeral: &str, shift: i64) -> Option<Fraction> {
    let (mantissa, exponent) = numeral.split_once(['e', 'E']).unwrap_or((numeral, "0"));
    let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let digits: Vec<_> = mantissa.chars().filter_map(|c| c.to_digit(10)).skip_while(|&digit| digit == 0).collect();
    if digits.is_empty() {
        return Some(Fraction::ZERO);
    }
    // Through a float, so that an exponent of any length saturates.
    let exponent = i64::from(exponent.parse::<f64>().ok()? as i32);
    // One digit more than is kept, to round by.
    let wanted = digits.len() as i64 - decimals as i64 + exponent + shift + i64::from(DECIMALS) + 1;
    let mut padded = digits.into_iter().chain(std::iter::repeat(0)).take(usize::try_from(wanted).unwrap_or(0));
    let scaled = padded.try_fold(0_u64, |total, digit| total.checked_mul(10)?.checked_add(digit.into()))?;
    Some(Fraction::new((i128::from(scaled) + 5) / 10, 10_i128.pow(DECIMALS)))
}
