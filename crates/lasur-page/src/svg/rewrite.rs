//! Writes a drawing out again for usvg, which then reads no file and meets nothing that it would lose.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};
use std::sync::Arc;

use lasur_diagnostic::Diagnostics;
use roxmltree::{Node, NodeId};

use super::cascade::Cascade;
use super::drawing::Picture;
use super::fonts::Fonts;
use super::markup::{self, SVG, href, tag, text_of};
use super::root::RootBox;
use super::styles::{Step, Styles};
use super::values;
use super::viewport::Viewport;
use super::weight::{Ids, Scales, Weight};
use crate::notes::{Notes, quote};
use crate::{Error, Input, data_url};

/// How deep drawings may lie in one another's images.
const MAX_NESTING: u32 = 8;

const ANIMATIONS: &[&str] = &["animate", "animateColor", "animateMotion", "animateTransform", "set"];
const UNKNOWN_INPUTS: &[&str] = &["BackgroundAlpha", "BackgroundImage", "FillPaint", "StrokePaint"];

/// Why a drawing is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// To be rendered.
    Page,
    /// For a filter in it.
    Filters,
    /// As an image, within this many others. As in a browser, it then reads no files.
    Image(u32),
}

/// A drawing that is ready for usvg.
pub struct Source {
    pub name: String,
    /// The root element. The `href` of each image is its index in `pictures`.
    pub markup: String,
    pub viewport: Viewport,
    pub root: RootBox,
    /// What the ids of the markers of `steps` start with.
    pub prefix: String,
    pub steps: Vec<Step>,
    /// Each `<filter>`'s id, and the value of `filter` that uses it.
    pub filters: Vec<(String, String)>,
    pub pictures: Vec<Picture>,
    /// Those in `<script>` elements, by `#id`.
    pub shaders: Vec<(String, String)>,
    pub fonts: Fonts,
    pub weight: Weight,
    pub notes: Notes,
}

impl Source {
    pub fn read(input: &Input, role: Role) -> Result<Self, Error> {
        Self::new(input, role, None)
    }

    /// The same for one of its filters. What that does not use is not missed.
    pub fn for_filter(input: &Input, id: &str) -> Result<Self, Error> {
        Self::new(input, Role::Filters, Some(id))
    }

    fn new(input: &Input, role: Role, filter: Option<&str>) -> Result<Self, Error> {
        let file = markup::decode(input)?;
        let document = markup::parse(&file)?;
        let root = document.root_element();
        let mut ids = Ids::new();
        for node in root.descendants() {
            node.attribute("id").map(|id| ids.entry(id).or_insert(node));
        }
        let named = |name| root.descendants().filter(move |&node| tag(node) == Some(name));

        let mut styles = Styles::new(&file, &ids, role, Viewport::only_box(root));
        let is_css = |node: &Node| {
            node.attribute("type").is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
        };
        let sheets = Vec::from_iter(named("style").filter(is_css).map(|node| styles.learn(&text_of(node))));
        for style in root.descendants().filter_map(|node| node.attribute("style")).filter(|style| style.contains("--"))
        {
            styles.learn(style);
        }
        let rules = Vec::from_iter(sheets.iter().flat_map(|sheet| styles.rules(sheet)));
        if document
            .root()
            .children()
            .filter_map(|node| node.pi())
            .any(|instruction| instruction.target == "xml-stylesheet")
        {
            styles.notes.add("`<?xml-stylesheet?>`");
        }
        let prefix = styles.prefix.clone();
        let mut scales = Scales::new(&ids, &rules, &prefix);
        let filter = filter.and_then(|id| ids.get(id).copied());
        scales.weigh(filter.unwrap_or(root), 0)?;
        styles.notes.extend(&scales.notes);
        let used = filter.map(|_| scales.weighed());
        let weight = scales.weigh(root, 0)?;
        let root_style = styles.inline(root.attribute("style").unwrap_or_default());
        let (cascade, cycles) = (Cascade::for_attributes(&rules), &scales.cycles);

        let (markup, pictures, hrefs, shaders, unused_notes, is_unused) = Default::default();
        let mut writer = Writer {
            input,
            role,
            styles,
            cascade,
            cycles,
            used,
            is_unused,
            unused_notes,
            markup,
            pictures,
            hrefs,
            shaders,
        };
        writer.open(root, "svg")?;
        let Writer { mut styles, mut markup, pictures, shaders, .. } = writer;
        let filters = named("filter").filter(|_| role == Role::Filters).filter_map(|node| {
            let (id, link) =
                node.attribute("id").map(|id| (id, crate::tokens::url(&format!("#{}", id.replace('%', "%25")))))?;
            Some((id.to_owned(), styles.value("filter", &link)?))
        });
        let filters = filters.collect();
        let Styles { prefix, steps, faces, mut notes, .. } = styles;
        markup += "<style>";
        rules.iter().try_for_each(|(selector, block)| write!(markup, "{}{{{}}}", Escaped(selector), Escaped(block)))?;
        markup += "</style>";
        for index in 0..steps.len() {
            write!(
                markup,
                r#"<filter id="{prefix}{index}" filterUnits="userSpaceOnUse" width="1" height="1"><feOffset/></filter>"#
            )?;
        }
        markup += "</svg>";

        let heaviest = pictures.iter().map(Picture::weight).fold(Weight::default(), Weight::heavier);
        let fonts = Fonts::new(&faces, |url| read(input, role, url), &mut notes);
        let (name, viewport, weight) = (input.name.clone(), Viewport::of(root), weight.with_images(heaviest)?);
        let root = RootBox::new(root, &root_style, &rules);
        Ok(Self { name, markup, viewport, root, prefix, steps, filters, pictures, shaders, fonts, weight, notes })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Source({:?})", self.name)
    }
}

