//! The chunks of a WebP file.

/// The bytes before the first chunk.
pub(crate) const HEADER_LENGTH: usize = 12;

/// The flag of a frame that is cleared after it is shown.
pub(crate) const DISPOSES: u8 = 1;
/// The flag of a frame that is not blended.
pub(crate) const REPLACES: u8 = 2;

/// Gives the kind and the content of each chunk.
pub(crate) struct Chunks<'a> {
    pub rest: &'a [u8],
}

impl<'a> Chunks<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { rest: &file[HEADER_LENGTH..] }
    }

    pub fn next_of(&mut self, wanted: [u8; 4]) -> Option<&'a [u8]> {
        self.find_map(|(kind, content)| (kind == wanted).then_some(content))
    }
}

impl<'a> Iterator for Chunks<'a> {
    type Item = ([u8; 4], &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let (kind, rest) = self.rest.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (content, padded) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        self.rest = padded.get(content.len() % 2..).unwrap_or_default();
        Some((*kind, content))
    }
}

pub(crate) fn chunk(kind: [u8; 4], content: &[u8]) -> Vec<u8> {
    [&kind, &(content.len() as u32).to_le_bytes(), content, &[0][..content.len() % 2]].concat()
}
