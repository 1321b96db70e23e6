//! What each host gives a shader: names, values and helper functions.

mod dialect;
mod library;
mod mesh;
mod names;
mod values;

pub use dialect::{Dialect, Survey, UnknownDialect, is_bare_main};
pub use library::{library_for, parse_library};
pub use mesh::{MIX_NAMES, attribute, attribute_names, css_uniform_type};
pub use names::{
    ELEMENT, Implicit, always_declared, bind_uniforms, implicit, implicit_names, is_input_name, new_sampler, varying,
};
pub use values::{Frame, HostValue};