fn read(input: &Input, role: Role, url: &str) -> Result<Vec<u8>, String> {
    match role {
        Role::Image(_) => data_url(url).unwrap_or(Err("an SVG that is used as an image reads no files".into())),
        _ => input.read(url),
    }
}

struct Writer<'a> {
    input: &'a Input,
    role: Role,
    styles: Styles<'a>,
    cascade: Cascade<'a>,
    cycles: &'a HashSet<NodeId>,
    /// The elements that matter, if not all do.
    used: Option<HashSet<NodeId>>,
    /// While another is written, the styles' notes have changed places with these.
    is_unused: bool,
    unused_notes: Notes,
    markup: String,
    pictures: Vec<Picture>,
    /// The index of the picture behind each link, if it can be read.
    hrefs: HashMap<(&'a str, bool), Option<usize>>,
    shaders: Vec<(String, String)>,
}

impl<'a> Writer<'a> {
    fn node(&mut self, node: Node<'a, 'a>) -> Result<(), Error> {
        let was_unused = self.set_unused(self.used.as_ref().is_some_and(|used| !used.contains(&node.id())));
        let notes = &mut self.styles.notes;
        match tag(node) {
            None if node.is_text() => write!(self.markup, "{}", Escaped(node.text().unwrap_or_default()))?,
            // It still counts for `:first-child`.
            None | Some("style" | "metadata") => self.markup += if node.is_element() { "<desc/>" } else { "" },
            Some("script") => match (node.attribute("id"), node.attribute("type")) {
                (Some(id), Some(kind)) if !kind.contains("script") && kind != "module" => {
                    self.shaders.push((format!("#{id}"), text_of(node)));
                }
                _ => notes.add("scripts"),
            },
            Some(name) if ANIMATIONS.contains(&name) => notes.add("SMIL animation"),
            Some("foreignObject") => notes.add("`<foreignObject>`"),
            Some(name) => {
                self.open(node, name)?;
                write!(self.markup, "</{name}>")?;
            }
        }
        self.set_unused(was_unused);
        Ok(())
    }

    /// Gives what it was.
    fn set_unused(&mut self, is_unused: bool) -> bool {
        if is_unused != self.is_unused {
            std::mem::swap(&mut self.styles.notes, &mut self.unused_notes);
        }
        std::mem::replace(&mut self.is_unused, is_unused)
    }

    /// Writes all of an element but its end tag.
    fn open(&mut self, node: Node<'a, 'a>, name: &str) -> Result<(), Error> {
        self.start_tag(node, name)?;
        node.children().try_for_each(|child| self.node(child))
    }

