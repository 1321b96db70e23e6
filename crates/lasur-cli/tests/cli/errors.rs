//! Whole messages, and exit statuses.

use crate::Place;

#[track_caller]
fn assert_says(place: &Place, line: &str, status: i32, expected: &str) {
    let before = place.file_count();
    let outcome = place.run(line);
    assert_eq!((outcome.status, outcome.stderr.trim_end()), (status, expected), "{}", outcome.stderr);
    assert!(status == 0 || (outcome.stdout.is_empty() && place.file_count() == before));
}

#[test]
fn every_mistake_in_a_shader_is_shown() {
    let place = Place::new();
    place.write("bad.frag", "void mainImage(out vec4 c, vec2 p) {\n  c = vec4(iTme);\n  c.r = lenght(p);\n}\n");
    let expected = "\
error: `iTme` is not declared
 --> bad.frag:2:12
  |
2 |   c = vec4(iTme);
  |            ^^^^
  |
  = help: did you mean `iTime`?

error: there is no function `lenght`
 --> bad.frag:3:9
  |
3 |   c.r = lenght(p);
  |         ^^^^^^
  |
  = help: did you mean `length`?";
    assert_says(&place, "render bad.frag -o a.png", 1, expected);
}

#[test]
fn an_unknown_parameter_is_pointed_at() {
    let expected = "\
error: `gain.frag` has no uniform `amuont`
 --> filter:1:24
  |
1 | custom(url(gain.frag), amuont 1)
  |                        ^^^^^^
  |
  = help: did you mean `amount`? the uniforms are amount, s_texture";
    assert_says(&Place::new(), "render red.png -f 'custom(url(gain.frag), amuont 1)' -o a.png", 1, expected);
}

#[test]
fn a_warning_does_not_stop_the_job() {
    let expected = "\
warning: `s_texture` has no image, and reads as opaque black
 |
 = help: give it an image with `--set s_texture=PATH`";
    assert_says(&Place::new(), "render gain.frag --size 1x1 --frames 2 -o a.rgba", 0, expected);
}

#[test]
fn a_failed_job_names_its_cause() {
    let place = Place::new();
    place.write("photo.jpg", crate::CLOCK);
    let not_an_image = "\
error: `photo.jpg`: this is not an image of a known kind; PNG, JPEG, WebP, GIF, TIFF and BMP are read
 |
 = help: if it is a shader, name it `.frag` or `.glsl`, or pass `--shader`";

    assert_says(&place, "render photo.jpg -o a.png", 1, not_an_image);
    assert_says(&place, "render - -o a.png", 1, "error: `<stdin>`: the file is empty");
    assert_says(&place, "render red.png -o sub/a.png", 1, "error: cannot write `sub/a.png`: there is no folder `sub`");
    #[cfg(unix)]
    assert_says(
        &place,
        "render missing.png -o a.png",
        1,
        "error: cannot read `missing.png`: no such file or directory",
    );
}

#[test]
fn a_wrong_call_exits_with_2() {
    let place = Place::new();
    let many_frames = "\
error: one JPEG file cannot hold 30 frames
 |
 = help: write a video, GIF, PNG or WebP, a sequence such as `out-%04d.jpeg`, or one frame with `--frames 1`";
    assert_says(&place, "render clock.frag --duration 1s -o a.jpg", 2, many_frames);
    let bad_size = "\
error: invalid value '0x9' for '--size <WxH>': `0x9` is not a size; write whole pixels from 1 up, as in `800x600`, \
`800x` or `x600`

For more information, try '--help'.";
    assert_says(&place, "render red.png --size 0x9 -o a.png", 2, bad_size);
    for options in
        ["", "-o a.xyz", "-o a.png --time soon", "-o a.png --threads 0", "-o a.jpg --quality 101", "-o a.png --set a"]
    {
        assert_eq!(place.run(&format!("render red.png {options}")).status, 2, "{options}");
    }
}
