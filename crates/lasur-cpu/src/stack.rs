//! Puts any number of premultiplied 8-bit layers over one another, each at the cost of its own area.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::{Control, Error, Target, View};

/// Rows that one thread takes at a time.
const BAND: usize = 16;
/// Pixels that are skipped or copied together, if all are clear or all are opaque.
const RUN: usize = 16;

pub(crate) fn stack(
    layers: &[View<'_>],
    size: [usize; 2],
    target: Target<'_>,
    control: Control<'_>,
) -> Result<(), Error> {
    let ([width, height], stride) = (size, target.stride);
    let bands = target.words.par_chunks_mut(BAND * stride).take(height.div_ceil(BAND));
    bands.enumerate().try_for_each(|(index, words)| {
        if control.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let band = index * BAND..height.min((index + 1) * BAND);
        for (y, line) in band.clone().zip(words.chunks_mut(stride)) {
            match layers.first() {
                Some(lowest) => lowest.copy_plane(0, [0, y], &mut line[..width]),
                None => line[..width].fill(0),
            }
        }
        for layer in layers.iter().skip(1) {
            let columns = layer.overlap(0, &(0..width));
            let place = |axis: usize, own: usize| own.wrapping_add_signed(layer.origin[axis] as isize);
            for y in layer.overlap(1, &band).filter(|_| !columns.is_empty()) {
                let line = &mut words[(place(1, y) - band.start) * stride + place(0, columns.start)..][..columns.len()];
                dispatch!(Level::new(), _simd => over(&layer.row(y)[columns.clone()], line));
            }
        }
        (control.advance)(band.len() as f64 / height as f64);
        Ok(())
    })
}

#[inline(always)]
fn over(source: &[u32], backdrop: &mut [u32]) {
    let ((runs, rest), (below, below_rest)) = (source.as_chunks::<RUN>(), backdrop.as_chunks_mut::<RUN>());
    for (run, below) in runs.iter().zip(below) {
        if run.iter().fold(u32::MAX, |all, word| all & word) >> 24 == 255 {
            *below = *run;
        } else if run.iter().fold(0, |any, word| any | word) != 0 {
            *below = std::array::from_fn(|index| pixel_over(run[index], below[index]));
        }
    }
    rest.iter().zip(below_rest).for_each(|(&word, below)| *below = pixel_over(word, *below));
}

/// Two channels at a time, rounded to the nearest. Colour above alpha may reach past 255, and stops there.
#[inline(always)]
fn pixel_over(source: u32, backdrop: u32) -> u32 {
    const PAIR: u32 = 0x00ff_00ff;
    let pair = |shift: u32| {
        let product = ((backdrop >> shift) & PAIR).wrapping_mul(!source >> 24).wrapping_add(0x0080_0080);
        let kept = (product.wrapping_add((product >> 8) & PAIR) >> 8) & PAIR;
        let sum = kept.wrapping_add((source >> shift) & PAIR);
        ((sum | 0x0100_0100_u32.wrapping_sub((sum >> 8) & PAIR)) & PAIR) << shift
    };
    pair(0) | pair(8)
}
