//! A compiled shader, and what its driver must supply.

use lasur_diagnostic::{Diagnostic, Location};
use lasur_ir::{Filter, Program, Wrap};

use crate::lower::Lowered;
use crate::{Dialect, HostValue, Role, Shape, host};

/// A compiled fragment shader.
#[derive(Clone, Debug)]
pub struct Shader {
    /// Its outputs are red, green, blue and alpha as floats, then whether the fragment was discarded.
    pub program: Program,
    /// The meaning of each of the program's inputs.
    pub inputs: Vec<Input>,
    /// Every uniform that the shader or its host declares, but for samplers.
    pub uniforms: Vec<Uniform>,
    /// Every 2D sampler, at the index by which the program reads it.
    pub samplers: Vec<Sampler>,
    /// The dialect that it was read in.
    pub dialect: Dialect,
    /// Whether `Input::Y` and texture coordinates count from the bottom row.
    pub y_up: bool,
    /// How its host reads the output.
    pub alpha: Alpha,
    /// What compiled, but may not be what was meant.
    pub warnings: Vec<Diagnostic>,
    pub(crate) role: Role,
}

/// What one of the program's inputs stands for. Texture coordinates are `X / Width` and `Y / Height`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// `gl_FragCoord.x`: the column plus a half.
    X,
    /// `gl_FragCoord.y`: the row in the shader's own axes, plus a half.
    Y,
    /// The output's width in pixels, as a float.
    Width,
    /// The output's height in pixels, as a float.
    Height,
    /// One word of a uniform.
    Uniform {
        /// The place in [`Shader::uniforms`].
        index: usize,
        /// The word, with matrices in column order.
        component: usize,
    },
}

/// The meaning of a shader's fourth output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alpha {
    /// The colour is already multiplied by it.
    Premultiplied,
    /// The colour is not multiplied by it.
    Straight,
    /// It is ignored.
    Opaque,
}

/// A scalar, vector or matrix that is the same for all pixels of a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uniform {
    /// Its whole path, such as `amount`, `weights[2]` or `balls[1].radius`.
    pub name: String,
    /// Its type.
    pub shape: Shape,
    /// Its value unless one is given.
    pub default: Option<DefaultValue>,
    /// Whether the program has an input for any of its words.
    pub is_read: bool,
    /// Its declaration, unless the host makes that.
    pub location: Option<Location>,
}

/// Where a uniform's value comes from unless one is given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefaultValue {
    /// These words, as [`Scalar::word`](crate::Scalar::word) makes them, from an initialiser or a comment.
    Value(Vec<u32>),
    /// The host, for each frame.
    Host(HostValue),
}

/// A 2D texture that the shader may read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// Its whole path, such as `noise` or `layers[1].image`.
    pub name: String,
    /// Whether the program reads its texels or its size.
    pub is_read: bool,
    /// Whether it gets the host's first input: the picture that is filtered.
    pub is_input: bool,
    /// Whether its host fills it with an earlier frame or pass.
    pub is_feedback: bool,
    /// Its host's wrap mode.
    pub wrap: DefaultWrap,
    /// Its host's filter.
    pub filter: Filter,
    /// Whether the shader expects its colours to be multiplied by alpha.
    pub premultiplied: bool,
    /// Its declaration, unless the host makes that.
    pub location: Option<Location>,
}

/// A host's rule for a texture's wrap mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultWrap {
    /// This mode.
    Always(Wrap),
    /// Repeat when both sides are powers of two, and clamp otherwise.
    RepeatPowersOfTwo,
}

impl DefaultWrap {
    /// The mode for a texture of this width and height.
    pub fn for_size(self, size: [u32; 2]) -> Wrap {
        match self {
            Self::Always(wrap) => wrap,
            Self::RepeatPowersOfTwo if size.iter().all(|side| side.is_power_of_two()) => Wrap::Repeat,
            Self::RepeatPowersOfTwo => Wrap::Clamp,
        }
    }
}

impl Shader {
    pub(crate) fn new(
        Lowered { program, inputs, samplers_read }: Lowered,
        mut uniforms: Vec<Uniform>,
        mut samplers: Vec<Sampler>,
        dialect: Dialect,
        role: Role,
    ) -> Self {
        for input in &inputs {
            if let Input::Uniform { index, .. } = *input {
                uniforms[index].is_read = true;
            }
        }
        samplers.iter_mut().zip(samplers_read).for_each(|(sampler, is_read)| sampler.is_read = is_read);
        let y_up = role == Role::Source || dialect != Dialect::Plain;
        let (alpha, warnings) = (Alpha::Premultiplied, Vec::new());
        let mut shader = Self { program, inputs, uniforms, samplers, dialect, y_up, alpha, warnings, role };
        shader.choose_input(|_| false);
        shader
    }

    /// Decides again which sampler gets the input, once it is known which ones the user gives images to.
    ///
    /// It is one with a host's name for the input, or else the only one left. `alpha` and the uniforms that hold
    /// the input's size follow. [`compile`](crate::compile) has done this for no samplers given.
    pub fn choose_input(&mut self, is_given: impl Fn(&Sampler) -> bool) {
        let is_free = |sampler: &Sampler| !sampler.is_feedback && !is_given(sampler);
        let named = |sampler: &Sampler| is_free(sampler) && host::is_input_name(&sampler.name);
        let read = |sampler: &Sampler| is_free(sampler) && sampler.is_read;
        let is_lone = self.dialect != Dialect::GlTransitions
            && !self.samplers.iter().any(|sampler| sampler.is_read && host::is_input_name(&sampler.name))
            && self.samplers.iter().filter(|sampler| read(sampler)).count() == 1;
        for sampler in &mut self.samplers {
            sampler.is_input = if is_lone { read(sampler) } else { named(sampler) };
        }
        let reads_input = self.samplers.iter().any(|sampler| sampler.is_input && sampler.is_read);
        self.alpha = match self.dialect {
            Dialect::Shadertoy | Dialect::GlslSandbox | Dialect::Twigl => Alpha::Opaque,
            Dialect::Plain if self.role == Role::Filter && !reads_input => Alpha::Straight,
            _ => Alpha::Premultiplied,
        };
        host::bind_uniforms(&mut self.uniforms, &self.samplers, self.dialect);
    }
}
