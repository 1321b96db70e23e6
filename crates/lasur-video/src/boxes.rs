//! The boxes that MP4, QuickTime and HEIF files are made of.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// Reads big-endian fields. Each method gives `None` past the end.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn number(&mut self, bytes: usize) -> Option<u64> {
        Some(self.bytes(bytes)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// A box's type and the length of its content, which is `None` if it runs to the end of the file.
    pub fn header(&mut self) -> Option<(&'a [u8], Option<u64>)> {
        let (length, kind) = (self.number(4)?, self.bytes(4)?);
        let content = match length {
            0 => None,
            1 => Some(self.number(8)?.checked_sub(16)?),
            _ => Some(length.checked_sub(8)?),
        };
        Some((kind, content))
    }

    /// The type and content of each box that follows, as far as they are whole.
    pub fn boxes(mut self) -> impl Iterator<Item = (&'a [u8], Self)> {
        std::iter::from_fn(move || {
            let (kind, length) = self.header()?;
            Some((kind, Self(self.bytes(length.map_or(Some(self.0.len()), |length| length.try_into().ok())?)?)))
        })
    }

    pub fn find(self, kind: &[u8]) -> Option<Self> {
        self.boxes().find(|found| found.0 == kind).map(|found| found.1)
    }
}

/// Whether the movie in `head` comes in fragments, and so can be read without seeking.
pub(crate) fn is_fragmented(head: &[u8]) -> bool {
    Fields(head).find(b"moov").and_then(|movie| movie.find(b"mvex")).is_some()
}

/// Whether a box that is needed runs past the end. Cameras append other things, which need not be boxes.
pub(crate) fn is_cut_short(mut file: &File, length: u64) -> io::Result<bool> {
    let (mut at, mut header) = (0, Vec::new());
    loop {
        header.clear();
        file.seek(SeekFrom::Start(at))?;
        file.take(16).read_to_end(&mut header)?;
        let mut fields = Fields(&header);
        let Some((kind, Some(content))) = fields.header() else { return Ok(false) };
        at = (at + (header.len() - fields.0.len()) as u64).saturating_add(content);
        if at > length {
            return Ok(matches!(kind, b"mdat" | b"moov" | b"moof"));
        }
    }
}
