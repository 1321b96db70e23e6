//! A compiled shader, and the values that it has been given.

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use lasur_diagnostic::{Diagnostic, SourceText};
use lasur_glsl::{DefaultValue, Dialect, HostValue, Options, Role, Scalar, Stage};
use lasur_graph::{Optimised, Size};
use lasur_ir::{Builder, Filter, Wrap};

use crate::access::Place;
use crate::includes::{Includes, read_text};
use crate::source::{Content, open_file};
use crate::style::Files;
use crate::value::Target;
use crate::{Access, Error, ErrorKind, LoadOptions, Picture, Value};

/// A compiled GLSL shader. Its clones share its code. Only a fragment shader can be a job's source.
#[derive(Clone, Debug)]
pub struct Shader {
    name: Arc<str>,
    role: Role,
    pub(crate) code: Arc<Optimised>,
    /// What the front end found, less the program.
    pub(crate) interface: Arc<lasur_glsl::Shader>,
    /// What `custom()` gives its uniforms.
    pub(crate) parameters: Vec<Named>,
    /// What a job gives them.
    pub(crate) settings: Vec<Named>,
    /// For each sampler.
    pub(crate) textures: Vec<TextureChoice>,
}

/// A value that is known to suit the uniform of its name.
type Named = (String, lasur_css::Value);

/// What a sampler has been given.
#[derive(Clone, Debug, Default)]
pub(crate) struct TextureChoice {
    pub picture: Option<Picture>,
    pub wrap: Option<[Wrap; 2]>,
    pub filter: Option<Filter>,
}

impl Shader {
    /// How a shader is read outside a filter. A vertex shader may then use all that any mesh has.
    pub(crate) const ALONE: Options<'static> =
        Options { dialect: None, role: Role::Source, stage: None, detached: true, vertex: None, mix: false };

    /// Compiles a shader that draws a picture of its own. `name` is for messages.
    pub fn compile(name: &str, text: &str, options: &LoadOptions) -> Result<Self, Error> {
        let text = read_text(text.as_bytes()).map_err(|cause| Error::reading(name, cause))?;
        Self::new(SourceText::new(name, text), None, options, Self::ALONE)
    }

    /// The same from a file, whatever its extension.
    pub fn open(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let (name, place, file) = open_file(path.as_ref())?;
        Self::read(&name, Some(&place), Content::sniff(&name, file)?, options, Self::ALONE)
    }

    pub(crate) fn read(
        name: &str,
        place: Option<&Place>,
        content: Content<impl Read>,
        options: &LoadOptions,
        reading: Options<'_>,
    ) -> Result<Self, Error> {
        if content.not_an_image.is_none() {
            return Err(Error::new(ErrorKind::Input, format!("`{name}` is an image, not a shader")));
        }
        let text = read_text(content.reader).map_err(|cause| Error::reading(name, cause))?;
        Self::new(SourceText::new(name, text), place, options, reading)
    }

    fn new(
        text: Arc<SourceText>,
        place: Option<&Place>,
        options: &LoadOptions,
        reading: Options<'_>,
    ) -> Result<Self, Error> {
        let mut includes = Includes::new(&options.access, text.clone(), place);
        let compiled =
            lasur_glsl::compile(text.clone(), &Options { dialect: options.dialect, ..reading }, &mut includes);
        Self::optimise(&text.name, compiled.map_err(|mistakes| Error::of(ErrorKind::Compile, mistakes))?, reading.role)
    }

    fn optimise(name: &str, mut interface: lasur_glsl::Shader, role: Role) -> Result<Self, Error> {
        let code =
            Optimised::new(&interface).map_err(|limit| Error::new(ErrorKind::Limit, format!("`{name}`: {limit}")))?;
        interface.program = Builder::new().finish(Vec::new());
        Ok(Self {
            name: name.into(),
            role,
            code: code.into(),
            textures: vec![TextureChoice::default(); interface.samplers.len()],
            interface: interface.into(),
            parameters: Vec::new(),
            settings: Vec::new(),
        })
    }

    /// The fragment shader of a mesh that has none.
    pub(crate) fn unchanged() -> Self {
        static SHARED: LazyLock<Shader> = LazyLock::new(|| {
            Shader::optimise("default", lasur_glsl::default_fragment_shader(), Role::Filter).expect("it is small")
        });
        SHARED.clone()
    }

    /// Whether it moves the vertices of a mesh.
    pub fn is_vertex(&self) -> bool {
        self.interface.stage == Stage::Vertex
    }

    pub(crate) fn is_filter(&self) -> bool {
        self.role == Role::Filter
    }

