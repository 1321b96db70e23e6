//! Finding the dialect, and what each gives.

use lasur_glsl::{Alpha, DefaultWrap, Dialect, Input, Options, Role, Shader};
use lasur_ir::{Filter, Op, Primitive, Wrap};

use crate::support::{attempt, colour, run_at, shader, shader_with, summary};

const FILTER: Options<'_> = Options {
    dialect: None,
    role: Role::Filter,
    stage: None,
    detached: false,
    vertex: None,
    mix: false,
    object: false,
    defines: &[],
};

fn main_with(declarations: &str, value: &str) -> String {
    format!("{declarations}\nvoid main() {{ gl_FragColor = vec4({value}); }}")
}

fn inputs(shader: &Shader) -> Vec<&str> {
    shader.samplers.iter().filter(|sampler| sampler.is_input).map(|sampler| &sampler.name[..]).collect()
}

#[test]
fn the_dialect_is_found() {
    use Dialect::*;
    let template = "uniform float time; uniform vec2 mouse, resolution;";
    let cases = [
        ("#define GO mainImage\nvoid GO(out vec4 c, vec2 p) {}".into(), Shadertoy),
        (main_with("", "iGlobalTime"), Shadertoy),
        (
            "vec4 mainImage(vec2 p) { return vec4(ratio); } vec4 transition(vec2 p) { return mainImage(p); }".into(),
            GlTransitions,
        ),
        (
            main_with(
                "vec4 transition(vec2 p) { return vec4(1); }\n#if 0\nvoid mainImage(out vec4 c, vec2 p) {}\n#endif",
                "1",
            ),
            Plain,
        ),
        (main_with("uniform float u_time;", "u_time"), GlslViewer),
        (main_with("uniform float u_time; varying vec2 v_texCoord;", "u_time"), Plain),
        (main_with("varying vec2 vUv;", "vUv, vUv"), Three),
        (main_with(template, "time"), GlslSandbox),
        (main_with("varying vec2 surfacePosition;", "1"), GlslSandbox),
        (main_with("uniform float time; uniform vec2 resolution;", "time"), Plain),
        (main_with("uniform float a; // = iTime", "a"), Plain),
        (format!("{template} out vec4 outColor; void main() {{ outColor = vec4(time); }}"), Twigl),
        (main_with("uniform vec2 r; uniform float t;", "gl_FragCoord.xy / r, t, 1"), Twigl),
        (main_with("", "gl_FragCoord.xy / r, t, 1"), Twigl),
        ("for (int i; i++ < 2;) o += FC;".into(), Twigl),
    ];
    for (text, expected) in cases {
        assert_eq!(shader(&text).dialect, expected, "{text}");
    }
}

#[test]
fn a_dialect_can_be_named() {
    for &dialect in Dialect::ALL {
        assert_eq!(dialect.to_string().to_uppercase().parse(), Ok(dialect));
    }
    let refusal = "`hlsl` is not a dialect; there are plain, shadertoy, gl-transitions, glslviewer, glslsandbox, twigl, three, curtains, isf";
    assert_eq!("hlsl".parse::<Dialect>().unwrap_err().to_string(), refusal);
    let forced = shader_with(&main_with("", "t"), Options { dialect: Some(Dialect::Twigl), ..Options::default() });
    assert_eq!((run_at(&forced, [0, 0]).0, forced.alpha), ([2.0; 4], Alpha::Opaque));
}

#[test]
fn axes_and_alpha_follow_the_host_and_the_role() {
    let element =
        main_with("uniform sampler2D u_texture; varying vec2 v_texCoord;", "texture2D(u_texture, v_texCoord)");
    let cases = [
        (main_with("", "1"), Role::Source, (true, Alpha::Premultiplied)),
        (main_with("uniform float time; uniform sampler2D u_texture;", "time"), Role::Filter, (false, Alpha::Straight)),
        (element, Role::Filter, (false, Alpha::Premultiplied)),
        (main_with("uniform vec2 u_resolution;", "1"), Role::Filter, (true, Alpha::Premultiplied)),
        (main_with("uniform float iTime;", "iTime"), Role::Filter, (true, Alpha::Opaque)),
        (main_with("uniform float iTime;", "iTime"), Role::Source, (true, Alpha::Premultiplied)),
        ("void mainImage(out vec4 c, vec2 p) {}".into(), Role::Filter, (true, Alpha::Opaque)),
    ];
    for (text, role, expected) in cases {
        let shader = shader_with(&text, Options { role, ..Options::default() });
        assert_eq!((shader.y_up, shader.alpha), expected, "{text}");
    }
}

#[test]
fn shadertoy() {
    assert_eq!(colour("void mainImage(out vec4 c, in vec2 p) { c.xy += p; st_assert(true); }"), [1.5, 2.5, 0.0, 1.0]);
    let redeclared = "uniform vec3 iResolution; uniform float iTime; void mainImage(out vec4 c, vec2 p) { c = vec4(iResolution, iTime); }";
    assert_eq!(colour(redeclared), [8.0, 4.0, 1.0, 2.0]);
    assert_eq!(
        colour(&format!("{redeclared} void main() {{ mainImage(gl_FragColor, vec2(0)); gl_FragColor *= 2.; }}")),
        [16.0, 8.0, 2.0, 4.0]
    );
    let shader = shader("void mainImage(out vec4 c, vec2 p) { c = texture(iCh0.sampler, p) + texture(iChannel2, p); }");
    let channel = shader.samplers.iter().find(|sampler| sampler.is_input).unwrap();
    assert_eq!((&channel.name[..], channel.is_read, channel.premultiplied), ("iChannel0", true, false));
    assert_eq!((channel.wrap, channel.filter), (DefaultWrap::Always(Wrap::Repeat), Filter::MIPMAP));
}

