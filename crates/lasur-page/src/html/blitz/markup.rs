//! Parses a page, and reads what its elements name. Blitz itself is left nothing to load.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use blitz_dom::node::{ImageData, NodeFlags, RasterImageData, SpecialElementData};
use blitz_dom::{Attribute, BaseDocument, Node, NodeId, QualName, local_name, ns};
use blitz_html::DocumentHtmlParser;
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::{QuirksMode, Tracer, TreeBuilderOpts};
use lasur_diagnostic::SourceText;

use super::hints;
use super::sheets::{Sheets, Text};
use crate::Error;
use crate::html::assets::Assets;
use crate::html::links::Base;
use crate::html::pictures::Picture;

/// As deep as Chromium nests elements.
const MAX_DEPTH: usize = 512;
const MAX_NODES: usize = 500_000;
/// How much is parsed between two looks at the limits.
const STRIDE: usize = 1 << 12;
/// The width that a picture has if it has only proportions, before `max-width` shrinks it to its place.
const BOUNDLESS: f64 = 100_000.0;
const IMAGE_TYPES: [&str; 5] = ["image/gif", "image/jpeg", "image/png", "image/svg+xml", "image/webp"];

/// What is found in the elements.
#[derive(Default)]
pub struct Found {
    pub pictures: HashMap<NodeId, Picture>,
    /// The shaders in `<script>` elements, by `#id`.
    pub shaders: Vec<(String, String)>,
    /// The first element of each id.
    pub ids: HashMap<String, NodeId>,
    pub is_quirky: bool,
}

fn too_deep() -> Error {
    format!("its elements are nested past the limit of {MAX_DEPTH}").into()
}

fn too_many() -> Error {
    format!("it has more than the limit of {MAX_NODES} elements and texts").into()
}

/// Looks at the elements that the parser holds open.
#[derive(Default)]
struct Open {
    count: Cell<usize>,
    newest: Cell<u32>,
}

impl Tracer for Open {
    type Handle = NodeId;

    fn trace_handle(&self, node: &NodeId) {
        self.count.update(|count| count + 1);
        // The lower half of an id is its slot.
        self.newest.update(|newest| newest.max(node.as_u64() as u32));
    }
}

/// Builds the tree, and says whether the page is in quirks mode.
fn parse(document: &mut BaseDocument, text: &str, is_xml: bool) -> Result<bool, Error> {
    let mut mutator = document.mutate();
    if is_xml {
        DocumentHtmlParser::parse_xml_into_mutator(&mut mutator, text);
        return Ok(false);
    }
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, drop_doctype: true, ..Default::default() };
    let options = html5ever::ParseOpts { tree_builder, ..Default::default() };
    let (mut parser, mut rest) = (html5ever::parse_document(DocumentHtmlParser::new(&mut mutator), options), text);
    while !rest.is_empty() {
        let part;
        (part, rest) = rest.split_at(rest.ceil_char_boundary(STRIDE));
        parser.process(part.into());
        // Each tag takes time by the depth, and may make as many elements.
        let open = Open::default();
        parser.tokenizer.sink.trace_handles(&open);
        if open.count.get() > 3 * MAX_DEPTH {
            return Err(too_deep());
        } else if open.newest.get() as usize > MAX_NODES {
            return Err(too_many());
        }
    }
    let is_quirky = parser.tokenizer.sink.sink.quirks_mode.get() == QuirksMode::Quirks;
    parser.finish();
    Ok(is_quirky)
}

/// The elements of a subtree in the document's order, each with its depth.
pub fn elements(root: &Node) -> impl Iterator<Item = (&Node, usize)> {
    let mut pending = vec![(root, 0)];
    std::iter::from_fn(move || {
        let (node, depth) = pending.pop()?;
        let children = node.children.iter().rev().map(|&child| root.with(child));
        pending.extend(children.filter(|child| child.is_element()).map(|child| (child, depth + 1)));
        Some((node, depth))
    })
}

pub fn tag(node: &Node) -> &str {
    node.element_data().map_or("", |element| &element.name.local)
}

pub fn attribute<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    node.attrs()?.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
}

/// Sets an attribute, with none of the loading or damage that Blitz would add.
pub fn set_attribute(document: &mut BaseDocument, id: NodeId, name: &str, value: &str) {
    if let Some(element) = document.get_node_mut(id).and_then(Node::element_data_mut) {
        element.attrs.set(QualName::new(None, ns!(), name.into()), value);
    }
}

