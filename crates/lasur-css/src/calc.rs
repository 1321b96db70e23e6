//! `calc()` and the other maths functions of CSS Values 4.

use std::f64::consts::{E, PI};

use cssparser::Token;
use lasur_diagnostic::Diagnostic;

use crate::mistakes::suggest;
use crate::quantity::{Quantity, Type, finite};
use crate::tree::{Node, look_up};

/// Names that stand for numbers, such as the channels in a relative colour.
pub type Variables<'a> = &'a [(&'a str, f64)];

/// The variable that, where it is given, makes percentages lengths: the pixels in 100%.
pub const PERCENTAGE_BASIS: &str = "%";

const CONSTANTS: Variables =
    &[("e", E), ("pi", PI), ("infinity", f64::INFINITY), ("-infinity", f64::NEG_INFINITY), ("nan", f64::NAN)];

/// The types that a function takes and gives. All its arguments have the same type.
#[derive(Clone, Copy)]
enum Signature {
    Same,
    AnyToNumber,
    AnyToAngle,
    Numbers,
    NumberToAngle,
    /// From a number of radians or an angle to a number. The operation is given degrees.
    Trigonometric,
}

/// A signature, the fewest and the most arguments, and the operation.
type Definition = (Signature, usize, usize, Operation);

const FUNCTIONS: &[(&str, Definition)] = &[
    ("calc", (Signature::Same, 1, 1, |x| x[0])),
    ("-webkit-calc", (Signature::Same, 1, 1, |x| x[0])),
    ("min", (Signature::Same, 1, usize::MAX, |x| x.iter().copied().fold(f64::INFINITY, least))),
    ("max", (Signature::Same, 1, usize::MAX, |x| x.iter().copied().fold(f64::NEG_INFINITY, greatest))),
    ("clamp", (Signature::Same, 3, 3, |x| greatest(x[0], least(x[1], x[2])))),
    ("round", (Signature::Same, 1, 2, |x| round(x, nearest))),
    ("mod", (Signature::Same, 2, 2, |x| modulus(x[0], x[1]))),
    ("rem", (Signature::Same, 2, 2, |x| libm::fmod(x[0], x[1]))),
    ("abs", (Signature::Same, 1, 1, |x| x[0].abs())),
    ("hypot", (Signature::Same, 1, usize::MAX, |x| x.iter().copied().fold(0.0, libm::hypot))),
    ("sign", (Signature::AnyToNumber, 1, 1, |x| if x[0] == 0.0 { x[0] } else { x[0].signum() })),
    ("sin", (Signature::Trigonometric, 1, 1, |x| sine(x[0]))),
    ("cos", (Signature::Trigonometric, 1, 1, |x| cosine(x[0]))),
    ("tan", (Signature::Trigonometric, 1, 1, |x| sine(x[0]) / cosine(x[0]))),
    ("asin", (Signature::NumberToAngle, 1, 1, |x| libm::asin(x[0]).to_degrees())),
    ("acos", (Signature::NumberToAngle, 1, 1, |x| libm::acos(x[0]).to_degrees())),
    ("atan", (Signature::NumberToAngle, 1, 1, |x| libm::atan(x[0]).to_degrees())),
    ("atan2", (Signature::AnyToAngle, 2, 2, |x| libm::atan2(x[0], x[1]).to_degrees())),
    ("pow", (Signature::Numbers, 2, 2, |x| power(x[0], x[1]))),
    ("sqrt", (Signature::Numbers, 1, 1, |x| libm::sqrt(x[0]))),
    ("exp", (Signature::Numbers, 1, 1, |x| libm::exp(x[0]))),
    ("log", (Signature::Numbers, 1, 2, |x| libm::log(x[0]) / x.get(1).map_or(1.0, |&base| libm::log(base)))),
];

type Operation = fn(&[f64]) -> f64;

const ROUNDINGS: &[(&str, Operation)] = &[
    ("nearest", |x| round(x, nearest)),
    ("up", |x| round(x, libm::ceil)),
    ("down", |x| round(x, libm::floor)),
    ("to-zero", |x| round(x, libm::trunc)),
];

pub fn function_names<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.iter().map(|function| function.0)
}

/// The value of a literal or a maths function. `what` is wanted here, should it be neither.
pub fn evaluate(node: &Node, what: &str, variables: Variables) -> Result<Quantity, Diagnostic> {
    let Some(name) = node.function() else {
        let literal = Quantity::literal(node, what)?;
        return Ok(match (literal.kind, look_up(variables, PERCENTAGE_BASIS)) {
            (Type::PERCENTAGE, Some(basis)) => Quantity { value: literal.value * basis / 100.0, kind: Type::LENGTH },
            _ => literal,
        });
    };
    match look_up(FUNCTIONS, &name) {
        Some(definition) => call(node, &name, definition, variables),
        None => {
            let mut mistake = node.expected(what);
            mistake.hint.get_or_insert_with(|| suggest(&name, function_names(), "arithmetic goes in `calc()`"));
            Err(mistake)
        }
    }
}

/// A number, or a percentage as a fraction.
pub fn factor(node: &Node) -> Result<f64, Diagnostic> {
    const WHAT: &str = "a number or a percentage";
    let quantity = evaluate(node, WHAT, &[])?;
    quantity.factor().ok_or_else(|| {
        node.error(format!("expected {WHAT}, found {}", quantity.kind.name())).with_hint("leave the unit out")
    })
}

/// An angle in degrees.
pub fn angle(node: &Node) -> Result<f64, Diagnostic> {
    let quantity = evaluate(node, "an angle", &[])?;
    let is_literal = node.function().is_none();
    match quantity.kind {
        Type::ANGLE => Ok(quantity.degrees()),
        Type::NUMBER if is_literal && quantity.value == 0.0 => Ok(0.0),
        Type::NUMBER if is_literal => {
            Err(node.error("an angle needs a unit").with_hint(format!("write `{}deg`", node.text())))
        }
        other => Err(node
            .error(format!("expected an angle, found {}", other.name()))
            .with_hint("the units are `deg`, `grad`, `rad` and `turn`")),
    }
}

/// A value of one type, in that type's first unit.
pub fn typed(node: &Node, kind: Type) -> Result<f64, Diagnostic> {
    require(node, evaluate(node, kind.name(), &[])?, kind)
}

pub fn number(node: &Node) -> Result<f64, Diagnostic> {
    typed(node, Type::NUMBER)
}

/// An integer from 1 up. A calculated one is rounded.
pub fn whole(node: &Node, what: &str) -> Result<u32, Diagnostic> {
    match node.token {
        Token::Number { int_value: Some(count @ 1..), .. } => Ok(count.unsigned_abs()),
        Token::Function(_) => Ok(nearest(number(node)?).max(1.0) as u32),
        _ => Err(node.expected(what)),
    }
}

/// A length in CSS pixels. The first drafts wrote them with no unit.
pub fn length(node: &Node, variables: Variables) -> Result<f64, Diagnostic> {
    let quantity = evaluate(node, "a length", variables)?;
    require(node, quantity, if quantity.kind == Type::NUMBER { Type::NUMBER } else { Type::LENGTH })
}

fn require(node: &Node, quantity: Quantity, kind: Type) -> Result<f64, Diagnostic> {
    if quantity.kind == kind {
        return Ok(finite(quantity.value));
    }
    Err(node.error(format!("expected {}, found {}", kind.name(), quantity.kind.name())))
}

/// A negative value is an error when it is written out, and 0 when it is calculated.
pub fn not_negative(node: &Node, value: f64, what: &str) -> Result<f64, Diagnostic> {
    if value < 0.0 && node.function().is_none() {
        return Err(node.error(format!("{what} cannot be negative")).with_hint("the least is 0"));
    }
    Ok(value.max(0.0))
}

fn call(node: &Node, name: &str, definition: Definition, variables: Variables) -> Result<Quantity, Diagnostic> {
    let (signature, fewest, most, mut operation) = definition;
    let mut arguments: Vec<_> = node.arguments().collect();
    if name == "round"
        && let [strategy] = arguments[0]
        && let Some(rounding) = strategy.keyword().and_then(|keyword| look_up(ROUNDINGS, &keyword))
    {
        operation = rounding;
        arguments.remove(0);
    }
    node.require_count(arguments.len(), fewest, most)?;

    let mut kind = None;
    let mut values = Vec::new();
    for (index, argument) in arguments.into_iter().enumerate() {
        if name == "clamp" && index != 1 && matches!(argument, [bound] if bound.is_keyword("none")) {
            values.push(if index == 0 { f64::NEG_INFINITY } else { f64::INFINITY });
            continue;
        }
        let quantity = sum(node, argument, variables)?;
        require_same(&argument[0], *kind.get_or_insert(quantity.kind), quantity.kind)?;
        values.push(quantity.value);
    }

    let kind = kind.unwrap_or(Type::NUMBER);
    if name == "round" && values.len() == 1 && kind != Type::NUMBER {
        return Err(node.error(format!("`round()` needs a step to round {}", kind.name())));
    }
    let kind = match (signature, kind) {
        (Signature::Same, _) => kind,
        (Signature::AnyToAngle, _) | (Signature::NumberToAngle, Type::NUMBER) => Type::ANGLE,
        (Signature::AnyToNumber, _) | (Signature::Numbers, Type::NUMBER) | (Signature::Trigonometric, Type::ANGLE) => {
            Type::NUMBER
        }
        (Signature::Trigonometric, Type::NUMBER) => {
            values[0] = values[0].to_degrees();
            Type::NUMBER
        }
        _ => return Err(node.error(format!("`{name}()` cannot take {}", kind.name()))),
    };
    let value = if values.iter().any(|value| value.is_nan()) { f64::NAN } else { operation(&values) };
    Ok(Quantity { value, kind })
}

fn require_same(place: &Node, left: Type, right: Type) -> Result<(), Diagnostic> {
    if left == right {
        return Ok(());
    }
    Err(place.error(format!("cannot combine {} with {}", left.name(), right.name())).with_hint("give both a like unit"))
}

const SPACING_HINT: &str = "`+` and `-` need a space on both sides";

/// Loops rather than recurses over operators, so a chain of any length takes no stack.
fn sum(parent: &Node, nodes: &[Node], variables: Variables) -> Result<Quantity, Diagnostic> {
    let (mut total, mut rest) = product(parent, nodes, variables)?;
    while let [operator, after @ ..] = rest {
        let sign = match operator.token {
            Token::Delim('+') => 1.0,
            Token::Delim('-') => -1.0,
            _ => return Err(operator.expected("an operator").with_hint(SPACING_HINT)),
        };
        if !operator.after_space || after.first().is_some_and(|next| !next.after_space) {
            return Err(operator.error(SPACING_HINT));
        }
        let term;
        (term, rest) = product(operator, after, variables)?;
        require_same(operator, total.kind, term.kind)?;
        total.value += sign * term.value;
    }
    Ok(total)
}

/// The product that `nodes` start with, and what follows it.
fn product<'n, 'a>(
    before: &Node,
    nodes: &'n [Node<'a>],
    variables: Variables,
) -> Result<(Quantity, &'n [Node<'a>]), Diagnostic> {
    let mut total = operand(before, nodes, variables)?;
    let mut rest = &nodes[1..];
    while let [operator @ Node { token: Token::Delim(symbol @ ('*' | '/')), .. }, after @ ..] = rest {
        let factor = operand(operator, after, variables)?;
        total = match symbol {
            '*' => Quantity { value: total.value * factor.value, kind: total.kind.times(factor.kind, 1) },
            _ => Quantity { value: total.value / factor.value, kind: total.kind.times(factor.kind, -1) },
        };
        rest = &after[1..];
    }
    Ok((total, rest))
}

