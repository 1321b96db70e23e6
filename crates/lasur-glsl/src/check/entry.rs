//! Finding where a shader starts, and where it leaves its colour.

use super::Checker;
use crate::context::{Note, Outcome, Reported};
use crate::tree::{Direction, Entry, FunctionId, VariableId};
use crate::types::Type;
use crate::{Dialect, Stage};

/// A function that a host calls.
struct Form {
    name: &'static str,
    result: Type,
    parameters: &'static [Type],
    spelling: &'static str,
}

const MAIN: Form = Form { name: "main", result: Type::Void, parameters: &[], spelling: "void main()" };
const IMAGE: Form = Form {
    name: "mainImage",
    result: Type::Void,
    parameters: &[Type::VEC4, Type::VEC2],
    spelling: "void mainImage(out vec4 colour, in vec2 point)",
};
const CUBE: Form = Form {
    name: "mainCubemap",
    result: Type::Void,
    parameters: &[Type::VEC4, Type::VEC2, Type::VEC3, Type::VEC3],
    spelling: "void mainCubemap(out vec4 colour, in vec2 point, in vec3 origin, in vec3 direction)",
};
const RAY: Form = Form { name: "lasur_ray", result: Type::VEC3, parameters: &[Type::FLOAT, Type::VEC2], spelling: "" };
const TRANSITION: Form =
    Form { name: "transition", result: Type::VEC4, parameters: &[Type::VEC2], spelling: "vec4 transition(vec2 uv)" };

impl Checker<'_> {
    pub(super) fn entry(&mut self, file: &str) -> Outcome<Entry> {
        if self.module.stage == Stage::Vertex || self.mix_outputs.is_some() {
            return self.custom_entry(file);
        }
        if self.module.draws_cube {
            let found = self.find_entry(&CUBE)?.zip(self.find_entry(&RAY)?);
            self.context.require_no_errors()?;
            let missing = || {
                Note::error(None, format!("`{file}` has no entry point")).hint(format!("define `{}`", CUBE.spelling))
            };
            return found.map_or_else(|| self.fail(missing()), |(function, ray)| Ok(Entry::Cube(function, ray)));
        }
        let forms =
            if self.dialect == Dialect::GlTransitions { [TRANSITION, MAIN, IMAGE] } else { [MAIN, IMAGE, TRANSITION] };
        for form in &forms {
            let Some(function) = self.find_entry(form)? else { continue };
            return Ok(match form.parameters.len() {
                0 => self.main_entry(function),
                1 => Entry::Transition(function),
                _ => Entry::Image(function, self.written_outputs().first().copied()),
            });
        }
        // After a mistake, the entry point may be in what was skipped.
        self.context.require_no_errors()?;
        let hint = format!("define `{}`, `{}` or `{}`", MAIN.spelling, IMAGE.spelling, TRANSITION.spelling);
        let mut defined = self.module.functions.iter().map(|function| function.name);
        let near = defined
            .find(|&name| lasur_diagnostic::closest(self.text(name), forms.iter().map(|form| form.name)).is_some());
        self.fail(Note::error(near.map(|name| name.span), format!("`{file}` has no entry point")).hint(hint))
    }

    /// The entry of a vertex shader, or of one inside `mix()`. Neither has a colour output.
    fn custom_entry(&mut self, file: &str) -> Outcome<Entry> {
        const MIX_HINT: &str = "write `css_MixColor` or `css_ColorMatrix`, or take the shader out of `mix()`";
        for output in self.written_outputs() {
            let name = self.module[output].name;
            let message = format!("a shader inside `mix()` cannot write `{}`", self.text(name));
            self.context.report(Note::error(name.span, message).hint(MIX_HINT));
        }
        let main = self.find_entry(&MAIN)?;
        self.context.require_no_errors()?;
        let Some(main) = main else {
            let note = Note::error(None, format!("`{file}` has no `{}`", MAIN.spelling));
            return self.fail(if self.mix_outputs.is_some() {
                note.hint(format!("define it, and {MIX_HINT}"))
            } else {
                note
            });
        };
        let position = self.context.mentioned("gl_Position").and_then(|name| self.externals.get(&name).copied());
        match (self.mix_outputs, position) {
            (Some(outputs), _) => Ok(Entry::Mix(main, outputs)),
            (_, Some(position)) if self.module[position].is_written && self.module[position].ty == Type::VEC4 => {
                Ok(Entry::Vertex(main, position))
            }
            _ => self.fail(Note::error(
                self.module[main].name.span,
                "the vertex shader never writes the built-in `gl_Position`",
            )),
        }
    }

    fn find_entry(&mut self, form: &Form) -> Outcome<Option<FunctionId>> {
        let Some(name) = self.context.mentioned(form.name) else { return Ok(None) };
        let overloads = self.functions.get(&name).into_iter().flatten().copied();
        let defined: Vec<_> = overloads.filter(|&id| self.module[id].definition.is_some()).collect();
        let fits = |&id: &FunctionId| {
            let function = &self.module[id];
            let mut parameters = function.signature.iter();
            (function.result == form.result || form.result == Type::Void)
                && parameters.clone().map(|(_, ty)| ty).eq(form.parameters)
                && parameters.all(|&(direction, ty)| ty != Type::VEC4 || direction != Direction::In)
        };
        match (defined.iter().copied().find(fits), defined.first()) {
            (None, _) if self.failed_names.contains(&name) => Err(Reported),
            (None, Some(&wrong)) => {
                let note =
                    Note::error(self.module[wrong].name.span, format!("`{}` has the wrong signature", form.name));
                self.fail(note.hint(format!("write `{}`", form.spelling)))
            }
            (found, _) => Ok(found),
        }
    }

    /// In the order of their locations.
    fn written_outputs(&mut self) -> Vec<VariableId> {
        self.outputs.sort_by_key(|&(_, location)| location);
        self.outputs
            .iter()
            .map(|&(variable, _)| variable)
            .filter(|&variable| self.module[variable].is_written)
            .collect()
    }

    /// Whether the second output is read back, as twigl has it.
    pub(super) fn has_two_targets(&self) -> bool {
        self.dialect == Dialect::Twigl
            && ["b1", "backbuffer1"].iter().any(|name| self.context.mentioned(name).is_some())
    }

    fn main_entry(&mut self, main: FunctionId) -> Entry {
        let Some(wanted) = self.setup.output else { return Entry::Main(main, self.colour_output(main), 0) };
        let holds = |&(variable, first): &(VariableId, u32)| {
            let length = self.lengths(self.module[variable].ty).first().copied().unwrap_or(1);
            Some((variable, wanted.checked_sub(first).filter(|&element| element < length)?))
        };
        let found = self.outputs.iter().filter(|(variable, _)| self.module[*variable].is_written).find_map(holds);
        Entry::Main(main, found.map(|found| found.0), found.map_or(0, |found| found.1))
    }

    fn colour_output(&mut self, main: FunctionId) -> Option<VariableId> {
        let written = self.written_outputs();
        let note = match written[..] {
            [shown, _] if self.has_two_targets() => return Some(shown),
            [] if self.context.error_count() == 0 => {
                Note::warning(self.module[main].name.span, "the shader never writes a colour")
                    .hint("assign to `gl_FragColor`, or to an `out vec4` of your own")
            }
            [shown, dropped, ..] => {
                let shown = self.text(self.module[shown].name);
                Note::warning(
                    self.module[dropped].name.span,
                    format!("this output is dropped: only `{shown}` is shown"),
                )
            }
            _ => return written.first().copied(),
        };
        self.context.report(note);
        written.first().copied()
    }
}