/// Fills a document from a page's text.
pub fn load(
    document: &mut BaseDocument,
    page: &mut Text,
    is_xml: bool,
    sheets: &mut Sheets,
    assets: &mut Assets,
) -> Result<Found, Error> {
    // Blitz loads what an element names as it enters the document, so the tree is built outside it.
    document.root_node_mut().flags.remove(NodeFlags::IS_IN_DOCUMENT);
    let is_quirky = parse(document, &page.source.text, is_xml)?;
    let root = document.try_root_element().ok_or("it has no elements")?;
    let all: Vec<_> = elements(root)
        .map(|(node, depth)| (depth < MAX_DEPTH).then_some(node.id))
        .collect::<Option<_>>()
        .ok_or_else(too_deep)?;
    if document.tree().len() > MAX_NODES {
        return Err(too_many());
    }
    if is_quirky {
        sheets.declarations.quirks = style::context::QuirksMode::Quirks;
    }
    if let Some(href) =
        elements(root).filter(|(node, _)| tag(node) == "base").find_map(|(node, _)| attribute(node, "href"))
    {
        page.base = page.base.of(href);
    }

    let (mut reader, root) =
        (Reader { page, sheets, assets, found: Found { is_quirky, ..Found::default() }, read_to: 0 }, root.id);
    for &id in &all {
        reader.element(document, id)?;
    }
    let held: Vec<_> = all.iter().map(|&id| hold_back(document, id)).collect();
    document.root_node_mut().flags.insert(NodeFlags::IS_IN_DOCUMENT);
    let top = document.root_node().id;
    document.mutate().append_children(top, &[root]);
    for (&id, (attributes, children)) in all.iter().zip(held) {
        let node = document.get_node_mut(id).expect("it is in the tree");
        node.children.extend(children);
        node.element_data_mut().expect("it is an element").attrs.extend(attributes);
    }
    Ok(reader.found)
}

/// Takes from an element what Blitz would load or parse.
fn hold_back(document: &mut BaseDocument, id: NodeId) -> (Vec<Attribute>, Vec<NodeId>) {
    let node = document.get_node_mut(id).expect("it is in the tree");
    let children = if tag(node) == "style" { std::mem::take(&mut node.children).into() } else { Vec::new() };
    let loads = ["link", "img", "iframe", "canvas"].contains(&tag(node));
    let attributes = &mut node.element_data_mut().expect("it is an element").attrs;
    let held =
        attributes.extract_if(.., |attribute| loads && ["href", "src", "srcdoc"].contains(&&*attribute.name.local));
    (held.collect(), children)
}

struct Reader<'a> {
    page: &'a Text,
    sheets: &'a mut Sheets,
    assets: &'a mut Assets,
    found: Found,
    /// Where the last `<style>` ends in the page's text.
    read_to: usize,
}

