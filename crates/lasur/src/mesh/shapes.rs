//! The built-in objects.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use lasur_graph::Vertex;
use libm::{cos, sincos};

use super::surface::{BARE, Surface, narrow, signed};

type Shape = (&'static str, fn() -> Surface);

pub(super) const ALL: [Shape; 5] =
    [("cube", cube), ("sphere", sphere), ("gem", gem), ("torus", torus), ("plane", plane)];

/// At a distance from the upright axis, and a share of a turn to the right of the front.
fn round(radius: f64, turn: f64, height: f64) -> DVec3 {
    // A seam's two sides must be the very same points.
    let (sine, cosine) = sincos(TAU * turn.rem_euclid(1.0));
    DVec3::new(radius * sine, height, radius * cosine)
}

/// A picture bent into space. `point` gives the position, the normal and the tangent at a place in it.
fn sheet([columns, rows]: [u32; 2], point: impl Fn(f64, f64) -> [DVec3; 3]) -> Surface {
    let mut surface = Surface::default();
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let (across, down) = (f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
        let ([position, normal, tangent], own) = (point(across, down), surface.vertices.len() as u32);
        let (position, normal, tangent) = (narrow(position), narrow(normal), signed(tangent, 1.0));
        surface.vertices.push(Vertex { position, normal, tangent, tex_coord: [across as f32, down as f32], ..BARE });
        if row > 0 && column > 0 {
            let above = own - columns - 1;
            surface.triangles.extend([[above - 1, own - 1, own], [above - 1, own, above]]);
        }
    }
    surface
}

fn cube() -> Surface {
    let mut surface = Surface::default();
    let sides = [DVec3::Z, DVec3::X, DVec3::NEG_Z, DVec3::NEG_X].map(|normal| (normal, DVec3::Y));
    for (normal, up) in sides.into_iter().chain([(DVec3::Y, DVec3::NEG_Z), (DVec3::NEG_Y, DVec3::Z)]) {
        let corner = |[x, y]: [f64; 2]| narrow(normal + up.cross(normal) * x + up * y);
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner);
        surface.add_polygon(corners.map(|position| Vertex { position, ..BARE }));
    }
    surface
}

fn sphere() -> Surface {
    sheet([128, 64], |across, down| {
        let (radius, height) = sincos(PI * down);
        let normal = round(if down == 1.0 { 0.0 } else { radius }, across - 0.5, height);
        [normal, normal, round(1.0, across - 0.25, 0.0)]
    })
}

/// It faces the viewer, as three.js's does.
fn torus() -> Surface {
    sheet([128, 48], |across, down| {
        let (height, outwards) = sincos(TAU * (0.5 - down).rem_euclid(1.0));
        let normal = round(outwards, across - 0.5, height);
        let lying = [round(1.0, across - 0.5, 0.0) + normal * 0.4, normal, round(1.0, across - 0.25, 0.0)];
        lying.map(|DVec3 { x, y, z }| DVec3::new(x, -z, y))
    })
}

fn plane() -> Surface {
    sheet([96, 96], |across, down| [DVec3::new(across - 0.5, 0.5 - down, 0.0), DVec3::Z, DVec3::X])
}

/// A brilliant with a deep pavilion, in eight sectors.
fn gem() -> Surface {
    const TABLE: f64 = 0.56;
    const STAR: f64 = 0.8;
    const FOOT: f64 = 0.42;
    const GIRDLE: f64 = 0.015;
    // The slopes of the main facets. A point between two lies in the plane of both.
    let (crown, pavilion, between) = (0.82, 1.12, cos(TAU / 16.0));
    let at = |radius: f64, sixteenths: i32, height: f64| Vertex {
        position: narrow(round(radius, f64::from(sixteenths) / 16.0, height)),
        ..BARE
    };
    let table = |step| at(TABLE, step, GIRDLE + (1.0 - TABLE) * crown);
    let star = |step| at(STAR, step, GIRDLE + (1.0 - STAR * between) * crown);
    let foot = |step| at(FOOT, step, -GIRDLE - (1.0 - FOOT * between) * pavilion);
    let (upper, lower, tip) =
        (|step| at(1.0, step, GIRDLE), |step| at(1.0, step, -GIRDLE), at(0.0, 0, -GIRDLE - pavilion));

    let mut surface = Surface::default();
    surface.add_polygon((0..16).step_by(2).map(table));
    for main in (0..16).step_by(2) {
        surface.add_polygon([table(main), star(main - 1), upper(main), star(main + 1)]);
        surface.add_polygon([table(main), star(main + 1), table(main + 2)]);
        surface.add_polygon([lower(main), foot(main - 1), tip, foot(main + 1)]);
        for step in [main, main + 1] {
            surface.add_polygon([star(main + 1), upper(step), upper(step + 1)]);
            surface.add_polygon([upper(step), lower(step), lower(step + 1), upper(step + 1)]);
            surface.add_polygon([lower(step), foot(main + 1), lower(step + 1)]);
        }
    }
    surface
}
