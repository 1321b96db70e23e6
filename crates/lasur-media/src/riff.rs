//! The chunks of a WebP file.

/// The bytes before the first chunk.
pub(crate) const HEADER_LENGTH: usize = 12;

/// The flag of a frame that is cleared after it is shown.
pub(crate) const DISPOSES: u8 = 1;
/// The flag of a frame that is not blended.
pub(crate) const REPLACES: u8 = 2;

pub(crate) fn chunk(kind: [u8; 4], content: &[u8]) -> Vec<u8> {
    [&kind, &(content.len() as u32).to_le_bytes(), content, &[0][..content.len() % 2]].concat()
}
