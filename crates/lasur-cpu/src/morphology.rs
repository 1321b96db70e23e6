//! The least or the greatest of each channel within a rectangle round each pixel.
//!
//! Down the picture, the rows are cut into blocks as high as the rectangle, so that each window is the end of one block
//! and the start of the next. Across, the window is doubled until it is wide enough.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::{Control, Error, Target, View};

/// The fewest rows that one thread takes at a time.
const BAND: usize = 32;

/// Beyond `source`, all is transparent.
pub(crate) fn morphology(
    source: View<'_>,
    radii: [u32; 2],
    is_least: bool,
    size: [usize; 2],
    target: Target<'_>,
    control: Control<'_>,
) -> Result<(), Error> {
    // From here on, a window starts at its output's place.
    let source = View { origin: [0, 1].map(|axis| source.origin[axis] + radii[axis].cast_signed()), ..source };
    let (window, stride) = (radii.map(|radius| 2 * radius as usize + 1), target.stride);
    let band = BAND.next_multiple_of(window[1]);
    let bands = target.words.par_chunks_mut(band * stride).take(size[1].div_ceil(band));
    bands.enumerate().try_for_each(|(index, words)| {
        if control.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let band = Band { source, window, top: index * band, size: [size[0], band.min(size[1] - index * band)] };
        let target = Target { words, stride };
        dispatch!(Level::new(), _simd => match (source.pixel_words, is_least) {
            (1, true) => band.run(target, u8::min),
            (1, false) => band.run(target, u8::max),
            (_, true) => band.run(target, u16::min),
            (_, false) => band.run(target, u16::max),
        });
        (control.advance)(band.size[1] as f64 / size[1] as f64);
        Ok(())
    })
}

struct Band<'a> {
    source: View<'a>,
    window: [usize; 2],
    top: usize,
    size: [usize; 2],
}

/// Puts the extreme of each pair of channels in `to`.
#[inline(always)]
fn choose<T: Copy>(to: &mut [T], first: &[T], second: &[T], extreme: impl Fn(T, T) -> T) {
    for (to, (&first, &second)) in to.iter_mut().zip(first.iter().zip(second)) {
        *to = extreme(first, second);
    }
}

impl Band<'_> {
    #[inline(always)]
    fn run<T: Pod + Default>(&self, target: Target<'_>, extreme: impl Fn(T, T) -> T + Copy) {
        let (source, [across, down], [width, height]) = (&self.source, self.window, self.size);
        let (columns, padded) = (source.overlap(0, &(0..width + across - 1)), 4 * (width + across - 1));
        let (length, nothing) = (4 * columns.len(), vec![T::default(); padded]);
        let left = if columns.is_empty() { 0 } else { 4 * source.origin[0].max(0) as usize };
        let row = |y: usize| match source.overlap(1, &(self.top + y..self.top + y + 1)).next() {
            Some(own) => &cast_slice(source.row(own))[4 * columns.start..][..length],
            None => &nothing[..length],
        };
        let mut ends = vec![T::default(); length * down];
        let [mut start, mut next, mut line, mut narrow, mut wide] = [(); 5].map(|()| nothing.clone());
        for y in 0..height {
            let (index, within) = (y % down, &mut line[left..][..length]);
            if index == 0 {
                ends[length * (down - 1)..].copy_from_slice(row(y + down - 1));
                for index in (0..down - 1).rev() {
                    let (upper, lower) = ends.split_at_mut(length * (index + 1));
                    choose(&mut upper[length * index..], lower, row(y + index), extreme);
                }
                within.copy_from_slice(&ends[..length]);
            } else {
                let newest = row(y + down - 1);
                choose(&mut next, if index == 1 { newest } else { &start }, newest, extreme);
                std::mem::swap(&mut start, &mut next);
                choose(within, &ends[length * index..], &start, extreme);
            }
            let mut covered = 1;
            while 2 * covered < across {
                let from = if covered == 1 { &line } else { &narrow };
                choose(&mut wide, from, &from[4 * covered..], extreme);
                std::mem::swap(&mut narrow, &mut wide);
                covered *= 2;
            }
            let from = if covered == 1 { &line } else { &narrow };
            let to = cast_slice_mut(&mut target.words[y * target.stride..][..width * source.pixel_words]);
            choose(to, from, &from[4 * (across - covered)..], extreme);
        }
    }
}
