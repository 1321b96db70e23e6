//! How a page reads other files.

use std::fmt::{self, Debug};
use std::path::PathBuf;
use std::sync::Arc;

/// The files that a page may read.
pub trait Files: Debug + Send + Sync {
    /// A whole file, or why it cannot or may not be read. `path` is from the page's folder, absolute, or a URL with
    /// no escapes. One on a network is refused.
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;
}

/// A page's own file, and its way to others.
#[derive(Clone)]
pub struct Input {
    /// What messages call it.
    pub name: String,
    /// Its content.
    pub bytes: Arc<[u8]>,
    /// The absolute path of its folder, or of the working folder if it has none.
    pub folder: PathBuf,
    /// The others.
    pub files: Arc<dyn Files>,
}

impl Input {
    /// What a URL in the page stands for, be it relative, `file:` or `data:`.
    pub fn read(&self, url: &str) -> Result<Vec<u8>, String> {
        data_url(url).unwrap_or_else(|| {
            let path = url.trim().split(['?', '#']).next().unwrap_or_default();
            self.files.read(&percent_encoding::percent_decode_str(path).decode_utf8_lossy())
        })
    }
}

impl Debug for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Input({:?})", self.name)
    }
}

/// The content of a `data:` URL, if it is one.
pub fn data_url(url: &str) -> Option<Result<Vec<u8>, String>> {
    let decoded = data_url::DataUrl::process(url).ok()?.decode_to_vec();
    Some(decoded.map(|(bytes, _)| bytes).map_err(|_| "its Base64 is malformed".into()))
}
