//! Blend modes and compositing operators, by their CSS names.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use lasur_diagnostic::{Diagnostic, Diagnostics, SourceText};

use crate::mistakes::suggest;
use crate::tree::{self, Node};

macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($variant:ident = $text:literal $(| $alias:literal)?,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`.")] $variant,)*
        }

        impl $name {
            /// Every one, in the specification's order.
            pub const ALL: [Self; [$($text),*].len()] = [$(Self::$variant),*];

            /// Its name in CSS.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl FromStr for $name {
            type Err = Diagnostic;

            fn from_str(text: &str) -> Result<Self, Diagnostic> {
                match &*text.to_ascii_lowercase() {
                    $($text $(| $alias)? => Ok(Self::$variant),)*
                    _ => Err(Diagnostic::error(format!("`{text}` is not {}", $what)).with_hint(hint(text, &[$($text),*]))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.name())
            }
        }
    };
}

keywords! {
    /// How a source's colour is mixed with its backdrop's, where both are present.
    BlendMode, "a blend mode" {
        Normal = "normal",
        Multiply = "multiply",
        Screen = "screen",
        Overlay = "overlay",
        Darken = "darken",
        Lighten = "lighten",
        ColorDodge = "color-dodge",
        ColorBurn = "color-burn",
        HardLight = "hard-light",
        SoftLight = "soft-light",
        Difference = "difference",
        Exclusion = "exclusion",
        Hue = "hue",
        Saturation = "saturation",
        Color = "color",
        Luminosity = "luminosity",
    }
}

keywords! {
    /// Which parts of a source and its backdrop are kept: the Porter-Duff operators, and their sum.
    CompositeOperator, "a compositing operator" {
        Clear = "clear",
        Copy = "copy",
        Destination = "destination",
        SourceOver = "source-over",
        DestinationOver = "destination-over",
        SourceIn = "source-in",
        DestinationIn = "destination-in",
        SourceOut = "source-out",
        DestinationOut = "destination-out",
        SourceAtop = "source-atop",
        DestinationAtop = "destination-atop",
        Xor = "xor",
        PlusLighter = "plus-lighter" | "lighter",
    }
}

/// A blend mode, and the operator that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// How the colours are mixed.
    pub mode: BlendMode,
    /// Which parts are kept.
    pub operator: CompositeOperator,
}

impl Blend {
    /// `normal source-over`, as one layer lies on another.
    pub const OVER: Self = Self { mode: BlendMode::Normal, operator: CompositeOperator::SourceOver };
    /// `normal source-atop`, the default of `mix()`.
    pub const ATOP: Self = Self { mode: BlendMode::Normal, operator: CompositeOperator::SourceAtop };
}

/// Parses a blend mode, an operator, or both in either order. What is left out is as in [`Blend::OVER`].
pub fn parse_blend(source: &Arc<SourceText>) -> Result<Blend, Diagnostics> {
    let root = tree::parse(source)?;
    if root.children.is_empty() {
        return Err(root.error("the blend mode is missing").into());
    }
    Ok(parse(&root.children, Blend::OVER)?)
}

pub fn parse(nodes: &[Node], default: Blend) -> Result<Blend, Diagnostic> {
    let (mut mode, mut operator) = (None, None);
    for node in nodes {
        let word = node.keyword().unwrap_or_default();
        let is_repeated = match (word.parse(), word.parse()) {
            (Ok(found), _) => mode.replace(found).is_some(),
            (_, Ok(found)) => operator.replace(found).is_some(),
            _ => {
                let known =
                    [&BlendMode::ALL.map(BlendMode::name)[..], &CompositeOperator::ALL.map(CompositeOperator::name)];
                return Err(node
                    .expected("a blend mode or a compositing operator")
                    .with_hint(hint(&word, &known.concat())));
            }
        };
        if is_repeated {
            return Err(node
                .error("this is one keyword too many")
                .with_hint("give one blend mode and one operator at most"));
        }
    }
    Ok(Blend { mode: mode.unwrap_or(default.mode), operator: operator.unwrap_or(default.operator) })
}

fn hint(unknown: &str, known: &[&str]) -> String {
    suggest(unknown, known.iter().copied(), &format!("the choices are {}", known.join(", ")))
}