/// The value of the first of `nodes`.
fn operand(before: &Node, nodes: &[Node], variables: Variables) -> Result<Quantity, Diagnostic> {
    let node = nodes.first().ok_or_else(|| before.error(format!("{} lacks a value", before.quoted())))?;
    match &node.token {
        Token::ParenthesisBlock => sum(node, &node.children, variables),
        Token::Ident(name) => match look_up(variables, name).or_else(|| look_up(CONSTANTS, name)) {
            Some(value) => Ok(Quantity::number(value)),
            None => Err(node.expected("a value").with_hint("the constants are `pi`, `e`, `infinity` and `NaN`")),
        },
        _ => evaluate(node, "a value", variables),
    }
}

// These two order -0 below 0 on every CPU, which `f64::min` does not promise.
fn least(a: f64, b: f64) -> f64 {
    std::cmp::min_by(a, b, f64::total_cmp)
}

fn greatest(a: f64, b: f64) -> f64 {
    std::cmp::max_by(a, b, f64::total_cmp)
}

/// Halves go up, also below zero.
fn nearest(value: f64) -> f64 {
    let below = libm::floor(value);
    if value - below < 0.5 { below } else { libm::ceil(value) }
}

fn round(arguments: &[f64], to_integer: fn(f64) -> f64) -> f64 {
    let (value, step) = (arguments[0], arguments.get(1).map_or(1.0, |step| step.abs()));
    if step.is_finite() || value.is_infinite() {
        return to_integer(value / step) * step;
    }
    // The only multiples of an infinite step are zero and the infinities.
    let steps = to_integer(if value == 0.0 { value } else { 0.25_f64.copysign(value) });
    if steps == 0.0 { steps } else { steps * step }
}

/// The remainder that has the divisor's sign.
fn modulus(value: f64, divisor: f64) -> f64 {
    let remainder = libm::fmod(value, divisor);
    if value.is_sign_negative() == divisor.is_sign_negative() {
        remainder
    } else if divisor.is_infinite() {
        f64::NAN
    } else if remainder == 0.0 {
        -remainder
    } else {
        remainder + divisor
    }
}

fn power(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && exponent.is_infinite() { f64::NAN } else { libm::pow(base, exponent) }
}

// Right angles are exact, so that `tan(90deg)` is infinite.
fn sine(degrees: f64) -> f64 {
    let degrees = libm::fmod(degrees, 360.0);
    if degrees.abs() == 180.0 { 0.0 } else { libm::sin(degrees.to_radians()) }
}

fn cosine(degrees: f64) -> f64 {
    let degrees = libm::fmod(degrees, 360.0);
    if libm::fmod(degrees.abs(), 180.0) == 90.0 { 0.0 } else { libm::cos(degrees.to_radians()) }
}
