//! The easing functions of CSS Easing 2.

use std::sync::Arc;

use lasur_diagnostic::{Diagnostic, Diagnostics, SourceText};

use crate::calc;
use crate::mistakes::suggest;
use crate::quantity::Type;
use crate::tree::{self, Node, look_up};

/// How progress follows time. The default is `ease`.
#[derive(Clone, Debug, PartialEq)]
pub struct Easing(Curve);

#[derive(Clone, Debug, PartialEq)]
enum Curve {
    /// x1, y1, x2, y2.
    Bezier([f64; 4]),
    /// The number of intervals, and whether there is a jump at the start and at the end.
    Steps(u32, [bool; 2]),
    /// Inputs, which never fall, and their outputs. There are at least two.
    Points(Arc<[[f64; 2]]>),
}

const EASE: Curve = Curve::Bezier([0.25, 0.1, 0.25, 1.0]);

const KEYWORDS: &[(&str, &Curve)] = &[
    ("linear", &Curve::Bezier([0.0, 0.0, 1.0, 1.0])),
    ("ease", &EASE),
    ("ease-in", &Curve::Bezier([0.42, 0.0, 1.0, 1.0])),
    ("ease-out", &Curve::Bezier([0.0, 0.0, 0.58, 1.0])),
    ("ease-in-out", &Curve::Bezier([0.42, 0.0, 0.58, 1.0])),
    ("step-start", &Curve::Steps(1, [true, false])),
    ("step-end", &Curve::Steps(1, [false, true])),
];

type Parse = fn(&Node) -> Result<Curve, Diagnostic>;

const FUNCTIONS: &[(&str, Parse)] = &[("cubic-bezier", bezier), ("steps", steps), ("linear", points)];

const JUMPS: &[(&str, [bool; 2])] = &[
    ("jump-start", [true, false]),
    ("jump-end", [false, true]),
    ("jump-none", [false, false]),
    ("jump-both", [true, true]),
    ("start", [true, false]),
    ("end", [false, true]),
];

impl Default for Easing {
    fn default() -> Self {
        Self(EASE)
    }
}

impl Easing {
    /// The output for an input from 0 to 1. It may leave that range. With `before`, CSS's flag for an animation that
    /// has not yet started, a step that falls exactly on the input is not taken.
    pub fn at(&self, input: f64, before: bool) -> f64 {
        let input = input.clamp(0.0, 1.0);
        match &self.0 {
            &Curve::Bezier([x1, y1, x2, y2]) if (x1, x2) == (y1, y2) || input == 0.0 || input == 1.0 => input,
            &Curve::Bezier([x1, y1, x2, y2]) => {
                let cubic = |a: f64, b: f64, t: f64| (3.0 * (1.0 - t) * (a * (1.0 - t) + b * t) + t * t) * t;
                // Bisection, since Newton's method stalls where the curve is vertical.
                let (mut parameter, mut step) = (0.5, 0.25);
                while step > 1e-13 && cubic(x1, x2, parameter) != input {
                    parameter += if cubic(x1, x2, parameter) < input { step } else { -step };
                    step /= 2.0;
                }
                cubic(y1, y2, parameter)
            }
            &Curve::Steps(count, [at_start, at_end]) => {
                let scaled = snap(input * f64::from(count));
                let passed = if before { libm::ceil(scaled) - 1.0 } else { libm::floor(scaled) };
                let jumps = f64::from(count) - 1.0 + f64::from(at_start) + f64::from(at_end);
                ((passed + f64::from(at_start)) / jumps).clamp(0.0, 1.0)
            }
            Curve::Points(points) => {
                let next = points.partition_point(|point| snap(input - point[0]) >= 0.0).clamp(1, points.len() - 1);
                let ([x0, y0], [x1, y1]) = (points[next - 1], points[next]);
                if x0 == x1 { y1 } else { y0 + (y1 - y0) * (input - x0) / (x1 - x0) }
            }
        }
    }
}

/// The whole number that `value` misses only by rounding, so that a frame which falls on a step takes it.
pub fn snap(value: f64) -> f64 {
    if (value - libm::round(value)).abs() < 1e-10 { libm::round(value) } else { value }
}

