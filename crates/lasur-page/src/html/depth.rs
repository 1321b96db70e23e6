//! Planes in space: where they are seen, and which is in front.

use glam::{DMat3, DMat4, DVec2, DVec3};
use kurbo::Rect;

/// What is nearer to the eye than this share of the perspective's distance is not seen.
const NEAREST: f64 = 1e-4;
/// Depths in pixels that differ by less are the same.
const SAME_DEPTH: f64 = 1e-3;
/// In square pixels.
const LEAST_AREA: f64 = 1e-3;

/// The points `p` for which `(p.x, p.y, 1)` times this is not below 0.
pub type HalfPlane = DVec3;

/// Convex.
pub type Polygon = Vec<DVec2>;

pub fn corners(rect: Rect) -> Polygon {
    [[rect.x0, rect.y0], [rect.x1, rect.y0], [rect.x1, rect.y1], [rect.x0, rect.y1]].map(DVec2::from).into()
}

pub fn bounds(polygon: &[DVec2]) -> Rect {
    let points = polygon.iter().map(|point| Rect::new(point.x, point.y, point.x, point.y));
    points.reduce(|a, b| a.union(b)).unwrap_or_default()
}

fn cut(polygon: &[DVec2], half: HalfPlane) -> Polygon {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [start, end] = [from, to].map(|point| half.dot(point.extend(1.0)));
        kept.extend((start >= 0.0).then_some(from));
        kept.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
    }
    kept
}

/// Above 0 if it runs clockwise on the picture.
fn signed_area(polygon: &[DVec2]) -> f64 {
    polygon.windows(2).map(|edge| (edge[0] - polygon[0]).perp_dot(edge[1] - polygon[0])).sum::<f64>() / 2.0
}

/// What a matrix does to the plane z = 0, as it is seen.
pub fn flatten(matrix: DMat4) -> DMat3 {
    DMat3::from_mat4_minor(matrix, 2, 2)
}

/// The part of `rect` that is before the eye and lands within `visible`.
pub fn seen_part(rect: Rect, projection: DMat3, visible: Rect) -> Polygon {
    let [x, y, w] = [0, 1, 2].map(|row| projection.row(row));
    let halves =
        [w - DVec3::Z * NEAREST, x - w * visible.x0, w * visible.x1 - x, y - w * visible.y0, w * visible.y1 - y];
    let part = halves.into_iter().fold(corners(rect), |polygon, half| cut(&polygon, half));
    if part.iter().all(|point| point.is_finite()) { part } else { Vec::new() }
}

pub fn project(polygon: &[DVec2], projection: DMat3) -> Polygon {
    polygon.iter().map(|point| projection * point.extend(1.0)).map(|point| point.truncate() / point.z).collect()
}

/// Some of a plane, on the picture.
#[derive(Clone, Debug)]
pub struct Piece {
    /// The plane's place in the document's order.
    pub plane: usize,
    /// Where other planes have cut it.
    pub cuts: Vec<HalfPlane>,
    /// Clockwise.
    outline: Polygon,
    bounds: Rect,
    /// Gives how near it is at a point of the picture.
    nearness: DVec3,
}

impl Piece {
    /// What is seen of a rectangle under a matrix that ends in the picture's pixels.
    pub fn new(plane: usize, rect: Rect, matrix: DMat4, visible: Rect) -> Option<Self> {
        let projection = flatten(matrix);
        let mut outline = project(&seen_part(rect, projection, visible), projection);
        if signed_area(&outline) < 0.0 {
            outline.reverse();
        }
        let depth = matrix.row(2);
        let nearness = projection.inverse().transpose() * DVec3::new(depth.x, depth.y, depth.w);
        let is_seen = signed_area(&outline) > LEAST_AREA && nearness.is_finite();
        is_seen.then(|| Self { plane, cuts: Vec::new(), bounds: bounds(&outline), outline, nearness })
    }

    /// Whether it is in front of `other` anywhere in a region, and whether it is behind it anywhere.
    fn sides(&self, other: &Self, region: &[DVec2]) -> [bool; 2] {
        let lead = |point: &DVec2| (self.nearness - other.nearness).dot(point.extend(1.0));
        match [1.0, -1.0].map(|sign| region.iter().any(|point| sign * lead(point) > SAME_DEPTH)) {
            [false, false] => [self.plane > other.plane, self.plane <= other.plane],
            sides => sides,
        }
    }

