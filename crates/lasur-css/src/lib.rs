//! Parsers for CSS filter values, shader parameters, colours, times and frame rates.
//!
//! ```
//! use lasur_css::{ColourFunction, ColourKind, Function, parse_filter};
//! use lasur_diagnostic::SourceText;
//!
//! let filter = parse_filter(&SourceText::new("--filter", "sepia(calc(20% + 30%))"))?;
//! assert_eq!(filter, [Function::Colour(ColourFunction { kind: ColourKind::Sepia, amount: 0.5 })]);
//! # Ok::<(), lasur_diagnostic::Diagnostics>(())
//! ```

mod calc;
mod colour;
mod compositing;
mod custom;
mod filter;
mod mistakes;
mod quantity;
mod texture;
mod time;
mod tree;
mod types;
mod value;

pub use colour::parse_colour;
pub use compositing::{Blend, BlendMode, CompositeOperator, parse_blend};
pub use filter::parse_filter;
pub use texture::parse_texture;
pub use time::{Fraction, parse_rate, parse_time};
pub use types::{ColourFunction, ColourKind, Custom, Function, Parameter, Texture, Url, Value};
pub use value::parse_value;