    #[inline(never)]
    fn start_tag(&mut self, node: Node<'a, 'a>, name: &str) -> Result<(), Error> {
        write!(self.markup, "<{name}")?;
        if node.parent_element().is_none() {
            write!(self.markup, r#" xmlns="{SVG}""#)?;
        }
        let style = node.attribute("style").map(|style| self.styles.inline(style));
        let styled = self.cascade.attributes(node, style.as_deref().unwrap_or_default());
        styled.iter().try_for_each(|(key, value)| write!(self.markup, r#" {key}="{}""#, Escaped(value)))?;
        let is_styled = |name| styled.iter().any(|(key, _)| key.trim_start_matches("xml:") == name);
        for attribute in node.attributes().filter(|own| own.name() != "href" && !is_styled(own.name())) {
            let (key, value, notes) = (attribute.name(), attribute.value(), &mut self.styles.notes);
            let changed = match (attribute.namespace(), key) {
                (Some(roxmltree::NS_XML_URI), _) => {
                    write!(self.markup, r#" xml:{key}="{}""#, Escaped(value))?;
                    continue;
                }
                (Some(_), _) => continue,
                (_, "width" | "height") if node.parent_element().is_none() => {
                    (!Viewport::of(node).is_open[usize::from(key == "height")]).then(|| value.into())
                }
                (_, "style") => style.clone(),
                (_, "vector-effect") if values::is_unknown(key, value) => {
                    notes.add(quote(key));
                    None
                }
                (_, "in" | "in2") if UNKNOWN_INPUTS.contains(&value) => {
                    notes.add(format!("the filter input {}", quote(value)));
                    None
                }
                _ if key.starts_with("on") => {
                    notes.add("scripts");
                    None
                }
                _ => self.styles.value(key, value),
            };
            changed.iter().try_for_each(|value| write!(self.markup, r#" {key}="{}""#, Escaped(value)))?;
        }
        match href(node).filter(|_| name != "a" && !self.cycles.contains(&node.id())) {
            Some(link) if link.starts_with('#') => write!(self.markup, r#" href="{}""#, Escaped(link))?,
            Some(link) if matches!(name, "image" | "feImage") => {
                self.picture(link).iter().try_for_each(|index| write!(self.markup, r#" href="{index}""#))?;
            }
            Some(link) => self.styles.notes.unread(link, "only a filter or an image may be in another file"),
            None => {}
        }
        self.markup.push('>');
        Ok(())
    }

    fn picture(&mut self, link: &'a str) -> Option<usize> {
        if let Some(&known) = self.hrefs.get(&(link, self.is_unused)) {
            return known;
        }
        let name =
            link.split_once(',').filter(|(start, _)| start.starts_with("data:")).map_or(link, |(start, _)| start);
        let depth = if let Role::Image(depth) = self.role { depth + 1 } else { 1 };
        let bytes =
            if depth > MAX_NESTING { Err("images nest too deep".into()) } else { read(self.input, self.role, link) };
        let picture = bytes.map_err(Error::from).and_then(|bytes| {
            let input = Input { name: name.into(), bytes: Arc::from(bytes), ..self.input.clone() };
            Picture::read(input, Role::Image(depth), &mut self.styles.notes)
        });
        let cause = |error: Error| {
            error.downcast_ref::<Diagnostics>().map_or_else(|| error.to_string(), |all| all.0[0].message.clone())
        };
        let index = picture.map_err(|error| self.styles.notes.unread(name, cause(error))).ok().map(|picture| {
            self.pictures.push(picture);
            self.pictures.len() - 1
        });
        self.hrefs.insert((link, self.is_unused), index);
        index
    }
}

/// Text as it is written in an element or between double quotes.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.split_inclusive(['&', '<', '>', '"']).try_for_each(|piece| match piece.as_bytes() {
            [.., special @ (b'&' | b'<' | b'>' | b'"')] => {
                write!(formatter, "{}&#{special};", &piece[..piece.len() - 1])
            }
            _ => formatter.write_str(piece),
        })
    }
}
