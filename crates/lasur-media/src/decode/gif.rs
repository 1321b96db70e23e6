//! Reads the first frame of a GIF.

use std::time::Duration;

use gif::{ColorOutput, DecodeOptions, DecodingError};
use lasur_graph::{Depth, Image, Size};

use super::{Decoder, Header, Opened, place_frame};
use crate::colour::{ColourSpace, Model};
use crate::error::Fault;
use crate::orientation::Orientation;

struct Gif<'a> {
    file: &'a [u8],
    /// Stands before the pixels of the first frame.
    decoder: gif::Decoder<&'a [u8]>,
    place: [u32; 4],
}

fn fault(error: DecodingError) -> Fault {
    if matches!(error, DecodingError::UnexpectedEof) { Fault::cut_short() } else { error.into() }
}

fn options() -> DecodeOptions {
    let mut options = DecodeOptions::new();
    options.allow_unknown_blocks(true);
    options
}

pub(super) fn open(file: &[u8]) -> Opened<'_> {
    let mut options = options();
    options.set_color_output(ColorOutput::RGBA);
    let mut decoder = options.read_info(file).map_err(fault)?;
    let frame = decoder.next_frame_info().map_err(fault)?.ok_or_else(|| Fault::new("it has no frames"))?;
    let place @ [left, top, width, height] = [frame.left, frame.top, frame.width, frame.height].map(u32::from);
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
    Ok((header, Box::new(Gif { file, decoder, place })))
}

impl Decoder for Gif<'_> {
    fn read(&mut self, image: &mut Image) -> Result<(), Fault> {
        let length = self.decoder.buffer_size();
        self.decoder.read_into_buffer(&mut image.bytes_mut()[..length]).map_err(fault)?;
        place_frame(image, self.place);
        Ok(())
    }

    fn delays(&mut self) -> Result<Vec<Duration>, Fault> {
        let mut options = options();
        options.skip_frame_decoding(true);
        let mut decoder = options.read_info(self.file).map_err(fault)?;
        let mut delays = Vec::new();
        // Many GIFs lack their trailer. Like a browser, play the frames that are there.
        while let Ok(Some(frame)) = decoder.next_frame_info() {
            delays.push(Duration::from_millis(10 * u64::from(frame.delay)));
        }
        Ok(delays)
    }
}
