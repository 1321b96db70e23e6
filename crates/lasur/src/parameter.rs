//! Describes what a shader can be given.

use std::collections::HashSet;
use std::fmt;

use lasur_diagnostic::closest;
use lasur_glsl::{DefaultValue, HostValue, Scalar};

use crate::shader::array_of;
use crate::{Error, ErrorKind, Shader};

/// More names than this would hide the message.
const MAX_LISTED: usize = 40;

/// The box for which a transform is shown, since no job has given one yet.
const ANY_SIZE: [f32; 2] = [1.0; 2];

/// A uniform or a sampler.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its whole path, such as `amount`, `weights[2]` or `balls[1].radius`.
    pub name: String,
    /// Its type in GLSL.
    pub type_name: String,
    /// What it has unless a job sets it.
    pub value: Option<ParameterValue>,
    /// Whether the shader reads it.
    pub is_read: bool,
}

/// What a [`Parameter`] has unless a job sets it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParameterValue {
    /// A scalar, a vector, or a matrix column by column.
    Numbers(Vec<f64>),
    /// A `bool` or a `bvec`.
    Booleans(Vec<bool>),
    /// The picture of this name.
    Picture(String),
    /// What the job supplies, such as `time`, `resolution`, or `input` for the picture that is filtered.
    Supplied(&'static str),
}

impl fmt::Display for ParameterValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&match self {
            Self::Numbers(numbers) => numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" "),
            Self::Booleans(booleans) => booleans.iter().map(bool::to_string).collect::<Vec<_>>().join(" "),
            Self::Picture(name) => name.clone(),
            Self::Supplied(what) => format!("<{what}>"),
        })
    }
}

impl ParameterValue {
    fn from_words(scalar: Scalar, words: &[u32]) -> Self {
        let numbers = words.iter().map(|&word| scalar.number(word));
        // The shortest decimal that gives the same 32 bits, so that 0.3 is shown as it was written.
        let as_written = |number: f64| (number as f32).to_string().parse().unwrap_or(number);
        match scalar {
            Scalar::Bool => Self::Booleans(numbers.map(|number| number != 0.0).collect()),
            Scalar::Float => Self::Numbers(numbers.map(as_written).collect()),
            Scalar::Int | Scalar::Uint => Self::Numbers(numbers.collect()),
        }
    }

    fn from_host(value: HostValue) -> Self {
        Self::Supplied(match value {
            HostValue::Time => "time",
            HostValue::TimeDelta => "time-delta",
            HostValue::FrameNumber => "frame",
            HostValue::FrameRate => "frame-rate",
            HostValue::Date => "date",
            HostValue::Progress => "progress",
            HostValue::Resolution => "resolution",
            HostValue::Ratio => "ratio",
            HostValue::Mouse | HostValue::MouseFraction { .. } => "mouse",
            HostValue::SamplerSize(_) => "texture-size",
            HostValue::SampleRate => "sample-rate",
            HostValue::Silence => "silence",
            HostValue::Projection => "projection",
            HostValue::MeshBox => "mesh-box",
            HostValue::TileSize => "tile-size",
            HostValue::MeshSize => "mesh-size",
            HostValue::Identity => "identity",
            HostValue::CameraView
            | HostValue::CameraProjection
            | HostValue::CameraViewProjection
            | HostValue::CameraPosition => "camera",
        })
    }
}

impl Shader {
    /// The uniforms and samplers that it declares, and those of its host's that it reads.
    pub fn parameters(&self) -> Vec<Parameter> {
        let uniforms = self.interface.uniforms.iter().zip(self.values(&self.parameters, ANY_SIZE));
        let uniforms = uniforms.filter(|(uniform, _)| uniform.is_read || uniform.location.is_some());
        let uniforms = uniforms.map(|(uniform, given)| Parameter {
            name: uniform.name.clone(),
            type_name: uniform.shape.to_string(),
            value: match (&given, &uniform.default) {
                (Some(words), _) | (None, Some(DefaultValue::Value(words))) => {
                    Some(ParameterValue::from_words(uniform.shape.scalar, words))
                }
                (None, Some(DefaultValue::Host(value))) => Some(ParameterValue::from_host(*value)),
                (None, None) => None,
            },
            is_read: uniform.is_read,
        });
        let samplers = self.interface.samplers.iter().enumerate();
        let samplers =
            samplers.filter(|(_, sampler)| !sampler.is_hidden() && (sampler.is_read || sampler.location.is_some()));
        let samplers = samplers.map(|(index, sampler)| Parameter {
            name: sampler.name.clone(),
            type_name: "sampler2D".into(),
            value: match &self.textures[index].picture {
                Some(picture) => Some(ParameterValue::Picture(picture.name().into())),
                None => self.reads_element(index).then_some(ParameterValue::Supplied("input")),
            },
            is_read: sampler.is_read,
        });
        uniforms.chain(samplers).collect()
    }
}

/// The error for a name that none of `shaders` declares.
pub(crate) fn unknown(name: &str, shaders: &[&Shader]) -> Error {
    let paths = || shaders.iter().flat_map(|shader| shader.names());
    let is_inside = |path: &&str| path.strip_prefix(name).is_some_and(|rest| rest.starts_with(['.', '[']));
    if let Some(part) = paths().find(is_inside) {
        return Error::new(ErrorKind::Parameter, format!("`{name}` cannot be set as a whole"))
            .with_hint(format!("set each part, such as `{part}`"));
    }
    let mut seen = HashSet::new();
    let known: Vec<_> = paths().map(array_of).filter(|&path| seen.insert(path)).collect();
    let error = match shaders {
        [] => format!("`{name}` is set, but this job has no shader"),
        [shader] => format!("`{}` has no uniform `{name}`", shader.name()),
        [vertex, fragment] if vertex.is_vertex() && vertex.name() != fragment.name() => {
            format!("neither `{}` nor `{}` has a uniform `{name}`", vertex.name(), fragment.name())
        }
        _ => format!("no shader has a uniform `{name}`"),
    };
    let error = Error::new(ErrorKind::Parameter, error);
    if let Some(last) = paths().filter(|&path| path != array_of(name) && array_of(path) == array_of(name)).last() {
        return error.with_hint(format!("the last element is `{last}`"));
    }
    let guess = closest(name, known.iter().copied()).map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
    match known.len() {
        0 if shaders.is_empty() => error,
        0 => error.with_hint("there are no uniforms"),
        1..=MAX_LISTED => error.with_hint(format!("{guess}the uniforms are {}", known.join(", "))),
        _ => error.with_hint(format!("{guess}the uniforms are {}, and more", known[..MAX_LISTED].join(", "))),
    }
}