    /// Whether it goes from one picture to another.
    pub fn is_transition(&self) -> bool {
        self.ends().is_some()
    }

    /// Whether a frame depends on the one before it.
    pub fn has_feedback(&self) -> bool {
        self.interface.samplers.iter().any(|sampler| sampler.is_feedback && sampler.is_read)
    }

    /// The samplers of a transition's two pictures.
    pub(crate) fn ends(&self) -> Option<[usize; 2]> {
        (self.dialect() == Dialect::GlTransitions).then_some([self.sampler("from")?, self.sampler("to")?])
    }

    /// The size that it has as a source, if anything gives it one. `canvas` is the size of what a layer is drawn on.
    pub(crate) fn natural_size(&self, canvas: Option<Size>) -> Result<Option<Size>, Error> {
        let name = self.name();
        if self.is_vertex() || self.interface.mixes {
            let what = if self.is_vertex() { "is a vertex shader" } else { "mixes with an element" };
            return Err(Error::new(ErrorKind::Input, format!("`{name}` {what}, and draws no picture of its own"))
                .with_hint(format!("put it on one with `-f 'custom(url({name}))'`")));
        }
        let size_of = |sampler: usize| self.textures[sampler].picture.as_ref().map(Picture::size);
        let Some(ends) = self.ends() else { return Ok(canvas.or((0..self.textures.len()).find_map(size_of))) };
        let [from, to] = ends.map(|end| &self.interface.samplers[end].name);
        let missing = match ends.map(size_of) {
            [Some(size), Some(_)] => return Ok(canvas.or(Some(size))),
            [None, None] => format!("images for `{from}` and `{to}`"),
            [None, _] => format!("an image for `{from}`"),
            [_, None] => format!("an image for `{to}`"),
        };
        Err(Error::new(ErrorKind::Parameter, format!("`{name}` is a transition, and needs {missing}"))
            .with_hint(format!("give them as in `--set {from}=a.png --set {to}=b.png`")))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The dialect that it was read in.
    pub fn dialect(&self) -> Dialect {
        self.interface.dialect
    }

    /// What compiled, but may not be what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.interface.warnings
    }

    /// Whether the sampler of this index gets the picture that is filtered.
    pub(crate) fn reads_element(&self, sampler: usize) -> bool {
        let sampler = &self.interface.samplers[sampler];
        (self.is_filter() || self.is_vertex()) && (sampler.is_input || sampler.is_content)
    }

    pub(crate) fn sampler(&self, name: &str) -> Option<usize> {
        self.interface.samplers.iter().position(|sampler| sampler.name == name && !sampler.is_hidden())
    }

