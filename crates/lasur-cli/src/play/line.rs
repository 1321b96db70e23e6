//! The words of a `lasur render` command. The page changes these, and a job is made only by parsing them.

use std::ffi::{OsStr, OsString};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use lasur::{Diagnostic, Span};

use crate::Failure;
use crate::arguments::Render;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Line {
    inputs: Vec<OsString>,
    /// Each by its long name, with its value if it has one.
    options: Vec<(String, Option<OsString>)>,
}

fn grammar() -> Command {
    Render::augment_args(Command::new("render").no_binary_name(true))
}

impl Line {
    /// What `lasur play` was given, less its own options.
    pub fn given(matches: &ArgMatches) -> Self {
        let mut line = Self::default();
        for argument in grammar().get_arguments() {
            let id = argument.get_id().as_str();
            let uses =
                matches.get_raw_occurrences(id).filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine));
            for mut values in uses.into_iter().flatten() {
                let value = values.next().filter(|_| argument.get_action().takes_values()).map(OsString::from);
                match argument.get_long() {
                    Some(name) => line.options.push((name.into(), value)),
                    None => line.inputs.extend(value),
                }
            }
        }
        line
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.0 == name)
    }

    pub fn get(&self, name: &str) -> Option<String> {
        Some(self.options.iter().find(|option| option.0 == name)?.1.as_ref()?.to_string_lossy().into())
    }

    pub fn add(&mut self, name: &str, value: impl Into<OsString>) {
        self.options.push((name.into(), Some(value.into())));
    }

    /// Gives an option a value, where it stands if it is there.
    pub fn put(&mut self, name: &str, value: impl Into<OsString>) {
        match self.options.iter_mut().find(|option| option.0 == name) {
            Some(option) => option.1 = Some(value.into()),
            None => self.add(name, value),
        }
    }

    pub fn remove(&mut self, names: &[&str]) {
        self.options.retain(|option| !names.contains(&&option.0[..]));
    }

    /// Removes each `--set` of this name.
    pub fn unset(&mut self, name: &str) {
        let sets = |value: &OsString| value.to_string_lossy().split('=').next().is_some_and(|set| set.trim() == name);
        self.options.retain(|option| option.0 != "set" || !option.1.as_ref().is_some_and(sets));
    }

    /// Turns the input's `#t=` into `--time`, so that it can be given a `--duration`.
    pub fn spell_out_start(&mut self) {
        let Some(Ok((path, Some(span)))) = self.inputs.first().map(|input| Span::split(input.as_ref())) else { return };
        self.inputs = vec![path.into()];
        self.put("time", format!("{}s", span.start.seconds()));
    }

    fn words(&self) -> Vec<OsString> {
        let has_dash = |word: &OsStr| word.as_encoded_bytes().starts_with(b"-") && word != "-";
        let joined = |start: &str, word: &OsStr| OsString::from_iter([start.as_ref(), word]);
        let mut words =
            Vec::from_iter(self.inputs.iter().map(|input| joined(if has_dash(input) { "./" } else { "" }, input)));
        for (name, value) in &self.options {
            let flag = if ["filter", "output"].contains(&&name[..]) {
                format!("-{}", &name[..1])
            } else {
                format!("--{name}")
            };
            match value {
                Some(value) if has_dash(value) => words.push(joined(&format!("--{name}="), value)),
                value => words.extend([flag.into()].into_iter().chain(value.clone())),
            }
        }
        words
    }

    pub fn parse(&self) -> Result<Render, Failure> {
        let mut line = self.clone();
        line.put("output", "-");
        let parsed = grammar().try_get_matches_from(line.words()).and_then(|found| Render::from_arg_matches(&found));
        parsed.map_err(|error| {
            let text = error.to_string();
            Failure::job(Diagnostic::error(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default()))
        })
    }

    /// For a POSIX shell in the working folder.
    pub fn command(&self) -> String {
        let words = self.words();
        let words = Vec::from_iter(words.iter().map(|word| word.to_string_lossy()));
        let quoted = shlex::try_join(["lasur", "render"].into_iter().chain(words.iter().map(|word| &**word)));
        quoted.unwrap_or_else(|_| "# No command can hold a NUL character.".into())
    }
}
