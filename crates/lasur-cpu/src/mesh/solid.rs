//! Draws a tile of an object whose nearest surface is opaque, as that of most is.
//!
//! Depth alone first finds the triangle that each sample shows. Only those are shaded, so the cost does not grow with
//! what is hidden, and a pixel is the sum of its fragments, each weighed by the samples that it has.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};
use lasur_ir::OverBudget;

use super::list::{Run, STRIDE};
use super::spans::{FOUR_SAMPLES, Spans};
use super::tile::{CHUNK, Floats, Painter, TILE_PLANE, TILE_STRIDE, Tile, load, store};
use super::{TILE_HEIGHT, TILE_WIDTH};

const SAMPLES: usize = FOUR_SAMPLES.len();

/// What each sample of a tile shows.
#[derive(Default)]
pub(super) struct Nearest {
    /// A plane for each sample.
    depths: Floats,
    /// The same of triangles' numbers, as integers.
    owners: Floats,
    /// The triangles that have been nearest somewhere, each with a bit for the rows where.
    seen: Vec<(u32, u16)>,
}

#[inline(always)]
fn owners_at<S: Simd>(simd: S, owners: &[i32], start: usize) -> i32x16<S> {
    i32x16::from_slice(simd, &owners[start..start + CHUNK])
}

impl Painter<'_> {
    /// Draws the tile and gives `true`, unless something shows through.
    #[inline(always)]
    pub(super) fn paint_solid<S: Simd>(
        &self,
        simd: S,
        triangles: &[u32],
        tile: &mut Tile,
        scratch: &mut Vec<u32>,
    ) -> Result<bool, OverBudget> {
        self.find_nearest(simd, triangles, &mut tile.nearest);
        tile.colours.first(4 * TILE_PLANE).fill(0.0);
        tile.list.clear();
        while let Some((triangle, rows)) = tile.nearest.seen.pop() {
            self.append_shown(simd, triangle, rows, tile);
            if let Some(longest) = self.due(&tile.list, tile.nearest.seen.is_empty()) {
                self.shade_list(simd, longest, tile, scratch)?;
                if !self.add_up(simd, tile) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// It goes against the drawing order, so that the far side comes last and is mostly passed over.
    #[inline(always)]
    fn find_nearest<S: Simd>(&self, simd: S, triangles: &[u32], nearest: &mut Nearest) {
        let (depths, geometry) = (nearest.depths.first(SAMPLES * TILE_PLANE), &self.raster.geometry);
        let owners: &mut [i32] = bytemuck::cast_slice_mut(nearest.owners.first(SAMPLES * TILE_PLANE));
        depths.fill(1.0_f32.next_up());
        owners.fill(-1);
        nearest.seen.clear();
        let (limits, lanes) = (self.limits(simd), f32x16::from_fn(simd, |lane| lane as f32));
        let (mut furthest, mut is_far_side) = ([f32::INFINITY; TILE_WIDTH / CHUNK], false);
        for &index in triangles.iter().rev() {
            let triangle = &geometry.triangles[index as usize];
            if !triangle.is_front && !is_far_side {
                is_far_side = true;
                for (chunk, furthest) in furthest.iter_mut().enumerate() {
                    let mut most = f32x16::splat(simd, -1.0);
                    for row in 0..SAMPLES * TILE_HEIGHT {
                        most = most.max(load(simd, depths, row * TILE_STRIDE + chunk * CHUNK));
                    }
                    *furthest = most.to_array().into_iter().fold(-1.0, f32::max);
                }
            }
            let (corners, [least, most]) = geometry.depths(triangle);
            let columns = self.within(triangle, 0);
            let chunks = columns.start / CHUNK..columns.end.div_ceil(CHUNK);
            if furthest[chunks.clone()].iter().all(|&furthest| least >= furthest) {
                continue;
            }
            let placed = self.place(triangle, &mut []);
            let (depth, mut won) = (placed.gradient(corners), 0);
            let (mut spans, mut deeper) = ([limits; SAMPLES], [0.0; SAMPLES]);
            for (sample, &place) in FOUR_SAMPLES.iter().enumerate() {
                (spans[sample], deeper[sample]) =
                    (Spans::of(simd, placed.clockwise, place, limits), depth.towards(place));
            }
            for left in chunks.filter(|&chunk| least < furthest[chunk]).map(|chunk| chunk * CHUNK) {
                let (mut covered, mut rows) = ([[0; TILE_HEIGHT]; SAMPLES], 0);
                for sample in 0..SAMPLES {
                    let bits = spans[sample].bits(simd, left);
                    (covered[sample], rows) = (bits.to_array(), rows | bits.simd_ne(0).to_bitmask());
                }
                let across = lanes + (left as f32 + placed.to_tile[0]);
                while rows != 0 {
                    let y = rows.trailing_zeros() as usize % TILE_HEIGHT;
                    rows &= rows - 1;
                    let centres = depth.at(simd, across, y as f32 + placed.to_tile[1]);
                    for sample in 0..SAMPLES {
                        let start = sample * TILE_PLANE + y * TILE_STRIDE + left;
                        let own = (centres + deeper[sample]).max_precise(least).min_precise(most);
                        let behind = load(simd, depths, start);
                        let wins = mask32x16::from_bitmask(simd, covered[sample][y] as u64) & own.simd_lt(behind);
                        store(wins.select(own, behind), depths, start);
                        wins.select(i32x16::splat(simd, index as i32), owners_at(simd, owners, start))
                            .store_slice(&mut owners[start..start + CHUNK]);
                        won |= u16::from(wins.any_true()) << y;
                    }
                }
            }
            nearest.seen.extend((won != 0).then_some((index, won)));
        }
    }

    /// Adds the rows where a triangle shows to the list, with each pixel's weight in place of its depth.
    #[inline(always)]
    fn append_shown<S: Simd>(&self, simd: S, index: u32, mut rows: u16, tile: &mut Tile) {
        let triangle = &self.raster.geometry.triangles[index as usize];
        let (mut nearest, columns) = (std::mem::take(&mut tile.nearest.owners), self.within(triangle, 0));
        let owners: &[i32] = bytemuck::cast_slice(nearest.first(SAMPLES * TILE_PLANE));
        let (odd, mut placed) = (usize::from(self.raster.fragment.program.has_quads), None);
        while rows != 0 {
            let top = rows.trailing_zeros() as usize & !odd;
            rows &= !((1 + 2 * odd as u16) << top);
            let mut shown = 0_u128;
            for y in top..top + 1 + odd {
                for left in columns.clone().step_by(CHUNK) {
                    let mut any = 0;
                    for sample in 0..SAMPLES {
                        let start = sample * TILE_PLANE + y * TILE_STRIDE + left;
                        any |= owners_at(simd, owners, start).simd_eq(index as i32).to_bitmask();
                    }
                    shown |= u128::from(any) << left;
                }
            }
            if shown == 0 {
                continue;
            }
            let placed = placed.get_or_insert_with(|| self.place(triangle, &mut tile.gradients));
            let (start, end) = (shown.trailing_zeros() as usize & !odd, (shown.ilog2() as usize + 1 + odd) & !odd);
            for y in top..top + 1 + odd {
                let run = self.lay(simd, placed, y, start..end, tile);
                let weights = tile.list.fifth_plane(self.list_rows());
                for done in (0..end - start).step_by(CHUNK) {
                    let mut weight = f32x16::splat(simd, 0.0);
                    for sample in 0..SAMPLES {
                        let owners = owners_at(simd, owners, sample * TILE_PLANE + run.in_tile as usize + done);
                        weight = owners.simd_eq(index as i32).select(weight + 1.0 / SAMPLES as f32, weight);
                    }
                    store(weight, weights, run.in_list as usize + done);
                }
                tile.list.runs.push(run);
            }
        }
        tile.nearest.owners = nearest;
    }

    /// Adds the shaded runs to the tile, and empties the list. It tells whether all were opaque.
    #[inline(always)]
    fn add_up<S: Simd>(&self, simd: S, tile: &mut Tile) -> bool {
        let plane = self.list_rows() * STRIDE;
        let (results, colours) = (tile.list.results.first(5 * plane), tile.colours.first(4 * TILE_PLANE));
        let mut see_through = mask32x16::from_bitmask(simd, 0);
        for &Run { in_list, in_tile, length, .. } in &tile.list.runs {
            for done in (0..usize::from(length)).step_by(CHUNK) {
                let (in_list, in_tile) = (in_list as usize + done, in_tile as usize + done);
                let weight = load(simd, results, 4 * plane + in_list);
                let within = mask32x16::from_bitmask(simd, (1 << (usize::from(length) - done).min(CHUNK)) - 1);
                let shows = within & weight.simd_gt(0.0);
                see_through |= shows & load(simd, results, 3 * plane + in_list).simd_lt(1.0);
                for channel in 0..4 {
                    let old = load(simd, colours, channel * TILE_PLANE + in_tile);
                    let new = load(simd, results, channel * plane + in_list) * weight + old;
                    store(shows.select(new, old), colours, channel * TILE_PLANE + in_tile);
                }
            }
        }
        tile.list.clear();
        !see_through.any_true()
    }
}
