//! Triangles as a file has them, and working out what their vertices lack.

use glam::{DVec2, DVec3};
use lasur_diagnostic::Diagnostic;
use lasur_graph::Vertex;

/// A vertex that lacks all that it may.
pub(super) const BARE: Vertex =
    Vertex { position: [0.0; 3], normal: [0.0; 3], tex_coord: [f32::NAN; 2], tangent: [0.0; 4], colour: [1.0; 4] };

/// The cosine of 50 degrees. Faces that meet at a greater angle keep their edge.
const CREASE: f64 = 0.643;
/// How many faces or copies of one vertex are compared, so that a pole of thousands does not cost their square.
const MAX_NEIGHBOURS: usize = 64;

#[derive(Default)]
pub(super) struct Surface {
    pub vertices: Vec<Vertex>,
    /// Anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Whether missing normals are smooth across shallow edges, and not those of the faces.
    pub is_smooth: bool,
    pub warnings: Vec<Diagnostic>,
}

pub(super) fn wide(vector: [f32; 3]) -> DVec3 {
    DVec3::from_array(vector.map(f64::from))
}

pub(super) fn narrow(vector: DVec3) -> [f32; 3] {
    vector.to_array().map(|number| number as f32)
}

/// A vertex's tangent, without its sign.
pub(super) fn tangent_of(&Vertex { tangent: [x, y, z, _], .. }: &Vertex) -> DVec3 {
    wide([x, y, z])
}

pub(super) fn signed(tangent: DVec3, sign: f64) -> [f32; 4] {
    tangent.extend(sign).to_array().map(|number| number as f32)
}

impl Surface {
    /// Adds a convex polygon with vertices of its own.
    pub fn add_polygon(&mut self, corners: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.triangles.extend((first + 2..self.vertices.len() as u32).map(|last| [first, last - 1, last]));
    }

    fn position(&self, vertex: u32) -> DVec3 {
        wide(self.vertices[vertex as usize].position)
    }

