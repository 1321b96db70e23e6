//! Shows a colour as a mix of two of a palette's. The choice depends only on the colour and the pixel's place, so
//! nothing crawls: as a colour moves from one entry to the other, each pixel switches once.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::palette::{CELLS, Points, WEIGHTS, cell, dot, minus, point};
use super::{Colour, channels};

/// How much the contrast of a pair counts, beside the error of its mix. Without it, far colours show as specks.
const GRAIN: f32 = 0.03;

/// Marks a cell whose pair is known.
const KNOWN: u32 = 1 << 16;

/// From 0 to 255, and evenly spread over any small area. The steps are the two inverse powers of the plastic number,
/// whose lattice has little at low frequencies and no period.
fn threshold(x: usize, y: usize) -> i32 {
    ((x as u32).wrapping_mul(0xc13f_a9a9).wrapping_add((y as u32).wrapping_mul(0x91e1_0da6)) >> 24) as i32
}

fn weighted(colour: Colour) -> [i32; 3] {
    let [red, green, blue] = channels(colour).map(i32::from);
    [red * WEIGHTS[0], green * WEIGHTS[1], blue * WEIGHTS[2]]
}

/// How well a palette suits some colours.
pub(super) struct Fit {
    /// The mean and the greatest squared distance to an entry.
    mean: f32,
    worst: f32,
    /// The entries that are of use.
    used: usize,
}

impl Fit {
    /// Whether a new palette would be clearly better: much is off, or a little is far off, or it is mostly idle.
    pub fn has_drifted_from(&self, first: &Self) -> bool {
        // The constants are the squares of half a level and of eight levels of grey.
        self.mean > 1.3 * first.mean + 7.0 || self.worst > 2.0 * first.worst + 1856.0 || 2 * self.used < first.used
    }

    /// Whether the difference would be plain to see.
    pub fn is_far_worse_than(&self, other: &Self) -> bool {
        // The constants are the squares of 2 and of 24 levels of grey.
        self.mean > 3.0 * other.mean + 116.0 || self.worst > 2.0 * other.worst + 16_704.0
    }
}

pub(super) struct Ditherer {
    palette: Vec<Colour>,
    points: Points,
    entries: [[i32; 3]; 256],
    /// The two indices to mix in each cell, found when first needed. Threads that race store the same.
    pairs: Vec<AtomicU32>,
}

impl Ditherer {
    pub fn new(palette: Vec<Colour>) -> Self {
        Self {
            points: Points::new(&palette),
            entries: std::array::from_fn(|index| palette.get(index).copied().map_or([0; 3], weighted)),
            pairs: std::iter::repeat_with(AtomicU32::default).take(CELLS).collect(),
            palette,
        }
    }

    pub fn palette(&self) -> &[Colour] {
        &self.palette
    }

    #[inline]
    pub fn index(&self, colour: Colour, x: usize, y: usize) -> u8 {
        let [near, far] = self.pair(colour);
        let (wanted, from, to) = (weighted(colour), self.entries[usize::from(near)], self.entries[usize::from(far)]);
        let (mut along, mut length) = (0, 0);
        for axis in 0..3 {
            along += (wanted[axis] - from[axis]) * (to[axis] - from[axis]);
            length += (to[axis] - from[axis]) * (to[axis] - from[axis]);
        }
        std::hint::select_unpredictable(512 * along > (2 * threshold(x, y) + 1) * length, far, near)
    }

    pub fn fit(&self, samples: &[Colour]) -> Fit {
        let nearest: Vec<_> = samples.par_iter().with_min_len(1024).map(|&sample| self.pair(sample)[0]).collect();
        let (mut used, mut sum, mut worst) = ([false; 256], 0.0, 0.0_f32);
        for (&sample, index) in samples.iter().zip(nearest.into_iter().map(usize::from)) {
            let offset = minus(point(sample), self.points.get(index));
            let error = dot(offset, offset);
            (used[index], sum, worst) = (true, sum + error, worst.max(error));
        }
        Fit { mean: sum / samples.len() as f32, worst, used: used.into_iter().filter(|&used| used).count() }
    }

    #[inline]
    fn pair(&self, colour: Colour) -> [u8; 2] {
        let slot = &self.pairs[cell(colour)];
        let mut pair = slot.load(Relaxed);
        if pair == 0 {
            pair = self.find_pair(colour);
            slot.store(pair, Relaxed);
        }
        [pair as u8, (pair >> 8) as u8]
    }

    /// The entry nearest to the middle of a colour's cell, and the one that best makes up for what that lacks.
    #[cold]
    fn find_pair(&self, colour: Colour) -> u32 {
        let [low, high] = [colour & !0x03_0303, colour | 0x03_0303].map(point);
        let middle = std::array::from_fn(|axis| 0.5 * (low[axis] + high[axis]));
        let near = self.points.nearest(middle);
        let from = self.points.get(near);
        let lack = minus(middle, from);
        let error = dot(lack, lack);
        let far = self.points.cheapest(|entry| {
            let step = minus(entry, from);
            let (along, length) = (dot(lack, step).max(0.0), dot(step, step));
            let cost = error - along * along / (length + 1.0) + GRAIN * length;
            // An entry is no partner for itself: even one that is no help here may suit the cell's other colours.
            if length > 0.0 { cost } else { f32::MAX }
        });
        KNOWN | (far as u32) << 8 | near as u32
    }
}
