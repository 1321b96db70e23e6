//! Macros, conditions and includes.

use lasur_glsl::Options;

use crate::support::{attempt_with, check, colour, run_at, summary};

#[test]
fn macros_expand_as_in_c() {
    check(&[
        (
            "#define A B + 1\n#define B 2\n#define F(x, y) x * y",
            "",
            "A * 2, F(A, (1, 3)), F(F(2, 3), 4), 0",
            [4, 5, 24, 0],
        ),
        ("int x = 1, F = 7;\n#define x (x + 1)\n#define F(a) a", "", "x, F(F(x)), F, F\n(3)", [2, 2, 7, 3]),
        (
            "#define CALL(f) f(2)\n#define TWICE(x) x * 2\n#define ALIAS TWICE",
            "",
            "CALL(TWICE), ALIAS(3), 0, 0",
            [4, 6, 0, 0],
        ),
        (
            "#define NONE() 1\n#define SPACED (2)\n#define OPEN(x) max(x,",
            "",
            "NONE(), SPACED, OPEN(3) 4), 0",
            [1, 2, 4, 0],
        ),
        ("#define float int\n#define A 1\n#undef A\n#define A 2\n#define A 3", "float x = A / 2;", "x", [1; 4]),
        ("#define F(a, b) a + b", "", "F(1,\n#if 0\n2\n#else\n3\n#endif\n)", [4; 4]),
    ]);
}

#[test]
fn tokens_are_pasted() {
    let macros = "#define JOIN(a, b) a ## b\n#define LATE(a, b) JOIN(a, b)\n#define THREE(a, b, c) a##b##c\n#define N 2\nint xN = 5, x2 = 6;";
    check(&[
        (macros, "", "JOIN(x, N), LATE(x, N), JOIN(1, .5) * 2., JOIN(vec, 2)(7).x", [5, 6, 3, 7]),
        (macros, "int a = 1; a JOIN(+, =) 2;", "a, THREE(1, , 2), 3 THREE(, , +) 1, JOIN(-, 4)", [3, 12, 4, -4]),
    ]);
}

#[test]
fn conditions() {
    let holds = |condition: &str| {
        let text = format!(
            "#define TWO 2\n#if {condition}\n#define R 1\n#else\n#define R 0\n#endif\nvoid main() {{ gl_FragColor = vec4(R); }}"
        );
        colour(&text)[0] == 1.0
    };
    for condition in [
        "1 + TWO * 3 == 7 && -1 < 0",
        "defined TWO && defined(TWO) && !defined(THREE)",
        "UNKNOWN == 0",
        "1 || 1 / 0",
        "(0x10 >> 2 | 1) % 3 == 2 ? ~0 : 0",
        "GL_ES && GL_FRAGMENT_PRECISION_HIGH && __VERSION__ == 100 && GL_OES_standard_derivatives",
    ] {
        assert!(holds(condition) && !holds(&format!("!({condition})")), "{condition}");
    }
    let chain =
        "#if 0\n#if ) don't\n#else\n#error no\n#endif\n#elif 1\nint r = 1;\n#elif 1 / 0\n#else\nint r = 2;\n#endif";
    check(&[(chain, "", "r", [1; 4])]);
}

#[test]
fn positions_and_versions() {
    check(&[
        ("int a = __LINE__;\n#line 50 7\n\nint b = __LINE__;", "", "a, b, __FILE__, 0", [2, 51, 7, 0]),
        ("#version 300 es\n#pragma debug(on)\n#extension all : warn\n#", "", "__VERSION__", [300; 4]),
    ]);
    assert_eq!(
        colour("void mainImage(out vec4 c, vec2 p) { c = vec4(__VERSION__, HW_PERFORMANCE, 0, 0); }")[..2],
        [300.0, 1.0]
    );
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let clean = "#version 300 es\n// größe 波\n#define A 1 + \\\n2\nout vec4 c;\nvoid ma\\\nin() { c = vec4(A, __LINE__, B, 0); }\n";
    for text in
        [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean.replace("c = ", "c\u{a0}= ")]
    {
        assert_eq!(colour(&text.replace('B', "5")), [3.0, 7.0, 5.0, 0.0]);
        assert!(
            summary(attempt_with(&text, Options::default(), &[]))[0].starts_with("a.frag:7:30 `B` is not declared")
        );
    }
}

#[test]
fn includes_are_read_once_if_they_ask() {
    let files = [
        ("once.glsl", "#pragma once\n#include \"guarded.glsl\"\nfloat a = 1.;"),
        (
            "guarded.glsl",
            "#ifndef GUARD\n#define GUARD\n#include <once.glsl>\n#include \"guarded.glsl\"\nfloat b = 2.;\n#endif",
        ),
        ("lib/again.glsl", "n++;"),
    ];
    let text = "#include \"once.glsl\"\n#include \"once.glsl\" // twice\nvoid main() { int n;
        #include \"lib/again.glsl\"\n#include <lib/again.glsl>\ngl_FragColor = vec4(a, b, n, __LINE__); }";
    assert_eq!(run_at(&attempt_with(text, Options::default(), &files).unwrap(), [0, 0]).0, [1.0, 2.0, 2.0, 6.0]);
}

#[test]
fn mistakes_in_includes_have_their_own_place() {
    let files = [("loop.glsl", "\n#include \"loop.glsl\""), ("bad.glsl", "\nfloat f() { return true; }")];
    let errors =
        |name| summary(attempt_with(&format!("#include \"{name}\"\nvoid main() {{}}"), Options::default(), &files));
    assert_eq!(errors("loop.glsl"), ["loop.glsl:2:10 `loop.glsl` includes itself | start it with `#pragma once`"]);
    assert_eq!(errors("bad.glsl"), ["bad.glsl:2:20 expected `float`, found `bool` | convert it with `float(...)`"]);
    assert_eq!(errors("lost.glsl"), ["a.frag:1:10 cannot include `lost.glsl`: no such file"]);
}
