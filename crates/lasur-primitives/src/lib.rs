//! SVG's filter primitives, as nodes of a graph. It uses no files, threads or clock.

mod program;

pub use program::{Call, Program, crop};
