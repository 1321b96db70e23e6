//! Reads WebP, and the first frame of an animated one.

use std::io::Cursor;
use std::time::Duration;

use image_webp::WebPDecoder;
use lasur_graph::{Depth, Image, Size};
use webpx::{DecoderConfig, DecodingError, Limits};

use super::{Decoder, Header, Opened, bytes_at};
use crate::colour::{ColourSpace, Model};
use crate::error::Fault;
use crate::orientation::Orientation;
use crate::sample::expand_to_rgba;

struct WebP<'a> {
    file: &'a [u8],
    /// Reads the container and animations. On a still picture, libwebp is twice as fast.
    decoder: WebPDecoder<Cursor<&'a [u8]>>,
}

pub(super) fn open(file: &[u8]) -> Opened<'_> {
    let stated_length = bytes_at(file, 4).map_or(0, u32::from_le_bytes);
    if (file.len() as u64) < u64::from(stated_length) + 8 {
        return Err(Fault::cut_short());
    }
    let decoder = WebPDecoder::new(Cursor::new(file))?;
    let (width, height) = decoder.dimensions();
    let header = Header {
        size: Size::new(width, height)?,
        depth: Depth::Eight,
        has_alpha: decoder.has_alpha(),
        colour: ColourSpace::from_icc(chunks(file, *b"ICCP").next(), Model::Rgb),
        orientation: Orientation::from_exif(chunks(file, *b"EXIF").next()),
    };
    Ok((header, Box::new(WebP { file, decoder })))
}

/// The contents of every RIFF chunk of one kind.
fn chunks(file: &[u8], wanted: [u8; 4]) -> impl Iterator<Item = &[u8]> {
    let mut rest = &file[12..];
    let all = std::iter::from_fn(move || {
        let (kind, length) = (bytes_at(rest, 0)?, u32::from_le_bytes(bytes_at(rest, 4)?) as usize);
        let (content, padded) = rest[8..].split_at_checked(length)?;
        rest = padded.get(length % 2..).unwrap_or_default();
        Some((kind, content))
    });
    all.filter_map(move |(kind, content)| (kind == wanted).then_some(content))
}

impl Decoder for WebP<'_> {
    fn read(&mut self, image: &mut Image) -> Result<(), Fault> {
        if self.decoder.is_animated() {
            let channels = if self.decoder.has_alpha() { 4 } else { 3 };
            let length = image.size().pixels() * channels;
            self.decoder.read_image(&mut image.bytes_mut()[..length])?;
            expand_to_rgba(image, channels);
            return Ok(());
        }
        let stride = 4 * image.size().width();
        let config = DecoderConfig::new().limits(Limits::none());
        let decoded = webpx::Decoder::new(self.file)
            .and_then(|decoder| decoder.config(config).decode_rgba_into(image.bytes_mut(), stride));
        decoded.map_err(|error| match error.error() {
            webpx::Error::DecodeFailed(DecodingError::NotEnoughData) => Fault::cut_short(),
            other => Fault::new(other),
        })?;
        Ok(())
    }

    fn delays(&mut self) -> Result<Vec<Duration>, Fault> {
        let milliseconds = |frame| Some(u32::from_le_bytes(bytes_at(frame, 12)?) & 0xff_ffff);
        Ok(chunks(self.file, *b"ANMF")
            .filter_map(milliseconds)
            .map(|delay| Duration::from_millis(delay.into()))
            .collect())
    }
}
