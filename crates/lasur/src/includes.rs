//! Reads a shader's text, and that of the files it includes.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lasur_diagnostic::SourceText;
use lasur_glsl::MAX_SOURCE_BYTES;

use crate::Access;
use crate::access::{Place, local_path};
use crate::error::cause;

/// Reads UTF-8, or UTF-16 with a byte order mark, and stops soon after the limit.
pub(crate) fn read_text(reader: impl Read) -> Result<String, String> {
    let mut bytes = Vec::new();
    let most_in_utf16 = 2 * (MAX_SOURCE_BYTES as u64 + 2);
    reader.take(most_in_utf16).read_to_end(&mut bytes).map_err(|error| cause(&error))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.len() > MAX_SOURCE_BYTES {
        return Err(format!("it is past the limit of {} MB of shader source", MAX_SOURCE_BYTES >> 20));
    }
    Ok(text.into_owned())
}

/// The files of one shader.
pub(crate) struct Includes<'a> {
    access: &'a Access,
    main: (Arc<SourceText>, Option<&'a Place>),
    texts: HashMap<Place, Arc<SourceText>>,
    /// By the name of each text.
    folders: HashMap<String, PathBuf>,
}

impl<'a> Includes<'a> {
    pub fn new(access: &'a Access, text: Arc<SourceText>, place: Option<&'a Place>) -> Self {
        Self { access, main: (text, place), texts: HashMap::new(), folders: HashMap::new() }
    }
}

impl lasur_glsl::Includes for Includes<'_> {
    fn load(&mut self, path: &str, includer: &SourceText) -> Result<Arc<SourceText>, String> {
        let (main, main_place) = &self.main;
        let real_main = main_place.map(Place::resolved);
        let home = main_place.map(Place::folder);
        let base = self.folders.get(&includer.name).map(PathBuf::as_path).or(home).unwrap_or(Path::new(""));
        let place = self.access.find(local_path(&path.replace('\\', "/"))?, base, home)?;
        if Some(&place) == real_main.as_ref() {
            return Ok(main.clone());
        }
        if let Some(text) = self.texts.get(&place) {
            return Ok(text.clone());
        }
        let text = read_text(self.access.open(&place).map_err(|error| cause(&error))?)?;
        let working = Path::new(".").canonicalize().unwrap_or_default();
        let name = place.path().strip_prefix(working).unwrap_or(place.path()).display().to_string();
        let text = SourceText::new(&name, text);
        self.folders.insert(name, place.folder().into());
        self.texts.insert(place, text.clone());
        Ok(text)
    }
}