impl Reader<'_> {
    fn element(&mut self, document: &mut BaseDocument, id: NodeId) -> Result<(), Error> {
        let (node, base) = (&document.tree()[id], &self.page.base);
        let get = |name| attribute(node, name);
        if let Some(name) = get("id") {
            self.found.ids.entry(name.into()).or_insert(id);
        }
        let (kind, media) =
            (get("type").unwrap_or_default().trim().to_ascii_lowercase(), get("media").unwrap_or_default());
        if node.attrs().unwrap_or_default().iter().any(|attribute| attribute.name.local.starts_with("on")) {
            self.assets.notes.add("its scripts");
        }
        let (mut size, mut is_boundless) = (None, false);
        match tag(node) {
            "style" if ["", "text/css"].contains(&&*kind) => self.style(&node.text_content(), media)?,
            "link" => {
                let has = |word| {
                    get("rel").unwrap_or_default().split_ascii_whitespace().any(|own| own.eq_ignore_ascii_case(word))
                };
                if let Some(href) =
                    get("href").filter(|_| has("stylesheet") && !has("alternate") && get("disabled").is_none())
                {
                    self.sheets.link(base, href, media, self.assets)?;
                }
            }
            "script" if ["", "module"].contains(&&*kind) || kind.ends_with("script") => {
                self.assets.notes.add("its scripts")
            }
            "script" => {
                let shader = get("id").map(|name| (format!("#{name}"), self.shader(node, base)));
                self.found.shaders.extend(shader);
            }
            name @ ("img" | "video") => {
                let url = if name == "img" { self.image_url(node) } else { get("poster") };
                let picture = url.filter(|url| !url.trim().is_empty()).and_then(|url| self.assets.picture(base, url));
                size = picture.as_ref().map(Picture::size);
                self.found.pictures.extend(picture.map(|picture| (id, picture)));
                if name == "video" {
                    self.assets.notes.add("the content of `<video>`");
                }
            }
            "svg" => {
                let (ratio, side) = (super::drawing::proportions(node), |name, usual| {
                    get(name).and_then(|side| side.parse().ok()).unwrap_or(usual)
                });
                size = Some(
                    ratio
                        .map_or((side("width", 300.0), side("height", 150.0)), |ratio| (BOUNDLESS, BOUNDLESS / ratio))
                        .into(),
                );
                is_boundless = ratio.is_some() && get("width").or(get("height")).is_none();
            }
            name @ ("iframe" | "embed" | "object" | "audio" | "math" | "select" | "meter" | "progress") => {
                self.assets.notes.add(format!("the content of `<{name}>`"));
            }
            "caption" => self.assets.notes.add("`<caption>`"),
            "ol" | "li" if kind == "i" => self.assets.notes.add("Roman numerals in lists"),
            "input" | "textarea" => {
                let is_empty = get("value").is_none_or(str::is_empty) && node.children.is_empty();
                if is_empty && get("placeholder").is_some_and(|text| !text.trim().is_empty()) {
                    self.assets.notes.add("`placeholder`");
                }
            }
            _ => {}
        }

        let hints = hints::declarations(node);
        let written = get("style").map(String::from);
        if !hints.is_empty() {
            set_attribute(document, id, &hints::marker(self.sheets.hints.insert_full(hints).0), "");
        }
        if let Some(written) = written {
            let text = Text { source: SourceText::new(&self.page.source.name, &written), base: base.clone() };
            set_attribute(document, id, "style", &self.sheets.attribute(&text, self.assets)?);
            let (lock, declarations) = (document.guard().clone(), &self.sheets.declarations);
            let element = document.get_node_mut(id).and_then(Node::element_data_mut).expect("it is an element");
            let css = element.attr(local_name!("style")).unwrap_or_default();
            let kind = style::stylesheets::CssRuleType::Style;
            let block =
                style::properties::parse_style_attribute(css, &declarations.base, None, declarations.quirks, kind);
            element.style_attribute = Some(style::servo_arc::Arc::new(lock.wrap(block)));
            set_attribute(document, id, "style", &written);
        }
        if is_boundless {
            set_attribute(document, id, "lasur-boundless", "");
        }
        if let Some((size, element)) = size.zip(document.get_node_mut(id).and_then(Node::element_data_mut)) {
            // Layout needs only the size.
            let [width, height] = [size.width, size.height].map(|side: f64| side.round().max(1.0) as u32);
            element.special_data = SpecialElementData::Image(
                ImageData::Raster(RasterImageData::new(width, height, Arc::default())).into(),
            );
        }
        Ok(())
    }

    /// What an `<img>` shows, which a `<source>` before it may say.
    fn image_url<'a>(&mut self, image: &'a Node) -> Option<&'a str> {
        let first_of_set = |node: &'a Node| {
            attribute(node, "srcset")?.split_ascii_whitespace().next().map(|url| url.trim_end_matches(','))
        };
        let picture = image.parent.map(|parent| image.with(parent)).filter(|parent| tag(parent) == "picture");
        let before = picture.into_iter().flat_map(|picture| &picture.children).map(|&child| image.with(child));
        for source in before.take_while(|node| tag(node) != "img").filter(|node| tag(node) == "source") {
            let is_read = attribute(source, "type").is_none_or(|kind| IMAGE_TYPES.contains(&kind.trim()));
            if attribute(source, "media").is_some() {
                self.assets.notes.add("`<source media>`");
            } else if let Some(url) = first_of_set(source).filter(|_| is_read) {
                return Some(url);
            }
        }
        attribute(image, "src").or_else(|| first_of_set(image))
    }

    /// Adds a `<style>`, as a part of the page's text if it is found there, so that messages have the page's lines.
    fn style(&mut self, css: &str, media: &str) -> Result<(), Error> {
        let Text { source, base } = self.page;
        let Some(start) = source.text[self.read_to..].find(css).map(|found| self.read_to + found) else {
            self.read_to = source.text.len();
            let text = Text { source: SourceText::new(&source.name, css), base: base.clone() };
            return self.sheets.add(&text, 0..css.len(), media, self.assets);
        };
        self.read_to = start + css.len();
        self.sheets.add(self.page, start..self.read_to, media, self.assets)
    }

    fn shader(&mut self, script: &Node, base: &Base) -> String {
        let Some(url) = attribute(script, "src") else { return script.text_content() };
        let bytes = base.read(url).map_err(|cause| self.assets.notes.unread(url, cause));
        crate::html::encoding::decode(&bytes.unwrap_or_default())
    }
}
