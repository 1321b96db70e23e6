//! A shader with its textures and values, ready for any frame.

use lasur_css::{Blend, BlendMode, Custom, Parameter, Value};
use lasur_diagnostic::{Diagnostic, Location};
use lasur_glsl::{DefaultValue, Dialect, Frame, HostValue, Sampler, Shape, Uniform};
use lasur_graph::{Draw, Graph, Mesh, MeshGrid, Node, Shading, Size, Texture};
use lasur_ir::{Filter, Wrap};

use crate::prepare::Scene;
use crate::shader::array_of;
use crate::{Alpha, Error, ErrorKind, Shader};

/// The box that a shader draws in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewport {
    pub size: Size,
    /// Output pixels to a CSS pixel.
    pub scale: f32,
}

impl Viewport {
    fn css_size(self) -> [f32; 2] {
        self.size.sides().map(|side| side as f32 / self.scale)
    }
}

/// What a sampler reads.
#[derive(Clone, Copy, Debug)]
enum Read {
    /// One of the job's images.
    Image(usize),
    /// The result of the function before.
    Input,
    /// The source before any function.
    Content,
    /// The first or the second picture of a transition.
    End(usize),
}

#[derive(Clone, Copy, Debug)]
struct Binding {
    read: Read,
    size: Size,
    wrap: [Wrap; 2],
    filter: Filter,
    premultiplied: bool,
}

/// The pictures that samplers may read in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nodes<'a> {
    pub images: &'a [Node],
    pub input: Option<Node>,
    pub content: Option<Node>,
    /// For a transition whose ends have been given no pictures. Both have the size of its box.
    pub ends: Option<[Node; 2]>,
}

/// A shader with all its values but those that change from frame to frame.
#[derive(Clone, Debug)]
pub(crate) struct Drawing {
    shader: Shader,
    alpha: lasur_glsl::Alpha,
    viewport: Viewport,
    /// For each sampler.
    bindings: Vec<Option<Binding>>,
    sampler_sizes: Vec<[u32; 2]>,
    /// For each uniform, the words of its setting or its default.
    uniforms: Vec<Vec<u32>>,
    /// For each uniform, whether a setting overrides its parameter.
    is_set: Vec<bool>,
    /// The uniforms that follow the time.
    moving: Vec<(usize, HostValue, Shape)>,
}

impl Drawing {
    /// Takes the shader's pictures into the scene. `chosen` overrides how its output is read.
    pub fn new(
        shader: &mut Shader,
        scene: &mut Scene,
        viewport: Viewport,
        mesh: [u32; 2],
        chosen: Option<Alpha>,
    ) -> Self {
        scene.warnings.extend_from_slice(shader.warnings());
        let mut bindings = bind(shader, scene, viewport.size, chosen);
        let sizes = bindings.iter().map(|binding| binding.map_or([0; 2], |binding| binding.size.sides()));
        let sampler_sizes: Vec<_> = sizes.collect();
        for (binding, sampler) in bindings.iter_mut().zip(&shader.interface.samplers) {
            binding.take_if(|_| !sampler.is_read);
        }

        let first = Frame { sampler_sizes: &sampler_sizes, mesh, ..scene.schedule.frame(0, viewport.size) };
        let [given, settings] =
            [&shader.parameters, &shader.settings].map(|values| shader.values(values, viewport.css_size()));
        let (mut uniforms, mut moving, mut unset) = (Vec::new(), Vec::new(), Vec::new());
        for (index, uniform) in shader.interface.uniforms.iter().enumerate() {
            let mut words = Vec::new();
            match (&settings[index], &uniform.default) {
                _ if !uniform.is_read => {}
                (Some(value), _) | (None, Some(DefaultValue::Value(value))) => words.clone_from(value),
                (None, &Some(DefaultValue::Host(value))) if value.depends_on_time() => {
                    moving.push((index, value, uniform.shape));
                }
                (None, Some(DefaultValue::Host(value))) => words = value.words(uniform.shape, &first),
                (None, None) => unset.extend(given[index].is_none().then_some(uniform)),
            }
            uniforms.push(words);
        }
        warn_of_unset(&unset, scene);
        let alpha = chosen.map_or(shader.interface.alpha, Into::into);
        let is_set = settings.iter().map(Option::is_some).collect();
        Self { shader: shader.clone(), alpha, viewport, bindings, sampler_sizes, uniforms, is_set, moving }
    }

