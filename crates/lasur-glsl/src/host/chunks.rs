//! The few of three.js's `#include <chunk>`s that shaders of one's own use.

use crate::Library;

const COMMON: Library = Library { name: "three-common", text: include_str!("library/three_common.glsl") };
const SPACES: Library = Library { name: "three-spaces", text: include_str!("library/three_spaces.glsl") };

/// The library that a chunk needs, and the text that takes its place, if it is built in.
pub fn chunk(name: &str) -> Option<(Option<Library>, &'static str)> {
    Some(match name {
        "common" => (Some(COMMON), ""),
        // By default, three.js maps no tones.
        "tonemapping_fragment" | "tonemapping_pars_fragment" => (None, ""),
        "colorspace_pars_fragment" | "encodings_pars_fragment" => (Some(SPACES), ""),
        "colorspace_fragment" | "encodings_fragment" => {
            (Some(SPACES), "gl_FragColor = linearToOutputTexel(gl_FragColor);")
        }
        _ => return None,
    })
}

/// Whether a name has the form of one of the others.
pub fn is_chunk_name(name: &str) -> bool {
    let has_part = name.split('_').skip(1).any(|part| matches!(part, "fragment" | "vertex" | "pars"));
    (has_part && !name.contains(['.', '/'])) || matches!(name, "packing" | "bsdfs")
}
