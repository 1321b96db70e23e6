//! Draws a mesh: with a depth test, source-over blending in the order that its topology states, and antialiased edges.
//!
//! Triangles are clipped and binned into tiles, and each tile is drawn when the pass that reads it gets there.

mod geometry;
mod in_place;
mod list;
mod solid;
mod spans;
mod tile;

use lasur_graph::{Interpolant, Rect};

pub(crate) use self::geometry::Geometry;
pub(crate) use self::tile::Tile;
use crate::{Bound, Error};

pub(crate) const TILE_WIDTH: usize = 128;
pub(crate) const TILE_HEIGHT: usize = 16;

/// The most triangles that a tile may have on average, beyond a few for each triangle of the mesh. Scattered vertices
/// could otherwise ask for days of work.
pub(crate) const MAX_OVERLAP: usize = 1024;

/// The triangles that may touch a tile, in drawing order.
#[derive(Clone, Default)]
struct Bin {
    triangles: Vec<u32>,
    /// Whether one faces backwards, and whether one faces forwards.
    facings: [bool; 2],
    has_border: bool,
}

/// A mesh that is ready to be drawn, tile by tile.
pub struct Raster<'a> {
    geometry: Geometry,
    fragment: Bound<'a>,
    interpolants: &'a [Interpolant],
    /// Where the mesh's box starts in the picture.
    origin: [i32; 2],
    /// What may be drawn, in the picture.
    visible: Rect,
    bins: Vec<Bin>,
    tiles_across: usize,
}

impl<'a> Raster<'a> {
    pub(crate) fn new(
        geometry: Geometry,
        fragment: Bound<'a>,
        interpolants: &'a [Interpolant],
        origin: [i32; 2],
        picture: Rect,
    ) -> Result<Self, Error> {
        let visible = geometry.extent.moved(origin).intersect(picture);
        let tiles_across = (picture.end[0] as usize).div_ceil(TILE_WIDTH);
        let mut bins = vec![Bin::default(); tiles_across * (picture.end[1] as usize).div_ceil(TILE_HEIGHT)];
        // A model's triangles may be long and thin, as a grid's are not.
        let for_each = if geometry.is_object { 32 } else { 4 };
        let (mut binned, most) = (0, MAX_OVERLAP * bins.len() + for_each * geometry.triangles.len());
        let all = || geometry.triangles.iter().zip(0..);
        let far_side = all().take_while(|_| geometry.is_object).filter(|(triangle, _)| !triangle.is_front);
        for (triangle, index) in far_side.chain(all().filter(|(triangle, _)| triangle.is_front || !geometry.is_object))
        {
            let pixels = triangle.pixels.moved(origin).intersect(visible);
            if pixels.is_empty() {
                continue;
            }
            let tiles = |axis: usize, side: usize| {
                pixels.start[axis] as usize / side..(pixels.end[axis] as usize).div_ceil(side)
            };
            for row in tiles(1, TILE_HEIGHT) {
                for bin in &mut bins[row * tiles_across..][tiles(0, TILE_WIDTH)] {
                    bin.triangles.push(index);
                    bin.facings[usize::from(triangle.is_front)] = true;
                    bin.has_border |= triangle.on_border;
                    binned += 1;
                }
            }
            if binned > most {
                return Err(Error::Overdraw);
            }
        }
        Ok(Self { geometry, fragment, interpolants, origin, visible, bins, tiles_across })
    }
}
