//! `custom()` in its three forms: meshes, `mix()` and `@filter`.

use lasur::*;

use crate::support::*;

const FILES: &[(&str, &str)] = &[
    (
        "move.vs",
        "attribute vec4 a_position; uniform mat4 u_projectionMatrix; uniform vec2 by; // = vec2(0)
        void main() { gl_Position = u_projectionMatrix * (a_position + vec4(by, 0, 0)); }",
    ),
    (
        "turn.vs",
        "attribute vec4 a_position; uniform mat4 u_projectionMatrix, transform;
        void main() { gl_Position = u_projectionMatrix * transform * a_position; }",
    ),
    (
        "shade.vs",
        "attribute vec3 a_position; uniform mat4 u_projectionMatrix; uniform float level; varying float shade;
        void main() { shade = level; gl_Position = u_projectionMatrix * vec4(a_position, 1); }",
    ),
    (
        "shade.fs",
        "uniform float level; varying float shade;
        void main() { gl_FragColor = texture2D(s_texture, v_texCoord) * vec4(shade, level, 1, 1); }",
    ),
    ("tint.fs", "uniform vec4 tint; void main() { css_MixColor = tint; }"),
    ("timed.fs", "uniform float u_time; void main() { css_MixColor = vec4(vec3(step(8., gl_FragCoord.y)), 1. + u_time); }"),
    ("old.fs", "void main() { css_BlendColor = vec4(1, .2, 0, 1); }"),
    ("wide.fs", "varying vec2 shade; void main() { gl_FragColor = vec4(shade, 0, 1); }"),
    ("content.fs", "uniform sampler2D u_contentTexture; void main() { gl_FragColor = texture2D(u_contentTexture, v_texCoord); }"),
    ("size.fs", "uniform sampler2D map; uniform vec2 mapSize, u_meshSize; void main() { gl_FragColor = vec4(mapSize, u_meshSize.y, 255) / 255.; }"),
    (
        "stray.vs",
        "attribute vec4 a_position; uniform float top, bottom;
        void main() { gl_Position = vec4(a_position.xy * 2., 0, 1); if (a_position.x > .4) gl_Position.x = top / bottom; }",
    ),
];

fn through(source: Image, filter: &str) -> Job {
    Job { filter: styled(&still(filter), FILES), ..Job::new(source) }
}

/// The first message, and the text that it points at.
fn mistake(filter: &str) -> (String, String) {
    let error = try_styled(&still(filter), FILES).unwrap_err();
    (message(&error).into(), error.diagnostics()[0].location.as_ref().expect("it has a place").text().into())
}

#[test]
fn an_undeformed_mesh_gives_back_its_input() {
    for faint in [false, true] {
        let alpha = |x: u32, y: u32| if faint { (x * 31 + y * 17) % 255 + 1 } else { 255 };
        let picture = drawn(53, 37, |x, y| [x * 97, y * 59, x * y, alpha(x, y)].map(|channel| channel as u8));
        for mesh in ["1", "7 5", "7 5 detached", "80 80"] {
            assert!(render(through(picture.clone(), &format!("custom(url(move.vs), {mesh})"))) == picture, "{mesh}");
        }
    }
}

#[test]
fn parameters_and_settings_reach_both_stages() {
    let job = through(flat(WHITE), "custom(url(shade.vs) url(shade.fs), 4 4, level .2)");
    assert_eq!(pixel(job.clone()), [51, 51, 255, 255]);
    assert_eq!(pixel(job.set("level", 0.4)), [102, 102, 255, 255]);
    let unset = through(flat(WHITE), "custom(url(shade.vs) url(shade.fs))");
    assert_eq!(warnings(unset), ["`level` has no value, and is zero"]);
}

#[test]
fn mix_blends_the_element_as_the_backdrop() {
    for vertex in ["none", "url(move.vs)"] {
        let filter = format!("opacity(.5) custom({vertex} mix(url(tint.fs) multiply source-atop), tint 0 1 0 .6)");
        assert_near(pixel(over("white", through(flat(RED), &filter))), [179, 166, 128, 255], 1);
    }
    assert_eq!(pixel(through(flat(RED), "custom(url(tint.fs), tint blue)")), BLUE);
    assert_eq!(pixel(through(flat([102, 255, 255, 255]), "custom(url(old.fs))")), [102, 51, 0, 255]);
}

#[test]
fn a_rule_gives_shaders_geometry_and_parameters() {
    let sheet =
        "@filter lift { src: url(move.vs) format('x-shader/x-vertex'), url(tint.fs) format('x-shader/x-fragment');
        geometry: grid(2 2 detached); mix: screen; parameters: tint lime, by .25 0 }
        @filter bare { src: url(move.vs); mix: normal }";
    let named = |filter| {
        let style = Style { sheet: Some(ok(StyleSheet::parse("a.css", sheet))), ..still(filter) };
        row(&render(Job { filter: styled(&style, FILES), ..Job::new(flat(RED)) }), 3)
    };
    assert_eq!(named("custom(lift, tint blue)"), [&[CLEAR; 4][..], &[[255, 0, 255, 255]; 16]].concat());
    assert_eq!(named("custom(bare)"), [RED; 16]);
}

#[test]
fn samplers_get_the_unfiltered_picture_and_their_sizes() {
    assert_eq!(pixel(through(flat(RED), "invert(1) custom(url(content.fs))")), RED);
    let job = through(flag(), "custom(url(move.vs) url(size.fs), 3 9)").set("map", drawn(5, 7, |_, _| RED));
    assert_eq!(pixel(job), [5, 7, 9, 255]);
}

