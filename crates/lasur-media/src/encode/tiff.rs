//! Writes TIFF, deflated after the horizontal predictor.

use std::io::{self, BufReader, Seek, Write};
use std::ops::Range;

use lasur_graph::{Depth, Image};
use tempfile::SpooledTempFile;
use tiff::encoder::{Rational, TiffEncoder};
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation, Predictor, ResolutionUnit, Tag};

use super::deflate::{Piece, deflate};
use super::spool::spooling;
use super::{in_strips, packed_rows, strip_rows};
use crate::error::Fault;

/// A longer file waits on disk.
const BYTES_IN_MEMORY: usize = 8 << 20;

pub(super) fn write(image: &Image, writer: &mut dyn Write) -> Result<(), Fault> {
    // The header points at a directory that follows the strips, and `writer` cannot seek, so the file is made first.
    let mut file = SpooledTempFile::new(BYTES_IN_MEMORY);
    make(image, &mut file).map_err(|fault| if let Fault::Io(error) = fault { spooling(error) } else { fault })?;
    file.rewind().map_err(spooling)?;
    io::copy(&mut BufReader::with_capacity(1 << 16, file), writer)?;
    Ok(())
}

fn make(image: &Image, file: &mut SpooledTempFile) -> Result<(), Fault> {
    let has_alpha = !image.is_opaque();
    let channels = 3 + usize::from(has_alpha);
    let mut encoder = TiffEncoder::new(file)?;
    let mut directory = encoder.image_directory()?;
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    let code = |rows: Range<usize>| {
        let differences: Vec<_> =
            rows.map(|y| differences(&packed_rows(image, y..y + 1, has_alpha), image.depth(), channels)).collect();
        deflate(&differences.concat(), Piece::Whole)
    };
    in_strips(image, strip_rows(image), code, |strip| {
        let offset = directory.write_data(strip.as_slice())?;
        offsets.push(u32::try_from(offset).map_err(|_| Fault::new("the file would pass 4 GB"))?);
        lengths.push(strip.len() as u32);
        Ok(())
    })?;
    directory.write_tag(Tag::ImageWidth, image.size().width())?;
    directory.write_tag(Tag::ImageLength, image.size().height())?;
    directory.write_tag(Tag::BitsPerSample, &[8 * image.depth().words() as u16; 4][..channels])?;
    directory.write_tag(Tag::Compression, CompressionMethod::Deflate.to_u16())?;
    directory.write_tag(Tag::PhotometricInterpretation, PhotometricInterpretation::RGB.to_u16())?;
    directory.write_tag(Tag::StripOffsets, offsets.as_slice())?;
    directory.write_tag(Tag::SamplesPerPixel, channels as u16)?;
    directory.write_tag(Tag::RowsPerStrip, strip_rows(image) as u32)?;
    directory.write_tag(Tag::StripByteCounts, lengths.as_slice())?;
    for tag in [Tag::XResolution, Tag::YResolution] {
        directory.write_tag(tag, Rational { n: 72, d: 1 })?;
    }
    directory.write_tag(Tag::ResolutionUnit, ResolutionUnit::Inch.to_u16())?;
    directory.write_tag(Tag::Predictor, Predictor::Horizontal.to_u16())?;
    if has_alpha {
        directory.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
    }
    Ok(directory.finish()?)
}

/// A row with each sample less the one a pixel to its left.
fn differences(row: &[u8], depth: Depth, channels: usize) -> Vec<u8> {
    let (first, rest) = row.split_at(channels * depth.words());
    let mut result = first.to_vec();
    match depth {
        Depth::Eight => result.extend(rest.iter().zip(row).map(|(sample, left)| sample.wrapping_sub(*left))),
        Depth::Sixteen => result.extend(rest.as_chunks().0.iter().zip(row.as_chunks().0).flat_map(|(sample, left)| {
            u16::from_ne_bytes(*sample).wrapping_sub(u16::from_ne_bytes(*left)).to_ne_bytes()
        })),
    }
    result
}
