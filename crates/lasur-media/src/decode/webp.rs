//! Reads WebP, and the first frame of an animated one.
//!
//! `image-webp` reads the header. The pixels are left to libwebp, which is twice as fast.

use std::io::Cursor;
use std::time::Duration;

use image_webp::WebPDecoder;
use lasur_graph::{Depth, Image, Size};
use webpx::{DecoderConfig, DecodingError, Limits};

use super::{Decoder, Header, Opened, bytes_at, place_frame};
use crate::colour::{ColourSpace, Model};
use crate::error::Fault;
use crate::orientation::Orientation;

struct WebP<'a> {
    file: &'a [u8],
    /// The first frame's left, top, width and height.
    place: [u32; 4],
    /// That frame's coded pixels.
    coded: &'a [u8],
}

pub(super) fn open(file: &[u8]) -> Opened<'_> {
    let stated_length = bytes_at(file, 4).map_or(0, u32::from_le_bytes);
    if (file.len() as u64) < u64::from(stated_length) + 8 {
        return Err(Fault::cut_short());
    }
    let decoder = WebPDecoder::new(Cursor::new(file))?;
    let (width, height) = decoder.dimensions();
    let whole = [0, 0, width, height];
    let (place, coded) = if decoder.is_animated() {
        let first = frames(file).next().ok_or_else(|| Fault::new("it has no frames"))?;
        (first.place, first.coded)
    } else {
        (whole, file)
    };
    if place[0] + place[2] > width || place[1] + place[3] > height {
        return Err(Fault::new("its first frame lies outside the picture"));
    }
    let header = Header {
        size: Size::new(width, height)?,
        depth: Depth::Eight,
        has_alpha: decoder.has_alpha() || place != whole,
        colour: ColourSpace::from_icc(chunks(file, *b"ICCP").next(), Model::Rgb),
        orientation: Orientation::from_exif(chunks(file, *b"EXIF").next()),
    };
    Ok((header, Box::new(WebP { file, place, coded })))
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

struct Frame<'a> {
    place: [u32; 4],
    delay: Duration,
    coded: &'a [u8],
}

fn frames(file: &[u8]) -> impl Iterator<Item = Frame<'_>> {
    chunks(file, *b"ANMF").filter_map(|chunk| {
        let (fields, coded) = chunk.split_at_checked(16)?;
        let [left, top, width, height, delay] =
            [0, 3, 6, 9, 12].map(|at| u32::from_le_bytes([fields[at], fields[at + 1], fields[at + 2], 0]));
        Some(Frame {
            place: [2 * left, 2 * top, width + 1, height + 1],
            delay: Duration::from_millis(delay.into()),
            coded,
        })
    })
}

impl Decoder for WebP<'_> {
    fn read(&mut self, image: &mut Image) -> Result<(), Fault> {
        let [_, _, width, height] = self.place;
        let config = DecoderConfig::new().limits(Limits::none());
        let decoded = webpx::Decoder::new(self.coded)
            .and_then(|decoder| decoder.config(config).decode_rgba_into(image.bytes_mut(), 4 * width))
            .map_err(|error| match error.error() {
                webpx::Error::DecodeFailed(DecodingError::NotEnoughData) => Fault::cut_short(),
                other => Fault::new(other),
            })?;
        if decoded != (width, height) {
            return Err(Fault::new("its pixels do not have the size that it states"));
        }
        place_frame(image, self.place);
        Ok(())
    }

    fn delays(&mut self) -> Result<Vec<Duration>, Fault> {
        Ok(frames(self.file).map(|frame| frame.delay).collect())
    }
}
