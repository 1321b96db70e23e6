//! Blurs and shadows, their bounds and their scale.

use lasur::*;

use crate::support::*;

fn white_square() -> Image {
    drawn(48, 48, |_, _| WHITE)
}

/// The result's size, and where the source lies in it.
fn extent(job: Job) -> ([u32; 2], [u32; 2]) {
    let render = prepare(job);
    (render.size().sides(), render.source_position())
}

#[test]
fn a_blur_leaves_no_dark_fringe() {
    let [plain, hiding] = [CLEAR, [0, 255, 0, 0]]
        .map(|hidden| render(filtered(drawn(64, 64, |x, _| if x < 32 { WHITE } else { hidden }), "blur(4px)")));
    assert!(plain == hiding);
    assert!(plain.bytes().chunks(4).all(|pixel| pixel[3] == 0 || pixel[..3] == [255; 3]));
    assert_near(plain.pixel(32, 32), [255, 255, 255, 115], 5);
    assert_near(plain.pixel(35, 32), [255, 255, 255, 49], 5);
}

#[test]
fn stacked_shadows_are_not_cut_off() {
    let image = render(filtered(white_square(), "drop-shadow(10px 0 0 red) drop-shadow(10px 0 0 blue)"));
    assert_eq!(image.size().sides(), [68, 48]);
    assert_eq!(row(&image, 24), [&[WHITE; 48][..], &[RED; 10], &[BLUE; 10]].concat());
}

#[test]
fn the_length_of_a_shadow_is_its_deviation() {
    let job = filtered(white_square(), "drop-shadow(0 0 6px black)");
    let ([left, top], image) = (prepare(job.clone()).source_position(), render(job));
    for (beyond, alpha) in [(3, 86), (6, 46), (12, 7)] {
        assert_near(image.pixel(left + 47 + beyond, top + 24), [0, 0, 0, alpha], 5);
    }
}

#[test]
fn a_nan_does_not_spread_through_a_blur() {
    let blurred = |red: &str| {
        let text = format!("uniform float x; void main() {{ gl_FragColor = vec4({red}, 0, 0, 1); }}");
        render(Job { filter: ok("blur(2px)".parse()), ..shader_job(&text, "32x32") }.set("x", -0.5))
    };
    assert_near(blurred("pow(x, 2.)").pixel(16, 16), [64, 0, 0, 255], 1);
    let spot = |value: &str| blurred(&format!("gl_FragCoord.xy == vec2(16.5) ? {value} : 1."));
    assert!(spot("(x + .5) / (x + .5)") == spot("x * 0."));
}

#[test]
fn the_first_spellings_are_functions_too() {
    assert_near(pixel(filtered(flat([204, 0, 255, 255]), "gamma(1.1, 3.6, 0)")), [126, 0, 255, 255], 1);
    let [old, new] = ["drop-shadow(10, 5, 5)", "drop-shadow(10px 5px 5px black)"].map(|f| render(filtered(flag(), f)));
    assert!(old == new);
    let edge = drawn(16, 16, |x, _| if x < 8 { [100, 100, 100, 255] } else { [150, 150, 150, 255] });
    assert_eq!(column(&render(filtered(edge.clone(), "blur(0, 2)")), 0)[8], [100, 100, 100, 255]);
    let sharp = row(&render(filtered(edge.clone(), "sharpen(1, 2, 1)")), 8);
    assert!(sharp[7][0] < 90 && sharp[8][0] > 160 && sharp[0][0] == 100, "{sharp:?}");
    assert!(render(filtered(edge.clone(), "sharpen(1, 2, 60)")) == edge);
}

#[test]
fn bounds_grow_for_a_shadow_and_on_request() {
    let bounded = |bounds, filter| extent(Job { bounds, ..filtered(white_square(), filter) });
    assert_eq!(bounded(Bounds::Auto, "blur(4px)"), ([48, 48], [0, 0]));
    assert_eq!(bounded(Bounds::Ink, "blur(4px)"), ([70, 70], [11, 11]));
    assert_eq!(bounded(Bounds::Auto, "drop-shadow(-5px 7px)"), ([53, 55], [5, 0]));
    assert_eq!(bounded(Bounds::Box, "drop-shadow(-5px 7px)"), ([48, 48], [0, 0]));
}

#[test]
fn all_frames_have_the_bounds_of_the_whole_job() {
    let style = moving("drop-shadow(-8px 0)", "drop-shadow(0 8px)");
    let timing = Timing { fps: Some(ok("4".parse())), frames: Some(5), ..Default::default() };
    let job = Job { filter: styled(&style, &[]), timing, ..Job::new(white_square()) };
    let part = Job { timing: Timing { range: ok("2..3".parse()), ..timing }, ..job.clone() };
    assert_eq!(extent(part.clone()), ([56, 56], [8, 0]));
    assert!(frames(job)[2] == render(part));
}

#[test]
fn bounds_past_the_limit_are_refused_before_rendering() {
    let job = filtered(flag(), "drop-shadow(1e6px 1e6px)");
    assert_eq!(refusal(job.clone()).kind(), ErrorKind::Limit);
    assert!(render(Job { bounds: Bounds::Box, ..job }) == flag());
}

#[test]
fn without_a_page_a_blurred_picture_keeps_its_edges() {
    let corner = |job| decoded(&encoded(job, Format::JPEG)).pixel(0, 0);
    let job = filtered(flat(BLACK), "sepia(1) blur(3px)");
    assert_near(corner(job.clone()), BLACK, 1);
    let moved = [("moved.fs", "void main() { gl_FragColor = texture2D(s_texture, v_texCoord + .1); }")];
    let filter = styled(&still("custom(url(moved.fs)) blur(3px)"), &moved);
    assert_near(corner(Job { filter, ..job.clone() }), BLACK, 1);
    assert!(corner(over("white", job.clone()))[0] > 150);
    assert_near(corner(Job { bounds: Bounds::Ink, ..job }), WHITE, 2);
}

#[test]
fn every_length_follows_the_scale_and_the_size_does_not() {
    let picture = drawn(40, 30, |x, y| [(x * 6) as u8, (y / 5 * 50) as u8, 0, 255]);
    let large = render(filtered(picture.clone(), "sharpen(1, 4, 0) blur(2px) drop-shadow(6px -2px 4px)"));
    for scale in [Scale::Factor(2.0), Scale::CssWidth(20.0)] {
        let job = filtered(picture.clone(), "sharpen(1, 2, 0) blur(1px) drop-shadow(3px -1px 2px)");
        assert!(render(Job { scale, ..job }) == large);
    }
    for scale in [Scale::Factor(0.0), Scale::Factor(f64::NAN), Scale::CssWidth(-3.0)] {
        assert_eq!(refusal(Job { scale, ..Job::new(flag()) }).kind(), ErrorKind::Usage);
    }
}
