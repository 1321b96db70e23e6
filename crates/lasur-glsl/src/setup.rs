//! What a host puts round one pass, beyond its dialect.

use std::sync::Arc;

use lasur_diagnostic::{Location, SourceText};
use lasur_ir::{Filter, Wrap};

use crate::host::Implicit;
use crate::{Control, DefaultWrap, Define, Dialect, Feed, Medium, Reading, Sampler, SamplerKind, Stock};

/// What a pass draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Drawn {
    #[default]
    Shown,
    Buffer,
    /// The six faces of a cube map, one after another.
    Cube,
}

#[derive(Clone, Default)]
pub struct Setup {
    /// Text that comes first.
    pub common: Option<Arc<SourceText>>,
    /// A macro that tells the shader which pass it is.
    pub switch: Option<String>,
    /// The dialect, unless the caller names one.
    pub dialect: Option<Dialect>,
    /// Names that are declared before anything else.
    pub names: Vec<(String, Implicit)>,
    pub wires: Vec<Wire>,
    /// What the text says of its uniforms.
    pub controls: Vec<Control>,
    /// What follows `#pragma mesh`.
    pub mesh: Option<Location>,
    pub defines: Vec<Define>,
    pub drawn: Drawn,
    /// The location of the output that is taken, or `None` for the lowest that is written.
    pub output: Option<u32>,
}

impl Setup {
    pub fn wire(&self, sampler: &str) -> Option<&Wire> {
        self.wires.iter().find(|wire| wire.sampler == sampler)
    }
}

/// What a wire comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Fed(Feed),
    /// The pass that it is written in.
    Own,
    /// One of Shadertoy's passes, by its name.
    Named(&'static str),
    /// The shader in this file, drawn at the output's size or at another.
    Shader(String, Option<[u32; 2]>),
}

/// A file's word on what a sampler reads, and how.
#[derive(Clone, Debug)]
pub struct Wire {
    pub sampler: String,
    /// With none, it says only how.
    pub origin: Option<Origin>,
    pub kind: SamplerKind,
    pub wrap: Option<Wrap>,
    pub filter: Option<Filter>,
    pub reading: Reading,
    pub location: Location,
}

impl Wire {
    pub fn new(sampler: &str, location: Location) -> Self {
        let (kind, reading) = Default::default();
        Self { sampler: sampler.into(), origin: None, kind, wrap: None, filter: None, reading, location }
    }

    /// Sets a sampler up, but for a feed that comes from a pass.
    pub fn apply(&self, sampler: &mut Sampler) {
        let (wrap, filter) = match &self.origin {
            None => (sampler.wrap, sampler.filter),
            Some(Origin::Fed(Feed::Input)) => (DefaultWrap::Always(Wrap::Clamp), sampler.filter),
            Some(Origin::Fed(Feed::File(file))) if file.medium != Medium::Sound => (sampler.wrap, sampler.filter),
            Some(Origin::Fed(Feed::Stock(stock))) if ![Stock::Keyboard, Stock::Silence].contains(stock) => {
                (DefaultWrap::Always(Wrap::Repeat), sampler.filter)
            }
            Some(_) => (DefaultWrap::Always(Wrap::Clamp), Filter::LINEAR),
        };
        sampler.wrap = self.wrap.map_or(wrap, DefaultWrap::Always);
        sampler.filter = self.filter.unwrap_or(filter);
        sampler.reading = self.reading;
        sampler.location.get_or_insert_with(|| self.location.clone());
        if let (SamplerKind::Flat, SamplerKind::Sound { .. }) = (sampler.kind, self.kind) {
            sampler.kind = self.kind;
        }
        if let Some(Origin::Fed(feed)) = &self.origin {
            sampler.feed = Some(feed.clone());
        }
    }
}

/// The passes of a Shadertoy in the order in which they run, each with the ids that the site gives its output.
pub const SHADERTOY_PASSES: [(&str, [&str; 2]); 6] = [
    ("buffer-a", ["4dXGR8", "257"]),
    ("buffer-b", ["XsXGR8", "258"]),
    ("buffer-c", ["4sXGR8", "259"]),
    ("buffer-d", ["XdfGR8", "260"]),
    (CUBE_PASS, ["4dX3Rr", "41"]),
    (IMAGE_PASS, ["4dfGRr", "37"]),
];
pub const CUBE_PASS: &str = "cube-a";
pub const IMAGE_PASS: &str = "image";

/// A name in lower case with only its letters and digits, since people write `Buffer A`, `buffer_a` and `bufferA`.
pub fn squeezed(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The Shadertoy pass that `name` is a spelling of.
pub fn pass_named(name: &str) -> Option<&'static str> {
    let short = |name: &str| squeezed(name).replace("buffer", "buf").replace("cubemap", "cube");
    SHADERTOY_PASSES.into_iter().map(|(pass, _)| pass).find(|pass| short(pass) == short(name))
}

/// A path's last part without its extension, and that extension in lower case.
pub fn stem_and_extension(path: &str) -> (&str, String) {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (stem, extension.to_ascii_lowercase())
}

pub fn is_shader_file(path: &str) -> bool {
    matches!(&stem_and_extension(path).1[..], "glsl" | "frag" | "fs" | "fsh" | "txt" | "shader" | "shadertoy")
}
