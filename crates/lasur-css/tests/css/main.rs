//! The parsers, through their public interface.

mod errors;
mod filters;
mod robustness;
mod values;

use std::fmt::Debug;
use std::sync::Arc;

use lasur_diagnostic::{Diagnostics, SourceText};

type Parse<T> = fn(&Arc<SourceText>) -> Result<T, Diagnostics>;

fn accepted<T>(parse: Parse<T>, text: &str) -> T {
    parse(&SourceText::new("--filter", text)).unwrap_or_else(|errors| panic!("{errors}"))
}

fn refused<T: Debug>(parse: Parse<T>, text: &str) -> Diagnostics {
    parse(&SourceText::new("--filter", text)).expect_err(text)
}
