//! The images of a page, at whatever size they are shown.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use lasur_css::Function;
use lasur_graph::{Image, Rect, Size};
use lasur_media::Fit;
use peniko::ImageAlphaType;
use vello_cpu::{PixelMetadata, Pixmap};

use crate::notes::Notes;
use crate::{Document, Error, Host, Input, Kind, View};

/// How many sizes of each picture are kept.
const KEPT_SIZES: usize = 4;

enum Content {
    Pixels(Image),
    Drawing(Arc<dyn Document>),
}

struct Shared {
    content: Content,
    /// Whether it has a shader, which may read the time.
    is_live: bool,
    sizes: Mutex<Vec<(Size, Arc<Pixmap>)>>,
}

/// A decoded image or an SVG. It equals only its own clones.
#[derive(Clone)]
pub struct Picture(Arc<Shared>);

/// The filters in a page's SVGs, and the texts that they name.
#[derive(Default)]
pub struct Needs {
    pub functions: Vec<Function>,
    pub texts: Vec<(String, String)>,
}

impl Picture {
    /// Reads a file, which is known by its content.
    pub fn read(input: Input, needs: &mut Needs, notes: &mut Notes) -> Result<Self, Error> {
        let Ok(info) = lasur_media::probe(&input.bytes) else {
            let is_markup = input.bytes.iter().take(1024).any(|&byte| byte == b'<') || input.name.ends_with(".svgz");
            return if is_markup { Self::drawing(input, needs, notes) } else { Self::pixels(&input) };
        };
        if info.frames > 1 {
            notes.add(format!("all but the first frame of `{}`", input.name));
        }
        Self::pixels(&input)
    }

    fn pixels(input: &Input) -> Result<Self, Error> {
        Ok(Self::new(Content::Pixels(lasur_media::decode(&input.bytes)?), false))
    }

    pub fn drawing(input: Input, needs: &mut Needs, notes: &mut Notes) -> Result<Self, Error> {
        let document = crate::open(Kind::Svg, input)?;
        let staged = document.clone().stage(&view(&*document, Size::new(1, 1)?))?;
        staged.warnings().iter().for_each(|warning| notes.add(format!("part of an SVG ({})", warning.message)));
        let functions = staged.functions();
        let is_live = functions.iter().any(|function| matches!(function, Function::Custom(_)));
        needs.functions.extend(functions);
        needs.texts.extend(staged.texts());
        Ok(Self::new(Content::Drawing(document), is_live))
    }

    fn new(content: Content, is_live: bool) -> Self {
        Self(Arc::new(Shared { content, is_live, sizes: Mutex::default() }))
    }

    /// In CSS pixels.
    pub fn size(&self) -> kurbo::Size {
        let [width, height] = match &self.0.content {
            Content::Pixels(image) => image.size().sides().map(f64::from),
            Content::Drawing(document) => document.size().map(f64::from),
        };
        kurbo::Size::new(width, height)
    }

    pub fn is_live(&self) -> bool {
        self.0.is_live
    }

    /// Its pixels, for showing at a size. An image is never enlarged here.
    pub fn pixmap(&self, mut size: Size, host: &mut dyn Host) -> Result<Arc<Pixmap>, Error> {
        if let Content::Pixels(image) = &self.0.content {
            size = Size::new(size.width().min(image.size().width()), size.height().min(image.size().height()))?;
        }
        let sizes = || self.0.sizes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, pixmap)) = sizes().iter().find(|(known, _)| *known == size && !self.is_live()) {
            return Ok(pixmap.clone());
        }
        let image = match &self.0.content {
            Content::Pixels(image) => lasur_media::resize(image, size, Fit::Fill),
            Content::Drawing(document) => {
                let node = document.clone().stage(&view(&**document, size))?.draw(host)?;
                host.render(node, Rect::of(size))?
            }
        };
        let bytes = match image.depth() {
            lasur_graph::Depth::Eight => image.bytes().to_vec(),
            _ => Image::from_fn(size, |x, y| image.pixel(x, y)).bytes().to_vec(),
        };
        let [width, height] = size.sides().map(|side| side as u16);
        let pixmap =
            Arc::new(Pixmap::from_parts(bytes, width, height, PixelMetadata::new(ImageAlphaType::Alpha, true)));
        let mut sizes = sizes();
        sizes.truncate(KEPT_SIZES - 1);
        sizes.insert(0, (size, pixmap.clone()));
        Ok(pixmap)
    }
}

fn view(document: &dyn Document, size: Size) -> View {
    let scale = size.width() as f32 / document.size()[0];
    View::new(size, scale)
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Picture({})", self.size())
    }
}
