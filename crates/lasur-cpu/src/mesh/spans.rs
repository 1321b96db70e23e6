//! Which pixels of a tile's rows a triangle covers.

use super::TILE_HEIGHT;
use super::geometry::SUBPIXELS;

/// Where a pixel is sampled, in subpixels: at its centre, or at four places of a turned grid.
pub(super) const CENTRE: [[i32; 2]; 1] = [[128, 128]];
pub(super) const FOUR_SAMPLES: [[i32; 2]; 4] = [[96, 32], [224, 96], [32, 160], [160, 224]];

/// For each row, the first covered pixel and the one after the last. A row with none may have them in either order.
#[derive(Clone, Copy, Default)]
pub(super) struct Spans {
    pub(super) starts: [u8; TILE_HEIGHT],
    pub(super) ends: [u8; TILE_HEIGHT],
}

/// The spans of a clockwise triangle, whose corners are in subpixels from the tile's corner, within `columns`.
///
/// A sample on an edge belongs to the triangle on its right, or below it. Every number here is a whole one that a
/// double holds, so the result is exact and two neighbours never both cover a sample, nor leave it out.
#[inline(always)]
pub(super) fn spans(corners: [[i32; 2]; 3], sample: [i32; 2], columns: [usize; 2]) -> Spans {
    let [left, right] = columns.map(|column| column as f64);
    let (mut starts, mut ends) = ([left; TILE_HEIGHT], [right; TILE_HEIGHT]);
    for edge in 0..3 {
        let [from, to] = [corners[edge], corners[(edge + 1) % 3]].map(|corner| corner.map(i64::from));
        // The sample of pixel (x, y) is inside if `first + across * x + down * y` is not negative.
        let (across, down) = (from[1] - to[1], to[0] - from[0]);
        let owns_edge = across > 0 || (across == 0 && down > 0);
        let at_sample = across * (i64::from(sample[0]) - from[0]) + down * (i64::from(sample[1]) - from[1]);
        let first = (at_sample - i64::from(!owns_edge)).div_euclid(SUBPIXELS.into()) as f64;
        // A level edge cuts off whole rows, as one that leans ever so slightly would.
        let (run, down) = ((across.abs() as f64).max(1e-9), down as f64);
        let first = if across == 0 { first + 0.5 } else { first };
        for row in 0..TILE_HEIGHT {
            let room = ((first + down * row as f64) / run).floor();
            if across > 0 {
                starts[row] = if -room > starts[row] { -room } else { starts[row] };
            } else {
                ends[row] = if room + 1.0 < ends[row] { room + 1.0 } else { ends[row] };
            }
        }
    }
    let mut spans = Spans::default();
    let whole = |number: f64| (number + 1.0 / f64::EPSILON).to_bits() as u8;
    for row in 0..TILE_HEIGHT {
        spans.starts[row] = whole(if starts[row] < right { starts[row] } else { right });
        spans.ends[row] = whole(if ends[row] > left { ends[row] } else { left });
    }
    spans
}
