//! Turns a panic in a library into an error.

use crate::Error;

/// Runs `work`. If it panics on this thread, nothing is printed, and the panic's message is in the error.
pub fn guard<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    lasur_diagnostic::catch_panic(work).unwrap_or_else(|cause| Err(format!("a library failed on it: {cause}").into()))
}
