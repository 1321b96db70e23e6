//! `custom()`: a shader and its parameters.

use std::collections::BTreeSet;

use cssparser::Token;
use lasur_diagnostic::Diagnostic;

use crate::mistakes::Mistakes;
use crate::tree::{Node, span};
use crate::{Custom, Parameter, Url, texture, value};

const SHADER_HINT: &str = "give one fragment shader, as in `custom(url(x.frag))`";
const PARAMETER_HINT: &str = "write parameters as in `custom(url(x.frag), amount 0.5, centre 0.2 0.8)`";

pub fn parse(function: &Node, mistakes: &mut Mistakes) -> Option<Custom> {
    let mut arguments: Vec<_> = function.arguments().collect();
    let shader = shader(function, arguments.remove(0), mistakes);
    arguments.pop_if(|last| last.is_empty());

    let mut parameters = Vec::new();
    let commas = function.children.iter().filter(|node| node.is_comma());
    for (index, (argument, comma)) in arguments.into_iter().zip(commas).enumerate() {
        match argument {
            [] => mistakes.add(comma.error("no parameter follows this comma").with_hint("remove it")),
            [first, ..] if index == 0 && is_mesh(argument) => {
                let place = span(first, &argument[argument.len() - 1]);
                mistakes.add(Diagnostic::error("meshes are not supported").at(place).with_hint(PARAMETER_HINT));
            }
            [first, rest @ ..] => parameters.extend(mistakes.check(parameter(first, rest))),
        }
    }

    let mut later_names = BTreeSet::new();
    parameters.reverse();
    parameters.retain(|parameter| later_names.insert(parameter.name.clone()));
    parameters.reverse();
    Some(Custom { shader: shader?, parameters, location: function.location() })
}

fn shader(function: &Node, nodes: &[Node], mistakes: &mut Mistakes) -> Option<Url> {
    let fragment = match nodes {
        [] => Err(function.error("`custom()` needs a shader").with_hint(SHADER_HINT)),
        [name] if name.keyword().is_some_and(|name| name != "none") => Err(filter_rule(name)),
        [fragment] => fragment_shader(fragment),
        [vertex, fragment] if vertex.is_keyword("none") => fragment_shader(fragment),
        [vertex, fragment]
            if vertex.is_function("url") && (fragment.function().is_some() || fragment.is_keyword("none")) =>
        {
            mistakes.add(vertex.error("vertex shaders are not supported").with_hint(SHADER_HINT));
            if fragment.is_keyword("none") {
                return None;
            }
            fragment_shader(fragment)
        }
        [first, extra, ..] if first.is_function("url") => Err(extra.expected("a comma").with_hint(PARAMETER_HINT)),
        [first, _, extra, ..] if first.is_keyword("none") => Err(extra.expected("a comma").with_hint(PARAMETER_HINT)),
        [first, ..] => Err(first.expected("`url()`").with_hint(SHADER_HINT)),
    };
    mistakes.check(fragment)
}

pub fn filter_rule(node: &Node) -> Diagnostic {
    node.error("`@filter` rules are not supported").with_hint(SHADER_HINT)
}

fn fragment_shader(node: &Node) -> Result<Url, Diagnostic> {
    match node.function().as_deref() {
        Some("url") => texture::url(node),
        Some("mix") => Err(node.error("`mix()` is not supported").with_hint(SHADER_HINT)),
        _ => Err(node.expected("`url()`").with_hint(SHADER_HINT)),
    }
}

/// `detached 1` is a parameter, since a mesh has its numbers first.
fn is_mesh(nodes: &[Node]) -> bool {
    const KEYWORDS: [&str; 6] = ["attached", "detached", "filter-box", "border-box", "padding-box", "content-box"];
    let mut words = nodes.iter().skip_while(|node| matches!(node.token, Token::Number { int_value: Some(_), .. }));
    words.all(|node| KEYWORDS.iter().any(|keyword| node.is_keyword(keyword)))
}

fn parameter(first: &Node, mut rest: &[Node]) -> Result<Parameter, Diagnostic> {
    let Token::Ident(name) = &first.token else {
        return Err(first.expected("the name of a parameter").with_hint(PARAMETER_HINT));
    };
    let (mut name, mut last) = (name.to_string(), first);
    loop {
        (last, rest) = match rest {
            [Node { token: Token::Delim('.'), .. }, member @ Node { token: Token::Ident(text), .. }, after @ ..] => {
                name += &format!(".{text}");
                (member, after)
            }
            [brackets @ Node { token: Token::SquareBracketBlock, .. }, after @ ..] => {
                let index = brackets.only(&brackets.children, "the index")?;
                let Token::Number { int_value: Some(index @ 0..), .. } = index.token else {
                    return Err(index.expected("an index from 0 up"));
                };
                name += &format!("[{index}]");
                (brackets, after)
            }
            _ => break,
        };
    }
    let location = span(first, last);
    match rest {
        [] => Err(Diagnostic::error("this parameter has no value").at(location).with_hint(PARAMETER_HINT)),
        [sign @ Node { token: Token::Colon | Token::Delim('='), .. }, ..] => {
            Err(sign.error("only a space goes between a name and its value").with_hint(PARAMETER_HINT))
        }
        _ => Ok(Parameter { name, value: value::parse(first, rest)?, location }),
    }
}
