//! Uniforms, their defaults and the host's values.

use lasur_glsl::{Bound, DefaultValue, Frame, HostValue, Scalar, Shader, Shape};

use crate::support::{default_words, frame, shader};

/// The default of the uniform `name`, as numbers.
#[track_caller]
fn default_in(shader: &Shader, name: &str, frame: &Frame<'_>) -> Option<Vec<f64>> {
    let uniform = shader.uniforms.iter().find(|uniform| uniform.name == name).expect(name);
    uniform.default.as_ref()?;
    Some(default_words(uniform, frame).into_iter().map(|word| uniform.shape.scalar.number(word)).collect())
}

#[test]
fn every_leaf_has_a_name() {
    let shader = shader(
        "struct Ball { vec2 centre; float radius; }; uniform Ball balls[2]; uniform mat3x2 m; uniform mat3x2 m;
        layout(std140) uniform Loose { bool on; }; uniform Named { uint n[1]; } block;
        void main() { gl_FragColor = vec4(balls[1].radius, m[2], block.n[0]); }",
    );
    let listed: Vec<_> = shader.uniforms.iter().map(|it| format!("{} {} {}", it.shape, it.name, it.is_read)).collect();
    let expected = [
        "vec2 balls[0].centre false",
        "float balls[0].radius false",
        "vec2 balls[1].centre false",
        "float balls[1].radius true",
        "mat3x2 m true",
        "bool on false",
        "uint block.n[0] true",
    ];
    assert_eq!(listed, expected);
    assert_eq!(shader.uniforms[4].location.as_ref().unwrap().text(), "m");
    assert_eq!((shader.inputs.len(), shader.program.inputs().len()), (4, 4));
}

#[test]
fn comments_give_defaults() {
    let cases: &[(&str, Option<&[f64]>)] = &[
        ("uniform float a; // = 0.5", Some(&[0.5])),
        ("uniform float a ;//=3", Some(&[3.0])),
        ("uniform float a; // = -3; // a remark; really", Some(&[-3.0])),
        ("uniform float a; // = 1. / 4. // a quarter\r", Some(&[0.25])),
        ("uniform int a /* = 7 */;", Some(&[7.0])),
        ("uniform int a; /* = 7 */", Some(&[7.0])),
        ("uniform vec2 b /* = vec2(1.) */, a /* = vec2(0., 2.) */;", Some(&[0.0, 2.0])),
        ("uniform vec2 a, b; // = vec2(0.5)", Some(&[0.5, 0.5])),
        ("uniform float a, // = 1\n b; // = 2", Some(&[1.0])),
        ("uniform ivec2 a; // = ivec2(4, 5)", Some(&[4.0, 5.0])),
        ("uniform bool a; // = true", Some(&[1.0])),
        ("uniform bool a; // = 1", Some(&[0.0])),
        ("#define N 2\nconst float k = 3.; uniform float a; // = N * k", Some(&[6.0])),
        ("uniform float a = 2.; // = 3.", Some(&[2.0])),
        ("uniform float a; // = the radius, in pixels", None),
        ("uniform float a; // = 1 means on", None),
        ("uniform float a; // ======", None),
        ("uniform float a; // = radius", None),
        ("uniform float a; // = progress", None),
        ("#define F(x) x\nuniform float a; // = F( /* don't", None),
        ("uniform float a;\n// = 3", None),
    ];
    for &(declaration, expected) in cases {
        let shader = shader(&format!("{declaration}\nvec4 transition(vec2 p) {{ return vec4(1); }}"));
        assert_eq!(
            (default_in(&shader, "a", &frame()).as_deref(), shader.warnings.len()),
            (expected, 0),
            "{declaration}"
        );
    }
}

#[test]
fn initialisers_give_defaults() {
    let shader = shader("uniform bool on = true; uniform vec2 a[2] = vec2[](vec2(1), vec2(2, 3)); void main() {}");
    assert_eq!(shader.uniforms[0].default, Some(DefaultValue::Value(vec![0xffff_ffff])));
    assert_eq!(default_in(&shader, "a[1]", &frame()), Some(vec![2.0, 3.0]));
}

