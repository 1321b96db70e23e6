//! Three box blurs along each axis, at a cost that does not depend on their width.
//!
//! A box is a running sum of `in[i] - in[i - width]`. Three in a row are three running sums of one difference of six
//! pixels, so nothing is kept between them, and the sums are exact. Rows are taken sixteen at a time: blurred down,
//! turned on their side so that the same code blurs them across, and turned back.

use std::array::from_fn;

use fearless_simd::{Level, Simd, SimdBase, dispatch, u32x16};
use lasur_graph::{Boxes, Edges};
use rayon::prelude::*;

use crate::{Control, Error, Target, View};

const LANES: usize = 16;

/// Words that are blurred side by side.
type Line = [u32; LANES];

/// Makes `target` a blur of `source`, whose pixels are premultiplied.
pub(crate) fn blur(
    source: View<'_>,
    boxes: [Boxes; 2],
    edges: Edges,
    size: [usize; 2],
    target: Target<'_>,
    control: Control<'_>,
) -> Result<(), Error> {
    // Whole lines are read, so a narrow picture is copied to wider rows.
    let mut widened = Vec::new();
    let mut source = source;
    if source.stride < LANES {
        widened.resize(LANES * source.size[1], 0);
        widened
            .chunks_mut(LANES)
            .enumerate()
            .for_each(|(y, line)| line[..source.row(y).len()].copy_from_slice(source.row(y)));
        source = View { words: &widened, stride: LANES, ..source };
    }
    let axes = [0, 1].map(|axis| Axis {
        width: boxes[axis].width.into(),
        last_width: boxes[axis].last_width().into(),
        reach: boxes[axis].reach().into(),
        origin: source.origin[axis].into(),
        length: source.size[axis] as i64,
    });
    let blur = Blur { source, axes, edges, size, control };
    let fits = axes.iter().all(|axis| 255 * axis.weight() <= i64::from(i32::MAX));
    // Each slab starts its sums anew, so there are no more of them than threads.
    let slab = size[1].div_ceil(rayon::current_num_threads()).next_multiple_of(LANES);
    let slabs = target.words.par_chunks_mut(slab * target.stride).take(size[1].div_ceil(slab));
    slabs.enumerate().try_for_each(|(index, words)| {
        let (rows, target) = (index * slab..size[1].min((index + 1) * slab), Target { words, stride: target.stride });
        match source.pixel_words {
            1 if fits => dispatch!(Level::new(), simd => blur.slab::<_, i32, 1>(simd, rows, target)),
            1 => dispatch!(Level::new(), simd => blur.slab::<_, i64, 1>(simd, rows, target)),
            _ => dispatch!(Level::new(), simd => blur.slab::<_, i64, 2>(simd, rows, target)),
        }
    })
}

/// The blur along one axis. A step is named by the newest position of the source that it reads.
#[derive(Clone, Copy)]
struct Axis {
    width: i64,
    last_width: i64,
    reach: i64,
    /// Where the source starts, and how long it is.
    origin: i64,
    length: i64,
}

impl Axis {
    /// The sum for a source that is 1 everywhere.
    fn weight(self) -> i64 {
        self.width * self.width * self.last_width
    }

    /// The step that completes an output.
    fn step_for(self, output: usize) -> i64 {
        output as i64 - self.origin + self.reach
    }

    /// The earliest position that matters from an output on. The source can be taken to be the same all the way there.
    fn start_for(self, output: usize) -> i64 {
        (self.step_for(output) - 2 * self.reach).clamp(-1, self.length)
    }

    /// The positions that a step reads. -1 and the length stand for all that lies beyond the source.
    #[inline(always)]
    fn taps(self, step: i64, start: i64) -> [i64; 6] {
        let Self { width, last_width: last, .. } = self;
        [0, width, 2 * width, last, last + width, last + 2 * width]
            .map(|delay| (step - delay).max(start).min(self.length))
    }
}

/// An integer that holds a channel times [`Axis::weight`].
trait Sum: Copy + Default {
    type Scale: Copy;
    fn scale(weight: i64) -> Self::Scale;
    fn of(number: i64) -> Self;
    fn plus(self, other: Self) -> Self;
    /// The rounded channel, in the low bits.
    fn mean(self, scale: Self::Scale) -> u32;
}