    /// The same shader in another box, such as that of a page's element.
    pub fn resized(&self, viewport: Viewport, mesh: [u32; 2], frame: &Frame<'_>) -> Self {
        let (shader, mut resized) = (&self.shader, Self { viewport, ..self.clone() });
        for index in (0..self.bindings.len()).filter(|&index| shader.reads_element(index)) {
            resized.sampler_sizes[index] = viewport.size.sides();
        }
        let frame = Frame { sampler_sizes: &resized.sampler_sizes, mesh, ..*frame };
        let settings = shader.values(&shader.settings, viewport.css_size());
        for ((words, uniform), setting) in resized.uniforms.iter_mut().zip(&shader.interface.uniforms).zip(settings) {
            match (setting, &uniform.default) {
                (Some(setting), _) => *words = setting,
                (None, Some(DefaultValue::Host(value))) => *words = value.words(uniform.shape, &frame),
                _ => {}
            }
        }
        resized
    }

    /// The host's values that it reads and that change with time.
    pub fn moving(&self) -> impl Iterator<Item = HostValue> {
        self.moving.iter().map(|&(_, value, _)| value)
    }

    /// Whether it reads the picture that is filtered.
    pub fn reads_element(&self) -> bool {
        self.bindings.iter().flatten().any(|binding| !matches!(binding.read, Read::Image(_)))
    }

    /// Adds a frame's nodes for a source or a transition, and gives the last.
    pub fn draw(&self, graph: &mut Graph, frame: &Frame<'_>, nodes: Nodes<'_>) -> Node {
        let (fragment, mix) = (self.at(frame, &[], nodes), (Blend::ATOP.mode, Blend::ATOP.operator));
        graph.draw(Draw { fragment, mesh: None, size: self.viewport.size, alpha: self.alpha, mix, input: None })
    }

    /// The same for the fragment shader of `custom`.
    pub fn filter(
        &self,
        graph: &mut Graph,
        frame: &Frame<'_>,
        nodes: Nodes<'_>,
        custom: &Custom,
        vertex: Option<&Self>,
    ) -> Node {
        let shading = |drawing: &Self| drawing.at(frame, &custom.parameters, nodes);
        let grid = MeshGrid { tiles: [custom.mesh.columns, custom.mesh.rows], detached: custom.mesh.detached };
        let mode = if self.shader.interface.writes_blend_colour { BlendMode::Multiply } else { BlendMode::Normal };
        let Blend { mode, operator } = custom.mix.unwrap_or(Blend { mode, ..Blend::ATOP });
        graph.draw(Draw {
            fragment: shading(self),
            mesh: vertex.map(|vertex| Mesh { vertex: shading(vertex), grid }),
            size: self.viewport.size,
            alpha: self.alpha,
            mix: (mode, operator),
            input: nodes.input,
        })
    }

    fn at(&self, frame: &Frame<'_>, parameters: &[Parameter], nodes: Nodes<'_>) -> Shading {
        let texture = |Binding { read, wrap, filter, premultiplied, .. }| {
            let node = match read {
                Read::Image(image) => nodes.images[image],
                Read::Input => nodes.input?,
                Read::Content => nodes.content?,
                Read::End(end) => nodes.ends?[end],
            };
            Some(Texture { node, wrap, filter, premultiplied })
        };
        let textures = self.bindings.iter().map(|binding| binding.and_then(texture)).collect();
        let mut uniforms = self.uniforms.clone();
        for &(index, value, shape) in &self.moving {
            uniforms[index] = value.words(shape, frame);
        }
        for Parameter { name, value, .. } in parameters.iter().filter(|given| !matches!(given.value, Value::Texture(_)))
        {
            let words = self.shader.words(name, value, self.viewport.css_size());
            words.into_iter().filter(|&(index, _)| !self.is_set[index]).for_each(|(index, new)| uniforms[index] = new);
        }
        Shading { shader: self.shader.code.clone(), uniforms, textures }
    }
}

