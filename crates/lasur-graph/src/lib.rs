//! Pictures, the graph of what is done to them, and the plan of passes that does it.
//!
//! A [`Graph`] is built for each frame, with that frame's values in it, and is cheap. Its [`Plan`] fuses nodes into
//! passes. A pass's code depends only on its [`Recipe`], which holds no size and no value, so a back end compiles each
//! recipe once however the picture or the parameters change.

mod colour;
mod css;
mod fragment;
mod graph;
mod image;
mod plan;
mod recipe;

pub use fragment::Fragment;
pub use graph::{Draw, Graph, Node, Texture};
pub use image::{Image, MAX_PIXELS, Size, SizeError};
pub use lasur_ir::Depth;
pub use plan::{Layer, Pass, Plan, PlanError};
pub use recipe::Recipe;
