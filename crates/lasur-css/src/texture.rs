//! References to files, and the keywords that say how a sampler reads.

use std::ops::Range;
use std::sync::Arc;

use cssparser::Token;
use lasur_diagnostic::{Diagnostic, Diagnostics, Location, SourceText};
use lasur_ir::Interpolation::{self, Linear, Nearest};
use lasur_ir::{Filter, Wrap};
use percent_encoding::percent_decode_str;

use crate::mistakes::suggest;
use crate::tree::{self, Node, look_up};
use crate::{Reference, Texture, Url};

#[derive(Clone, Copy)]
enum Keyword {
    Wrap(Wrap),
    Filter(Filter),
}

const fn filter(texels: Interpolation, levels: Option<Interpolation>) -> Keyword {
    Keyword::Filter(Filter { texels, levels })
}

const KEYWORDS: &[(&str, Keyword)] = &[
    ("clamp", Keyword::Wrap(Wrap::Clamp)),
    ("repeat", Keyword::Wrap(Wrap::Repeat)),
    ("mirror", Keyword::Wrap(Wrap::Mirror)),
    ("nearest", filter(Nearest, None)),
    ("linear", filter(Linear, None)),
    ("mipmap", filter(Linear, Some(Linear))),
    ("nearest-mipmap-nearest", filter(Nearest, Some(Nearest))),
    ("linear-mipmap-nearest", filter(Linear, Some(Nearest))),
    ("nearest-mipmap-linear", filter(Nearest, Some(Linear))),
    ("linear-mipmap-linear", filter(Linear, Some(Linear))),
];

/// Parses a sampler's value as `custom()` does, or else as a path of any spelling with keywords after it.
pub fn parse_texture(source: &Arc<SourceText>) -> Result<Texture, Diagnostics> {
    // A path need not be valid CSS, and may well be `texture(1).png`.
    if let Ok(root) = tree::parse(source)
        && root.children.first().is_some_and(is_image)
        && root.children.get(1).is_none_or(|next| next.after_space || keyword(next).is_some())
    {
        return Ok(parse(&root.children)?);
    }
    let bytes = tree::content(source);
    if bytes.is_empty() {
        return Err(no_path(Location::new(source, bytes)).into());
    }
    Ok(bare(source, bytes)?)
}

pub fn keywords<'a>() -> impl Iterator<Item = &'a str> {
    KEYWORDS.iter().map(|keyword| keyword.0)
}

fn keyword(node: &Node) -> Option<Keyword> {
    look_up(KEYWORDS, &node.keyword()?)
}

fn is_image(node: &Node) -> bool {
    node.is_function("url") || node.is_function("texture") || node.is_function("text")
}

/// Whether a value that starts with `node` is for a sampler.
pub fn starts(node: &Node) -> bool {
    is_image(node) || keyword(node).is_some()
}

pub fn parse(nodes: &[Node]) -> Result<Texture, Diagnostic> {
    let (url, words) = match nodes {
        [first, rest @ ..] if first.is_function("text") => {
            let (text, url) = crate::text::parse(first)?;
            return Ok(Texture { url, text: Some(text.into()), ..with_keywords(None, rest)? });
        }
        [first, rest @ ..] if is_image(first) => (Some(image(first)?), rest),
        _ => (None, nodes),
    };
    with_keywords(url, words)
}

fn with_keywords(url: Option<Url>, words: &[Node]) -> Result<Texture, Diagnostic> {
    let mut choices = Vec::new();
    for node in words {
        let keyword = keyword(node).ok_or_else(|| {
            let list = format!("the keywords are {}", keywords().collect::<Vec<_>>().join(", "));
            node.expected("a sampling keyword").with_hint(suggest(node.text(), keywords(), &list))
        })?;
        choices.push((keyword, node.location()));
    }
    sampled(url, choices)
}

