//! The longhands of `animation` and `transition`, whether they are set by name or through the shorthand.

use cssparser::Token;
use lasur_diagnostic::Diagnostic;

use super::cascade::Style;
use super::rules;
use crate::animation::Composition;
use crate::quantity::Type;
use crate::tree::{self, Node};
use crate::{Easing, calc, easing};

pub struct Longhand<T> {
    pub property: &'static str,
    pub parse: fn(&Node) -> Result<T, Diagnostic>,
}

macro_rules! longhands {
    ($($constant:ident: $kind:ty = $property:literal, $parse:expr;)*) => {
        $(pub const $constant: Longhand<$kind> = Longhand { property: $property, parse: $parse };)*

        /// Whether a property has an effect.
        pub fn is_supported(property: &str) -> bool {
            matches!(property, "filter" | "animation" | "transition" $(| $property)*)
        }
    };
}

longhands! {
    NAME: Option<String> = "animation-name", |node| Ok(Some(rules::name(node)?.into()).filter(|_| !node.is_keyword("none")));
    DURATION: f64 = "animation-duration", |node| if node.is_keyword("auto") { Ok(0.0) } else { duration(node) };
    EASING: Easing = "animation-timing-function", easing::parse;
    DELAY: f64 = "animation-delay", time;
    ITERATIONS: f64 = "animation-iteration-count", iterations;
    DIRECTION: [bool; 2] = "animation-direction", |node| node.one_of(DIRECTIONS);
    FILL: [bool; 2] = "animation-fill-mode", |node| node.one_of(FILLS);
    PAUSED: bool = "animation-play-state", |node| node.one_of(&[("running", false), ("paused", true)]);
    COMPOSITION: Composition = "animation-composition", |node| node.one_of(COMPOSITIONS);
    TRANSITION_OF_FILTER: bool = "transition-property", covers_filter;
    TRANSITION_DURATION: f64 = "transition-duration", duration;
    TRANSITION_EASING: Easing = "transition-timing-function", easing::parse;
    TRANSITION_DELAY: f64 = "transition-delay", time;
    TRANSITION_DISCRETE: bool = "transition-behavior", |node| node.one_of(&[("normal", false), ("allow-discrete", true)]);
}

const DIRECTIONS: &[(&str, [bool; 2])] = &[
    ("normal", [false, false]),
    ("reverse", [true, true]),
    ("alternate", [false, true]),
    ("alternate-reverse", [true, false]),
];
const FILLS: &[(&str, [bool; 2])] =
    &[("none", [false, false]), ("backwards", [true, false]), ("forwards", [false, true]), ("both", [true, true])];
const COMPOSITIONS: &[(&str, Composition)] =
    &[("replace", Composition::Replace), ("add", Composition::Add), ("accumulate", Composition::Accumulate)];

/// A longhand, and whether a part of the shorthand is meant for it.
type Slot = (&'static str, fn(&Node) -> bool);

/// Each part of a shorthand goes to the first free slot that takes it.
const ANIMATION: &[Slot] = &[
    (DURATION.property, |node| time(node).is_ok() || node.is_keyword("auto")),
    (EASING.property, easing::starts),
    (DELAY.property, |node| time(node).is_ok()),
    (ITERATIONS.property, |node| calc::number(node).is_ok() || node.is_keyword("infinite")),
    (DIRECTION.property, |node| (DIRECTION.parse)(node).is_ok()),
    (FILL.property, |node| (FILL.parse)(node).is_ok()),
    (PAUSED.property, |node| (PAUSED.parse)(node).is_ok()),
    (NAME.property, |node| rules::name(node).is_ok()),
];
const TRANSITION: &[Slot] = &[
    (TRANSITION_DURATION.property, |node| time(node).is_ok()),
    (TRANSITION_EASING.property, easing::starts),
    (TRANSITION_DELAY.property, |node| time(node).is_ok()),
    (TRANSITION_DISCRETE.property, |node| (TRANSITION_DISCRETE.parse)(node).is_ok()),
    (TRANSITION_OF_FILTER.property, |node| node.keyword().is_some()),
];

/// A longhand's value for each animation or transition, with its node. It is not empty; `None` is the initial value.
pub struct List<'a, T>(pub Vec<Option<(T, Node<'a>)>>);

impl<T: Clone> List<'_, T> {
    /// A list that is too short repeats.
    pub fn get(&self, index: usize) -> Option<T> {
        self.0[index % self.0.len()].as_ref().map(|(value, _)| value.clone())
    }
}

impl<T> Longhand<T> {
    pub fn read<'a>(&self, style: &Style<'_, 'a>) -> Result<List<'a, T>, Diagnostic> {
        let (shorthand, slots) =
            if self.property.starts_with("animation") { ("animation", ANIMATION) } else { ("transition", TRANSITION) };
        let slot = slots.iter().position(|slot| slot.0 == self.property);
        let winner = style.winner(&[self.property, if slot.is_some() { shorthand } else { self.property }]);
        let Some(declaration) = winner else { return Ok(List(vec![None])) };
        let value = style.value(declaration)?;
        if tree::is_initial(&value) {
            return Ok(List(vec![None]));
        }
        let layer = |nodes: &[Node<'a>]| {
            let node = match slot {
                Some(slot) if declaration.property == shorthand && !nodes.is_empty() => assign(nodes, slots)?[slot],
                _ => Some(declaration.name.only(nodes, "a value")?),
            };
            node.map(|node| Ok(((self.parse)(node)?, node.clone()))).transpose()
        };
        value.split(Node::is_comma).map(layer).collect::<Result<_, _>>().map(List)
    }
}

fn assign<'n, 'a>(nodes: &'n [Node<'a>], slots: &[Slot]) -> Result<Vec<Option<&'n Node<'a>>>, Diagnostic> {
    let mut assigned = vec![None; slots.len()];
    for node in nodes {
        let free = assigned.iter_mut().zip(slots).find(|(taken, (_, takes))| taken.is_none() && takes(node));
        let hint = "a time needs `s` or `ms`, each part comes once, and `;` ends the declaration";
        *free.ok_or_else(|| node.error(format!("unexpected {}", node.quoted())).with_hint(hint))?.0 = Some(node);
    }
    Ok(assigned)
}

fn time(node: &Node) -> Result<f64, Diagnostic> {
    calc::typed(node, Type::TIME)
}

fn duration(node: &Node) -> Result<f64, Diagnostic> {
    calc::not_negative(node, time(node)?, "a duration")
}

fn iterations(node: &Node) -> Result<f64, Diagnostic> {
    if node.is_keyword("infinite") {
        Ok(f64::INFINITY)
    } else {
        calc::not_negative(node, calc::number(node)?, "the count")
    }
}

fn covers_filter(node: &Node) -> Result<bool, Diagnostic> {
    let Token::Ident(name) = &node.token else { return Err(node.expected("a property")) };
    Ok(matches!(tree::unprefixed(&name.to_ascii_lowercase()), "filter" | "all"))
}
