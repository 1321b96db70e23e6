//! Moves a video frame's samples between its planes and the packed pixels that kernels read and write.
//!
//! A chroma sample is repeated for the pixels that share it, and is their mean on the way out. So what a filter leaves
//! alone comes out as it went in, however many times it passes through.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::{Pod, cast_slice, try_cast_slice_mut};
use fearless_simd::{Level, dispatch};
use lasur_graph::{Depth, Yuv, YuvFormat};

use crate::view::covered;

/// Writes one word of each pixel, from `place` on to the right, for a frame at `origin`. Outside it, that is zero.
pub(crate) fn copy_plane(frame: &Yuv, origin: [i32; 2], word: usize, place: [usize; 2], line: &mut [u32]) {
    let size = frame.size().sides().map(|side| side as usize);
    let Some((place, line)) = covered(size, origin, place, line) else { return };
    dispatch!(Level::new(), _simd => match (frame.format().depth(), word) {
        (Depth::Eight, _) => join::<u8>(frame, 0, place, line),
        (Depth::Sixteen, 0) => join::<u16>(frame, 0, place, line),
        (Depth::Sixteen, _) => join::<u16>(frame, 2, place, line),
    });
}

/// Packs as many planes as fit in a word, from `first` on.
#[inline(always)]
fn join<S: Pod + Into<u32>>(frame: &Yuv, first: usize, [x, y]: [usize; 2], line: &mut [u32]) {
    let (format, size, bits) = (frame.format(), frame.size(), 8 * size_of::<S>());
    let [across, down] = format.chroma.steps();
    let bytes = frame.bytes();
    let row = |plane: usize, x: usize, y: usize| {
        let width = format.plane_sides(size, plane)[0];
        &cast_slice::<_, S>(&bytes[format.plane_bytes(size, plane)])[y * width..][x..width]
    };
    let holds = |plane: usize| (first..first + 32 / bits).contains(&plane);
    let place = |sample: S, plane: usize| if holds(plane) { sample.into() << (bits * (plane - first)) } else { 0 };
    let opaque = if format.alpha || !holds(3) { 0 } else { format.full() << (32 - bits) };
    let (luma, blue, red) = (row(0, x, y), row(1, x / across, y / down), row(2, x / across, y / down));
    let shared = |(&blue, &red)| place(blue, 1) | place(red, 2) | opaque;

    if across == 2 && x.is_multiple_of(2) && line.len().is_multiple_of(2) {
        let pairs = line.as_chunks_mut::<2>().0.iter_mut().zip(luma.as_chunks::<2>().0);
        for ((to, luma), shared) in pairs.zip(blue.iter().zip(red).map(shared)) {
            *to = luma.map(|luma| place(luma, 0) | shared);
        }
    } else if across == 2 {
        for (index, (to, &luma)) in line.iter_mut().zip(luma).enumerate() {
            let at = (index + x % 2) / 2;
            *to = place(luma, 0) | shared((&blue[at], &red[at]));
        }
    } else {
        for ((to, &luma), shared) in line.iter_mut().zip(luma).zip(blue.iter().zip(red).map(shared)) {
            *to = place(luma, 0) | shared;
        }
    }
    if format.alpha && holds(3) {
        line.iter_mut().zip(row(3, x, y)).for_each(|(to, &alpha)| *to |= place(alpha, 3));
    }
}

/// Some rows of each plane of a frame, from an even row on.
pub(crate) struct Band<'a> {
    format: YuvFormat,
    width: usize,
    planes: [&'a mut [u8]; 4],
}

/// Cuts a frame into bands of an even number of rows.
pub(crate) fn bands(frame: &mut Yuv, rows: usize) -> Vec<Band<'_>> {
    let (format, size, mut rest) = (frame.format(), frame.size(), frame.bytes_mut());
    let mut planes: [_; 4] = from_fn(|plane| {
        let whole = rest.split_off_mut(..format.plane_bytes(size, plane).len()).unwrap_or_default();
        let rows = if matches!(plane, 1 | 2) { rows / format.chroma.steps()[1] } else { rows };
        whole.chunks_mut((rows * format.plane_sides(size, plane)[0] * format.depth().words()).max(1))
    });
    let band = |_| Band {
        format,
        width: size.width() as usize,
        planes: planes.each_mut().map(|plane| plane.next().unwrap_or_default()),
    };
    (0..size.height()).step_by(rows).map(band).collect()
}

