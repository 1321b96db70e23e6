//! Writes PNG. Strips are filtered and deflated apart, and join into one zlib stream.

use std::io::Write;
use std::ops::Range;

use lasur_graph::{Depth, Image};
use png::{BitDepth, ColorType, chunk};
use zlib_rs::adler32::{adler32, adler32_combine};

use super::deflate::{Piece, deflate};
use super::{in_strips, packed_rows, strip_rows};
use crate::error::Fault;

/// Deflate with a 32 KiB window.
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];

pub(super) fn write(image: &Image, writer: &mut dyn Write) -> Result<(), Fault> {
    let has_alpha = !image.is_opaque();
    let mut encoder = png::Encoder::new(writer, image.size().width(), image.size().height());
    encoder.set_color(if has_alpha { ColorType::Rgba } else { ColorType::Rgb });
    encoder.set_depth(if image.depth() == Depth::Sixteen { BitDepth::Sixteen } else { BitDepth::Eight });
    let mut file = encoder.write_header()?;
    let height = image.size().height() as usize;
    let code = |rows: Range<usize>| {
        let filtered = filter(image, rows.clone(), has_alpha);
        let deflated = deflate(&filtered, if rows.end == height { Piece::Last } else { Piece::Inner })?;
        Ok((rows, deflated, adler32(1, &filtered), filtered.len()))
    };
    let mut checksum = 1;
    in_strips(image, strip_rows(image), code, |(rows, mut bytes, strip_checksum, length)| {
        checksum = adler32_combine(checksum, strip_checksum, length as u64);
        if rows.start == 0 {
            bytes.splice(..0, ZLIB_HEADER);
        }
        if rows.end == height {
            bytes.extend(checksum.to_be_bytes());
        }
        Ok(file.write_chunk(chunk::IDAT, &bytes)?)
    })?;
    Ok(file.finish()?)
}

/// Each row as its filter's number and what that filter leaves.
fn filter(image: &Image, rows: Range<usize>, has_alpha: bool) -> Vec<u8> {
    let pixel_bytes = (3 + usize::from(has_alpha)) * image.depth().words();
    let row_bytes = image.size().width() as usize * pixel_bytes;
    let stored = |y: usize| {
        let mut row = packed_rows(image, y..y + 1, has_alpha);
        if image.depth() == Depth::Sixteen {
            row.as_chunks_mut().0.iter_mut().for_each(|sample| *sample = u16::from_ne_bytes(*sample).to_be_bytes());
        }
        row
    };
    let mut above = rows.start.checked_sub(1).map_or_else(|| vec![0; row_bytes], stored);
    let mut filtered = Vec::with_capacity(rows.len() * (1 + row_bytes));
    let mut trials = [(); 4].map(|()| vec![0; row_bytes]);
    for row in rows.map(stored) {
        let [by_left, by_up, by_average, by_paeth] = &mut trials;
        let costs = [
            predict(&row, &above, pixel_bytes, by_left, |left, _, _| left),
            predict(&row, &above, pixel_bytes, by_up, |_, up, _| up),
            predict(&row, &above, pixel_bytes, by_average, |left, up, _| left.midpoint(up)),
            predict(&row, &above, pixel_bytes, by_paeth, paeth),
        ];
        let best = (0..4).min_by_key(|&trial| costs[trial]).unwrap_or_default();
        filtered.push(best as u8 + 1);
        filtered.extend_from_slice(&trials[best]);
        above = row;
    }
    filtered
}

/// Subtracts a prediction from the bytes to the left, above, and above left. Returns the size of what remains.
fn predict(row: &[u8], above: &[u8], step: usize, rest: &mut [u8], prediction: impl Fn(u8, u8, u8) -> u8) -> u64 {
    for index in 0..step {
        rest[index] = row[index].wrapping_sub(prediction(0, above[index], 0));
    }
    let neighbours = row.iter().zip(&above[step..]).zip(above);
    for ((rest, byte), ((&left, &up), &corner)) in rest[step..].iter_mut().zip(&row[step..]).zip(neighbours) {
        *rest = byte.wrapping_sub(prediction(left, up, corner));
    }
    // Sums of 256 fit 16-bit lanes.
    let block_cost = |block: &[u8]| block.iter().map(|&byte| u16::from(byte.min(byte.wrapping_neg()))).sum::<u16>();
    rest.chunks(256).map(|block| u64::from(block_cost(block))).sum()
}

/// The neighbour nearest to `left + up - corner`, found in 8 bits so that it vectorises.
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (from_left, from_up) = (up.abs_diff(corner), left.abs_diff(corner));
    let from_corner = if (left < corner) == (up < corner) { u8::MAX } else { from_left.abs_diff(from_up) };
    let (nearer, distance) = if from_left <= from_up { (left, from_left) } else { (up, from_up) };
    if distance <= from_corner { nearer } else { corner }
}
