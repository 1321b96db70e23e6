//! Pixels in memory, to read and to write.

use std::ops::Range;

/// Pixels to read, and where they lie in the picture that is being made.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// From the first pixel on. All of one pixel's words come before the next pixel's.
    pub words: &'a [u32],
    /// Words from one row to the next.
    pub stride: usize,
    /// Words in a pixel.
    pub pixel_words: usize,
    /// Width and height.
    pub size: [usize; 2],
    /// The position of the first pixel.
    pub origin: [i32; 2],
}

impl<'a> View<'a> {
    /// The words of its own row `y`.
    pub(crate) fn row(&self, y: usize) -> &'a [u32] {
        &self.words[y * self.stride..][..self.size[0] * self.pixel_words]
    }

    /// Of some positions along an axis, those that it has, as its own.
    pub(crate) fn overlap(&self, axis: usize, positions: &Range<usize>) -> Range<usize> {
        let own = |position: usize| {
            (position as i64 - i64::from(self.origin[axis])).clamp(0, self.size[axis] as i64) as usize
        };
        own(positions.start)..own(positions.end)
    }

    /// Copies one word of each pixel, from `[x, y]` on to the right. Where it has no pixel, that is zero.
    pub(crate) fn copy_plane(&self, word: usize, [x, y]: [usize; 2], line: &mut [u32]) {
        let (columns, rows) = (self.overlap(0, &(x..x + line.len())), self.overlap(1, &(y..y + 1)));
        if columns.len() < line.len() || rows.is_empty() {
            line.fill(0);
        }
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let skipped = (i64::from(self.origin[0]) - x as i64).max(0) as usize;
        let (to, from) =
            (&mut line[skipped..][..columns.len()], &self.row(rows.start)[columns.start * self.pixel_words..]);
        match self.pixel_words {
            1 => to.copy_from_slice(&from[..to.len()]),
            2 => to.iter_mut().zip(from.as_chunks::<2>().0).for_each(|(to, pixel)| *to = pixel[word & 1]),
            count => to.iter_mut().zip(from.chunks(count)).for_each(|(to, pixel)| *to = pixel[word]),
        }
    }
}

/// Where pixels go: all of one pixel's words, then the next pixel's.
pub struct Target<'a> {
    /// From the first pixel on.
    pub words: &'a mut [u32],
    /// Words from one row to the next.
    pub stride: usize,
}