/// Parses a keyword such as `ease-in`, or `cubic-bezier()`, `steps()` or `linear()`.
pub fn parse_easing(source: &Arc<SourceText>) -> Result<Easing, Diagnostics> {
    let root = tree::parse(source)?;
    Ok(parse(root.only(&root.children, "the easing function")?)?)
}

/// Whether `node` is meant as an easing function.
pub fn starts(node: &Node) -> bool {
    node.keyword().is_some_and(|name| look_up(KEYWORDS, &name).is_some())
        || node.function().is_some_and(|name| look_up(FUNCTIONS, &name).is_some())
}

pub fn parse(node: &Node) -> Result<Easing, Diagnostic> {
    if let Some(curve) = node.keyword().and_then(|name| look_up(KEYWORDS, &name)) {
        return Ok(Easing(curve.clone()));
    }
    if let Some(parse) = node.function().and_then(|name| look_up(FUNCTIONS, &name)) {
        return parse(node).map(Easing);
    }
    let known = KEYWORDS.iter().map(|keyword| keyword.0).chain(FUNCTIONS.iter().map(|function| function.0));
    let otherwise = "give a keyword such as `ease-in-out`, or `cubic-bezier()`, `steps()` or `linear()`";
    let name = node.function().or(node.keyword()).unwrap_or_default();
    Err(node.expected("an easing function").with_hint(suggest(&name, known, otherwise)))
}

fn bezier(function: &Node) -> Result<Curve, Diagnostic> {
    let items = function.items()?;
    function.require_count(items.len(), 4, 4)?;
    let x = |node: &Node| match calc::number(node)? {
        x if node.function().is_some() || (0.0..=1.0).contains(&x) => Ok(x.clamp(0.0, 1.0)),
        _ => Err(node.error("the x of a control point is from 0 to 1")),
    };
    Ok(Curve::Bezier([x(items[0])?, calc::number(items[1])?, x(items[2])?, calc::number(items[3])?]))
}

fn steps(function: &Node) -> Result<Curve, Diagnostic> {
    let items = function.items()?;
    function.require_count(items.len(), 1, 2)?;
    let count = calc::whole(items[0], "a whole number of steps from 1 up")?;
    let jumps = items.get(1).map_or(Ok([false, true]), |node| node.one_of(JUMPS))?;
    if count == 1 && jumps == [false, false] {
        return Err(items[0].error("`jump-none` needs at least 2 steps"));
    }
    Ok(Curve::Steps(count, jumps))
}

fn points(function: &Node) -> Result<Curve, Diagnostic> {
    let stops: Vec<_> = function.arguments().collect();
    if stops.len() < 2 {
        return Err(function.error("`linear()` needs at least 2 stops").with_hint("write `linear(0, 0.8 30%, 1)`"));
    }
    let mut points: Vec<[f64; 2]> = Vec::new();
    let mut unplaced = Vec::new();
    for (index, stop) in stops.iter().enumerate() {
        let (output, inputs) = match stop {
            [] => return Err(function.error("a stop is missing")),
            [first, rest @ ..] if calc::number(first).is_ok() => (first, rest),
            [rest @ .., last] => (last, rest),
        };
        if let Some(extra) = inputs.get(2) {
            return Err(extra.error("a stop has at most 2 percentages"));
        }
        let output = calc::number(output)?;
        let percentages = inputs.iter().map(|node| Ok(calc::typed(node, Type::PERCENTAGE)? / 100.0));
        let mut inputs = percentages.collect::<Result<Vec<_>, Diagnostic>>()?;
        match index {
            _ if !inputs.is_empty() => {}
            0 => inputs.push(0.0),
            _ if index == stops.len() - 1 => inputs.push(1.0),
            _ => unplaced.push(output),
        }
        for input in inputs {
            let start = points.last().map_or(input, |last| last[0]);
            let (end, gaps) = (input.max(start), unplaced.len() as f64 + 1.0);
            let spread = unplaced.drain(..).zip(1..).map(|(y, nth)| [start + (end - start) * f64::from(nth) / gaps, y]);
            points.extend(spread.chain([[end, output]]));
        }
    }
    Ok(Curve::Points(points.into()))
}
