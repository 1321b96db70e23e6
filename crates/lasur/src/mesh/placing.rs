//! Which of a job's shaders are drawn on an object.

use lasur_css::Fraction;
use lasur_diagnostic::{Diagnostic, Location};
use lasur_glsl::Camera;
use lasur_ir::Filter;

use crate::effect::Effect;
use crate::{Error, ErrorKind, Job, Mesh, Orbit, Render, Shader, Source, Time};

/// What `#pragma mesh NAME [spin TIME] [fade]` says.
#[derive(Clone, Debug)]
pub(crate) struct Pragma {
    mesh: Mesh,
    spin: Time,
    /// Whether the shader's `amount` crossfades from its input.
    pub fades: bool,
}

impl Pragma {
    /// One that starts with anything but a name is about a grid.
    pub fn parse(place: &Location) -> Option<Result<Self, Error>> {
        let words = Vec::from_iter(place.text().split_whitespace());
        let is_name = |word: &&&str| word.chars().all(char::is_alphabetic) && !word.to_lowercase().ends_with("tached");
        let (name, fades) = (words.first().filter(is_name)?, words[1..].contains(&"fade"));
        let parse = || {
            let spin = match Vec::from_iter(words[1..].iter().copied().filter(|&word| word != "fade"))[..] {
                [] => Time::default(),
                ["spin", time] => time.parse()?,
                _ => return Err(Error::usage("only `spin TIME` and `fade` may follow an object's name")),
            };
            Ok(Self { mesh: Mesh::built_in(name)?, spin, fades })
        };
        Some(parse().map_err(|error| Error::of(ErrorKind::Compile, error.diagnostics()[0].clone().at(place.clone()))))
    }
}

/// An object, and how it is seen.
#[derive(Clone, Debug)]
pub(crate) struct Staged {
    pub mesh: Mesh,
    orbit: Orbit,
    /// The time of a turn, or 0.
    pub spin: Time,
    pub fades: bool,
}

impl Staged {
    pub fn turns(&self) -> bool {
        self.spin != Time::default()
    }

    pub fn camera(&self, time: f64) -> Camera {
        let Orbit { yaw, pitch, distance } = self.orbit;
        Camera { yaw, pitch, distance, turn: if self.turns() { 360.0 * (time / self.spin.seconds()) } else { 0.0 } }
    }
}

/// What has come of a job's mesh and camera.
#[derive(Default)]
pub(crate) struct Placement {
    /// What wraps the source round the object, if no shader is drawn on that.
    pub wrapping: Option<Shader>,
    pub has_object: bool,
    /// How long the turn takes that the job asks for.
    pub length: Option<Fraction>,
    pub warnings: Vec<Diagnostic>,
}

fn effects<'a>(source: &'a mut Source, filter: &'a mut crate::Filter) -> impl Iterator<Item = &'a mut Effect> {
    let layout = if let Source::Page(page) = source { page.layout.as_mut() } else { None };
    layout.into_iter().flat_map(|layout| &mut layout.effects.written).chain(&mut filter.effects.written)
}

fn asks_for_mesh(shader: &Shader) -> bool {
    let support = &shader.support;
    shader.is_vertex() || support.vertex.is_some() || support.usual.is_some() || support.lack.is_some()
}

struct Placer {
    orbit: Orbit,
    spin: Option<Time>,
    has_object: bool,
}

impl Placer {
    /// Puts the shaders of one draw on `mesh`, or else on the object that they name, if any.
    fn stage(&mut self, shaders: Vec<&mut Shader>, mesh: Option<&Mesh>) -> Result<(), Error> {
        let usual = shaders.iter().find_map(|shader| shader.support.usual.clone());
        let Some(mesh) = mesh.or(usual.as_ref().map(|usual| &usual.mesh)).cloned() else { return Ok(()) };
        let (spin, fades) = usual.map(|usual| (usual.spin, usual.fades)).unwrap_or_default();
        let staged = Staged { mesh, orbit: self.orbit, spin: self.spin.unwrap_or(spin), fades };
        let has_vertex_shader = shaders.iter().any(|shader| shader.is_vertex());
        self.has_object = true;
        shaders.into_iter().try_for_each(|shader| shader.stage(&staged, has_vertex_shader))
    }

