//! The cascade for the properties that usvg reads only as attributes, or not at all.

use std::collections::BTreeMap;

use roxmltree::Node;
use simplecss::{Declaration, DeclarationTokenizer, Selector};

use super::weight::Element;
use crate::tokens;

/// The properties of an element that are also its attributes.
fn geometry(element: &str) -> &'static [&'static str] {
    match element {
        "circle" => &["cx", "cy", "r"],
        "ellipse" => &["cx", "cy", "rx", "ry"],
        "image" | "rect" => &["height", "rx", "ry", "width", "x", "y"],
        "path" => &["d"],
        _ => &[],
    }
}

/// The properties that are looked up on any element.
const WANTED: &[&str] = &["cx", "cy", "d", "height", "r", "rx", "ry", "white-space", "width", "x", "y"];

pub struct Cascade<'a>(Vec<(Selector<'a>, Vec<Declaration<'a>>)>);

impl<'a> Cascade<'a> {
    /// Of the rules that can set an attribute.
    pub fn for_attributes(rules: &'a [(String, String)]) -> Self {
        Self::new(rules, WANTED)
    }

    /// Of the rules that set any of some properties.
    pub fn new(rules: &'a [(String, String)], properties: &[&str]) -> Self {
        let mut rules = Vec::from_iter(rules.iter().filter_map(|(selector, block)| {
            let wanted = DeclarationTokenizer::from(&block[..]).filter(|each| properties.contains(&each.name));
            let wanted = Some(Vec::from_iter(wanted)).filter(|wanted| !wanted.is_empty())?;
            Some((Selector::parse(selector)?, wanted))
        }));
        rules.sort_by_key(|(selector, _)| selector.specificity());
        Self(rules)
    }

    /// The value that wins for each property, given the element's own `style`.
    pub fn values<'b>(&'b self, node: Node<'b, 'b>, style: &'b str) -> BTreeMap<&'b str, &'b str> {
        let ruled = self.0.iter().filter(|(selector, _)| selector.matches(&Element(node)));
        let mut all = Vec::from_iter(ruled.flat_map(|rule| rule.1.clone()).chain(DeclarationTokenizer::from(style)));
        all.sort_by_key(|each| each.important);
        let mut values = BTreeMap::new();
        values.extend(all.iter().map(|each| (each.name, each.value)));
        values
    }

    /// The attributes that CSS sets on an element.
    pub fn attributes(&self, node: Node<'_, '_>, style: &str) -> Vec<(&'static str, String)> {
        let values = self.values(node, style);
        let mut attributes = Vec::from_iter(geometry(node.tag_name().name()).iter().filter_map(|&name| {
            let value = *values.get(name)?;
            Some((name, value.strip_prefix("path(").and_then(tokens::string).unwrap_or_else(|| value.into())))
        }));
        attributes.extend(values.get("white-space").and_then(|&value| match value {
            "break-spaces" | "pre" | "pre-wrap" => Some(("xml:space", "preserve".into())),
            "normal" | "nowrap" | "pre-line" => Some(("xml:space", "default".into())),
            _ => None,
        }));
        attributes
    }
}
