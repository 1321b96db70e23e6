//! The files that a page and its sheets name.

use std::sync::Arc;

use percent_encoding::percent_decode_str;

use crate::Input;

/// What the style engine sees in place of a URL, before its number.
const SCHEME: &str = "lasur:";

/// Where a text lies.
#[derive(Clone, Debug)]
pub struct Base {
    /// The page or the further sheet, whose rights it has.
    pub input: Arc<Input>,
    /// A URL from there, which is empty or ends in a slash.
    pub folder: String,
    pub is_further: bool,
}

fn is_relative(url: &str) -> bool {
    let has_scheme = url.split_once(':').is_some_and(|(scheme, _)| !scheme.contains(['/', '?', '#']));
    !has_scheme && !url.starts_with(['/', '\\', '#'])
}

impl Base {
    /// A URL in the text, from the input's folder.
    pub fn join(&self, url: &str) -> String {
        let url = url.trim();
        if is_relative(url) { [&self.folder, url].concat() } else { url.into() }
    }

    /// Where the file lies that a URL names.
    pub fn of(&self, url: &str) -> Self {
        let joined = self.join(url);
        let path = joined.split(['?', '#']).next().filter(|path| !path.starts_with("data:")).unwrap_or_default();
        Self { folder: path[..path.rfind('/').map_or(0, |slash| slash + 1)].into(), ..self.clone() }
    }

    pub fn read(&self, url: &str) -> Result<Vec<u8>, String> {
        self.input.read(&self.join(url))
    }

    /// A path in a filter, as the host finds it from the page's folder.
    pub fn for_host(&self, path: &str) -> String {
        if !is_relative(path) {
            return path.into();
        }
        let joined = [&percent_decode_str(&self.folder).decode_utf8_lossy(), path].concat();
        if self.is_further { self.input.folder.join(joined).display().to_string() } else { joined }
    }
}

#[derive(Clone, Debug)]
pub struct Link {
    pub base: Base,
    /// As it was written.
    pub url: String,
}

/// Each `url()` of a page's styles. The style engine sees only their numbers, and so never opens one.
#[derive(Default)]
pub struct Links(Vec<Link>);

impl Links {
    pub fn add(&mut self, base: &Base, url: &str) -> String {
        self.0.push(Link { base: base.clone(), url: url.into() });
        format!("{SCHEME}{}", self.0.len() - 1)
    }

    pub fn get(&self, number: &str) -> Option<&Link> {
        self.0.get(number.strip_prefix(SCHEME)?.parse::<usize>().ok()?)
    }
}
