//! From shaded vertices to triangles on the picture.

use lasur_graph::{MeshCalls, MeshGrid, Rect};
use rayon::prelude::*;

/// Coverage is decided on a grid this much finer than pixels, exactly, so that neighbours share each edge.
pub(super) const SUBPIXELS: i32 = 256;

/// Triangles are cut this many pixels from the box's centre, so that their fixed-point positions cannot overflow.
const GUARD: f32 = 262_144.0;

/// A vertex has a bit for each clipping plane that it is outside of, and this one if it is nowhere.
const NOT_FINITE: u8 = 1 << 6;

/// How far past a pixel's edge a mesh may reach, in subpixels, without its bounds taking in the next.
const TOLERANCE: i32 = SUBPIXELS / 16;

/// A vertex on the picture, in pixels from the box's corner.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) fixed: [i32; 2],
    /// Values are interpolated from these, so that a mesh at rest reads texel centres.
    pub(super) exact: [f32; 2],
    pub(super) depth: f32,
    pub(super) inverse_w: f32,
    outside: u8,
}

pub(super) struct Triangle {
    pub(super) corners: [u32; 3],
    /// The vertex that flat varyings come from, which clipping may have cut away.
    pub(super) provoking: u32,
    pub(super) is_front: bool,
    /// Whether it may have an edge with no neighbour.
    pub(super) on_border: bool,
}

pub(crate) struct Geometry {
    /// Each vertex's words: its clip coordinates, then its varyings.
    words: Vec<u32>,
    vertex_words: usize,
    pub(super) points: Vec<Point>,
    pub(super) triangles: Vec<Triangle>,
    pub(super) extent: Rect,
    half_size: [f32; 2],
}

impl Geometry {
    pub(crate) fn new(mesh: &MeshCalls, words: Vec<u32>, vertex_words: usize) -> Self {
        let half_size = mesh.size.sides().map(|side| side as f32 / 2.0);
        let [columns, rows] = mesh.grid.tiles;
        let triangles = Vec::with_capacity(2 * columns as usize * rows as usize);
        let mut geometry = Self { words, vertex_words, points: Vec::new(), triangles, extent: mesh.extent, half_size };
        let count = (geometry.words.len() / vertex_words) as u32;
        geometry.points =
            (0..count).into_par_iter().with_min_len(4096).map(|vertex| geometry.project(vertex)).collect();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let corner = |index: usize| match (MeshGrid::CORNERS[index], mesh.grid.detached) {
                (_, true) => 6 * (row * columns + column) + index as u32,
                ([across, down], false) => (row + down) * (columns + 1) + column + across,
            };
            let on_border = mesh.grid.detached || row == 0 || column == 0 || row + 1 == rows || column + 1 == columns;
            geometry.add([0, 1, 2].map(corner), on_border);
            geometry.add([3, 4, 5].map(corner), on_border);
        }
        geometry
    }

    pub(super) fn vertex(&self, vertex: u32) -> &[u32] {
        &self.words[vertex as usize * self.vertex_words..][..self.vertex_words]
    }

    fn position(&self, vertex: u32) -> [f32; 4] {
        std::array::from_fn(|axis| f32::from_bits(self.vertex(vertex)[axis]))
    }

    /// How far inside each clipping plane a vertex is: near, far, and the guard's four sides.
    fn distances(&self, vertex: u32) -> [f64; 6] {
        let [x, y, z, w] = self.position(vertex).map(f64::from);
        let [across, down] = self.half_size.map(|half| w * f64::from(GUARD / half));
        [w + z, w - z, across + x, across - x, down + y, down - y]
    }

    fn project(&self, vertex: u32) -> Point {
        let position @ [x, y, z, w] = self.position(vertex);
        let inverse_w = 1.0 / w;
        let exact =
            [0, 1].map(|axis| (([x, y][axis] / w + 1.0) * self.half_size[axis]).clamp(-2.0 * GUARD, 2.0 * GUARD));
        let planes =
            self.distances(vertex).into_iter().zip(0..).map(|(distance, plane)| u8::from(distance < 0.0) << plane);
        let outside = if position.iter().all(|coordinate| coordinate.is_finite()) { planes.sum() } else { NOT_FINITE };
        Point {
            fixed: exact.map(|pixels| (pixels * SUBPIXELS as f32).round_ties_even() as i32),
            exact,
            depth: z / w,
            inverse_w,
            outside,
        }
    }

    /// Twice the area in square subpixels, which is positive if the corners go clockwise.
    fn area(&self, corners: [u32; 3]) -> i64 {
        let [a, b, c] = corners.map(|corner| self.points[corner as usize].fixed.map(i64::from));
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    }

    fn push(&mut self, corners: [u32; 3], provoking: u32, on_border: bool) {
        let area = self.area(corners);
        if area != 0 && corners.iter().all(|&corner| self.points[corner as usize].inverse_w.is_finite()) {
            self.triangles.push(Triangle { corners, provoking, is_front: area > 0, on_border });
        }
    }

    fn add(&mut self, corners: [u32; 3], on_border: bool) {
        let [a, b, c] = corners.map(|corner| self.points[corner as usize].outside);
        if a | b | c == 0 {
            return self.push(corners, corners[2], on_border);
        }
        if a & b & c != 0 || (a | b | c) & NOT_FINITE != 0 {
            return;
        }
        let polygon = (0..6).fold(corners.to_vec(), |polygon, plane| self.clip(&polygon, plane));
        for pair in polygon.windows(2).skip(1) {
            self.push([polygon[0], pair[0], pair[1]], corners[2], true);
        }
    }

    /// The part of a polygon that is inside a plane.
    fn clip(&mut self, polygon: &[u32], plane: usize) -> Vec<u32> {
        let mut clipped = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [here, there] = [from, to].map(|vertex| (vertex, self.distances(vertex)[plane]));
            clipped.extend((here.1 >= 0.0).then_some(from));
            // Always from the inside, so that both triangles at an edge get the same vertex.
            let (inner, outer) = if here.1 >= 0.0 { (here, there) } else { (there, here) };
            if inner.1 >= 0.0 && outer.1 < 0.0 {
                clipped.push(self.between(inner.0, outer.0, inner.1 / (inner.1 - outer.1)));
            }
        }
        clipped
    }

    fn between(&mut self, from: u32, to: u32, share: f64) -> u32 {
        for word in 0..self.vertex_words {
            let [from, to] = [from, to].map(|vertex| f64::from(f32::from_bits(self.vertex(vertex)[word])));
            self.words.push(((from + share * (to - from)) as f32).to_bits());
        }
        let vertex = self.points.len() as u32;
        self.points.push(self.project(vertex));
        vertex
    }

    /// A triangle's least and greatest fixed-point position along each axis.
    pub(super) fn span_of(&self, triangle: &Triangle) -> [[i32; 2]; 2] {
        let [a, b, c] = triangle.corners.map(|corner| self.points[corner as usize].fixed);
        [i32::min, i32::max].map(|extreme| [0, 1].map(|axis| extreme(extreme(a[axis], b[axis]), c[axis])))
    }

    /// The pixels that its triangles reach.
    pub(crate) fn bounds(&self) -> Rect {
        let covered = self.triangles.iter().map(|triangle| {
            let [least, greatest] = self.span_of(triangle);
            let start = least.map(|fixed| (fixed + TOLERANCE).div_euclid(SUBPIXELS));
            Rect { start, end: greatest.map(|fixed| (fixed - TOLERANCE).div_euclid(SUBPIXELS) + 1) }
                .intersect(self.extent)
        });
        covered.fold(Rect::default(), Rect::union)
    }
}
