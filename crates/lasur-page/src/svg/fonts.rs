//! The fonts of a drawing's text: its own, the system's, and the bundled one. None is loaded until there is text.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use fontdb::{Database, FaceInfo, Family, Language, Query, Style, Weight};
use lasur_css::Entry;
use resvg::usvg::{Font, FontData, FontKey, FontResolver, FontdbResolver};

use crate::notes::Notes;
use crate::{BUNDLED_FAMILY, bundled_fonts, tokens};

/// For each generic family, the first of these that is installed. Any that is not stands for that one.
const SERIF: &[&str] = &["Times New Roman", "Times", "Liberation Serif", "DejaVu Serif", "Noto Serif", "Georgia"];
const SANS_SERIF: &[&str] =
    &["Arial", "Helvetica", "Liberation Sans", BUNDLED_FAMILY, "Verdana", "Tahoma", "system-ui"];
const MONOSPACE: &[&str] = &["DejaVu Sans Mono", "Menlo", "Consolas", "Liberation Mono", "Courier New", "Courier"];

static INSTALLED: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::new();
    for font in bundled_fonts() {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(font)));
    }
    fonts.load_system_fonts();
    let [serif, sans_serif, monospace] = [SERIF, SANS_SERIF, MONOSPACE].map(|names| {
        let has = |name: &str| fonts.query(&Query { families: &[Family::Name(name)], ..Query::default() }).is_some();
        let (present, missing): (Vec<&str>, Vec<&str>) = names.iter().partition(|name| has(name));
        let chosen = present.first().copied().unwrap_or(BUNDLED_FAMILY);
        let faces =
            Vec::from_iter(fonts.faces().filter(|face| face.families.iter().any(|name| name.0 == chosen)).cloned());
        for face in faces.into_iter().filter(|_| !missing.is_empty()) {
            fonts.push_face_info(FaceInfo { families: missing.iter().map(|name| named(name)).collect(), ..face });
        }
        chosen
    });
    fonts.set_serif_family(serif);
    fonts.set_sans_serif_family(sans_serif);
    fonts.set_cursive_family(sans_serif);
    fonts.set_fantasy_family(sans_serif);
    fonts.set_monospace_family(monospace);
    fonts.into()
});

fn named(name: &str) -> (String, Language) {
    (name.into(), Language::English_UnitedStates)
}

/// An `@font-face` rule.
pub struct Face {
    family: String,
    urls: Vec<String>,
    weight: Option<Weight>,
    style: Option<Style>,
}

impl Face {
    pub fn new(text: &str, entries: &[Entry]) -> Option<Self> {
        let (mut family, mut urls, mut weight, mut style) = (None, Vec::new(), None, None);
        for entry in entries {
            let Entry::Declaration { name, value, .. } = entry else { continue };
            let (value, parts) = (&text[value.clone()], tokens::split(&text[value.clone()]));
            match &name[..] {
                "font-family" => family = parts.iter().map(|part| tokens::string(part.1)).collect::<Option<Vec<_>>>(),
                "src" => urls = parts.iter().filter_map(tokens::path).collect(),
                "font-weight" => {
                    weight = if value == "bold" { Some(Weight::BOLD) } else { value.parse().ok().map(Weight) }
                }
                "font-style" => style = Some(if value == "normal" { Style::Normal } else { Style::Italic }),
                _ => {}
            }
        }
        Some(Self { family: family?.join(" "), urls, weight, style })
    }

    fn load(&self, file: Vec<u8>) -> Result<FaceInfo, String> {
        let unpacked = match file.get(..4) {
            Some(b"wOFF") => wuff::decompress_woff1(&file).ok(),
            Some(b"wOF2") => wuff::decompress_woff2(&file).ok(),
            _ => Some(file),
        };
        let mut alone = Database::new();
        alone.load_font_data(unpacked.unwrap_or_default());
        let face = alone.faces().next().cloned().ok_or("it is not a font")?;
        let (weight, style) = (self.weight.unwrap_or(face.weight), self.style.unwrap_or(face.style));
        Ok(FaceInfo { families: vec![named(&self.family)], weight, style, ..face })
    }
}

/// A drawing's own faces.
pub struct Fonts(Vec<FaceInfo>);

impl Fonts {
    pub fn new(faces: &[Face], read: impl Fn(&str) -> Result<Vec<u8>, String>, notes: &mut Notes) -> Self {
        let first_sound = |face: &Face| {
            let mut failure = None;
            let mut load = |url| read(url).and_then(|file| face.load(file)).map_err(|cause| failure = Some(cause)).ok();
            let loaded = face.urls.iter().find_map(|url| load(url));
            failure
                .filter(|_| loaded.is_none())
                .inspect(|cause| notes.add(format!("the font `{}` ({cause})", face.family)));
            loaded
        };
        Self(faces.iter().filter_map(first_sound).collect())
    }

    pub fn resolver(&self) -> Resolver {
        let own = self.0.clone();
        let load = move || {
            let mut fonts = INSTALLED.clone();
            let is_replaced =
                |face: &&FaceInfo| own.iter().any(|own| face.families.iter().any(|name| name.0 == own.families[0].0));
            for replaced in INSTALLED.faces().filter(is_replaced) {
                Arc::make_mut(&mut fonts).remove_face(replaced.id);
            }
            own.into_iter().for_each(|face| _ = Arc::make_mut(&mut fonts).push_face_info(face));
            fonts
        };
        Resolver { fonts: FontdbResolver::new(load), lacking: Mutex::default() }
    }
}

/// Chooses fonts, and remembers the characters that none has.
pub struct Resolver {
    fonts: FontdbResolver,
    lacking: Mutex<BTreeSet<char>>,
}

impl Resolver {
    pub fn lacking(self) -> String {
        self.lacking.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }
}

impl FontResolver for Resolver {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        self.fonts.select_font(font)
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        let found = self.fonts.select_fallback(character, font, used);
        self.lacking.lock().unwrap_or_else(PoisonError::into_inner).extend(found.is_none().then_some(character));
        found
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.fonts.load(key)
    }
}
