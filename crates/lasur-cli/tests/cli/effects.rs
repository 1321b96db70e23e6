//! The options for motion, scale and backgrounds.

use crate::Place;

const RAW: &str = "--format rgba -o -";
const FLAT: &str = "attribute vec4 a_position; void main() { gl_Position = vec4(a_position.xy * 2., 0, 1); }";

fn reds(frames: &[u8]) -> Vec<u8> {
    frames.iter().copied().step_by(8).collect()
}

#[test]
fn a_transition_makes_an_animation_that_reads_back() {
    let place = Place::new();
    place.run("render red.png --to invert(1) --easing linear --duration 1s --fps 5 --loop 2 -o a.png").data();
    assert!(place.run("info a.png").text().contains("frames: 5\nseconds: 1.0\n"));
    assert_eq!(reds(&place.run(&format!("render a.png {RAW}")).data()), [255, 204, 153, 102, 51]);
    let still = place.run("render a.png -o a.jpg");
    assert!(still.status == 0 && still.stderr.contains("only the first of 5 frames"), "{}", still.stderr);
    place.run("render a.png --time .5 -o a.jpg").data();
}

#[test]
fn a_style_sheet_is_hovered_and_checked() {
    let place = Place::new();
    place.write("site/flat.vert", FLAT);
    let rules =
        ".card { filter: custom(flat); transition: filter 1s linear } .card:hover { filter: custom(flat) invert(1) }";
    place.write("site/a.css", format!("@filter flat {{ src: url(flat.vert) }} {rules}"));
    let frames = place.run(&format!("render red.png --css site/a.css --hover .card --fps 5 {RAW}")).data();
    assert_eq!(reds(&frames), [255, 204, 153, 102, 51]);
    assert!(place.run("check --css site/a.css --hover .card").text().contains("flat.vert: plain, vertex"));
    assert!(place.run("info site/flat.vert").text().contains("stage: vertex"));
    place.write("bad.css", "img { filter: blur(2) sepai(1) }");
    let bad = place.run("check bad.css");
    assert!(bad.status == 1 && bad.stderr.contains("bad.css:1:"), "{}", bad.stderr);
}

#[test]
fn scale_bounds_and_background_shape_the_result() {
    let place = Place::new();
    let shadowed = |options: &str| place.run(&format!("render red.png -f 'drop-shadow(1px 0)' {options} {RAW}")).data();
    assert_eq!(
        ["", "--scale 2", "--css-width 1", "--bounds box"].map(|options| shadowed(options).len() / 4),
        [3, 4, 4, 2]
    );
    assert_eq!(shadowed("--background 'rgb(0 0 255 / 1.0)' --blend screen")[..4], [255, 0, 255, 255]);
    assert_eq!(shadowed("--background red.png --blend difference")[4..], [0, 0, 0, 255, 255, 0, 0, 255]);
}

#[test]
fn options_that_need_another_are_wrong_calls() {
    let place = Place::new();
    for options in
        ["--easing linear", "--hover", "--blend hue", "--scale 0", "--scale 2 --css-width 9", "--background rde"]
    {
        assert_eq!(place.run(&format!("render red.png -o a.png {options}")).status, 2, "{options}");
    }
    assert_eq!(place.run("render red.png -o a.png --background missing.png").status, 1);
}