macro_rules! sums {
    ($($sum:ty, $float:ty;)*) => {$(
        impl Sum for $sum {
            type Scale = $float;

            fn scale(weight: i64) -> $float {
                1.0 / weight as $float
            }

            #[inline(always)]
            fn of(number: i64) -> Self {
                number as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn mean(self, scale: $float) -> u32 {
                (self as $float * scale + 1.0 / <$float>::EPSILON).to_bits() as u32
            }
        }
    )*};
}

sums! {
    i32, f32;
    i64, f64;
}

/// The three running sums of each channel of a line. A pixel has `WORDS` words, so a word has `4 / WORDS` channels.
#[derive(Clone, Copy)]
struct Sums<T, const WORDS: usize>([[[T; LANES]; 3]; 4]);

impl<T: Sum, const WORDS: usize> Sums<T, WORDS> {
    const CHANNELS: usize = 4 / WORDS;
    const BITS: usize = 8 * WORDS;
    const MASK: u32 = (1 << Self::BITS) - 1;

    /// After a source that has always been `line`.
    #[inline(always)]
    fn steady(line: &Line, weight: i64) -> Self {
        let total = |channel: usize| {
            line.map(|word| T::of(i64::from(word >> (channel % Self::CHANNELS * Self::BITS) & Self::MASK) * weight))
        };
        Self(from_fn(|channel| [[T::default(); LANES], [T::default(); LANES], total(channel)]))
    }

    #[inline(always)]
    fn step(&mut self, taps: [&Line; 6]) {
        // Every other channel at once, with room between them for the difference.
        let spaced = if WORDS == 1 { 0x00ff_00ff } else { 0xffff };
        for parity in 0..2 {
            for lane in 0..LANES {
                let [a, b, c, d, e, f] = taps.map(|line| line[lane] >> (parity * Self::BITS) & spaced);
                let both = (a + c + 2 * e).wrapping_sub(2 * b + d + f).cast_signed();
                let low = if WORDS == 1 { i32::from(both as i16) } else { both };
                for (channel, difference) in
                    [(parity, low), (parity + 2, (both - low) >> 16)].into_iter().take(2 / WORDS)
                {
                    let [first, second, third] = &mut self.0[channel];
                    first[lane] = first[lane].plus(T::of(difference.into()));
                    second[lane] = second[lane].plus(first[lane]);
                    third[lane] = third[lane].plus(second[lane]);
                }
            }
        }
    }

    #[inline(always)]
    fn mean(&self, scale: T::Scale) -> Line {
        let mut line = [0; LANES];
        for channel in 0..Self::CHANNELS {
            for (word, sum) in line.iter_mut().zip(self.0[channel][2]) {
                *word |= (sum.mean(scale) & Self::MASK) << (channel * Self::BITS);
            }
        }
        line
    }
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, lines: &[Line; LANES], to: &mut [Line; LANES]) {
    let mut vectors = [u32x16::splat(simd, 0); LANES];
    for (vector, line) in vectors.iter_mut().zip(lines) {
        *vector = u32x16::load_array_ref(simd, line);
    }
    for _ in 0..LANES.ilog2() {
        let before = vectors;
        for index in 0..LANES / 2 {
            (vectors[2 * index], vectors[2 * index + 1]) = before[index].interleave(before[index + LANES / 2]);
        }
    }
    for (vector, line) in vectors.into_iter().zip(to) {
        vector.store_array(line);
    }
}

struct Blur<'a> {
    source: View<'a>,
    axes: [Axis; 2],
    edges: Edges,
    size: [usize; 2],
    control: Control<'a>,
}

