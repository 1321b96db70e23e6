//! Walks the chunks of a PNG or a WebP, without reading their contents.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use crate::input::Input;
use crate::riff;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Png,
    Riff,
}

/// A chunk's kind, and where its content is.
type Chunk = ([u8; 4], Range<usize>);

/// Stops before a chunk that is cut short.
pub(crate) struct Chunks<'a> {
    pub file: &'a Input<'a>,
    pub layout: Layout,
    pub position: usize,
}

impl<'a> Chunks<'a> {
    pub fn new(file: &'a Input<'a>, layout: Layout) -> Self {
        Self { file, layout, position: if layout == Layout::Png { 8 } else { riff::HEADER_LENGTH } }
    }

    /// The next chunk of any of these kinds.
    pub fn next_of(&mut self, wanted: &[&[u8; 4]]) -> io::Result<Option<Chunk>> {
        loop {
            let head = self.file.bytes(self.position..self.position + 8)?;
            let &[first, second] = head.as_chunks().0 else { return Ok(None) };
            let (kind, length, checksum, padding) = match self.layout {
                Layout::Png => (second, u32::from_be_bytes(first), 4, 0),
                Layout::Riff => (first, u32::from_le_bytes(second), 0, usize::from(second[0] % 2)),
            };
            let start = self.position + 8;
            let end = start.saturating_add(length as usize);
            if end.saturating_add(checksum) > self.file.len() || self.layout == Layout::Png && kind == *b"IEND" {
                return Ok(None);
            }
            self.position = end + checksum + padding;
            if wanted.contains(&&kind) {
                return Ok(Some((kind, start..end)));
            }
        }
    }

    /// The content of the next chunk of one kind.
    pub fn content(&mut self, wanted: &[u8; 4]) -> io::Result<Option<Cow<'a, [u8]>>> {
        self.start_of(wanted, usize::MAX)
    }

    /// The same, but no more than `most` bytes of it.
    pub fn start_of(&mut self, wanted: &[u8; 4], most: usize) -> io::Result<Option<Cow<'a, [u8]>>> {
        let found = self.next_of(&[wanted])?;
        found.map(|(_, content)| self.file.bytes(content.start..content.start + content.len().min(most))).transpose()
    }
}
