//! Renders a Rust closure, with a filter on it, to a file such as `ripples.webp` or `ripples.mp4`.

use std::f32::consts::TAU;

use lasur::glam::{Vec2, Vec4, vec3};
use lasur::{Formula, Job, Output, Point, Renderer, Timing};

/// A disc in which the rings from three circling drops cross.
fn ripples(point: Point) -> Vec4 {
    let (p, turn) = (point.centred(), point.time / 3.0 * TAU);
    let drops = [0.0, 1.0, 2.0].map(|drop| 0.42 * Vec2::from_angle((turn + drop * TAU) / 3.0));
    let height: f32 = drops.iter().map(|&drop| Vec2::from_angle(26.0 * p.distance(drop) - 2.0 * turn).x).sum();
    // The bands and the outline are hard. Supersampling smooths them.
    let band = (height / 1.2 + 2.5).floor() / 4.0;
    let colour = vec3(0.06, 0.1, 0.32).lerp(vec3(0.1, 0.7, 0.75), (2.0 * band).min(1.0));
    colour.lerp(vec3(1.0, 0.93, 0.7), (2.0 * band - 1.0).max(0.0)).extend(f32::from(p.length() < 0.88))
}

pub(crate) fn job() -> Result<Job, lasur::Error> {
    Ok(Job {
        size: "360x360".parse()?,
        filter: "drop-shadow(0 6px 6px #0007)".parse()?,
        timing: Timing { duration: Some("3s".parse()?), ..Default::default() },
        ..Job::new(Formula::new(ripples).supersampled(3))
    })
}

fn main() -> Result<(), lasur::Error> {
    let path = std::env::args().nth(1).unwrap_or("ripples.webp".into());
    Renderer::new(&Default::default())?.prepare(job()?)?.save(Output::file(path, &Default::default())?)?;
    Ok(())
}
