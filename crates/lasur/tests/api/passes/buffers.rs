//! glslViewer's buffers, and the back buffers of glslsandbox and twigl.

use super::*;

/// A glslViewer shader with a colour for each macro, and a last one for no macro.
fn viewer(samplers: &str, branches: &[(&str, &str)], last: &str) -> String {
    let branch = |(switch, colour): &(&str, &str)| format!("#elif defined({switch})\ngl_FragColor = vec4({colour});\n");
    format!(
        "{samplers}\nuniform vec2 u_resolution; varying vec2 v_texcoord;\n#define at(s) texture2D(s, v_texcoord)
        void main() {{\n#if 0\n{}#else\ngl_FragColor = vec4({last});\n#endif\n}}",
        branches.iter().map(branch).collect::<String>()
    )
}

#[test]
fn buffers_run_by_number_and_then_double_buffers() {
    let branches = [
        ("DOUBLE_BUFFER_0", "at(u_doubleBuffer0) + at(u_buffer1)"),
        ("BUFFER_1", "at(u_buffer0) * 2."),
        ("BUFFER_0", "at(u_buffer1) + 1."),
    ];
    let last = "vec3(at(u_doubleBuffer0).x, at(u_buffer1).x, at(u_buffer0).x) / 255., 1";
    let text = viewer("uniform sampler2D u_doubleBuffer0, u_buffer1, u_buffer0;", &branches, last);
    assert_eq!(firsts(3, shader_job(&text, "3x3")), [[2, 2, 1, 255], [8, 6, 3, 255], [22, 14, 7, 255]]);
}

#[test]
fn a_comment_sizes_a_buffer_but_not_its_resolution() {
    for (comment, expected) in [("// 6x3", [6, 3]), ("// 0.25", [10, 5]), ("// the first", [40, 20])] {
        let samplers = format!("uniform sampler2D u_buffer0; {comment}\nuniform vec2 u_buffer0Resolution;");
        let text = viewer(
            &samplers,
            &[("BUFFER_0", "u_resolution.x")],
            "vec3(u_buffer0Resolution, at(u_buffer0).x) / 255., 1",
        );
        assert_eq!(pixel(shader_job(&text, "40x20")), [expected[0], expected[1], 40, 255]);
    }
}

#[test]
fn buffers_are_read_as_the_host_that_has_their_kind_reads_them() {
    let read = |name: &str, switch| {
        let last = format!("texture2D({name}, vec2(.375)).x, texture2D({name}, vec2(1.25)).x, 0, 1");
        pixel(shader_job(
            &viewer(&format!("uniform sampler2D {name};"), &[(switch, "floor(gl_FragCoord.x)")], &last),
            "2x2",
        ))
    };
    assert_eq!(read("u_buffer0", "BUFFER_0"), GREEN);
    assert_eq!(read("u_doubleBuffer0", "DOUBLE_BUFFER_0"), [64, 0, 0, 255]);
}

#[test]
fn postprocessing_reads_the_scene() {
    let text = viewer("uniform sampler2D u_scene;", &[("POSTPROCESSING", "at(u_scene).gra / 2., 1")], "2, .4, 0, 1");
    assert_eq!(pixel(shader_job(&text, "2x2")), [51, 128, 128, 255]);
}

const SANDBOX: &str = "uniform sampler2D backbuffer; uniform vec2 resolution;
    void main() { vec4 last = texture2D(backbuffer, gl_FragCoord.xy / resolution); gl_FragColor = vec4(STEP); }";

fn sandbox(step: &str) -> String {
    SANDBOX.replace("STEP", step)
}

#[test]
fn the_sandbox_keeps_8_bits_and_its_alpha_but_shows_none() {
    let job = shader_job(&sandbox("last.a, last.g + .001, 0, last.a + .6"), "2x2");
    assert_eq!(firsts(3, job), [BLACK, [153, 0, 0, 255], RED]);
}

#[test]
fn twigl_keeps_floats() {
    let job = shader_job("o = texture(b, FC.xy / r) + vec4(.001, 0, 0, 0);", "2x2");
    assert_eq!(reds(5, job), [0, 1, 1, 1, 1]);
}

#[test]
fn both_of_twigls_targets_read_the_last_frame() {
    let classic = "uniform vec2 resolution, mouse; uniform float time; uniform sampler2D backbuffer0, backbuffer1;";
    let body = |first, second| format!("{second} = texture(B0, vec2(.5)) + .2; {first} = texture(B1, vec2(.5));");
    let whole =
        |outputs, body: String| format!("{classic} {outputs} void main() {{ {} }}", body.replace('B', "backbuffer"));
    let texts = [
        body("o0", "o1").replace('B', "b"),
        whole(
            "layout(location = 1) out vec4 outColor1; layout(location = 0) out vec4 outColor0;",
            body("outColor0", "outColor1"),
        ),
        whole("", body("gl_FragData[0]", "gl_FragData[1]")),
    ];
    for text in texts {
        assert_eq!(reds(4, shader_job(&text, "2x2")), [0, 51, 51, 102], "{text}");
        assert_eq!(warnings(shader_job(&text, "2x2")), [""; 0]);
    }
}

#[test]
fn a_picture_in_the_back_buffers_place_ends_the_feedback() {
    let job = shader_job(&sandbox("last + .2"), "2x2");
    assert_eq!(reds(2, job.set("backbuffer", flat(GREEN))), [51, 51]);
    assert!(shader(&sandbox("last")).has_feedback());
    assert!(!shader("uniform sampler2D backbuffer; void main() { gl_FragColor = vec4(1); }").has_feedback());
}

const TRAIL: &str = "uniform sampler2D backbuffer, image; uniform vec2 resolution; uniform float amount;
    #define at(s) texture2D(s, gl_FragCoord.xy / resolution)
    void main() { gl_FragColor = at(backbuffer) + amount * at(image); }";

#[test]
fn each_use_in_a_filter_has_a_memory_of_its_own() {
    let filter = ok(custom("custom(url(a.frag), amount .2) custom(url(a.frag), amount 1)", TRAIL));
    assert_eq!(reds(2, Job { filter, ..Job::new(flat(RED)) }), [51, 153]);
}

#[test]
fn the_memory_lasts_from_one_keyframe_to_the_next() {
    let steps =
        "@keyframes k { from { filter: custom(url(a.frag), amount .2) } 50% { filter: custom(url(a.frag), amount .2) }
        to { filter: custom(url(a.frag), amount .2) } } img { animation: k .05s }";
    let style = Style { sheet: Some(ok(StyleSheet::parse("a.css", steps))), ..Default::default() };
    let timing = Timing { fps: Some(ok("80".parse())), ..Default::default() };
    assert_eq!(
        reds(4, Job { filter: styled(&style, &[("a.frag", TRAIL)]), timing, ..Job::new(flat(RED)) }),
        [51, 102, 153, 204]
    );
}

#[test]
fn feedback_is_drawn_flat_and_then_shown_on_the_mesh() {
    let mirror = "attribute vec4 a_position; uniform mat4 u_projectionMatrix;
        void main() { gl_Position = u_projectionMatrix * (a_position * vec4(1, -1, 1, 1)); }";
    let filter = styled(&still("custom(url(a.vs) url(a.frag), amount .2)"), &[("a.vs", mirror), ("a.frag", TRAIL)]);
    let frames = frames(lasting(2, Job { filter, ..Job::new(flag()) }));
    assert_eq!(column(&frames[1], 0), [[0, 0, 102, 255], [102, 0, 0, 255]]);
}

#[test]
fn two_layers_of_one_shader_do_not_share_a_memory() {
    let trail = shader(TRAIL);
    let layer = Layer { size: ok("1x1".parse()), ..Layer::new(trail.clone()) }.set("amount", 0.4);
    let job = Job { size: ok("2x1".parse()), ..Job::new(trail) }.set("image", flat(RED)).set("amount", 0.2);
    let frames = frames(lasting(2, Job { layers: vec![layer], ..job }));
    assert_eq!(row(&frames[1], 0), [[204, 0, 0, 255], [102, 0, 0, 255]]);
}
