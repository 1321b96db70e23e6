//! Pictures, the graph of what is done to them, and the plan of passes that does it.

mod image;

pub use image::{Depth, Image, MAX_PIXELS, Size, SizeError};
