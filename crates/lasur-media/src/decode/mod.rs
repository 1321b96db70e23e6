//! From a file's bytes to an upright sRGB picture. Each format gives a header and its samples; the rest is shared.

mod bmp;
mod gif;
mod jpeg;
mod png;
mod tiff;
mod webp;

use std::time::Duration;

use lasur_graph::{Depth, Image, Size};

use crate::colour::ColourSpace;
use crate::error::Fault;
use crate::orientation::Orientation;
use crate::sniff::sniff;
use crate::{Error, InputFormat};

/// A file of any length may describe a picture of this many pixels.
const PIXELS_ON_TRUST: usize = 32_000_000;

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// Its format, by content.
    pub format: InputFormat,
    /// Its size when upright.
    pub size: Size,
    /// The depth that it decodes to.
    pub depth: Depth,
    /// Whether it can have transparent pixels.
    pub has_alpha: bool,
    /// Its colour space, for people to read: "sRGB", "CMYK", or the name of its profile.
    pub colour_space: String,
    /// The frames of its animation, or 1.
    pub frames: u32,
    /// How long its animation takes to play once.
    pub duration: Option<Duration>,
    /// What decoding cannot honour, such as a damaged profile. These should be shown to the user.
    pub warnings: Vec<String>,
}

/// Decodes an image, or the first frame of an animation, to upright sRGB.
pub fn decode(file: &[u8]) -> Result<Image, Error> {
    let format = sniff(file)?;
    let read = || {
        let (header, mut decoder) = open(file, format)?;
        let mut image = Image::new(header.size, header.depth);
        decoder.read(&mut image)?;
        header.colour.convert_to_srgb(&mut image)?;
        decoder.finish(&mut image);
        drop(decoder);
        Ok(header.orientation.apply(image))
    };
    read().map_err(|fault: Fault| fault.reading(format))
}

/// Describes an image without decoding its pixels.
pub fn probe(file: &[u8]) -> Result<Info, Error> {
    let format = sniff(file)?;
    let (header, mut decoder) = open(file, format).map_err(|fault| fault.reading(format))?;
    let delays = decoder.delays().map_err(|fault| fault.reading(format))?;
    Ok(Info {
        format,
        size: header.orientation.upright_size(header.size),
        depth: header.depth,
        has_alpha: header.has_alpha,
        colour_space: header.colour.name,
        frames: delays.len().max(1) as u32,
        duration: (delays.len() > 1).then(|| delays.into_iter().map(as_played).sum()),
        warnings: header.colour.warning.into_iter().chain(decoder.warning().map(String::from)).collect(),
    })
}

/// Browsers stretch the shortest delays, and animations are made to suit them.
fn as_played(delay: Duration) -> Duration {
    if delay <= Duration::from_millis(10) { Duration::from_millis(100) } else { delay }
}

/// What is known before any pixel is decoded.
struct Header {
    /// As stored.
    size: Size,
    depth: Depth,
    has_alpha: bool,
    colour: ColourSpace,
    orientation: Orientation,
}

/// A file whose header has been read.
trait Decoder {
    /// Fills a transparent picture of the header's size and depth with samples in the header's colour space.
    fn read(&mut self, image: &mut Image) -> Result<(), Fault>;

    /// Runs once the colours are sRGB.
    fn finish(&mut self, _image: &mut Image) {}

    /// What the file holds that is not read.
    fn warning(&self) -> Option<&'static str> {
        None
    }

    /// The stated delay of each frame. A still picture may give none.
    fn delays(&mut self) -> Result<Vec<Duration>, Fault> {
        Ok(Vec::new())
    }
}

type Opened<'a> = Result<(Header, Box<dyn Decoder + 'a>), Fault>;

fn open(file: &[u8], format: InputFormat) -> Opened<'_> {
    // The number is how many pixels a byte can stand for: by the coding for the first three, and well above
    // what encoders make of a blank picture for the others, whose coding sets no bound.
    let ((header, decoder), pixels_per_byte) = match format {
        InputFormat::Jpeg => (jpeg::open(file)?, 1024),
        InputFormat::Png => (png::open(file)?, 8 * 1032),
        InputFormat::Gif => (gif::open(file)?, 4096),
        InputFormat::WebP => (webp::open(file)?, 1 << 16),
        InputFormat::Tiff => (tiff::open(file)?, 1 << 17),
        InputFormat::Bmp => (bmp::open(file)?, 4096),
    };
    if header.size.pixels() > PIXELS_ON_TRUST.max(file.len().saturating_mul(pixels_per_byte)) {
        let (size, length) = (header.size, file.len());
        return Err(Fault::new(format!("it claims a picture of {size}, but has only {length} bytes")));
    }
    Ok((header, decoder))
}

/// The `N` bytes at an offset.
fn bytes_at<const N: usize>(file: &[u8], offset: usize) -> Option<[u8; N]> {
    file.get(offset..)?.first_chunk().copied()
}

/// Moves a frame from the start of the picture to its left, top, width and height, and clears the rest.
fn place_frame(image: &mut Image, place: [u32; 4]) {
    let (stride, words) = (image.size().width() as usize, image.depth().words());
    let [left, top, width, height] = place.map(|length| length as usize);
    if width * height == image.size().pixels() {
        return;
    }
    let pixels = image.words_mut();
    let mut done = pixels.len();
    for row in (0..height).rev() {
        let (from, to, length) = (row * width * words, ((top + row) * stride + left) * words, width * words);
        pixels.copy_within(from..from + length, to);
        pixels[to + length..done].fill(0);
        done = to;
    }
    pixels[..done].fill(0);
}
