//! Reads PNG, and the frames of an APNG.

use std::io::Cursor;

use lasur_graph::{Depth, Image, Size};
use moxcms::{Chromaticity, ColorPrimaries};
use png::{BitDepth, BlendOp, ColorType, DisposeOp, Limits, ScaledFloat, Transformations};

use super::canvas::{Disposal, Patch};
use super::{Bytes, Frames, Header, Timeline, bytes_at};
use crate::colour::{ColourSpace, Model};
use crate::error::Fault;
use crate::orientation::Orientation;
use crate::rectangle::Rectangle;
use crate::sample::{expand_to_rgba, for_each_block};
use crate::{Plays, Seconds};

pub(super) struct Png<F: Bytes> {
    file: F,
    reader: png::Reader<Cursor<F>>,
}

pub(super) fn open<F: Bytes>(file: F) -> Result<(Header, Png<F>), Fault> {
    // The limit is on metadata and on one row.
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(file.clone()), Limits { bytes: 256 << 20 });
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
        orientation: Orientation::from_exif(chunks(file.as_ref(), *b"eXIf").next()),
    };
    Ok((header, Png { file, reader }))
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

impl<F: Bytes> Frames for Png<F> {
    fn read_patch(&mut self, image: &mut Image) -> Result<Patch, Fault> {
        let info = self.reader.info();
        // An animation may start with a picture that is only for programs that cannot play it.
        if info.animation_control.is_some() && info.frame_control.is_none() {
            self.reader.next_frame_info()?;
        }
        let frame = self.reader.next_frame(image.bytes_mut())?;
        if self.reader.info().interlaced && frame.width < image.size().width() {
            // The reader spaces interlaced rows as if they had the whole width.
            let stride = frame.line_size / frame.width as usize * image.size().width() as usize;
            for row in 1..frame.height as usize {
                image.bytes_mut().copy_within(row * stride..row * stride + frame.line_size, row * frame.line_size);
            }
        }
        if image.depth() == Depth::Sixteen {
            let samples: &mut [u16] = bytemuck::cast_slice_mut(image.words_mut());
            for_each_block(&mut samples[..frame.buffer_size() / 2], |samples| {
                samples.iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
            });
        }
        expand_to_rgba(image, frame.color_type.samples());
        let control = self.reader.info().frame_control.unwrap_or_default();
        Ok(Patch {
            place: Rectangle::new([control.x_offset, control.y_offset, frame.width, frame.height]),
            blends: control.blend_op == BlendOp::Over,
            disposal: match control.dispose_op {
                DisposeOp::None => Disposal::Keep,
                DisposeOp::Background => Disposal::Clear,
                DisposeOp::Previous => Disposal::Restore,
            },
        })
    }

    fn timeline(&self) -> Result<Timeline, Fault> {
        let Some(animation) = self.reader.info().animation_control else { return Ok(Timeline::default()) };
        let count = animation.num_frames as usize;
        let controls = || chunks(self.file.as_ref(), *b"fcTL").take(count);
        let delay = |control: &[u8]| {
            let field = |offset| bytes_at(control, offset).map(u16::from_be_bytes);
            let (count, per_second) = (field(20)?, field(22)?);
            Some(Seconds::new(count.into(), if per_second == 0 { 100 } else { per_second.into() }))
        };
        let delays: Vec<_> = controls().filter_map(delay).collect();
        Ok(Timeline {
            plays: Plays::from_count(animation.num_plays),
            uncovers: controls().take(count.saturating_sub(1)).any(|control| control.get(24) != Some(&0)),
            fault: (delays.len() < count).then(Fault::cut_short),
            delays,
        })
    }
}