#[test]
fn a_transform_is_in_css_pixels() {
    let job = through(flat(RED), "custom(url(turn.vs), transform translate(-2px, 25%))");
    let placed = |job| {
        let render = prepare(job);
        (render.size().sides(), render.source_position())
    };
    assert_eq!(placed(job.clone()), ([18, 20], [2, 0]));
    assert_eq!(placed(Job { scale: Scale::Factor(2.0), ..job.clone() }), ([20, 20], [4, 0]));
    assert_eq!(placed(job.set("transform", "translateY(-3px)")), ([16, 19], [0, 3]));
}

#[test]
fn bounds_grow_only_if_the_mesh_leaves_its_box() {
    let size = |filter| prepare(through(flat(RED), filter)).size().sides();
    assert_eq!(size("custom(url(move.vs)) blur(4px)"), [16, 16]);
    assert_eq!(size("custom(url(move.vs), by .5 0) blur(4px)"), [38, 38]);
}

#[test]
fn stray_vertices_neither_hang_nor_blow_up_the_bounds() {
    for fraction in
        ["top 0, bottom 0", "top 1, bottom 0", "top -1, bottom 0", "top 1e30, bottom 1", "top 1e5, bottom 1"]
    {
        let image = render(through(flat(RED), &format!("custom(url(stray.vs), 4 4, {fraction})")));
        assert!(image.size().width() <= 48 && image.size().height() == 16, "{fraction}: {}", image.size());
        assert!(row(&image, 8).iter().filter(|&&pixel| pixel == RED).count() >= 12, "{fraction}");
    }
}

#[test]
fn mistakes_are_named_with_their_places() {
    let (says, at) = mistake("custom(url(shade.vs) url(wide.fs))");
    assert!(says.contains("`shade`") && at == "shade", "{says} at {at}");
    let (says, at) = mistake("custom(url(move.vs), 2000 4)");
    assert!(says.contains("1024") && at == "2000", "{says} at {at}");
    for (filter, says, at) in [
        ("custom(url(move.vs), by red)", "`by` has the type `vec2`, and cannot take a colour", "by"),
        (
            "custom(url(move.vs), by scale(2))",
            "`by` has the type `vec2`, and cannot take a transform, which is a `mat4`",
            "by",
        ),
        ("custom(url(move.vs) url(tint.fs), hue 1)", "neither `move.vs` nor `tint.fs` has a uniform `hue`", "hue"),
        (
            "custom(none url(move.vs))",
            "`move.vs` is a vertex shader, but a fragment shader is needed here",
            "gl_Position",
        ),
    ] {
        assert_eq!(mistake(filter), (says.into(), at.into()));
    }
    let error = refusal(Job::new(shader(FILES[0].1)));
    assert_eq!(message(&error), "`test.frag` is a vertex shader, and draws no picture of its own");
}

#[test]
fn a_mesh_that_moves_far_is_whole_and_one_past_the_limit_gets_a_warning() {
    let moved = |by: u32| through(flat(RED), &format!("custom(url(move.vs), by {by} 0)"));
    let image = render(moved(5));
    assert_eq!((image.size().sides(), image.pixel(88, 8)), ([96, 16], RED));
    assert!(warnings(moved(5)).is_empty());
    assert_eq!(warnings(moved(50)), ["a mesh reaches too far outside its box, and is cut off"]);
}

#[test]
fn a_shader_keeps_the_shadow_that_came_before() {
    let shadowed = render(through(flat(RED), "drop-shadow(5px 3px blue)"));
    for custom in ["custom(url(move.vs), 3)", "custom(none mix(url(tint.fs)), tint 0 0 0 0)"] {
        assert!(render(through(flat(RED), &format!("drop-shadow(5px 3px blue) {custom}"))) == shadowed, "{custom}");
    }
}

#[test]
fn a_mixing_shader_has_y_down_whatever_it_declares() {
    let image = render(through(flat(RED), "custom(none mix(url(timed.fs)))"));
    assert_eq!([image.pixel(0, 0), image.pixel(0, 15)], [[0, 0, 0, 255], WHITE]);
}

#[test]
fn a_blur_beside_a_mesh_that_stays_in_its_box_is_no_reason_to_grow() {
    for filter in ["blur(2px) custom(url(move.vs))", "custom(url(move.vs)) blur(2px)"] {
        assert_eq!(render(through(flat(RED), filter)).size().sides(), [16, 16], "{filter}");
    }
}

#[test]
fn the_far_side_of_a_fold_does_not_show_on_its_outline() {
    let vertex = "attribute vec2 a_position; uniform mat4 u_projectionMatrix;
        void main() { float turn = 3.1 * a_position.x; vec2 place = vec2(.4 * cos(turn) + .13 * a_position.y, a_position.y);
                      gl_Position = u_projectionMatrix * vec4(place, 100. * sin(turn), 1); }";
    let fragment = "void main() { gl_FragColor = vec4(gl_FrontFacing, !gl_FrontFacing, 0, 1); }";
    let filter = styled(&still("custom(url(a.vs) url(a.fs), 24 1)"), &[("a.vs", vertex), ("a.fs", fragment)]);
    let image = render(Job { filter, bounds: Bounds::Box, ..Job::new(drawn(64, 64, |_, _| WHITE)) });
    let specks = (0..64).flat_map(|y| row(&image, y)).filter(|pixel| pixel[0] > 0).count();
    // A sample that lies on the crease itself finds both sides level.
    assert!(specks <= 1 && image.pixel(50, 32) == GREEN, "{specks}");
}
