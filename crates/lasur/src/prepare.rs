//! Turns a job into all that its frames share.

use std::collections::HashSet;

use lasur_diagnostic::{Diagnostic, Location};
use lasur_glsl::{DefaultValue, Dialect, Frame, HostValue, Sampler};
use lasur_graph::{Draw, Size};
use lasur_ir::Wrap;

use crate::filter::Step;
use crate::picture::Wanted;
use crate::render::{Binding, Drawing, Stage, Start};
use crate::shader::array_of;
use crate::timing::Timeline;
use crate::{Alpha, Error, ErrorKind, Job, Picture, Render, Renderer, Shader, Source, parameter};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const TRANSITION_ENDS: [&str; 2] = ["from", "to"];

pub(crate) fn prepare(renderer: &Renderer, mut job: Job) -> Result<Render, Error> {
    let timeline = Timeline::new(&job.timing)?;
    apply_settings(&mut job)?;
    let Job { source, filter, size, fit, settings, background, alpha, monitor, .. } = job;
    drop(settings);
    let size = size.resolve(natural_size(&source)?)?;

    let mut scene = Scene { size, timeline, wanted: Wanted::default(), warnings: Vec::new(), errors: Vec::new() };
    let start = match source {
        Source::Shader(shader) => Start::Drawing(scene.source_drawing(shader, alpha)),
        Source::Picture(picture) => {
            let unused = "`alpha` says how to read a source shader, and has no effect on an image";
            scene.warnings.extend(alpha.map(|_| Diagnostic::warning(unused)));
            Start::Image(scene.image(picture, size))
        }
    };
    let stages = filter.0.into_iter().map(|step| match step {
        Step::Colour(function) => Stage::Colour(function),
        Step::Custom(shader) => Stage::Drawing(scene.drawing(shader, None, &[])),
    });
    let stages = stages.chain(background.map(Stage::Over)).collect();

    let Scene { timeline, wanted, mut warnings, errors, .. } = scene;
    Error::all(errors)?;
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert(warning.to_string()));
    let images = renderer.pool.install(|| wanted.load(fit))?;
    Ok(Render { renderer: renderer.clone(), size, timeline, images, start, stages, warnings, monitor })
}

fn apply_settings(job: &mut Job) -> Result<(), Error> {
    let source = if let Source::Shader(shader) = &mut job.source { Some(shader) } else { None };
    let mut shaders: Vec<_> = source.into_iter().chain(job.filter.shaders_mut()).collect();
    let mut errors = Vec::new();
    for setting in &job.settings {
        let mut set = shaders.iter_mut().map(|shader| shader.set(&setting.name, &setting.value, &job.access));
        match set.try_fold(false, |any, is_known| Ok(any | is_known?)) {
            Ok(true) => {}
            Ok(false) => errors.push(parameter::unknown(&setting.name, &Vec::from_iter(shaders.iter().map(|s| &**s)))),
            Err(error) => errors.push(error),
        }
    }
    Error::all(errors)
}

fn natural_size(source: &Source) -> Result<Size, Error> {
    let shader = match source {
        Source::Picture(picture) => return Ok(picture.size()),
        Source::Shader(shader) => shader,
    };
    let size_of = |sampler: usize| shader.textures[sampler].picture.as_ref().map(Picture::size);
    if shader.dialect() != Dialect::GlTransitions {
        let first = (0..shader.textures.len()).find_map(size_of);
        return Ok(first.unwrap_or(Size::new(DEFAULT_SIZE[0], DEFAULT_SIZE[1])?));
    }
    let missing = match TRANSITION_ENDS.map(|name| shader.sampler(name).and_then(size_of)) {
        [Some(from), Some(_)] => return Ok(from),
        [None, None] => "images for `from` and `to`",
        [None, _] => "an image for `from`",
        [_, None] => "an image for `to`",
    };
    let message = format!("`{}` is a transition, and needs {missing}", shader.name());
    Err(Error::new(ErrorKind::Parameter, message).with_hint("give them as in `--set from=a.png --set to=b.png`"))
}

/// A job whose stages are being made.
struct Scene {
    size: Size,
    timeline: Timeline,
    wanted: Wanted,
    warnings: Vec<Diagnostic>,
    errors: Vec<Error>,
}

impl Scene {
    fn image(&mut self, picture: Picture, size: Size) -> usize {
        self.warnings.extend(picture.warnings());
        self.wanted.add(picture, size)
    }

