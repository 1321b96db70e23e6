//! A compiled shader, and the values that it has been given.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use lasur_diagnostic::{Diagnostic, SourceText};
use lasur_glsl::{DefaultValue, Dialect, HostValue, Role};
use lasur_graph::Fragment;
use lasur_ir::{Builder, Filter, Wrap};

use crate::access::Place;
use crate::includes::{Includes, read_text};
use crate::source::{Content, open_file};
use crate::value::Target;
use crate::{Access, Error, ErrorKind, LoadOptions, Picture, Value};

/// A compiled GLSL fragment shader. Its clones share its code.
#[derive(Clone, Debug)]
pub struct Shader {
    name: Arc<str>,
    role: Role,
    pub(crate) fragment: Arc<Fragment>,
    /// What the front end found, less the program.
    pub(crate) interface: Arc<lasur_glsl::Shader>,
    /// For each uniform, the words that it has been given.
    pub(crate) values: Vec<Option<Vec<u32>>>,
    /// For each sampler.
    pub(crate) textures: Vec<TextureChoice>,
}

/// What a sampler has been given.
#[derive(Clone, Debug, Default)]
pub(crate) struct TextureChoice {
    pub picture: Option<Picture>,
    pub wrap: Option<[Wrap; 2]>,
    pub filter: Option<Filter>,
}

impl Shader {
    /// Compiles a shader that draws a picture of its own. `name` is for messages.
    pub fn compile(name: &str, text: &str, options: &LoadOptions) -> Result<Self, Error> {
        let text = read_text(text.as_bytes()).map_err(|cause| Error::reading(name, cause))?;
        Self::new(SourceText::new(name, text), None, options, Role::Source)
    }

    /// The same from a file, whatever its extension.
    pub fn open(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let (name, place, file) = open_file(path.as_ref())?;
        Self::read(&name, Some(&place), Content::sniff(&name, file)?, options, Role::Source)
    }

    pub(crate) fn read(
        name: &str,
        place: Option<&Place>,
        content: Content<impl Read>,
        options: &LoadOptions,
        role: Role,
    ) -> Result<Self, Error> {
        if content.not_an_image.is_none() {
            return Err(Error::new(ErrorKind::Input, format!("`{name}` is an image, not a shader")));
        }
        let text = read_text(content.reader).map_err(|cause| Error::reading(name, cause))?;
        Self::new(SourceText::new(name, text), place, options, role)
    }

    fn new(text: Arc<SourceText>, place: Option<&Place>, options: &LoadOptions, role: Role) -> Result<Self, Error> {
        let name = Arc::from(&text.name[..]);
        let mut includes = Includes::new(&options.access, text.clone(), place);
        let mut interface =
            lasur_glsl::compile(text, &lasur_glsl::Options { dialect: options.dialect, role }, &mut includes)
                .map_err(|mistakes| Error::of(ErrorKind::Compile, mistakes))?;
        let fragment = Fragment::new(&interface);
        let fragment = fragment.map_err(|limit| Error::new(ErrorKind::Limit, format!("`{name}`: {limit}")))?;
        interface.program = Builder::new().finish(Vec::new());
        let values = vec![None; interface.uniforms.len()];
        let textures = vec![TextureChoice::default(); interface.samplers.len()];
        Ok(Self { name, role, fragment: fragment.into(), interface: interface.into(), values, textures })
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
        self.role == Role::Filter && self.interface.samplers[sampler].is_input
    }

    pub(crate) fn sampler(&self, name: &str) -> Option<usize> {
        self.interface.samplers.iter().position(|sampler| sampler.name == name)
    }

    /// The names of its uniforms and samplers.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let samplers = self.interface.samplers.iter().map(|sampler| &sampler.name[..]);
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
        self.assign(name, &parsed, access)
    }

    /// Sets a uniform as `custom()` does, and tells whether there is one of that name.
    pub(crate) fn assign(&mut self, name: &str, value: &lasur_css::Value, access: &Access) -> Result<bool, Error> {
        if let Some(sampler) = self.sampler(name) {
            self.assign_texture(sampler, value, access)?;
            return Ok(true);
        }
        let Some((indices, target)) = self.target(name) else { return Ok(false) };
        let is_mouse = self.interface.uniforms[indices[0]].default == Some(DefaultValue::Host(HostValue::Mouse));
        let words = match value {
            // A position alone is a pointer whose button is not held.
            lasur_css::Value::Numbers(position) if is_mouse && position.len() == 2 => {
                let padded = position.iter().copied().chain([0.0; 2]).take(target.shape.components());
                target.words(&lasur_css::Value::Numbers(padded.collect()))?
            }
            _ => target.words(value)?,
        };
        for (index, words) in indices.into_iter().zip(words.chunks(target.shape.components())) {
            self.values[index] = Some(words.to_vec());
        }
        Ok(true)
    }

    /// The uniform of this name, or the elements of the array.
    fn target<'a>(&self, name: &'a str) -> Option<(Vec<usize>, Target<'a>)> {
        let uniforms = &self.interface.uniforms;
        let is_part = |path: &str| path.strip_prefix(name).is_some_and(|rest| array_of(rest).is_empty());
        let indices: Vec<_> = (0..uniforms.len()).filter(|&index| is_part(&uniforms[index].name)).collect();
        let first = &uniforms[*indices.first()?];
        let length = (first.name != name).then_some(indices.len());
        Some((indices, Target { name, shape: first.shape, length }))
    }

    fn assign_texture(&mut self, sampler: usize, value: &lasur_css::Value, access: &Access) -> Result<(), Error> {
        let lasur_css::Value::Texture(texture) = value else {
            let message = format!("`{}` is a sampler, and takes an image", self.interface.samplers[sampler].name);
            return Err(Error::new(ErrorKind::Parameter, message).with_hint("write it as in `url(noise.png) repeat`"));
        };
        if let Some(url) = &texture.url {
            let picture = access.open_named(&url.text).and_then(|(_, reader)| Picture::read(&url.text, reader));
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
        if self.role == Role::Filter {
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
