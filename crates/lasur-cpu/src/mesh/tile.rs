//! Draws the triangles of one tile.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, mask32x16, prelude::*};
use lasur_graph::{Interpolant, Rect};
use lasur_ir::{OverBudget, Plane};

use super::geometry::{SUBPIXELS, Triangle};
use super::spans::{CENTRE, FOUR_SAMPLES, Spans, spans};
use super::{Raster, TILE_HEIGHT, TILE_WIDTH};
use crate::Target;
use crate::program::Lanes;

/// Pixels that are interpolated or blended at once. Rows have this many to spare, for the last of a span.
const CHUNK: usize = 16;
const TILE_STRIDE: usize = TILE_WIDTH + CHUNK;
const TILE_PLANE: usize = TILE_STRIDE * TILE_HEIGHT;

/// The lanes in a row of the list, which is shaded whenever it might not hold another triangle.
const LIST_LENGTH: usize = TILE_WIDTH * TILE_HEIGHT;
const LIST_STRIDE: usize = LIST_LENGTH + 3 * CHUNK;

/// A row of a triangle, as it lies in the list.
#[derive(Clone, Copy)]
struct Run {
    /// Where it starts in a plane of the list, and in a plane of the tile.
    in_list: u32,
    in_tile: u32,
    length: u8,
    /// For each sample, the pixels of the run that are covered.
    covered: [[u8; 2]; 4],
}

/// A tile's pixels, and the memory for drawing them.
#[derive(Default)]
pub(crate) struct Tile {
    /// For each sample, a plane for red, green, blue, alpha and depth.
    samples: Vec<f32>,
    /// A plane for each interpolant, and then one for depth. It has as many rows as a group.
    list: Vec<f32>,
    /// How much of each row of the list is in use.
    used: [usize; lasur_jit::MAX_ROWS],
    runs: Vec<Run>,
    blocks: Vec<u32>,
    /// What the fragment shader made of the list: a plane for each channel.
    shaded: Vec<f32>,
}

impl Tile {
    /// The premultiplied channels, from a pixel on.
    pub(crate) fn planes(&self, [x, y]: [usize; 2]) -> impl Iterator<Item = Plane<'_>> {
        let planes = self.samples.chunks(TILE_PLANE).take(4);
        planes
            .map(move |plane| Plane { words: bytemuck::cast_slice(&plane[y * TILE_STRIDE + x..]), stride: TILE_STRIDE })
    }
}

impl Raster<'_> {
    /// Draws the tile that starts at this pixel of the picture.
    pub(crate) fn draw(&self, corner: [usize; 2], tile: &mut Tile, scratch: &mut Vec<u32>) -> Result<(), OverBudget> {
        let bin = &self.bins[corner[1] / TILE_HEIGHT * self.tiles_across + corner[0] / TILE_WIDTH];
        let corner = corner.map(|position| position as i32);
        let whole = Rect { start: [0; 2], end: [TILE_WIDTH as i32, TILE_HEIGHT as i32] };
        let mut painter = Painter {
            raster: self,
            tile,
            scratch,
            origin: [0, 1].map(|axis| corner[axis].saturating_sub(self.origin[axis])),
            visible: self.visible.moved(corner.map(|position| -position)).intersect(whole),
            rows: self.fragment.program.pixels.rows,
        };
        match bin.has_outline() {
            true => dispatch!(Level::new(), simd => painter.paint(simd, &bin.triangles, FOUR_SAMPLES)),
            false => dispatch!(Level::new(), simd => painter.paint(simd, &bin.triangles, CENTRE)),
        }
    }
}

struct Painter<'a> {
    raster: &'a Raster<'a>,
    tile: &'a mut Tile,
    scratch: &'a mut Vec<u32>,
    /// The tile's corner, from the corner of the mesh's box.
    origin: [i32; 2],
    /// What may be drawn of the tile.
    visible: Rect,
    /// The list's rows. A pixel goes to that of its own row, in turn, which keeps quads together.
    rows: usize,
}