fn sampled(url: Option<Url>, choices: impl IntoIterator<Item = (Keyword, Location)>) -> Result<Texture, Diagnostic> {
    let mut wraps = Vec::new();
    let mut filter = None;
    for (keyword, location) in choices {
        match keyword {
            Keyword::Wrap(wrap) if wraps.len() < 2 => wraps.push(wrap),
            Keyword::Filter(choice) if filter.is_none() => filter = Some(choice),
            _ => {
                let hint = "give one filter, and one wrap mode or two for x and y";
                return Err(Diagnostic::error("this is one keyword too many").at(location).with_hint(hint));
            }
        }
    }
    Ok(Texture { url, text: None, wrap: wraps.first().zip(wraps.last()).map(|(&x, &y)| [x, y]), filter })
}

/// A path that is taken letter for letter, less any quotes around it, and the keywords after it.
fn bare(source: &Arc<SourceText>, bytes: Range<usize>) -> Result<Texture, Diagnostic> {
    let mut path = &source.text[bytes.clone()];
    let mut choices = Vec::new();
    while let Some(word) = path.split_ascii_whitespace().next_back()
        && let Some(keyword) = look_up(KEYWORDS, word)
    {
        let start = path.len() - word.len();
        choices.push((keyword, Location::new(source, bytes.start + start..bytes.start + path.len())));
        path = path[..start].trim_ascii_end();
    }
    let location = Location::new(source, bytes.start..bytes.start + path.len());
    let unquoted = ['"', '\''].iter().find_map(|&quote| path.strip_prefix(quote)?.strip_suffix(quote));
    let url = if path.is_empty() { None } else { Some(file(unquoted.unwrap_or(path), location)?) };
    sampled(url, choices.into_iter().rev())
}

fn image(node: &Node) -> Result<Url, Diagnostic> {
    if node.is_function("url") {
        return url(node);
    }
    match &node.children[..] {
        [] => Err(no_path(node.location())),
        [first, ..] if first.is_function("url") || matches!(first.token, Token::QuotedString(_)) => {
            let inner = node.only(&node.children, "the path")?;
            url(if inner.is_function("url") { inner } else { node })
        }
        [first, ..] => {
            let location = tree::span(first, &node.children[node.children.len() - 1]);
            file(location.text(), location.clone())
        }
    }
}

/// The path in `url(...)`, or in another function that holds one string.
pub fn url(node: &Node) -> Result<Url, Diagnostic> {
    path(written(node)?, node)
}

/// The file and the id in a filter's `url(...)`.
pub fn reference(node: &Node) -> Result<Reference, Diagnostic> {
    let text = written(node)?;
    let (file, id) = text.rsplit_once('#').unwrap_or((text, ""));
    Ok(Reference { file: path(if file.is_empty() { text } else { file }, node)?, id: decoded(id, node)? })
}

fn written<'n>(node: &'n Node) -> Result<&'n str, Diagnostic> {
    match (&node.token, &node.children[..]) {
        (Token::UnquotedUrl(text), _) | (_, [Node { token: Token::QuotedString(text), .. }]) => Ok(text),
        _ => {
            let hint = "quote a path that has spaces, parentheses or quotes, as in `url(\"my shader.frag\")`";
            Err(node.error("this `url()` is malformed").with_hint(hint))
        }
    }
}

fn path(text: &str, node: &Node) -> Result<Url, Diagnostic> {
    if text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) && text.contains(',') {
        return file(text, node.location());
    }
    let path = decoded(text, node)?;
    let folder = if path.starts_with('#') && !text.starts_with('#') { "./" } else { "" };
    file(&[folder, &path].concat(), node.location())
}

fn decoded(text: &str, node: &Node) -> Result<String, Diagnostic> {
    percent_decode_str(text).decode_utf8().map(Into::into).map_err(|_| {
        node.error("the percent escapes in this path are not UTF-8").with_hint("write `%25` for a percent sign")
    })
}

fn file(path: &str, location: Location) -> Result<Url, Diagnostic> {
    if path.is_empty() { Err(no_path(location)) } else { Ok(Url { text: path.to_owned(), location }) }
}

fn no_path(location: Location) -> Diagnostic {
    Diagnostic::error("the path is missing").at(location)
}
