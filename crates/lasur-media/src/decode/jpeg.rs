//! Reads JPEG.

use lasur_graph::{Depth, Image, Size};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace as Channels;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Decoder, Header, Opened};
use crate::colour::{ColourSpace, Model};
use crate::error::Fault;
use crate::orientation::Orientation;
use crate::sample::{expand_to_rgba, for_each_block};

const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

struct Jpeg<'a> {
    file: &'a [u8],
    decoder: JpegDecoder<ZCursor<&'a [u8]>>,
    output: Channels,
}

fn fault(error: DecodeErrors) -> Fault {
    match error {
        DecodeErrors::ExhaustedData | DecodeErrors::IoErrors(_) => Fault::cut_short(),
        other => Fault::new(other),
    }
}

pub(super) fn open(file: &[u8]) -> Opened<'_> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    // Cameras and editors leave stray bytes between the headers, which do no harm.
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options.set_strict_mode(false));
    decoder.decode_headers().map_err(fault)?;
    let (model, output) = match decoder.input_colorspace() {
        Some(Channels::Luma) => (Model::Grey, Channels::RGBA),
        Some(Channels::YCbCr) => (Model::Rgb, Channels::RGBA),
        Some(Channels::RGB) => (Model::Rgb, Channels::RGB),
        Some(Channels::CMYK | Channels::YCCK) => (Model::Cmyk, Channels::CMYK),
        _ => return Err(Fault::new("its channels are not grey, RGB or CMYK")),
    };
    // In the pixels, though, a lenient decoder would paint what is missing grey.
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(output));
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let header = Header {
        size: Size::new(width as u32, height as u32)?,
        depth: Depth::Eight,
        has_alpha: false,
        colour: ColourSpace::from_icc(decoder.icc_profile().as_deref(), model),
        orientation: Orientation::from_exif(decoder.exif().map(Vec::as_slice)),
    };
    Ok((header, Box::new(Jpeg { file, decoder, output })))
}

impl Decoder for Jpeg<'_> {
    fn read(&mut self, image: &mut Image) -> Result<(), Fault> {
        let channels = self.output.num_components();
        let length = image.size().pixels() * channels;
        if let Err(error) = self.decoder.decode_into(&mut image.bytes_mut()[..length]) {
            // Some programs leave out the end marker. In a single scan, it still shows if pixels are missing too.
            if self.file.ends_with(&END_OF_IMAGE) || self.decoder.buffers_all_coefficients() != Some(false) {
                return Err(fault(error));
            }
            return open(&[self.file, &END_OF_IMAGE].concat())?.1.read(image);
        }
        expand_to_rgba(image, channels);
        if self.output == Channels::CMYK {
            // Adobe stores no ink as 255. Browsers take every CMYK JPEG to do so, whether it is marked or not.
            for_each_block(image.words_mut(), |pixels| pixels.iter_mut().for_each(|pixel| *pixel = !*pixel));
        }
        Ok(())
    }
}
