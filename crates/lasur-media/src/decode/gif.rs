//! Reads the frames of a GIF.

use gif::{ColorOutput, DecodeOptions, DecodingError, DisposalMethod, Repeat};
use lasur_graph::{Depth, Image, Size};

use super::canvas::{Disposal, Patch};
use super::{Frames, Header, Timeline, check_claim};
use crate::colour::{ColourSpace, Model};
use crate::error::Fault;
use crate::input::{Input, Reader};
use crate::orientation::Orientation;
use crate::rectangle::Rectangle;
use crate::{Plays, Seconds};

/// The most pixels that a byte can stand for.
pub(super) const PIXELS_PER_BYTE: usize = 4096;

pub(super) struct Gif<'a> {
    file: Input<'a>,
    decoder: gif::Decoder<Box<dyn Reader + 'a>>,
    /// The first frame, while the decoder stands before its pixels.
    first: Option<Patch>,
}

fn patch(frame: &gif::Frame<'_>) -> Patch {
    Patch {
        place: Rectangle::new([frame.left, frame.top, frame.width, frame.height].map(u32::from)),
        blends: true,
        disposal: match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
            DisposalMethod::Background => Disposal::Clear,
            DisposalMethod::Previous => Disposal::Restore,
        },
    }
}

fn fault(error: DecodingError) -> Fault {
    if matches!(error, DecodingError::UnexpectedEof) { Fault::cut_short() } else { error.into() }
}

fn options() -> DecodeOptions {
    let mut options = DecodeOptions::new();
    options.allow_unknown_blocks(true);
    options
}

/// Passes over the pixels.
fn scan<'a>(file: &Input<'a>) -> Result<gif::Decoder<Box<dyn Reader + 'a>>, Fault> {
    let mut options = options();
    options.skip_frame_decoding(true);
    options.read_info(file.reader()).map_err(fault)
}

pub(super) fn is_animated(file: &Input<'_>) -> bool {
    scan(file).is_ok_and(|mut decoder| (0..2).all(|_| matches!(decoder.next_frame_info(), Ok(Some(_)))))
}

pub(super) fn open<'a>(file: &Input<'a>) -> Result<(Header, Gif<'a>), Fault> {
    let mut options = options();
    options.set_color_output(ColorOutput::RGBA);
    let mut decoder = options.read_info(file.reader()).map_err(fault)?;
    let frame = decoder.next_frame_info().map_err(fault)?.ok_or_else(|| Fault::new("it has no frames"))?;
    let first = Some(patch(frame));
    let [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map(u32::from);
    let has_clear_colour = frame.transparent.is_some();
    // As in browsers, the screen grows to hold the first frame.
    let size = Size::new((left + width).max(decoder.width().into()), (top + height).max(decoder.height().into()))?;
    let header = Header {
        size,
        depth: Depth::Eight,
        has_alpha: has_clear_colour || Size::new(width, height)? != size,
        colour: ColourSpace::from_icc(decoder.icc_profile(), Model::Rgb),
        orientation: Orientation::default(),
    };
    Ok((header, Gif { file: file.clone(), decoder, first }))
}

impl Frames for Gif<'_> {
    fn read_patch(&mut self, image: &mut Image) -> Result<Patch, Fault> {
        let mut patch = match self.first.take() {
            Some(first) => first,
            None => patch(self.decoder.next_frame_info().map_err(fault)?.ok_or_else(Fault::cut_short)?),
        };
        let stated = patch.place;
        patch.place = stated.clipped_to(image.size());
        if patch.place.pixels() == 0 {
            return Ok(patch);
        }
        if patch.place == stated {
            self.decoder.read_into_buffer(image.bytes_mut()).map_err(fault)?;
            return Ok(patch);
        }
        // As in browsers, what lies off the screen is cut off.
        let size = Size::new(stated.width as u32, stated.height as u32)?;
        check_claim(size, self.file.len(), PIXELS_PER_BYTE)?;
        let mut whole = Image::new(size, Depth::Eight);
        self.decoder.read_into_buffer(whole.bytes_mut()).map_err(fault)?;
        let visible = Rectangle { left: 0, top: 0, ..patch.place }.crop(&whole);
        image.words_mut()[..patch.place.pixels()].copy_from_slice(visible.words());
        Ok(patch)
    }

    fn timeline(&self) -> Result<Timeline, Fault> {
        let (file, mut decoder) = (&self.file, scan(&self.file)?);
        let plays = match decoder.repeat() {
            Repeat::Infinite => Plays::Forever,
            Repeat::Finite(repeats) => Plays::from_count(u32::from(repeats) + 1),
        };
        let mut timeline = Timeline { plays, ..Timeline::default() };
        let mut disposal = Disposal::Keep;
        timeline.fault = loop {
            match decoder.next_frame_info() {
                Ok(Some(frame)) => {
                    timeline.delays.push(Seconds::new(frame.delay.into(), 100));
                    timeline.uncovers |= disposal != Disposal::Keep;
                    disposal = patch(frame).disposal;
                }
                Ok(None) => break None,
                // Many GIFs lack their trailer, and stop at the zero that ends a frame.
                Err(DecodingError::UnexpectedEof) if *file.bytes(file.len() - 1..file.len())? == [0] => break None,
                Err(error) => break Some(fault(error)),
            }
        };
        Ok(timeline)
    }
}
