//! What strict GLSL ES refuses, and real shaders do.

use crate::support::{check, colour};

#[test]
fn integers_convert_to_floats() {
    check(&[
        (
            "float half(float x) { return x / 2; }",
            "float a = 3; vec2 v = ivec2(1, 2); v *= 2;",
            "a, v, half(two)",
            [3, 2, 4, 1],
        ),
        ("", "uint u = 3;", "clamp(2.5, 0, 1), one > .5 ? 2 : 3., u + 1, sqrt(4)", [1, 2, 4, 2]),
    ]);
}

#[test]
fn later_keywords_and_built_in_names_are_free() {
    check(&[
        (
            "float smooth = 1., flat = 2.; float layout(float uint) { return uint; }",
            "smooth++;",
            "smooth, flat, layout(3.), 0",
            [2, 2, 3, 0],
        ),
        (
            "float round(float x) { return 7.; } float max(vec2 v) { return max(v.x, v.y); }",
            "",
            "round(1.), round(vec2(1.4)), max(vec2(2, 3))",
            [7, 1, 1, 3],
        ),
        (
            "",
            "float step = step(0., 1.), length = 2., case = 3.; case += 1.;",
            "step, step(1., 0.), length(length), case",
            [1, 0, 2, 4],
        ),
        ("struct sampler3D { int sample, filter; };", "sampler3D input = sampler3D(1, 2);", "input.filter", [2; 4]),
    ]);
}

#[test]
fn globals_and_constants_start_from_anything() {
    check(&[
        (
            "int f() { return two; } int a = one + f(); const int b = a * 2;",
            "const int c = b + 1;",
            "a, b, c, 0",
            [3, 6, 7, 0],
        ),
        ("int later(); int a = later(); int b = 5; int later() { return b; }", "", "a, b, 0, 0", [0, 5, 0, 0]),
    ]);
}

#[test]
fn desktop_syntax() {
    check(&[
        (
            "struct S { vec2 v; int i; }; S s = {{1, 2}, 3}; float a[][2] = {{4, 5}, {6, 7},};",
            "",
            "s.v, s.i, a[1][0]",
            [1, 2, 3, 6],
        ),
        ("", "float x = 2.0lf;", "x.xx, vec3(1).length(), mat3x2(1).length()", [2, 2, 3, 3]),
        (
            "layout(std140) uniform; precision lowp sampler2D; invariant gl_FragColor;;",
            "precision highp int;",
            "1",
            [1; 4],
        ),
    ]);
}

#[test]
fn any_way_of_writing_the_colour() {
    for text in [
        "#version 330 core\nlayout(location = 1) out vec4 b; layout(location = 0) out vec4 a; void main() { b = vec4(9); a = vec4(1, 2, 3, 1); }",
        "#version 300 es\nout vec4 unused; varying vec2 vUV; void main(void) { gl_FragColor = vec4(1, 2, 3, 1); }",
        "#version 120\nvoid main() { gl_FragData[0] = vec4(1, 2, 3, 1); gl_FragData[1] = vec4(9); }",
        "out vec3 colour; void main() { colour = vec3(1, 2, 3); }",
        "void mainImage(out vec4 c, vec2 p) { gl_FragColor = vec4(1, 2, 3, 1); }",
    ] {
        assert_eq!(colour(text), [1.0, 2.0, 3.0, 1.0], "{text}");
    }
}

#[test]
fn golfed_code() {
    let text = "#define L(n)for(float i,d;i++<n##.;O+=d++)
        vec2 R=iResolution.xy;void mainImage(out vec4 O,vec2 u){L(3)u*=mat2(cos(vec4(0,33,11,0)));O.x=R.x,O.yz-=-O.w;}";
    assert_eq!(colour(text), [8.0, 7.0, 7.0, 4.0]);
}
