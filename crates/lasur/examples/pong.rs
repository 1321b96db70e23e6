//! Plays a rally of Pong in Rust, and has `examples/pong.frag` draw where it ends, in `pong.png` or another file.

use lasur::glam::{Vec2, vec2};
use lasur::{Job, Output, Renderer, Shader};

/// How far a ball gets from the middle of the court.
const REACH: Vec2 = vec2(1.44, 0.84);

struct Ball {
    position: Vec2,
    velocity: Vec2,
}

pub(crate) fn job() -> Result<Job, lasur::Error> {
    let serves = [vec2(1.3, 0.9), vec2(-1.7, 0.5), vec2(0.9, -1.2)];
    let mut balls = serves.map(|velocity| Ball { position: Vec2::ZERO, velocity });
    for _ in 0..170 {
        for Ball { position, velocity } in &mut balls {
            *position += *velocity / 60.0;
            *velocity = Vec2::select(position.abs().cmpgt(REACH), -*velocity, *velocity);
        }
    }

    let mut job =
        Job::new(Shader::compile("pong.frag", include_str!("../../../examples/pong.frag"), &Default::default())?);
    for (index, ball) in balls.iter().enumerate() {
        job = job.set(format!("balls[{index}].position"), ball.position);
        job = job.set(format!("balls[{index}].velocity"), ball.velocity);
    }
    // Each player follows the nearest ball.
    balls.sort_by(|one, other| one.position.x.total_cmp(&other.position.x));
    Ok(job.set("players[0].height", balls[0].position.y).set("players[1].height", balls[2].position.y))
}

fn main() -> Result<(), lasur::Error> {
    let path = std::env::args().nth(1).unwrap_or("pong.png".into());
    Renderer::new(&Default::default())?.prepare(job()?)?.save(Output::file(path, &Default::default())?)?;
    Ok(())
}
