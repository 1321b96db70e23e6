//! Reads BMP.

use std::io::Cursor;

use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;
use lasur_graph::{Depth, Image, Size};

use super::{Decoder, Header, Opened, bytes_at};
use crate::colour::{ColourSpace, Model};
use crate::error::Fault;
use crate::orientation::Orientation;
use crate::sample::expand_to_rgba;

struct Bmp<'a>(&'a [u8]);

pub(super) fn open(file: &[u8]) -> Opened<'_> {
    let decoder = BmpDecoder::new(Cursor::new(file))?;
    let (width, height) = decoder.dimensions();
    let header = Header {
        size: Size::new(width, height)?,
        depth: Depth::Eight,
        has_alpha: decoder.color_type().has_alpha(),
        colour: ColourSpace::from_icc(profile(file), Model::Rgb),
        orientation: Orientation::default(),
    };
    Ok((header, Box::new(Bmp(file))))
}

/// The profile that a version 5 header embeds.
fn profile(file: &[u8]) -> Option<&[u8]> {
    let header = file.get(14..)?;
    let field = |offset| bytes_at(header, offset).map(|bytes| u32::from_le_bytes(bytes) as usize);
    if field(0)? < 124 || bytes_at(header, 56)? != *b"DEBM" {
        return None;
    }
    let length = field(116)?;
    Some(header.get(field(112)?..).and_then(|rest| rest.get(..length)).unwrap_or_default())
}

impl Decoder for Bmp<'_> {
    fn read(&mut self, image: &mut Image) -> Result<(), Fault> {
        let decoder = BmpDecoder::new(Cursor::new(self.0))?;
        let channels = usize::from(decoder.color_type().channel_count());
        let length = image.size().pixels() * channels;
        decoder.read_image(&mut image.bytes_mut()[..length])?;
        expand_to_rgba(image, channels);
        Ok(())
    }
}