#[test]
fn transitions() {
    assert_eq!(
        colour("float cut = 1. - progress; vec4 transition(vec2 p) { return vec4(p, cut, ratio); }"),
        [0.1875, 0.625, 0.75, 2.0]
    );
    let shader =
        shader("uniform sampler2D to; vec4 transition(vec2 p) { return getFromColor(p) + getToColor(p) * _toR; }");
    assert_eq!(inputs(&shader), ["from"]);
    assert!(
        shader.samplers.len() == 2
            && shader.samplers.iter().all(|it| it.is_read && it.premultiplied && it.filter == Filter::LINEAR)
    );
    let own = "vec4 getToColor(vec2 p) { return vec4(3); } vec4 transition(vec2 p) { return getToColor(p); }";
    assert_eq!(colour(own), [3.0; 4]);
}

#[test]
fn texture_coordinates_are_the_position_over_the_size() {
    let varyings = ["vUV", "v_texcoord", "texCoord", "vTextureCoord", "uv", "anything"];
    let plain = varyings.map(|name| format!("varying vec2 {name}; void main() {{ gl_FragColor = {name}.xyxy; }}"));
    for text in plain.iter().map(String::as_str).chain(["vec4 transition(vec2 p) { return p.xyxy; }"]) {
        let shader = shader(text);
        assert_eq!(run_at(&shader, [1, 2]).0, [0.1875, 0.625, 0.1875, 0.625], "{text}");
        let divisions = shader.program.insts().iter().filter(|inst| inst.op == Primitive::Div.into());
        let input = |&value| match shader.program[value].op {
            Op::Input(index) => shader.inputs[index as usize],
            other => panic!("{other:?} is no input"),
        };
        let operands: Vec<_> = divisions.flat_map(|inst| inst.args.iter().map(input)).collect();
        assert_eq!(operands, [Input::X, Input::Width, Input::Y, Input::Height]);
    }
}

#[test]
fn an_unknown_varying_fails_only_if_it_is_read() {
    let declarations = "varying vec3 normal; varying vec2 a, b;";
    assert_eq!(colour(&main_with(declarations, "a, 0, 0"))[0], 0.1875);
    for value in ["normal, 1", "a, b"] {
        assert!(summary(attempt(&main_with(declarations, value)))[0].contains("nothing gives the varying"));
    }
}

#[test]
fn the_input_is_named_or_alone() {
    let both = "texture2D(a, vec2(0)) + texture2D(b, vec2(0))";
    assert_eq!(inputs(&shader(&main_with("uniform sampler2D a, b;", "texture2D(b, vec2(0))"))), ["b"]);
    assert_eq!(inputs(&shader(&main_with("#define b tDiffuse\nuniform sampler2D a, b;", both))), ["tDiffuse"]);
    let mut two = shader_with(&main_with("uniform sampler2D a, b;", both), FILTER);
    assert_eq!((inputs(&two), two.alpha), (vec![], Alpha::Straight));
    two.choose_input(|sampler| sampler.name == "a");
    assert_eq!((inputs(&two), two.alpha), (vec!["b"], Alpha::Premultiplied));
}

#[test]
fn viewer_and_sandbox() {
    let viewer = shader(&main_with("uniform sampler2D u_tex0, u_buffer1;", "texture2D(u_buffer1, vec2(0))"));
    let [image, _] = &viewer.samplers[..] else { panic!("{:?}", viewer.samplers) };
    assert_eq!([[64, 16], [3, 1]].map(|size| image.wrap.for_size(size)), [Wrap::Repeat, Wrap::Clamp]);
    assert!(!image.premultiplied);
    let sandbox = main_with("uniform vec2 mouse; varying vec2 surfacePosition;", "surfacePosition, mouse");
    assert_eq!(colour(&sandbox), [-0.625, 0.125, 0.5, 0.5]);
}

#[test]
fn twigl_has_its_helpers() {
    let rounded = |text: &str| colour(text).map(|channel| (channel * 100.0).round() / 100.0);
    assert_eq!(rounded("o = vec4(FC.xy / r, t, f) + m.x + s;"), [0.19, 0.63, 2.0, 60.0]);
    assert_eq!(rounded("o.rgb = hsv(1. / 3., .5, 2.); o.a = PI2 / PI;"), [1.0, 2.0, 1.0, 2.0]);
    assert_eq!(
        rounded("o.xy = rotate2D(PI / 2.)[0]; o.zw = (rotate3D(PI / 2., vec3(0, 0, 2)) * vec3(1, 0, 0)).xy;"),
        [0.0, 1.0, 0.0, 1.0]
    );
    assert_eq!(
        rounded(
            "float PI = 1.; float hsv() { return PI; } void main() { o += hsv() + fsnoise(vec2(0)) + fsnoiseDigits(vec2(0)); }"
        ),
        [1.0; 4]
    );
}

#[test]
fn simplex_noise_is_smooth_and_bounded() {
    for (call, point) in [("snoise2D", "p.xy"), ("snoise3D", "p.xyz"), ("snoise4D", "p")] {
        let [low, high, steepest, _] = colour(&format!(
            "float last; for (float i; i < 600.; i++) {{
                vec4 p = i * vec4(.013, .007, -.011, .017) + .3; float n = {call}({point});
                o.xyz = vec3(min(o.x, n), max(o.y, n), max(o.z, abs(n - last) * sign(i))); last = n;
            }}"
        ));
        assert!(
            (-1.05..-0.4).contains(&low) && (0.4..1.05).contains(&high) && steepest < 0.15,
            "{call}: {low} {high} {steepest}"
        );
    }
}