/// What each sampler reads, if anything.
fn bind(shader: &mut Shader, scene: &mut Scene, own_size: Size, chosen: Option<Alpha>) -> Vec<Option<Binding>> {
    let interface = shader.interface.clone();
    let ends = shader.ends().filter(|_| !shader.is_filter());
    let is_straight = chosen.map_or(interface.alpha, Into::into) == lasur_glsl::Alpha::Straight;
    let choices = std::mem::take(&mut shader.textures).into_iter().zip(&interface.samplers);
    let bindings = choices.enumerate().map(|(index, (choice, sampler))| {
        let end = ends.and_then(|ends| ends.iter().position(|&end| end == index));
        // A shader that hands a texel on must get it in the form that its output is read in.
        let premultiplied = chosen == Some(Alpha::Premultiplied) || (sampler.premultiplied && !is_straight);
        let (read, size, wrap, premultiplied) = if let Some(picture) = choice.picture {
            let size = if end.is_some() { own_size } else { picture.size() };
            (Read::Image(scene.image(picture, size)), size, sampler.wrap.for_size(size.sides()), premultiplied)
        } else if let Some(end) = end {
            (Read::End(end), own_size, Wrap::Clamp, premultiplied)
        } else if shader.reads_element(index) {
            (if sampler.is_content { Read::Content } else { Read::Input }, own_size, Wrap::Clamp, true)
        } else {
            return None;
        };
        let (wrap, filter) = (choice.wrap.unwrap_or([wrap; 2]), choice.filter.unwrap_or(sampler.filter));
        Some(Binding { read, size, wrap, filter, premultiplied })
    });
    let mut bindings: Vec<_> = bindings.collect();

    // In WebGL a sampler that was never set reads texture unit 0, which is where a transition has `from`.
    let first_unit =
        shader.ends().filter(|_| interface.dialect == Dialect::GlTransitions).and_then(|[from, _]| bindings[from]);
    for (binding, sampler) in bindings.iter_mut().zip(&interface.samplers) {
        if binding.is_none() && sampler.is_read {
            *binding = first_unit;
            report_unbound(shader, sampler, first_unit.is_some(), scene);
        }
    }
    bindings
}

fn report_unbound(shader: &Shader, sampler: &Sampler, reads_from: bool, scene: &mut Scene) {
    let Sampler { name, location, .. } = sampler;
    let hint = format!("give it an image with `--set {name}=PATH`");
    if sampler.is_feedback {
        let message = format!("`{}` reads an earlier frame or pass as `{name}`, which is not supported", shader.name());
        let error = Diagnostic { location: location.clone(), ..Diagnostic::error(message).with_hint(hint) };
        scene.errors.push(Error::of(ErrorKind::Parameter, error));
    } else {
        let instead = if reads_from { "the `from` picture" } else { "as opaque black" };
        warn(scene, format!("`{name}` has no image, and reads {instead}"), location.as_ref(), hint);
    }
}

fn warn_of_unset(unset: &[&Uniform], scene: &mut Scene) {
    for parts in unset.chunk_by(|one, next| one.location == next.location) {
        let (name, others) = (&parts[0].name, parts.len() - 1);
        let message = match others {
            0 => format!("`{name}` has no value, and is zero"),
            _ => format!("`{name}` and {others} more of its declaration have no value, and are zero"),
        };
        warn(scene, message, parts[0].location.as_ref(), format!("give it one with `--set {}=VALUE`", array_of(name)));
    }
}

/// Of several shaders that lack the same value, only the first is pointed at.
fn warn(scene: &mut Scene, message: String, location: Option<&Location>, hint: String) {
    if scene.lacks.insert(message.clone()) {
        scene.warnings.push(Diagnostic { location: location.cloned(), ..Diagnostic::warning(message).with_hint(hint) });
    }
}