    /// The names of its uniforms and samplers.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let samplers =
            self.interface.samplers.iter().filter(|sampler| !sampler.is_hidden()).map(|sampler| &sampler.name[..]);
        self.interface.uniforms.iter().map(|uniform| &uniform.name[..]).chain(samplers)
    }

    /// Sets a uniform as a job does, and tells whether there is one of that name.
    pub(crate) fn set(&mut self, name: &str, value: &Value, access: &Access) -> Result<bool, Error> {
        let sampler = self.sampler(name);
        let target = self.target(name).map(|(_, target)| target);
        let parsed = match (value, sampler, target) {
            (_, None, None) => return Ok(false),
            (Value::Picture(picture), Some(sampler), _) => {
                self.give_picture(sampler, picture.clone());
                return Ok(true);
            }
            (Value::Picture(_), None, Some(target)) => return Err(target.not_a_sampler()),
            (Value::Text(text), ..) => {
                let text = SourceText::new(name, text);
                let parsed = match sampler {
                    Some(_) => lasur_css::parse_texture(&text).map(lasur_css::Value::Texture),
                    None => lasur_css::parse_value(&text),
                };
                parsed.map_err(|mistakes| Error::of(ErrorKind::Parameter, mistakes))?
            }
            (Value::Numbers(numbers), ..) => lasur_css::Value::Numbers(numbers.clone()),
            (Value::Booleans(booleans), ..) => lasur_css::Value::Booleans(booleans.clone()),
            (Value::Colour(colour), ..) => lasur_css::Value::Colour(colour.0),
        };
        let is_known = self.accept(name, &parsed, Files { access, sheet: None })?;
        self.settings.push((name.into(), parsed));
        Ok(is_known)
    }

    /// Sets a uniform as `custom()` does, and tells whether there is one of that name.
    pub(crate) fn assign(&mut self, name: &str, value: &lasur_css::Value, files: Files<'_>) -> Result<bool, Error> {
        let is_known = self.accept(name, value, files)?;
        self.parameters.push((name.into(), value.clone()));
        Ok(is_known)
    }

    /// Checks a uniform's value, or takes a sampler's.
    fn accept(&mut self, name: &str, value: &lasur_css::Value, files: Files<'_>) -> Result<bool, Error> {
        match self.sampler(name) {
            Some(sampler) => self.assign_texture(sampler, value, files).map(|()| true),
            None => self.target(name).map_or(Ok(false), |(_, target)| target.check(value).map(|()| true)),
        }
    }

    /// The uniforms that a value sets, each with its words. Transforms are for a box of `css_size`.
    pub(crate) fn words(&self, name: &str, value: &lasur_css::Value, css_size: [f32; 2]) -> Vec<(usize, Vec<u32>)> {
        let Some((indices, target)) = self.target(name) else { return Vec::new() };
        let words = target.nearest_words(value, css_size);
        indices.into_iter().zip(words.chunks(target.shape.components()).map(<[u32]>::to_vec)).collect()
    }

    /// For each uniform, the words that the last of `given` to name it has.
    pub(crate) fn values(&self, given: &[Named], css_size: [f32; 2]) -> Vec<Option<Vec<u32>>> {
        let mut values = vec![None; self.interface.uniforms.len()];
        for (index, words) in given.iter().flat_map(|(name, value)| self.words(name, value, css_size)) {
            values[index] = Some(words);
        }
        values
    }

    /// What a uniform has unless it is given a value. One that the host supplies has nothing fixed.
    pub(crate) fn default_value(&self, name: &str) -> Option<lasur_css::Value> {
        let (indices, Target { shape, .. }) = self.target(name)?;
        let mut numbers = Vec::new();
        for index in indices {
            match &self.interface.uniforms[index].default {
                Some(DefaultValue::Value(words)) => numbers.extend(words.iter().map(|&word| shape.scalar.number(word))),
                Some(DefaultValue::Host(_)) => return None,
                None => numbers.resize(numbers.len() + shape.components(), 0.0),
            }
        }
        Some(match shape.scalar {
            Scalar::Bool => lasur_css::Value::Booleans(numbers.into_iter().map(|number| number != 0.0).collect()),
            _ => lasur_css::Value::Numbers(numbers),
        })
    }

    /// The uniform of this name, or the elements of the array.
    fn target<'a>(&self, name: &'a str) -> Option<(Vec<usize>, Target<'a>)> {
        let uniforms = &self.interface.uniforms;
        let is_part = |path: &str| path.strip_prefix(name).is_some_and(|rest| array_of(rest).is_empty());
        let indices: Vec<_> = (0..uniforms.len()).filter(|&index| is_part(&uniforms[index].name)).collect();
        let first = &uniforms[*indices.first()?];
        let length = (first.name != name).then_some(indices.len());
        let is_mouse = first.default == Some(DefaultValue::Host(HostValue::Mouse));
        Some((indices, Target { name, shape: first.shape, length, is_mouse }))
    }

    fn assign_texture(&mut self, sampler: usize, value: &lasur_css::Value, files: Files<'_>) -> Result<(), Error> {
        let lasur_css::Value::Texture(texture) = value else {
            let message = format!("`{}` is a sampler, and takes an image", self.interface.samplers[sampler].name);
            return Err(Error::new(ErrorKind::Parameter, message).with_hint("write it as in `url(noise.png) repeat`"));
        };
        if let Some(url) = &texture.url {
            let picture = files.open(url).and_then(|(name, _, reader)| Picture::from_opened(&name, reader));
            self.give_picture(sampler, picture.map_err(|error| error.or_at(&url.location))?);
        }
        let choice = &mut self.textures[sampler];
        choice.wrap = texture.wrap.or(choice.wrap);
        choice.filter = texture.filter.or(choice.filter);
        Ok(())
    }

    fn give_picture(&mut self, sampler: usize, picture: Picture) {
        self.textures[sampler].picture = Some(picture);
        // A source has no element to hand to another sampler, and its texture's size stays with this one.
        if self.is_filter() {
            let samplers = self.interface.samplers.iter().zip(&self.textures);
            let given =
                samplers.filter(|(_, choice)| choice.picture.is_some()).map(|(sampler, _)| sampler.name.clone());
            let given: Vec<_> = given.collect();
            Arc::make_mut(&mut self.interface).choose_input(|sampler| given.contains(&sampler.name));
        }
    }
}

/// A path without the indices at its end: `weights` for `weights[2]`.
pub(crate) fn array_of(mut path: &str) -> &str {
    while let Some((array, _)) = path.strip_suffix(']').and_then(|open| open.rsplit_once('[')) {
        path = array;
    }
    path
}