    /// Gives `mesh` to all that ask for one, and tells whether there are any.
    fn offer(&mut self, source: &mut Source, filter: &mut crate::Filter, mesh: Option<&Mesh>) -> Result<bool, Error> {
        let mut is_taken = false;
        for effect in effects(source, filter).filter(|effect| effect.shaders().any(asks_for_mesh)) {
            is_taken = true;
            self.stage(effect.shaders_mut().collect(), mesh)?;
        }
        match source {
            Source::Shader(shader) if asks_for_mesh(shader) => self.stage(vec![shader], mesh).map(|()| true),
            _ => Ok(is_taken),
        }
    }
}

/// A job's mesh is for the shaders that ask for one. Failing those it is for a source shader, or else for the first
/// `custom()`, or else for the picture itself.
pub(crate) fn place(job: &mut Job) -> Result<Placement, Error> {
    let mut placer = Placer { orbit: job.orbit.checked()?, spin: job.spin, has_object: false };
    let (mesh, mut placement) = (job.mesh.as_ref(), Placement::default());
    for layer in &mut job.layers {
        placer.offer(&mut layer.source, &mut layer.filter, None)?;
    }
    if !placer.offer(&mut job.source, &mut job.filter, mesh)? && mesh.is_some() {
        let written = &mut job.filter.effects.written;
        match (&mut job.source, written.iter().find(|effect| effect.fragment.is_some()).cloned()) {
            (Source::Shader(shader), _) => placer.stage(vec![shader], mesh)?,
            (_, Some(first)) => {
                let mut keyframes = written.iter_mut().filter(|effect| effect.has_code_of(&first));
                keyframes.try_for_each(|effect| placer.stage(effect.shaders_mut().collect(), mesh))?;
            }
            _ => {
                let shader = placement.wrapping.insert(Shader::of_objects()[1].clone());
                shader.textures[0].iter_mut().for_each(|choice| choice.filter = Some(Filter::MIPMAP));
                placer.stage(vec![shader], mesh)?;
            }
        }
    }
    placement.warnings.extend(mesh.into_iter().flat_map(Mesh::warnings).cloned());
    let options = [("--orbit", job.orbit != Orbit::default()), ("--spin", job.spin.is_some())];
    for (option, _) in options.into_iter().filter(|&(_, is_given)| is_given && !placer.has_object) {
        let warning = Diagnostic::warning(format!("`{option}` has no effect, since nothing is drawn on an object"));
        placement.warnings.push(warning.with_hint("give one, as in `--mesh cube`"));
    }
    let length =
        job.spin.map(|spin| spin.0.max(-spin.0)).filter(|&length| placer.has_object && length > Fraction::ZERO);
    Ok(Placement { has_object: placer.has_object, length, ..placement })
}

impl Render {
    /// Whether anything is drawn on an object, so that [`Job::orbit`] and [`Job::spin`] matter.
    pub fn has_object(&self) -> bool {
        self.has_object
    }
}

#[cfg(test)]
mod tests {
    use crate::{Job, Mesh, Renderer, Shader};

    #[test]
    fn another_camera_or_object_compiles_nothing() {
        let renderer = Renderer::new(&Default::default()).unwrap();
        let shader =
            Shader::compile("a", "void main() { gl_FragColor = vec4(vUv, 0, 1); }", &Default::default()).unwrap();
        let [first, second] = [("cube", "0,0"), ("gem", "70,-20,3")].map(|(name, orbit)| {
            let job =
                Job { mesh: Mesh::built_in(name).ok(), orbit: orbit.parse().unwrap(), ..Job::new(shader.clone()) };
            renderer.prepare(Job { size: "8x8".parse().unwrap(), ..job }).unwrap().image().unwrap();
            renderer.engine.compiled()
        });
        assert_eq!(first, second);
    }
}
