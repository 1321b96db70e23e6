//! A compiled CSS `filter` value.

use std::collections::HashMap;
use std::str::FromStr;

use lasur_css::{ColourFunction, Custom, Function};
use lasur_diagnostic::SourceText;
use lasur_glsl::Role;

use crate::source::Content;
use crate::{Error, ErrorKind, LoadOptions, Shader, parameter};

/// A CSS `filter` value with its shaders compiled. Its clones share their code, and the default is `none`.
///
/// It parses from text that names no file. [`compile`](Self::compile) takes any.
#[derive(Clone, Debug, Default)]
pub struct Filter(pub(crate) Vec<Step>);

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Colour(ColourFunction),
    Custom(Shader),
}

impl Filter {
    /// Parses a filter, and reads and compiles what its `custom()` functions name. It reports every mistake at once.
    pub fn compile(text: &str, options: &LoadOptions) -> Result<Self, Error> {
        let functions = lasur_css::parse_filter(&SourceText::new("filter", text));
        let functions = functions.map_err(|mistakes| Error::of(ErrorKind::Compile, mistakes))?;
        let (mut steps, mut errors, mut shaders) = (Vec::new(), Vec::new(), HashMap::new());
        for function in &functions {
            match function {
                Function::Colour(function) => steps.push(Step::Colour(*function)),
                Function::Custom(custom) => {
                    let load = || load_shader(custom, options).map_err(|error| errors.push(error)).ok();
                    let Some(mut shader) = shaders.entry(&custom.shader.text).or_insert_with(load).clone() else {
                        continue;
                    };
                    for lasur_css::Parameter { name, value, location } in &custom.parameters {
                        match shader.assign(name, value, &options.access) {
                            Ok(true) => {}
                            Ok(false) => errors.push(parameter::unknown(name, &[&shader]).or_at(location)),
                            Err(error) => errors.push(error.or_at(location)),
                        }
                    }
                    steps.push(Step::Custom(shader));
                }
            }
        }
        Error::all(errors).map(|()| Self(steps))
    }

    /// The shader of each `custom()`, with the values that it was given there.
    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        self.0.iter().filter_map(|step| if let Step::Custom(shader) = step { Some(shader) } else { None })
    }

    pub(crate) fn shaders_mut(&mut self) -> impl Iterator<Item = &mut Shader> {
        self.0.iter_mut().filter_map(|step| if let Step::Custom(shader) = step { Some(shader) } else { None })
    }
}

fn load_shader(custom: &Custom, options: &LoadOptions) -> Result<Shader, Error> {
    let name = &custom.shader.text;
    let shader = options.access.open_named(name).and_then(|(place, reader)| {
        Shader::read(name, Some(&place), Content::sniff(name, reader)?, options, Role::Filter)
    });
    shader.map_err(|error| error.or_at(&custom.shader.location))
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::compile(text, &LoadOptions::default())
    }
}