impl Blur<'_> {
    #[inline(always)]
    fn slab<S: Simd, T: Sum, const WORDS: usize>(
        &self,
        simd: S,
        rows: std::ops::Range<usize>,
        target: Target<'_>,
    ) -> Result<(), Error> {
        let (source, down) = (&self.source, self.axes[1]);
        let words = source.size[0] * WORDS;
        let nothing = vec![0; words.max(LANES)];
        let row = |y: i64| match y.clamp(0, down.length - 1) {
            nearest if nearest != y && self.edges == Edges::Transparent => &nothing[..],
            nearest => &source.words[nearest as usize * source.stride..][..nothing.len()],
        };
        // The last line overlaps the one before, rather than reaching past the row.
        let lefts: Vec<_> = (0..words).step_by(LANES).map(|left| left.min(nothing.len() - LANES)).collect();
        let start = down.start_for(rows.start);
        let mut sums: Vec<_> =
            lefts.iter().map(|&left| Sums::<T, WORDS>::steady(line(row(start), left), down.weight())).collect();
        // A line for each word of a row, with a pixel of what lies beyond at each end.
        let mut turned = vec![[0; LANES]; nothing.len() + 2 * WORDS];
        let (scale, first) = (T::scale(down.weight()), down.step_for(rows.start));

        let warm_up = (start + 1..first).step_by(LANES).map(|step| (step..first.min(step + LANES as i64), None));
        let bands = rows.clone().step_by(LANES).map(|top| (down.step_for(top)..down.step_for(top + LANES), Some(top)));
        for (steps, top) in warm_up.chain(bands) {
            if self.control.cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let taps: Vec<_> = steps.map(|step| down.taps(step, start).map(row)).collect();
            for (&left, kept) in lefts.iter().zip(&mut sums) {
                let (mut sums, mut lines) = (*kept, [[0; LANES]; LANES]);
                for (rows, blurred) in taps.iter().zip(&mut lines) {
                    sums.step([
                        line(rows[0], left),
                        line(rows[1], left),
                        line(rows[2], left),
                        line(rows[3], left),
                        line(rows[4], left),
                        line(rows[5], left),
                    ]);
                    *blurred = sums.mean(scale);
                }
                *kept = sums;
                if top.is_some() {
                    transpose(
                        simd,
                        &lines,
                        turned[WORDS + left..].first_chunk_mut().expect("there is a line for each word"),
                    );
                }
            }
            if let Some(top) = top {
                let (words, height) =
                    (&mut target.words[(top - rows.start) * target.stride..], LANES.min(rows.end - top));
                self.across::<S, T, WORDS>(simd, &mut turned, height, Target { words, stride: target.stride });
                (self.control.advance)(height as f64 / self.size[1] as f64);
            }
        }
        Ok(())
    }

    /// Blurs up to sixteen rows that lie on their side, and writes them upright.
    #[inline(always)]
    fn across<S: Simd, T: Sum, const WORDS: usize>(
        &self,
        simd: S,
        turned: &mut [Line],
        height: usize,
        target: Target<'_>,
    ) {
        let across = self.axes[0];
        let pixels = turned.as_chunks_mut::<WORDS>().0;
        let last = across.length as usize;
        let nothing = [[0; LANES]; WORDS];
        (pixels[0], pixels[last + 1]) =
            if self.edges == Edges::Repeat { (pixels[1], pixels[last]) } else { (nothing, nothing) };

        let (start, scale, first) = (across.start_for(0), T::scale(across.weight()), across.step_for(0));
        let mut sums: [Sums<T, WORDS>; WORDS] =
            from_fn(|word| Sums::steady(&pixels[(start + 1) as usize][word], across.weight()));
        let (mut lines, mut upright) = ([[0; LANES]; LANES], [[0; LANES]; LANES]);
        for step in first.min(start + 1)..across.step_for(self.size[0]) {
            let [a, b, c, d, e, f] = across.taps(step, start).map(|position| &pixels[(position + 1) as usize]);
            for word in 0..WORDS {
                sums[word].step([&a[word], &b[word], &c[word], &d[word], &e[word], &f[word]]);
            }
            let Ok(x) = usize::try_from(step - first) else { continue };
            for word in 0..WORDS {
                lines[(x * WORDS + word) % LANES] = sums[word].mean(scale);
            }
            let end = (x + 1) * WORDS;
            if end.is_multiple_of(LANES) || x + 1 == self.size[0] {
                transpose(simd, &lines, &mut upright);
                let left = (end - 1) / LANES * LANES;
                for (y, line) in upright.iter().enumerate().take(height) {
                    match &mut target.words[y * target.stride..][left..end] {
                        whole if whole.len() == LANES => whole.copy_from_slice(line),
                        part => part.copy_from_slice(&line[..end - left]),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn line(row: &[u32], left: usize) -> &Line {
    row[left..].first_chunk().expect("a row holds each of its lines")
}
