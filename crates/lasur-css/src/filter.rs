//! The value of the `filter` property.

use std::sync::Arc;

use cssparser::Token;
use lasur_diagnostic::{Diagnostic, Diagnostics, SourceText};

use crate::mistakes::{Mistakes, suggest};
use crate::quantity::Type;
use crate::tree::{self, Node, look_up};
use crate::{ColourFunction, ColourKind, Function, calc, custom};

const COLOUR_FUNCTIONS: &[(&str, ColourKind)] = &[
    ("brightness", ColourKind::Brightness),
    ("contrast", ColourKind::Contrast),
    ("grayscale", ColourKind::Grayscale),
    ("hue-rotate", ColourKind::HueRotate),
    ("invert", ColourKind::Invert),
    ("opacity", ColourKind::Opacity),
    ("saturate", ColourKind::Saturate),
    ("sepia", ColourKind::Sepia),
];

/// Parses a list of filter functions, alone or as a pasted declaration. `none` gives an empty list.
pub fn parse_filter(source: &Arc<SourceText>) -> Result<Vec<Function>, Diagnostics> {
    let root = tree::parse(source)?;
    let mut mistakes = Mistakes::default();
    let mut values = Vec::new();
    for declaration in root.children.split(|node| node.token == Token::Semicolon).filter(|nodes| !nodes.is_empty()) {
        values.extend(mistakes.check(declared_value(declaration, values.is_empty())));
    }
    // A later declaration overrides an earlier one, unless only the earlier is important.
    let winner = values.iter().enumerate().max_by_key(|(_, value)| value.important).map(|(index, _)| index);
    let mut filter = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let functions = functions(value.nodes, &mut mistakes);
        if Some(index) == winner {
            filter = functions;
        }
    }
    if root.children.iter().all(|node| node.token == Token::Semicolon) {
        mistakes.add(empty(&root));
    }
    mistakes.finish(filter)
}

struct DeclaredValue<'n, 'a> {
    nodes: &'n [Node<'a>],
    important: bool,
}

fn empty(place: &Node) -> Diagnostic {
    place.error("the filter is empty").with_hint("write `none` for no filter")
}

/// Takes `filter:` and `!important` off a declaration.
fn declared_value<'n, 'a>(declaration: &'n [Node<'a>], is_first: bool) -> Result<DeclaredValue<'n, 'a>, Diagnostic> {
    let start = &declaration[0];
    let nodes = match declaration {
        [_, Node { token: Token::Colon, .. }, value @ ..] => match start.keyword().as_deref() {
            Some("filter" | "-webkit-filter" | "-moz-filter" | "-ms-filter" | "-o-filter") => value,
            _ => return Err(start.expected("the property `filter`")),
        },
        _ if is_first => declaration,
        _ => return Err(start.error("the filter goes on after `;`").with_hint("separate functions with spaces")),
    };
    let (nodes, important) = match nodes {
        [value @ .., Node { token: Token::Delim('!'), .. }, word] if word.is_keyword("important") => (value, true),
        _ => (nodes, false),
    };
    if nodes.is_empty() { Err(empty(start)) } else { Ok(DeclaredValue { nodes, important }) }
}

fn functions(nodes: &[Node], mistakes: &mut Mistakes) -> Vec<Function> {
    if matches!(nodes, [only] if matches!(only.keyword().as_deref(), Some("none" | "initial" | "unset"))) {
        return Vec::new();
    }
    let mut functions = Vec::new();
    let mut nodes = nodes.iter().peekable();
    while let Some(node) = nodes.next() {
        let name = node.function().unwrap_or_default();
        if name == "custom" {
            functions.extend(custom::parse(node, mistakes).map(Function::Custom));
        } else if let Some(kind) = look_up(COLOUR_FUNCTIONS, &name) {
            let amount = mistakes.check(amount(node, kind));
            functions.extend(amount.map(|amount| Function::Colour(ColourFunction { kind, amount: amount as f32 })));
        } else {
            mistakes.add(not_a_function(node));
            if node.keyword().is_some() {
                // `sepia (1)` and `sepia 1` are one mistake each.
                nodes.next_if(|next| next.function().is_none() && next.keyword().is_none());
            }
        }
    }
    functions
}

fn not_a_function(node: &Node) -> Diagnostic {
    let supported = || COLOUR_FUNCTIONS.iter().map(|function| function.0).chain(["custom"]);
    let list = format!("the functions are {}", supported().collect::<Vec<_>>().join(", "));
    let hint = |name| suggest(name, supported().chain(["blur", "drop-shadow", "none"]), &list);
    match (node.function().as_deref(), node.keyword().as_deref()) {
        (Some("blur" | "drop-shadow"), _) => node.error(format!("{} is not supported", node.quoted())).with_hint(&list),
        (Some("url"), _) => {
            node.error("SVG filters are not supported").with_hint("for a shader, write `custom(url(x.frag))`")
        }
        (Some("var" | "env"), _) => node.expected("a filter function"),
        (Some(name), _) => node.error(format!("{} is not a filter function", node.quoted())).with_hint(hint(name)),
        (_, Some("none")) => node.error("`none` cannot be part of a list").with_hint("remove it"),
        (_, Some(name)) if supported().any(|known| known == name) => node
            .error(format!("`{name}` needs parentheses"))
            .with_hint(format!("write `{name}(...)`, with no space before `(`")),
        (_, Some(name)) => node.expected("a filter function").with_hint(hint(name)),
        _ if matches!(&node.token, Token::AtKeyword(name) if name.eq_ignore_ascii_case("filter")) => {
            custom::filter_rule(node)
        }
        _ if node.is_comma() => node.error("filter functions are separated by spaces").with_hint("remove the comma"),
        _ => node.expected("a filter function"),
    }
}

fn amount(function: &Node, kind: ColourKind) -> Result<f64, Diagnostic> {
    if function.children.is_empty() {
        return Ok(if kind == ColourKind::HueRotate { 0.0 } else { 1.0 });
    }
    let argument = function.only(&function.children, "the amount").map_err(|mistake| {
        mistake.with_hint(format!("{} takes one value; arithmetic goes in `calc()`", function.quoted()))
    })?;
    match kind {
        ColourKind::HueRotate => angle(argument),
        ColourKind::Brightness | ColourKind::Contrast | ColourKind::Saturate => factor(argument),
        ColourKind::Grayscale | ColourKind::Invert | ColourKind::Opacity | ColourKind::Sepia => {
            Ok(factor(argument)?.min(1.0))
        }
    }
}

fn angle(node: &Node) -> Result<f64, Diagnostic> {
    let quantity = calc::evaluate(node, "an angle", &[])?;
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

fn factor(node: &Node) -> Result<f64, Diagnostic> {
    let factor = calc::factor(node)?;
    if factor < 0.0 && node.function().is_none() {
        return Err(node.error("the amount cannot be negative").with_hint("the least is 0"));
    }
    Ok(factor.max(0.0))
}
