//! 3D objects in the place of the grid.

mod crystal;
mod drawing;
mod gltf;
mod obj;

use lasur::*;

use crate::support::*;

/// Seen from the front, in 64 x 64 pixels.
fn on(mesh: Mesh, job: Job) -> Job {
    Job { mesh: Some(mesh), orbit: ok("0,0".parse()), size: ok("64x64".parse()), ..job }
}

fn built_in(name: &str) -> Mesh {
    ok(Mesh::built_in(name))
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Mesh, Error> {
    Mesh::read("model", bytes.as_ref(), &LoadOptions::default())
}

/// A source that shows a `vec3`.
fn showing(colour: &str) -> Job {
    let varyings = "varying vec3 vNormal, vWorldNormal, vPosition, vTangent, vBitangent, vColor; varying vec2 vUv;";
    Job::new(shader(&format!("{varyings} void main() {{ gl_FragColor = vec4({colour}, 1); }}")))
}

fn seen(mesh: &Mesh, colour: &str) -> Image {
    render(on(mesh.clone(), showing(colour)))
}

/// The pixels that are covered, in all.
fn area(image: &Image) -> f64 {
    (0..image.size().height()).flat_map(|y| row(image, y)).map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}

/// The message, the line, and the text under the caret.
fn place(error: &Error) -> (&str, usize, &str) {
    let location = error.diagnostics()[0].location.as_ref().unwrap_or_else(|| panic!("{error}"));
    (message(error), location.line(), location.text())
}

const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";
const FACING: &str = "gl_FrontFacing ? vec3(0, 1, 0) : vec3(1, 0, 0)";