    fn overlap(&self, other: &Self) -> Option<Polygon> {
        if self.plane == other.plane || self.bounds.intersect(other.bounds).is_zero_area() {
            return None;
        }
        let edges = other.outline.iter().zip(other.outline.iter().cycle().skip(1));
        let inwards =
            edges.map(|(&from, &to)| ((to - from).perp(), from)).map(|(normal, on)| normal.extend(-normal.dot(on)));
        let overlap = inwards.fold(self.outline.clone(), |polygon, half| cut(&polygon, half));
        (signed_area(&overlap) > LEAST_AREA).then_some(overlap)
    }

    fn part(&self, half: HalfPlane) -> Self {
        let outline = cut(&self.outline, half);
        Self { cuts: [&self.cuts[..], &[half]].concat(), bounds: bounds(&outline), outline, ..*self }
    }

    /// The pixels that it may touch.
    pub fn bounds(&self) -> Rect {
        self.bounds.inflate(1.0, 1.0)
    }
}

/// The pieces from back to front, cut where no order is right. Gives `None` if that takes more than `most` pieces.
pub fn sort(pieces: Vec<Piece>, most: usize) -> Option<Vec<Piece>> {
    let (mut count, mut sorted, mut pending) = (pieces.len(), Vec::new(), vec![pieces]);
    while let Some(pieces) = pending.pop() {
        if count > most {
            return None;
        }
        let mut tangled = take_hindmost(pieces, &mut sorted);
        if tangled.is_empty() {
            continue;
        }
        // Everything is wholly behind a plane or wholly before it, once it is cut along it.
        let blade = tangled.remove(tangled.len() / 2);
        let (mut before, mut behind) = (Vec::new(), Vec::new());
        for piece in tangled {
            match piece.sides(&blade, &piece.outline) {
                [true, true] => {
                    let half = piece.nearness - blade.nearness;
                    before.push(piece.part(half));
                    behind.push(piece.part(-half));
                    count += 1;
                }
                [true, _] => before.push(piece),
                _ => behind.push(piece),
            }
        }
        pending.extend([before, vec![blade], behind]);
    }
    Some(sorted)
}

/// Moves each piece that covers none of the rest to `sorted`, for as long as there is one, and gives those that remain.
fn take_hindmost(pieces: Vec<Piece>, sorted: &mut Vec<Piece>) -> Vec<Piece> {
    let (mut covered_by, mut covers) = (vec![Vec::new(); pieces.len()], vec![0_usize; pieces.len()]);
    for (second, later) in pieces.iter().enumerate() {
        for (first, earlier) in pieces[..second].iter().enumerate() {
            let Some(overlap) = later.overlap(earlier) else { continue };
            let orders = [(second, first), (first, second)].into_iter().zip(later.sides(earlier, &overlap));
            for ((front, back), _) in orders.filter(|&(_, holds)| holds) {
                covered_by[back].push(front);
                covers[front] += 1;
            }
        }
    }
    let mut free: std::collections::BTreeSet<_> = (0..pieces.len()).filter(|&index| covers[index] == 0).collect();
    let mut pieces: Vec<_> = pieces.into_iter().map(Some).collect();
    while let Some(index) = free.pop_first() {
        sorted.extend(pieces[index].take());
        for &front in &covered_by[index] {
            covers[front] -= 1;
            free.extend((covers[front] == 0).then_some(front));
        }
    }
    pieces.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorted_pieces_cover_each_point_from_back_to_front() {
        let (mut random, visible) = (fastrand::Rng::with_seed(5), Rect::new(-99.0, -99.0, 99.0, 99.0));
        let mut number = move || random.f64() * 2.0 - 1.0;
        for _ in 0..40 {
            let planes = (0..7).filter_map(|plane| {
                let turn = DMat4::from_euler(glam::EulerRot::XYZ, number(), number(), 3.0 * number());
                let matrix = DMat4::from_translation(DVec3::new(number(), number(), number()) * 30.0) * turn;
                Piece::new(plane, Rect::new(-50.0, -15.0, 50.0, 15.0), matrix, visible)
            });
            let planes: Vec<_> = planes.collect();
            let sorted = sort(planes.clone(), 1000).unwrap();
            for _ in 0..200 {
                let point = DVec2::new(number(), number()) * 50.0;
                let depths = |pieces: &[Piece]| {
                    let holds = |piece: &&Piece| {
                        let mut edges = piece.outline.iter().zip(piece.outline.iter().cycle().skip(1));
                        edges.all(|(&from, &to)| (to - from).perp_dot(point - from) >= 0.0)
                    };
                    Vec::from_iter(pieces.iter().filter(holds).map(|piece| piece.nearness.dot(point.extend(1.0))))
                };
                let mut expected = depths(&planes);
                expected.sort_by(f64::total_cmp);
                assert_eq!(depths(&sorted), expected);
            }
        }
    }
}
