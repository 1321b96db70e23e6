//! Draws a page from nothing again and again, as a server would, and prints the least time in milliseconds.

use std::time::Instant;

use lasur::{Job, Renderer, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name an SVG file")?;
    let (renderer, source) = (Renderer::new(&Default::default())?, Source::open(path, &Default::default())?);
    let mut least = f64::MAX;
    for _ in 0..20 {
        let began = Instant::now();
        let image = renderer.prepare(Job::new(source.clone()))?.image()?;
        least = least.min(began.elapsed().as_secs_f64());
        drop(image);
    }
    println!("{:.2}", least * 1e3);
    Ok(())
}
