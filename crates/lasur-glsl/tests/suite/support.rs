//! Compiling a shader and running it for one pixel.

use std::sync::Arc;

use lasur_diagnostic::{Diagnostics, SourceText};
use lasur_glsl::{DefaultValue, Frame, Includes, Input, Options, Shader, Uniform, compile};
use lasur_ir::Op;

/// Files by name.
pub struct Files<'a>(pub &'a [(&'a str, &'a str)]);

impl Includes for Files<'_> {
    fn load(&mut self, path: &str, _: &SourceText) -> Result<Arc<SourceText>, String> {
        let found = self.0.iter().find(|(name, _)| *name == path);
        found.map(|&(name, text)| SourceText::new(name, text)).ok_or_else(|| "no such file".into())
    }

    fn beside(&mut self, _: &SourceText) -> Vec<String> {
        self.0.iter().map(|&(name, _)| name.into()).collect()
    }
}

pub fn attempt_with(text: &str, options: Options<'_>, files: &[(&str, &str)]) -> Result<Shader, Diagnostics> {
    compile(SourceText::new("a.frag", text), &options, &mut Files(files))
}

pub fn attempt(text: &str) -> Result<Shader, Diagnostics> {
    attempt_with(text, Options::default(), &[])
}

#[track_caller]
pub fn shader_with(text: &str, options: Options<'_>) -> Shader {
    match attempt_with(text, options, &[]) {
        Ok(shader) => shader,
        Err(errors) => panic!("{errors}"),
    }
}

#[track_caller]
pub fn shader(text: &str) -> Shader {
    shader_with(text, Options::default())
}

/// An 8 x 4 picture at 2 seconds.
pub fn frame() -> Frame<'static> {
    Frame { time: 2.0, number: 60, progress: 0.25, ..Frame::first([8, 4]) }
}

pub fn default_words(uniform: &Uniform, frame: &Frame<'_>) -> Vec<u32> {
    match &uniform.default {
        Some(DefaultValue::Value(words)) => words.clone(),
        Some(DefaultValue::Host(value)) => value.words(uniform.shape, frame),
        None => vec![0; uniform.shape.components()],
    }
}

/// The colour at a pixel of `frame()`, and whether it is discarded.
pub fn run_at(shader: &Shader, [column, row]: [u8; 2]) -> ([f32; 4], bool) {
    let word = |input: &Input| match *input {
        Input::X => (f32::from(column) + 0.5).to_bits(),
        Input::Y => (f32::from(row) + 0.5).to_bits(),
        Input::Width => 8f32.to_bits(),
        Input::Height => 4f32.to_bits(),
        Input::Uniform { index, component } => default_words(&shader.uniforms[index], &frame())[component],
        _ => panic!("{input:?} is an input only on a mesh"),
    };
    let outputs = lasur_ir::interpret(&shader.program, &shader.inputs.iter().map(word).collect::<Vec<_>>()).unwrap();
    (std::array::from_fn(|channel| f32::from_bits(outputs[channel])), outputs[4] != 0)
}

/// The colour at column 1, row 2.
#[track_caller]
pub fn colour(text: &str) -> [f32; 4] {
    run_at(&shader(text), [1, 2]).0
}

/// A `main` of `body` that shows `result`. `one` and `two` are integers that the compiler cannot know.
pub fn program(globals: &str, body: &str, result: &str) -> String {
    format!("uniform int one = 1, two = 2;\n{globals}\nvoid main() {{\n{body}\ngl_FragColor = vec4({result});\n}}")
}

/// Checks rows of global declarations, statements, the arguments of a `vec4`, and its value.
#[track_caller]
pub fn check(cases: &[(&str, &str, &str, [i16; 4])]) {
    for (globals, body, result, expected) in cases {
        let text = program(globals, body, result);
        assert_eq!(colour(&text), expected.map(f32::from), "{text}");
    }
}

pub fn count(shader: &Shader, op: impl Into<Op>) -> usize {
    let op = op.into();
    shader.program.insts().iter().filter(|inst| inst.op == op).count()
}

/// Each diagnostic as `file:line:column message`, and its hint after ` | `.
pub fn summary(result: Result<Shader, Diagnostics>) -> Vec<String> {
    let diagnostics = result.map_or_else(|errors| errors.0, |shader| shader.warnings);
    let line = |diagnostic: lasur_diagnostic::Diagnostic| {
        let place = diagnostic.location.map(|at| format!("{}:{}:{} ", at.file(), at.line(), at.column()));
        let hint = diagnostic.hint.map(|hint| format!(" | {}", hint.replace('\n', " ")));
        [place.unwrap_or_default(), diagnostic.message, hint.unwrap_or_default()].concat()
    };
    diagnostics.into_iter().map(line).collect()
}
