//! Reads PNG, and the first frame of an APNG.

use std::io::Cursor;
use std::time::Duration;

use lasur_graph::{Depth, Image, Size};
use moxcms::{Chromaticity, ColorPrimaries};
use png::{BitDepth, ColorType, Limits, ScaledFloat, Transformations};

use super::{Decoder, Header, Opened, bytes_at, place_frame};
use crate::colour::{ColourSpace, Model};
use crate::error::Fault;
use crate::orientation::Orientation;
use crate::sample::{expand_to_rgba, for_each_block};

struct Png<'a> {
    file: &'a [u8],
    reader: png::Reader<Cursor<&'a [u8]>>,
}

pub(super) fn open(file: &[u8]) -> Opened<'_> {
    // The limit is on metadata and on one row.
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(file), Limits { bytes: 256 << 20 });
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info()?.size();
    let size = Size::new(width, height)?;
    let reader = decoder.read_info()?;
    let (channels, bits) = reader.output_color_type();
    let header = Header {
        size,
        depth: if bits == BitDepth::Sixteen { Depth::Sixteen } else { Depth::Eight },
        has_alpha: matches!(channels, ColorType::GrayscaleAlpha | ColorType::Rgba),
        colour: colour_space(reader.info(), if channels.samples() < 3 { Model::Grey } else { Model::Rgb }),
        // This chunk may follow the pixels, where the reader has not yet been.
        orientation: Orientation::from_exif(chunks(file, *b"eXIf").next()),
    };
    Ok((header, Box::new(Png { file, reader })))
}

/// The contents of every chunk of one kind.
fn chunks(file: &[u8], wanted: [u8; 4]) -> impl Iterator<Item = &[u8]> {
    let mut rest = file.get(8..).unwrap_or_default();
    let all = std::iter::from_fn(move || {
        let (length, kind) = (u32::from_be_bytes(bytes_at(rest, 0)?), bytes_at(rest, 4)?);
        let (content, after) = rest[8..].split_at_checked(length as usize)?;
        rest = after.get(4..)?;
        (kind != *b"IEND").then_some((kind, content))
    });
    all.filter(move |(kind, _)| *kind == wanted).map(|(_, content)| content)
}

/// The first that is usable of `cICP`, `iCCP`, `sRGB`, and `gAMA` with `cHRM`.
fn colour_space(info: &png::Info<'_>, model: Model) -> ColourSpace {
    let older = || {
        let oldest = info.srgb.is_none().then(|| from_gamma(info)).flatten();
        ColourSpace::from_icc_or(info.icc_profile.as_deref(), model, oldest.unwrap_or(ColourSpace::untagged(model)))
    };
    let Some(codes) = info.coding_independent_code_points else { return older() };
    let brightest = info.content_light_level.map(|level| level.max_content_light_level);
    let display = info.mastering_display_color_volume.map(|display| display.max_luminance);
    let peak = [brightest, display].into_iter().flatten().find(|&level| level > 0).map(|level| level as f32 / 10_000.0);
    ColourSpace::from_cicp(codes.color_primaries, codes.transfer_function, peak)
        .filter(|_| codes.is_video_full_range_image)
        .unwrap_or_else(|| older().ignoring("the cICP chunk has a narrow range or unknown codes"))
}

/// As in Chromium, `cHRM` counts only beside `gAMA`, and a `gAMA` alone that is near 1/2.2 means sRGB.
fn from_gamma(info: &png::Info<'_>) -> Option<ColourSpace> {
    let encoding = info.gama_chunk?.into_value();
    if encoding == 0.0 || info.chrm_chunk.is_none() && (encoding * 2.2 - 1.0).abs() < 0.05 {
        return None;
    }
    let point = |(x, y): (ScaledFloat, ScaledFloat)| Chromaticity::new(x.into_value(), y.into_value());
    let chromaticities = info.chrm_chunk.map(|chunk| {
        let primaries = ColorPrimaries { red: point(chunk.red), green: point(chunk.green), blue: point(chunk.blue) };
        (point(chunk.white).to_xyyb(), primaries)
    });
    ColourSpace::from_gamma(1.0 / encoding, chromaticities)
}

impl Decoder for Png<'_> {
    fn read(&mut self, image: &mut Image) -> Result<(), Fault> {
        let info = self.reader.info();
        // An animation may start with a picture that is only for programs that cannot play it.
        if info.animation_control.is_some() && info.frame_control.is_none() {
            self.reader.next_frame_info()?;
        }
        let frame = self.reader.next_frame(image.bytes_mut())?;
        if image.depth() == Depth::Sixteen {
            let samples: &mut [u16] = bytemuck::cast_slice_mut(image.words_mut());
            for_each_block(&mut samples[..frame.buffer_size() / 2], |samples| {
                samples.iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
            });
        }
        expand_to_rgba(image, frame.color_type.samples());
        if let Some(place) = self.reader.info().frame_control {
            place_frame(image, [place.x_offset, place.y_offset, place.width, place.height]);
        }
        Ok(())
    }

    fn delays(&mut self) -> Result<Vec<Duration>, Fault> {
        let delay = |control: &[u8]| {
            let field = |offset| bytes_at(control, offset).map(u16::from_be_bytes);
            let (count, per_second) = (field(20)?, field(22)?);
            Some(Duration::from_secs(count.into()) / if per_second == 0 { 100 } else { per_second.into() })
        };
        Ok(chunks(self.file, *b"fcTL").filter_map(delay).collect())
    }
}