    fn source_drawing(&mut self, shader: Shader, alpha: Option<Alpha>) -> Drawing {
        if shader.dialect() != Dialect::GlTransitions {
            return self.drawing(shader, alpha, &[]);
        }
        let drawing = self.drawing(shader, alpha, &TRANSITION_ENDS);
        if self.timeline.count == 1 && drawing.moving.iter().any(|&(_, value, _)| value == HostValue::Progress) {
            let warning = Diagnostic::warning("a transition of one frame shows only its start");
            self.warnings.push(warning.with_hint("give it a `--duration`, or `--set progress=0.5`"));
        }
        drawing
    }

    /// The samplers that are named in `fitted` get their pictures at the job's size.
    fn drawing(&mut self, mut shader: Shader, chosen: Option<Alpha>, fitted: &[&str]) -> Drawing {
        self.warnings.extend_from_slice(shader.warnings());
        let interface = shader.interface.clone();
        let alpha = chosen.map_or(interface.alpha, Into::into);
        let (mut bindings, mut sampler_sizes) = (Vec::new(), Vec::new());
        for (index, (choice, sampler)) in
            std::mem::take(&mut shader.textures).into_iter().zip(&interface.samplers).enumerate()
        {
            let (image, size, wrap, premultiplied) = if let Some(picture) = choice.picture {
                let size = if fitted.contains(&&sampler.name[..]) { self.size } else { picture.size() };
                // A shader that hands a texel on must get it in the form that its output is read in.
                let premultiplied = chosen == Some(Alpha::Premultiplied)
                    || (sampler.premultiplied && alpha != lasur_glsl::Alpha::Straight);
                (Some(self.image(picture, size)), size, sampler.wrap.for_size(size.sides()), premultiplied)
            } else if shader.reads_element(index) {
                (None, self.size, Wrap::Clamp, true)
            } else {
                self.unbound(&shader, sampler);
                bindings.push(None);
                sampler_sizes.push([0; 2]);
                continue;
            };
            let (wrap, filter) = (choice.wrap.unwrap_or([wrap; 2]), choice.filter.unwrap_or(sampler.filter));
            bindings.push(sampler.is_read.then_some(Binding { image, wrap, filter, premultiplied }));
            sampler_sizes.push(size.sides());
        }

        let first = Frame { sampler_sizes: &sampler_sizes, ..self.timeline.frame(0, self.size.sides()) };
        let (mut uniforms, mut moving, mut unset) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (uniform, given)) in interface.uniforms.iter().zip(&shader.values).enumerate() {
            let mut words = Vec::new();
            match (given, &uniform.default) {
                _ if !uniform.is_read => {}
                (Some(value), _) | (None, Some(DefaultValue::Value(value))) => words.clone_from(value),
                (None, &Some(DefaultValue::Host(value))) if value.depends_on_time() => {
                    moving.push((index, value, uniform.shape));
                }
                (None, Some(DefaultValue::Host(value))) => words = value.words(uniform.shape, &first),
                (None, None) => unset.push(uniform),
            }
            uniforms.push(words);
        }
        for parts in unset.chunk_by(|one, next| one.location == next.location) {
            let (name, others) = (&parts[0].name, parts.len() - 1);
            let message = match others {
                0 => format!("`{name}` has no value, and is zero"),
                _ => format!("`{name}` and {others} more of its declaration have no value, and are zero"),
            };
            self.warn(
                message,
                parts[0].location.as_ref(),
                format!("give it one with `--set {}=VALUE`", array_of(name)),
            );
        }
        let draw =
            Draw { fragment: shader.fragment, size: self.size, alpha, uniforms, textures: Vec::new(), input: None };
        Drawing { draw, bindings, moving }
    }

    fn unbound(&mut self, shader: &Shader, sampler: &Sampler) {
        let Sampler { name, location, .. } = sampler;
        let hint = format!("give it an image with `--set {name}=PATH`");
        if sampler.is_read && sampler.is_feedback {
            let message =
                format!("`{}` reads an earlier frame or pass as `{name}`, which is not supported", shader.name());
            let error = Diagnostic { location: location.clone(), ..Diagnostic::error(message).with_hint(hint) };
            self.errors.push(Error::of(ErrorKind::Parameter, error));
        } else if sampler.is_read {
            self.warn(format!("`{name}` has no image, and reads as opaque black"), location.as_ref(), hint);
        }
    }

    fn warn(&mut self, message: String, location: Option<&Location>, hint: String) {
        self.warnings.push(Diagnostic { location: location.cloned(), ..Diagnostic::warning(message).with_hint(hint) });
    }
}
