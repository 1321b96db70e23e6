//! The value of a shader parameter.

use std::sync::Arc;

use cssparser::Token;
use lasur_diagnostic::{Diagnostic, Diagnostics, SourceText};

use crate::mistakes::suggest;
use crate::tree::{self, Node, look_up};
use crate::{Value, calc, colour, texture, transform};

#[derive(Clone, Copy)]
enum Constructor {
    Numbers(usize),
    Booleans(usize),
    Matrix(usize),
    Array,
}

const CONSTRUCTORS: &[(&str, Constructor)] = &[
    ("float", Constructor::Numbers(1)),
    ("vec2", Constructor::Numbers(2)),
    ("vec3", Constructor::Numbers(3)),
    ("vec4", Constructor::Numbers(4)),
    ("int", Constructor::Numbers(1)),
    ("ivec2", Constructor::Numbers(2)),
    ("ivec3", Constructor::Numbers(3)),
    ("ivec4", Constructor::Numbers(4)),
    ("uint", Constructor::Numbers(1)),
    ("uvec2", Constructor::Numbers(2)),
    ("uvec3", Constructor::Numbers(3)),
    ("uvec4", Constructor::Numbers(4)),
    ("bool", Constructor::Booleans(1)),
    ("bvec2", Constructor::Booleans(2)),
    ("bvec3", Constructor::Booleans(3)),
    ("bvec4", Constructor::Booleans(4)),
    ("mat2", Constructor::Matrix(2)),
    ("mat3", Constructor::Matrix(3)),
    ("mat4", Constructor::Matrix(4)),
    ("array", Constructor::Array),
];

const BOOLEANS: &[(&str, bool)] = &[("true", true), ("false", false)];

/// Parses a value as it is written in `custom()`. Standing alone, a list may have commas too.
pub fn parse_value(source: &Arc<SourceText>) -> Result<Value, Diagnostics> {
    let root = tree::parse(source)?;
    Ok(parse(&root, &root.children)?)
}

/// Parses an angle, and gives its degrees.
pub fn parse_angle(source: &Arc<SourceText>) -> Result<f64, Diagnostics> {
    let root = tree::parse(source)?;
    Ok(calc::angle(root.only(&root.children, "the angle")?)?)
}

/// `owner` is blamed if there are no `nodes`.
pub fn parse(owner: &Node, nodes: &[Node]) -> Result<Value, Diagnostic> {
    let first = nodes.first().ok_or_else(|| owner.error("the value is missing"))?;
    let function = first.function();
    if texture::starts(first) {
        texture::parse(nodes).map(Value::Texture)
    } else if boolean(first).is_ok() {
        list(nodes, boolean).map(Value::Booleans)
    } else if colour::starts(first) {
        colour::srgb(owner.only(nodes, "the colour")?).map(Value::Colour)
    } else if let Some(constructor) = function.as_ref().and_then(|name| look_up(CONSTRUCTORS, name)) {
        construct(owner.only(nodes, "the value")?, constructor)
    } else if transform::starts(first) {
        transform::parse(nodes).map(Value::Transform)
    } else if let Some(name) = first.keyword() {
        let known = BOOLEANS.iter().map(|word| word.0).chain(texture::keywords()).chain(colour::names());
        Err(unknown(first, &name, known))
    } else if let Some(name) = function.filter(|name| !calc::function_names().any(|known| known == name)) {
        let known = CONSTRUCTORS.iter().map(|constructor| constructor.0).chain(["url", "texture", "text"]);
        Err(unknown(
            first,
            &name,
            known.chain(transform::names()).chain(calc::function_names()).chain(colour::function_names()),
        ))
    } else {
        list(nodes, calc::factor).map(Value::Numbers)
    }
}

fn unknown<'k>(node: &Node, name: &str, known: impl Iterator<Item = &'k str>) -> Diagnostic {
    let otherwise = "give numbers, `true` or `false`, a colour, `array()`, a matrix, transforms or `url()`";
    let mut mistake = node.expected("a value");
    mistake.hint.get_or_insert_with(|| suggest(name, known, otherwise));
    mistake
}

fn boolean(node: &Node) -> Result<bool, Diagnostic> {
    node.keyword().and_then(|word| look_up(BOOLEANS, &word)).ok_or_else(|| node.expected("`true` or `false`"))
}

/// Items with spaces or commas between them.
fn list<T>(nodes: &[Node], item: fn(&Node) -> Result<T, Diagnostic>) -> Result<Vec<T>, Diagnostic> {
    let mut items = Vec::new();
    let mut nodes = nodes.iter().peekable();
    while let Some(node) = nodes.next() {
        items.push(item(node)?);
        if matches!(node.token, Token::Number { int_value: Some(_), .. }) {
            // GLSL's `1.`
            nodes.next_if(|next| next.token == Token::Delim('.') && !next.after_space);
        }
        // CSS would read `1.2.3` and `1-2` as two numbers each, which is never what was meant.
        if nodes.next_if(|next| next.is_comma()).is_none()
            && node.function().is_none()
            && let Some(next) = nodes.peek().filter(|next| next.bytes.start == node.bytes.end)
        {
            return Err(next.expected("a space").with_hint("arithmetic goes in `calc()`"));
        }
    }
    Ok(items)
}

fn construct(node: &Node, constructor: Constructor) -> Result<Value, Diagnostic> {
    let numbers = || list(&node.children, calc::factor);
    match constructor {
        Constructor::Numbers(length) => vector(node, numbers()?, length).map(Value::Numbers),
        Constructor::Booleans(length) => vector(node, list(&node.children, boolean)?, length).map(Value::Booleans),
        Constructor::Matrix(order) => Ok(Value::Matrix { order, values: exactly(node, numbers()?, order * order)? }),
        Constructor::Array if node.children.is_empty() => Err(node.error("`array()` needs at least one number")),
        Constructor::Array => numbers().map(Value::Array),
    }
}

/// As in GLSL, a single item fills the vector.
fn vector<T: Copy>(node: &Node, items: Vec<T>, length: usize) -> Result<Vec<T>, Diagnostic> {
    if let [item] = items[..] { Ok(vec![item; length]) } else { exactly(node, items, length) }
}

fn exactly<T>(node: &Node, items: Vec<T>, count: usize) -> Result<Vec<T>, Diagnostic> {
    if items.len() == count {
        return Ok(items);
    }
    let plural = if count == 1 { "" } else { "s" };
    Err(node.error(format!("{} takes {count} value{plural}, not {}", node.quoted(), items.len())))
}
