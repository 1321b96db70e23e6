//! Deflates rows of predicted samples.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush};

use crate::error::Fault;

/// On a photograph, level 4 takes twice as long to save a tenth, and level 1 is half as large again.
const LEVEL: i32 = 2;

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
    // A negative window means no header and no checksum.
    let window_bits = if matches!(piece, Piece::Whole) { 15 } else { -15 };
    let flush = if matches!(piece, Piece::Inner) { DeflateFlush::SyncFlush } else { DeflateFlush::Finish };
    let mut stream = Deflate::new_with_config(DeflateConfig { level: LEVEL, window_bits, ..DeflateConfig::default() });
    let mut output = vec![0; zlib_rs::compress_bound(data.len()) + 16];
    stream.compress(data, &mut output, flush).map_err(|error| Fault::new(error.as_str()))?;
    output.truncate(stream.total_out() as usize);
    Ok(output)
}
