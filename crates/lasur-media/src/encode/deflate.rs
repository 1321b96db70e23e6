//! Deflates rows of predicted samples.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy};

use crate::error::Fault;

/// How a piece of deflated data begins and ends.
#[derive(Clone, Copy)]
pub(super) enum Piece {
    /// A zlib stream of its own.
    Whole,
    /// Bare blocks that more can follow.
    Inner,
    /// Bare blocks that end a stream.
    Last,
}

pub(super) fn deflate(data: &[u8], piece: Piece) -> Result<Vec<u8>, Fault> {
    // In a photograph's noise, the search for matches takes most of the time and finds none that pay.
    let runs = run(data, piece, 1, Strategy::Rle)?;
    if runs.len() > data.len() / 6 && !has_repeats(data)? {
        return Ok(runs);
    }
    let matches = run(data, piece, MATCHING_LEVEL, Strategy::Default)?;
    Ok(if matches.len() < runs.len() { matches } else { runs })
}

const MATCHING_LEVEL: i32 = 4;

fn has_repeats(data: &[u8]) -> Result<bool, Fault> {
    let sample = &data[data.len() / 2..];
    let sample = &sample[..sample.len().min(1 << 15)];
    Ok(run(sample, Piece::Last, 2, Strategy::Default)?.len() * 10
        < run(sample, Piece::Last, 1, Strategy::Rle)?.len() * 9)
}

fn run(data: &[u8], piece: Piece, level: i32, strategy: Strategy) -> Result<Vec<u8>, Fault> {
    // A negative window means no header and no checksum.
    let window_bits = if matches!(piece, Piece::Whole) { 15 } else { -15 };
    let flush = if matches!(piece, Piece::Inner) { DeflateFlush::SyncFlush } else { DeflateFlush::Finish };
    let mut stream =
        Deflate::new_with_config(DeflateConfig { level, strategy, window_bits, ..DeflateConfig::default() });
    let mut output = vec![0; zlib_rs::compress_bound(data.len()) + 16];
    stream.compress(data, &mut output, flush).map_err(|error| Fault::new(error.as_str()))?;
    output.truncate(stream.total_out() as usize);
    Ok(output)
}