#[test]
fn host_names_are_bound_by_type() {
    let frame = Frame {
        mouse: Some([2.0, 3.0, 4.0, -5.0]),
        textures: &[[30, 20], [64, 16]].map(Bound::flat),
        fps: 4.0,
        ..frame()
    };
    let cases: &[(&str, Option<&[f64]>)] = &[
        ("float time", Some(&[2.0])),
        ("float uTime", Some(&[2.0])),
        ("float u_delta", Some(&[0.25])),
        ("int u_frame", Some(&[60.0])),
        ("float frame", Some(&[60.0])),
        ("vec2 iResolution", Some(&[8.0, 4.0])),
        ("ivec2 u_resolution", Some(&[8.0, 4.0])),
        ("vec3 uSurfaceResolution", Some(&[8.0, 4.0, 1.0])),
        ("vec2 surfaceSize", Some(&[2.0, 1.0])),
        ("vec2 u_mouse", Some(&[2.0, 3.0])),
        ("vec4 iMouse", Some(&[2.0, 3.0, 4.0, -5.0])),
        ("vec2 mouse", Some(&[0.25, 0.75])),
        ("vec4 u_date", Some(&[2000.0, 0.0, 1.0, 2.0])),
        ("vec2 noiseSize", Some(&[30.0, 20.0])),
        ("vec2 imgResolution", Some(&[64.0, 16.0])),
        ("vec2 uTextureResolution", Some(&[64.0, 16.0])),
        ("vec2 u_textureSize", Some(&[64.0, 16.0])),
        ("float resolution", None),
        ("vec2 time", None),
        ("vec2 tileSize", None),
        ("float ratio", None),
        ("float t", None),
    ];
    for &(declaration, expected) in cases {
        let text = format!(
            "uniform sampler2D noise, img; uniform {declaration}; void main() {{ gl_FragColor = texture(img, vec2(0)); }}"
        );
        let name = declaration.split_once(' ').unwrap().1;
        assert_eq!(default_in(&shader(&text), name, &frame).as_deref(), expected, "{declaration}");
    }
}

#[test]
fn shadertoy_declares_all_its_names() {
    let shader = shader("void mainImage(out vec4 c, vec2 p) { c.x = iChannelResolution[1].x; }");
    let frame = Frame { textures: &[[1, 1], [5, 6]].map(Bound::flat), ..frame() };
    assert_eq!(
        shader.samplers.iter().map(|it| &it.name).collect::<Vec<_>>(),
        ["iChannel0", "iChannel1", "iChannel2", "iChannel3"]
    );
    for (name, expected) in [
        ("iChannelResolution[1]", &[5.0, 6.0, 1.0][..]),
        ("iChannelTime[3]", &[2.0]),
        ("iGlobalTime", &[2.0]),
        ("iFrameRate", &[30.0]),
        ("iSampleRate", &[44_100.0]),
        ("iMouse", &[0.0; 4]),
    ] {
        assert_eq!(default_in(&shader, name, &frame).as_deref(), Some(expected), "{name}");
    }
}

#[test]
fn a_transition_keeps_its_own_defaults() {
    let shader = shader(
        "uniform float time; // = 5\nuniform float progress; // = 1\nvec4 transition(vec2 p) { return vec4(time); }",
    );
    assert_eq!(
        ["time", "progress", "ratio"].map(|name| default_in(&shader, name, &frame()).unwrap()[0]),
        [5.0, 0.25, 2.0]
    );
}

#[test]
fn the_date_follows_the_calendar() {
    let date = |days: f64| {
        let words = HostValue::Date { first_month: 0 }
            .words(Shape::vector(Scalar::Float, 4), &Frame { time: days * 86_400.0, ..frame() });
        words.into_iter().map(f32::from_bits).collect::<Vec<_>>()
    };
    assert_eq!(date(59.5), [2000.0, 1.0, 29.0, 43_200.0]);
    assert_eq!(date(366.0), [2001.0, 0.0, 1.0, 0.0]);
    assert_eq!(date(-1.0), [1999.0, 11.0, 31.0, 0.0]);
    assert_eq!(date(1e30)[0], 2000.0);
    assert!(HostValue::Date { first_month: 0 }.depends_on_time() && !HostValue::TimeDelta.depends_on_time());
}
