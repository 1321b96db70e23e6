//! The libraries that `#include <lasur/NAME>` asks for.
//!
//! They are not pasted in. Like a host's functions they are parsed apart and come before the shader, so its macros do
//! not reach into them, they do not sway its dialect, and its own functions take the place of theirs.

/// A file of functions. Its only directives are `#include`s of other libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Library {
    /// What follows `lasur/`.
    pub name: &'static str,
    /// Its GLSL.
    pub text: &'static str,
}

impl Library {
    /// The name in a path such as `lasur/shapes` or `lasur/color.glsl`, if it is a library's path.
    pub(crate) fn name_in(path: &str) -> Option<String> {
        let path = path.trim().to_ascii_lowercase().replace("color", "colour");
        Some(path.strip_prefix("lasur/")?.trim_end_matches(".glsl").into())
    }

    /// Adds it to `included` unless it is there, after those of `all` that it includes.
    pub(crate) fn add_to(self, included: &mut Vec<Self>, all: &[Self]) {
        if included.iter().all(|other| other.name != self.name) {
            let names = self.text.lines().filter_map(|line| line.strip_prefix("#include <lasur/")?.strip_suffix('>'));
            for needed in names.filter_map(|name| all.iter().find(|other| other.name == name)) {
                needed.add_to(included, all);
            }
            included.push(self);
        }
    }

    /// Its name for messages, and its text with the directives as comments.
    pub(crate) fn source(self) -> (String, String) {
        (format!("<lasur/{}>", self.name), self.text.replace("\n#", "\n//"))
    }

    pub(crate) fn defines(self, function: &str) -> bool {
        let mut after_types =
            self.text.lines().filter_map(|line| line.split_once(' ').filter(|_| !line.starts_with('/')));
        after_types.any(|(_, rest)| rest.strip_prefix(function).is_some_and(|rest| rest.starts_with('(')))
    }
}