/// How a value changes over a triangle: it is `first + b * towards[0] + c * towards[1]` for the weights of two corners.
#[derive(Clone, Copy)]
struct Slope {
    first: f32,
    towards: [f32; 2],
}

impl Slope {
    #[inline(always)]
    fn through([a, b, c]: [f32; 3]) -> Self {
        Self { first: a, towards: [b - a, c - a] }
    }

    #[inline(always)]
    fn at<S: Simd>(self, [b, c]: [f32x16<S>; 2]) -> f32x16<S> {
        b * self.towards[0] + c * self.towards[1] + self.first
    }
}

impl Painter<'_> {
    #[inline(always)]
    fn paint<S: Simd, const SAMPLES: usize>(
        &mut self,
        simd: S,
        triangles: &[u32],
        samples: [[i32; 2]; SAMPLES],
    ) -> Result<(), OverBudget> {
        let tile = &mut *self.tile;
        tile.samples.resize(tile.samples.len().max(5 * SAMPLES * TILE_PLANE), 0.0);
        for (index, plane) in tile.samples.chunks_mut(TILE_PLANE).take(5 * SAMPLES).enumerate() {
            plane.fill(if index % 5 == 4 { 1.0 } else { 0.0 });
        }
        tile.list.resize(tile.list.len().max((self.raster.interpolants.len() + 1) * self.rows * LIST_STRIDE), 0.0);
        tile.used.fill(0);
        tile.runs.clear();

        let most = TILE_WIDTH * TILE_HEIGHT / self.rows;
        for (index, &triangle) in triangles.iter().enumerate() {
            self.append(simd, &self.raster.geometry.triangles[triangle as usize], samples);
            let longest = self.tile.used.into_iter().max().unwrap_or(0);
            if longest > 0 && (index + 1 == triangles.len() || longest + most > LIST_LENGTH) {
                self.shade(longest)?;
                self.blend::<S, SAMPLES>(simd);
            }
        }
        if SAMPLES > 1 {
            let (first, others) = self.tile.samples.split_at_mut(5 * TILE_PLANE);
            let [second, third, fourth] = [0, 1, 2].map(|sample| &others[5 * sample * TILE_PLANE..][..4 * TILE_PLANE]);
            for (index, mean) in first[..4 * TILE_PLANE].iter_mut().enumerate() {
                *mean = ((*mean + second[index]) + (third[index] + fourth[index])) * 0.25;
            }
        }
        Ok(())
    }

    /// Adds a triangle's rows to the list.
    #[inline(always)]
    fn append<S: Simd, const SAMPLES: usize>(&mut self, simd: S, triangle: &Triangle, samples: [[i32; 2]; SAMPLES]) {
        let (geometry, origin) = (&self.raster.geometry, self.origin);
        let points = triangle.corners.map(|corner| &geometry.points[corner as usize]);
        let [a, b, c] = points.map(|point| [0, 1].map(|axis| point.fixed[axis] - origin[axis] * SUBPIXELS));
        let clockwise = if triangle.is_front { [a, b, c] } else { [a, c, b] };
        let columns = [self.visible.start[0] as usize, self.visible.end[0] as usize];
        let mut covered = [Spans::default(); SAMPLES];
        for (covered, sample) in covered.iter_mut().zip(samples) {
            *covered = spans(clockwise, sample, columns);
        }
        let top = (a[1].min(b[1]).min(c[1]) / SUBPIXELS).max(self.visible.start[1]) as usize;
        let bottom = (a[1].max(b[1]).max(c[1]) / SUBPIXELS + 1).clamp(0, self.visible.end[1]) as usize;
        let reach = |rows: Range<usize>| {
            let mut reach = (TILE_WIDTH, 0);
            for row in rows.filter(|row| (top..bottom).contains(row)) {
                for spans in covered.iter().filter(|spans| spans.starts[row] < spans.ends[row]) {
                    reach = (reach.0.min(spans.starts[row].into()), reach.1.max(spans.ends[row].into()));
                }
            }
            reach.0..reach.1
        };

        // The weights of the second and third corners, as they change across and down from the first.
        let [first, second, third] = points.map(|point| point.exact);
        let (one, other) = ([second[0] - first[0], second[1] - first[1]], [third[0] - first[0], third[1] - first[1]]);
        let scale = 1.0 / (one[0] * other[1] - one[1] * other[0]);
        let weights = [[other[1] * scale, -other[0] * scale], [-one[1] * scale, one[0] * scale]];
        let from_first = [0, 1].map(|axis| origin[axis] as f32 + 0.5 - first[axis]);
        let inverse_ws = points.map(|point| point.inverse_w);
        let depths = points.map(|point| point.depth);
        let nearest_and_furthest =
            [f32::min, f32::max].map(|extreme| extreme(extreme(depths[0], depths[1]), depths[2]));
        let vertices = triangle.corners.map(|corner| geometry.vertex(corner));
        let lanes = f32x16::from_fn(simd, |lane| lane as f32);

        let quads = self.raster.fragment.program.has_quads;
        for y in if quads { top & !1..bottom.next_multiple_of(2) } else { top..bottom } {
            let span = match if quads { reach(y & !1..(y & !1) + 2) } else { reach(y..y + 1) } {
                span if span.is_empty() => continue,
                span if quads => span.start & !1..span.end.next_multiple_of(2),
                span => span,
            };
            let used = &mut self.tile.used[y % self.rows];
            let in_list = y % self.rows * LIST_STRIDE + *used;
            *used += span.len();
            let mut run = Run {
                in_list: in_list as u32,
                in_tile: (y * TILE_STRIDE + span.start) as u32,
                length: span.len() as u8,
                covered: [[0; 2]; 4],
            };
            for (run, spans) in run.covered.iter_mut().zip(&covered).filter(|_| (top..bottom).contains(&y)) {
                *run = [spans.starts[y], spans.ends[y]].map(|x| x.saturating_sub(span.start as u8));
            }
            self.tile.runs.push(run);

            for done in (0..span.len()).step_by(CHUNK) {
                let x = lanes + (span.start + done) as f32;
                let (across, down) = (x + from_first[0], y as f32 + from_first[1]);
                let flat =
                    [across * weights[0][0] + down * weights[0][1], across * weights[1][0] + down * weights[1][1]];
                let inverse_w = Slope::through(inverse_ws).at(flat);
                let w = f32x16::splat(simd, 1.0) / inverse_w;
                let in_perspective = [flat[0] * inverse_ws[1] * w, flat[1] * inverse_ws[2] * w];
                // A partly covered pixel's centre may lie outside the triangle, where a sliver's depth runs wild.
                let depth = Slope::through(depths)
                    .at(flat)
                    .max_precise(nearest_and_furthest[0])
                    .min_precise(nearest_and_furthest[1]);
                let mut place = in_list + done;
                for &interpolant in self.raster.interpolants {
                    let values = match interpolant {
                        Interpolant::Smooth(word) => {
                            Slope::through(vertices.map(|vertex| f32::from_bits(vertex[word]))).at(in_perspective)
                        }
                        Interpolant::Flat(word) => {
                            f32x16::splat(simd, f32::from_bits(geometry.vertex(triangle.provoking)[word]))
                        }
                        Interpolant::X => x + (origin[0] as f32 + 0.5),
                        Interpolant::Y => f32x16::splat(simd, (origin[1] + y as i32) as f32 + 0.5),
                        Interpolant::FrontFacing => f32x16::splat(simd, f32::from(triangle.is_front)),
                        Interpolant::Depth => depth,
                        Interpolant::InverseW => inverse_w,
                    };
                    values.store_slice(&mut self.tile.list[place..place + CHUNK]);
                    place += self.rows * LIST_STRIDE;
                }
                depth.store_slice(&mut self.tile.list[place..place + CHUNK]);
            }
        }
    }

    /// Runs the fragment shader on the list.
    #[inline(always)]
    fn shade(&mut self, longest: usize) -> Result<(), OverBudget> {
        let (Tile { list, used, runs, blocks, shaded, .. }, fragment) = (&mut *self.tile, &self.raster.fragment);
        let (kernel, plane_words) = (&fragment.program.pixels, self.rows * LIST_STRIDE);
        let length = longest.next_multiple_of(kernel.lanes);
        // Spare lanes repeat a real pixel, since a shader may never end on stale values.
        for plane in list.chunks_mut(plane_words).take(self.raster.interpolants.len()) {
            let real = plane[runs[0].in_list as usize];
            plane.chunks_mut(LIST_STRIDE).zip(*used).for_each(|(row, used)| row[used..length].fill(real));
        }
        let planes =
            list.chunks(plane_words).map(|plane| Plane { words: bytemuck::cast_slice(plane), stride: LIST_STRIDE });
        let planes: smallvec::SmallVec<[_; 8]> = planes.take(self.raster.interpolants.len()).collect();
        blocks.resize(4 * plane_words, 0);
        let lanes = Lanes { groups: length / kernel.lanes, rows: &[], columns: &[], planes: &planes };
        fragment.call(kernel, lanes, Target { words: blocks, stride: 4 * length }, self.scratch)?;

        shaded.resize(4 * plane_words, 0.0);
        for (row, blocks) in blocks.chunks(4 * length).take(self.rows).enumerate() {
            for (index, slot) in blocks.chunks_exact(kernel.lanes).enumerate() {
                let to = &mut shaded[index % 4 * plane_words + row * LIST_STRIDE + index / 4 * kernel.lanes..];
                // No back end has fewer lanes.
                for (to, from) in to.as_chunks_mut::<8>().0.iter_mut().zip(slot.as_chunks::<8>().0) {
                    *to = from.map(f32::from_bits);
                }
            }
        }
        Ok(())
    }

    /// Tests and blends the shaded runs in order, and empties the list.
    #[inline(always)]
    fn blend<S: Simd, const SAMPLES: usize>(&mut self, simd: S) {
        let (Tile { samples, list, used, runs, shaded, .. }, plane_words) = (&mut *self.tile, self.rows * LIST_STRIDE);
        let depths = &list[self.raster.interpolants.len() * plane_words..];
        for run in runs.drain(..) {
            for done in (0..usize::from(run.length)).step_by(CHUNK) {
                let (in_list, in_tile) = (run.in_list as usize + done, run.in_tile as usize + done);
                let (depth, alpha) = (load(simd, depths, in_list), load(simd, shaded, 3 * plane_words + in_list));
                let uncovered = f32x16::splat(simd, 1.0) - alpha;
                for (planes, covered) in samples.chunks_exact_mut(5 * TILE_PLANE).zip(run.covered).take(SAMPLES) {
                    let [before, within] =
                        covered.map(|x| (1u64 << usize::from(x).saturating_sub(done).min(CHUNK)) - 1);
                    let behind = load(simd, planes, 4 * TILE_PLANE + in_tile);
                    let drawn =
                        mask32x16::from_bitmask(simd, within & !before) & depth.simd_lt(behind) & alpha.simd_ge(0.0);
                    drawn.select(depth, behind).store_slice(&mut planes[4 * TILE_PLANE + in_tile..][..CHUNK]);
                    for channel in 0..4 {
                        let old = load(simd, planes, channel * TILE_PLANE + in_tile);
                        let new = load(simd, shaded, channel * plane_words + in_list) + old * uncovered;
                        drawn.select(new, old).store_slice(&mut planes[channel * TILE_PLANE + in_tile..][..CHUNK]);
                    }
                }
            }
        }
        used.fill(0);
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], start: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[start..start + CHUNK])
}