    /// The positions of those vertices that are in use.
    fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.triangles.as_flattened().iter().map(|&corner| self.position(corner))
    }

    fn bounds(&self) -> [DVec3; 2] {
        self.corners().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[least, most], at| [least.min(at), most.max(at)])
    }

    /// Puts the centre of its box at the origin, and its furthest corner at a distance of 1.
    pub fn fit(&mut self) -> Result<(), &'static str> {
        let [least, most] = self.bounds();
        let centre = (least + most) / 2.0;
        let radius = self.corners().map(|at| at.distance_squared(centre)).fold(0.0, f64::max).sqrt();
        if radius == 0.0 {
            return Err(if self.triangles.is_empty() {
                "it has no triangles"
            } else {
                "all its corners are one point"
            });
        }
        self.vertices.iter_mut().for_each(|vertex| vertex.position = narrow((wide(vertex.position) - centre) / radius));
        Ok(())
    }

    /// Gives each vertex a normal, texture coordinates and a tangent.
    pub fn complete(&mut self) {
        self.vertices.iter_mut().for_each(|vertex| vertex.normal = narrow(wide(vertex.normal).normalize_or_zero()));
        if self.vertices.iter().any(|vertex| vertex.normal == BARE.normal) {
            self.add_normals();
        }
        if self.vertices.iter().any(|vertex| vertex.tex_coord[0].is_nan()) {
            self.add_tex_coords();
        }
        self.add_tangents();
    }

    /// Changes each corner of each triangle. Those that shared a vertex, and still agree, go on sharing it.
    fn refine(&self, change: impl Fn(usize, [u32; 3], u32) -> Vertex) -> (Vec<Vertex>, Vec<[u32; 3]>) {
        let (mut vertices, mut earlier) = (Vec::<Vertex>::new(), Vec::<Option<u32>>::new());
        let mut latest: Vec<Option<u32>> = vec![None; self.vertices.len()];
        let triangles = self.triangles.iter().enumerate().map(|(triangle, &corners)| {
            corners.map(|corner| {
                let (vertex, latest) = (change(triangle, corners, corner), &mut latest[corner as usize]);
                let copies = std::iter::successors(*latest, |&copy| earlier[copy as usize]);
                let is_same = |&copy: &u32| bytemuck::bytes_of(&vertices[copy as usize]) == bytemuck::bytes_of(&vertex);
                let known = copies.take(MAX_NEIGHBOURS).find(is_same);
                known.unwrap_or_else(|| {
                    earlier.push(latest.replace(vertices.len() as u32));
                    vertices.push(vertex);
                    vertices.len() as u32 - 1
                })
            })
        });
        let triangles = triangles.collect();
        (vertices, triangles)
    }

    fn add_normals(&mut self) {
        let face = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.position(corner));
            (b - a).cross(c - a).normalize_or_zero()
        };
        let faces = Vec::from_iter(self.triangles.iter().map(face));
        // Vertices in one place are one, though a seam of the texture may part them.
        let mut places = std::collections::HashMap::new();
        let mut around: Vec<Vec<(u32, f32)>> = Vec::new();
        let place_of = self.vertices.iter().filter(|_| self.is_smooth).map(|vertex| {
            *places.entry(vertex.position.map(|at| (at + 0.0).to_bits())).or_insert_with(|| {
                around.push(Vec::new());
                around.len() - 1
            })
        });
        let place_of = Vec::from_iter(place_of);
        for (&[a, b, c], triangle) in self.triangles.iter().zip(0..).filter(|_| self.is_smooth) {
            for [corner, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                // Weighed by its angle, a face counts the same however it was cut up.
                let [one, other] = [next, last].map(|end| self.position(end) - self.position(corner));
                let angle = libm::atan2f(one.cross(other).length() as f32, one.dot(other) as f32);
                around[place_of[corner as usize]].push((triangle, angle));
            }
        }
        (self.vertices, self.triangles) = self.refine(|triangle, _, corner| {
            let (vertex, own) = (self.vertices[corner as usize], faces[triangle]);
            if vertex.normal != BARE.normal {
                return vertex;
            }
            let around = place_of.get(corner as usize).map_or(&[][..], |&place| &around[place]);
            let some = around.iter().step_by(around.len() / MAX_NEIGHBOURS + 1);
            let near = some.map(|&(face, angle)| (faces[face as usize], f64::from(angle)));
            let sum: DVec3 = near.filter(|(face, _)| face.dot(own) > CREASE).map(|(face, angle)| face * angle).sum();
            Vertex { normal: narrow(sum.normalize_or(own.normalize_or(DVec3::Z))), ..vertex }
        });
    }

    /// Projects a picture from each side of its box onto the triangles that face that side.
    fn add_tex_coords(&mut self) {
        let [_, half] = self.bounds();
        (self.vertices, self.triangles) = self.refine(|_, corners, corner| {
            let vertex = self.vertices[corner as usize];
            if !vertex.tex_coord[0].is_nan() {
                return vertex;
            }
            let facing: DVec3 = corners.iter().map(|&corner| wide(self.vertices[corner as usize].normal)).sum();
            // Slopes take the upright picture. The slighter bias keeps one face off both sides of a tie.
            let (most, at) =
                (facing.abs() * DVec3::new(0.99, 0.4, 1.0), wide(vertex.position) / half.max(DVec3::splat(1e-9)));
            let [right, up] = match most.max_element() {
                side if side == most.z => [at.x * facing.z.signum(), at.y],
                side if side == most.x => [-at.z * facing.x.signum(), at.y],
                _ => [at.x, -at.z * facing.y.signum()],
            };
            Vertex { tex_coord: [right, -up].map(|at| (0.5 + at / 2.0).clamp(0.0, 1.0) as f32), ..vertex }
        });
    }

    fn add_tangents(&mut self) {
        let mut sums = vec![[DVec3::ZERO; 2]; self.vertices.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| self.position(corner));
            let [p, q, r] = corners.map(|at| DVec2::from_array(self.vertices[at as usize].tex_coord.map(f64::from)));
            let (edges, steps) = ([b - a, c - a], [q - p, r - p]);
            let sign = steps[0].perp_dot(steps[1]).signum();
            let right = (edges[0] * steps[1].y - edges[1] * steps[0].y).normalize_or_zero() * sign;
            let up = (edges[0] * steps[1].x - edges[1] * steps[0].x).normalize_or_zero() * sign;
            for &corner in corners {
                let sum = &mut sums[corner as usize];
                *sum = [sum[0] + right, sum[1] + up];
            }
        }
        for (vertex, [right, up]) in self.vertices.iter_mut().zip(sums) {
            let (normal, own_sign) = (wide(vertex.normal).normalize_or(DVec3::Z), f64::from(vertex.tangent[3]));
            let right = if own_sign == 0.0 { right } else { tangent_of(vertex) };
            let tangent = right.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
            let sign = if own_sign == 0.0 { normal.cross(tangent).dot(up) } else { own_sign };
            vertex.tangent = signed(tangent, if sign < 0.0 { -1.0 } else { 1.0 });
        }
    }
}
