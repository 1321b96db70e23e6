//! The text of the shaders that Lasur has built in. Each is one file, whose first line says what it does.

use include_dir::{Dir, include_dir};

static TRANSITIONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/transitions");

/// A shader that is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltIn {
    /// What it is asked for by.
    pub name: &'static str,
    /// One sentence on what it does.
    pub description: &'static str,
    /// Its GLSL.
    pub text: &'static str,
}

/// The transitions, in the order of their names. They are in the dialect of gl-transitions.
pub fn transitions() -> impl Iterator<Item = BuiltIn> {
    TRANSITIONS.files().filter_map(|file| {
        let (name, text) = (file.path().to_str()?.strip_suffix(".glsl")?, file.contents_utf8()?);
        Some(BuiltIn { name, description: text.lines().next()?.trim_start_matches(['/', ' ']), text })
    })
}

/// The name and the GLSL of each library that `#include <lasur/NAME>` may ask for.
pub fn includes() -> impl Iterator<Item = (&'static str, &'static str)> {
    static INCLUDES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/include");
    INCLUDES.files().filter_map(|file| Some((file.path().to_str()?.strip_suffix(".glsl")?, file.contents_utf8()?)))
}