impl Band<'_> {
    /// The words in one of its rows of packed pixels.
    pub(crate) fn stride(&self) -> usize {
        self.width * self.format.depth().words()
    }

    pub(crate) fn rows(&self) -> usize {
        self.planes[0].len() / self.stride()
    }

    /// Repeats the edges of a picture of this width and these rows, where it is a pixel short. Gives the columns that
    /// `columns` have then become.
    pub(crate) fn pad(&self, pixels: &mut [u32], [width, rows]: [usize; 2], columns: Range<usize>) -> Range<usize> {
        let (stride, words) = (self.stride(), self.format.depth().words());
        if width < self.width {
            pixels
                .chunks_mut(stride)
                .for_each(|row| row.copy_within((width - 1) * words..width * words, width * words));
        }
        if rows < self.rows() {
            pixels.copy_within((rows - 1) * stride..rows * stride, rows * stride);
        }
        columns.start..if columns.end == width { self.width } else { columns.end }
    }

    /// Stores some columns, from an even one on, of all its rows.
    pub(crate) fn store(&mut self, pixels: &[u32], columns: Range<usize>) {
        dispatch!(Level::new(), _simd => match self.format.depth() {
            Depth::Eight => self.split::<u8, u32>(pixels, columns),
            Depth::Sixteen => self.split::<u16, [u32; 2]>(cast_slice(pixels), columns),
        });
    }

    #[inline(always)]
    fn split<S: Sample<P>, P: Pod>(&mut self, pixels: &[P], columns: Range<usize>) {
        let (width, [across, down]) = (self.width, self.format.chroma.steps());
        // Only a plane that is absent lacks the alignment.
        let [luma, blue, red, alpha] =
            self.planes.each_mut().map(|plane| try_cast_slice_mut::<_, S>(plane).unwrap_or_default());
        for (plane, channel) in [(luma, 0), (alpha, 3)] {
            for (to, from) in plane.chunks_mut(width).zip(pixels.chunks(width)) {
                let samples = to[columns.clone()].iter_mut().zip(&from[columns.clone()]);
                samples.for_each(|(to, &pixel)| *to = S::new(S::of(pixel, channel)));
            }
        }
        let (chroma_width, shared) = (width.div_ceil(across), columns.start / across..columns.end.div_ceil(across));
        let rows = blue.chunks_mut(chroma_width).zip(red.chunks_mut(chroma_width)).zip(pixels.chunks(down * width));
        for ((blue, red), rows) in rows {
            let [upper, lower] = [&rows[..width], &rows[rows.len() - width..]].map(|row| &row[columns.clone()]);
            let samples = blue[shared.clone()].iter_mut().zip(&mut red[shared.clone()]);
            if across == 2 && !self.format.alpha && upper.len().is_multiple_of(2) {
                let squares = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
                for ((blue, red), (&[a, b], &[c, d])) in samples.zip(squares) {
                    let mean = |at| S::new((S::of(a, at) + S::of(b, at) + S::of(c, at) + S::of(d, at) + 2) / 4);
                    (*blue, *red) = (mean(1), mean(2));
                }
                continue;
            }
            for ((blue, red), (upper, lower)) in samples.zip(upper.chunks(across).zip(lower.chunks(across))) {
                [*blue, *red] =
                    weighted_mean::<S, P>([upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]]);
            }
        }
    }
}

/// The chroma of four pixels, in which a transparent one has no say unless all are.
#[inline(always)]
fn weighted_mean<S: Sample<P>, P: Pod>(pixels: [P; 4]) -> [S; 2] {
    let weights = pixels.map(|pixel| S::of(pixel, 3) as f32 + 1.0 / 1024.0);
    let scale = 1.0 / weights.iter().sum::<f32>();
    let sum =
        |channel| pixels.iter().zip(weights).map(|(&pixel, weight)| S::of(pixel, channel) as f32 * weight).sum::<f32>();
    [1, 2].map(|channel| S::new((sum(channel) * scale + 0.5) as u32))
}

/// A quarter of a packed pixel `P`.
trait Sample<P>: Pod {
    fn of(pixel: P, channel: usize) -> u32;
    fn new(value: u32) -> Self;
}

impl Sample<u32> for u8 {
    #[inline(always)]
    fn of(pixel: u32, channel: usize) -> u32 {
        pixel >> (8 * channel) & 0xff
    }

    #[inline(always)]
    fn new(value: u32) -> Self {
        value as Self
    }
}

impl Sample<[u32; 2]> for u16 {
    #[inline(always)]
    fn of(pixel: [u32; 2], channel: usize) -> u32 {
        pixel[channel / 2] >> (16 * (channel % 2)) & 0xffff
    }

    #[inline(always)]
    fn new(value: u32) -> Self {
        value as Self
    }
}
