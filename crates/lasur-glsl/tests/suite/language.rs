//! Types, operators, variables and functions.

use lasur_ir::{Compound, Op, Primitive};

use crate::support::{check, colour, count, program, shader};

#[test]
fn literals() {
    check(&[
        ("", "", "0x1F, 017, 12u, 0xE+1", [31, 15, 12, 15]),
        ("", "", "1e2, 25.e-1 * 2., .5E+1, 3.f", [100, 5, 5, 3]),
        ("", "", "0xFFFFFFFF, -2147483648 < 0, true, false", [-1, 1, 1, 0]),
    ]);
}

#[test]
fn operators_follow_precedence_and_signedness() {
    check(&[
        ("", "", "one + two * 3 - 4, 8 / two / two, 7 % 4 * two, one << two + 1", [3, 2, 6, 8]),
        ("", "", "one | two ^ 3 & two, -7 / two, -7 >> one, ~one", [1, -3, -4, -2]),
        ("", "uint big = uint(-one);", "big >> 28, big / 0x10000000u, big > 1u, big % 10u", [15, 15, 1, 5]),
        (
            "",
            "",
            "one < two == true, one <= 1 ^^ two >= 2, !(one > two) && one != two, false || one == 1",
            [1, 0, 1, 1],
        ),
        ("", "ivec4 v = ivec4(5); v.x %= 3; v.y <<= one; v.zw ^= ivec2(1, 2); v |= 8;", "v", [10, 10, 12, 15]),
    ]);
}

#[test]
fn undefined_cases_have_a_value() {
    check(&[
        ("", "int zero = one - 1;", "7 / zero, 7 % zero, one << 33, 7 / 0", [0, 0, 2, 0]),
        ("", "float nan = sqrt(-float(one));", "int(nan), min(nan, 3.), max(2., nan), uint(-float(two))", [0, 3, 2, 0]),
        ("float g; struct S { int a; vec2 b[2]; };", "float x; S s; mat2 m;", "g, x, s.b[one].y, m[1][1]", [0; 4]),
        (
            "float f() {}",
            "float sum; for (int i; i < 3; i++) { float x; x++; sum += x; }",
            "sum, f(), 0, 0",
            [3, 0, 0, 0],
        ),
    ]);
}

#[test]
fn operands_run_from_left_to_right() {
    check(&[
        ("", "int a = one; int b = a + (a = 5), c = a++ + ++a;", "a, b, c, (a--, a)", [7, 6, 12, 6]),
        ("", "float a = 1.; a += a *= 3.;", "a", [6; 4]),
        ("", "int a[3], i = 0; a[i++] += 4; a[i++]++;", "a[0], a[1], a[2], i", [4, 1, 0, 2]),
        ("", "vec4 v = vec4(1, 2, 3, 4); v.wzyx = v;", "v", [4, 3, 2, 1]),
        ("", "int a, b; a = b = two; one > 1 ? a = 5 : b = 6;", "a, b, 0, 0", [2, 6, 0, 0]),
    ]);
}

#[test]
fn skipped_operands_have_no_effects() {
    let counter = "int calls; bool yes() { calls++; return true; }";
    check(&[
        (counter, "bool a = one == 2 && yes(), b = one == 1 || yes();", "a, b, calls, 0", [0, 1, 0, 0]),
        (counter, "bool a = one == 1 && yes(), b = false || yes(), c = true || yes();", "a, b, c, calls", [1, 1, 1, 2]),
        (counter, "int r = one == 0 ? calls += 8 : yes() ? 3 : yes() ? 4 : 5;", "r, calls, 0, 0", [3, 1, 0, 0]),
        ("int n; void f() { n = 1; } void g() { n = 2; }", "one > 1 ? f() : g();", "n", [2; 4]),
    ]);
}

#[test]
fn cheap_choices_are_selects() {
    let shader = shader(&program("", "", "one > 0 && two > 1 ? 1. + gl_FragCoord.x : 2."));
    assert!(!format!("{:?}", shader.program).contains("if "), "{:?}", shader.program);
}

#[test]
fn arithmetic_is_emitted_as_written() {
    let shader = shader(&program("", "vec2 p = gl_FragCoord.xy;", "p.x * p.y + p.x, p.x / 3., normalize(p)"));
    assert_eq!([Primitive::Fma, Primitive::Div, Primitive::Sqrt].map(|op| count(&shader, op)), [0, 1, 0]);
    assert_eq!(count(&shader, Compound::InverseSqrt), 1);
}

#[test]
fn constructors() {
    check(&[
        ("", "", "ivec2(-1.9, 2.9), bvec2(0, -3.)", [-1, 2, 0, 1]),
        ("", "", "float(vec3(7, 8, 9)), vec2(vec3(1, 2, 3)), ivec3(4)", [7, 1, 2, 4]),
        ("", "", "mat2(3.)", [3, 0, 0, 3]),
        ("", "mat3 m = mat3(mat2(1, 2, 3, 4));", "m[1], m[2].z", [3, 4, 0, 1]),
        ("", "", "mat2(mat3(1, 2, 3, 4, 5, 6, 7, 8, 9))", [1, 2, 4, 5]),
        ("", "", "mat2(vec3(1, 2, 3), true)", [1, 2, 3, 1]),
    ]);
}

#[test]
fn matrices_multiply_in_every_shape() {
    let wide = "const mat3x2 wide = mat3x2(1, 2, 3, 4, 5, 6); const mat2x3 tall = mat2x3(1, 0, 2, 0, 1, 1);";
    check(&[
        (wide, "", "wide * vec3(1, one, 2), 0, 0", [14, 18, 0, 0]),
        (wide, "", "vec2(1, two) * wide, 0", [5, 11, 17, 0]),
        (wide, "", "wide * tall", [11, 14, 8, 10]),
        (wide, "", "(tall * wide)[2], 0", [5, 6, 16, 0]),
        (
            "",
            "vec2 v = vec2(1, 2); mat2 m = mat2(1, 2, 3, 4); v *= m; m *= m; m++;",
            "v, m[1] / 2. * 2.",
            [5, 11, 16, 23],
        ),
    ]);
}

#[test]
fn computed_indices_are_clamped() {
    check(&[
        ("const int a[3] = int[](4, 5, 6);", "", "a[one], a[-one], a[two * 9], a[uint(-one)]", [5, 4, 6, 6]),
        ("", "int a[2]; a[two * 9] = 7; a[-two] = 3;", "a[0], a[1], a.length(), 0", [3, 7, 2, 0]),
        ("", "vec4 v = vec4(1, 2, 3, 4); v[two] = 9.; v.wx[one] = 8.; v[two * 9]++;", "v", [8, 2, 9, 5]),
        ("", "mat2 m; m[one][one - 1] = 5.; m[one - 1].y = 2.; m[two * 9][1] = 7.;", "m", [0, 2, 5, 7]),
        (
            "",
            "int g[2][3]; g[one - 1][two * 9] = 1; g[two * 9][-one] = 2;",
            "g[0][2], g[1][0], g[0][0], g[1][2]",
            [1, 2, 0, 0],
        ),
    ]);
}

#[test]
fn structs_and_arrays_nest() {
    let types = "struct Leg { int joints[2]; vec2 foot; }; struct Beast { bool tame; Leg legs[3]; };";
    check(&[
        (
            types,
            "Beast b[2]; b[one].legs[two].joints[one] = 5; b[one].legs[two].foot[one] = 6.; Leg l = b[1].legs[2];",
            "l.joints[0], l.joints[1], l.foot",
            [0, 5, 0, 6],
        ),
        (
            types,
            "Beast a, b; a.legs[one] = Leg(int[](1, 2), vec2(3, 4)); bool same = a == b; b = a;",
            "same, a == b, b.legs[1].foot",
            [0, 1, 3, 4],
        ),
        (
            types,
            "const Leg l[] = Leg[](Leg(int[2](1, 2), vec2(3)), Leg(int[2](4, 5), vec2(6)));",
            "l[one].joints[one]",
            [5; 4],
        ),
        (
            "float[2] pair() { return float[](1., 2.); }",
            "",
            "pair()[one], pair().length(), pair() != pair(), 0",
            [2, 2, 0, 0],
        ),
        ("", "struct { int a; } s, t; s.a = 3; t = s;", "t.a", [3; 4]),
    ]);
}

#[test]
fn constant_expressions_size_arrays() {
    check(&[(
        "const vec2 v = vec2(3, 4); const int n = int(length(v)); struct S { int k; }; const S s[2] = S[](S(1), S(3));",
        "float a[n], b[s[1].k * 2], c[n > 2 ? a.length() + 1 : 1], d[int(pow(2., 3.) + cos(0.))];",
        "a.length(), b.length(), c.length(), d.length()",
        [5, 6, 6, 9],
    )]);
}

#[test]
fn parameters_are_copied_in_and_out() {
    check(&[
        (
            "void f(int a, out int b, inout int c) { a++; b++; c++; }",
            "int a = 5, b = 5, c = 5; f(a, b, c);",
            "a, b, c, 0",
            [5, 1, 6, 0],
        ),
        ("int g = 1; int f(inout int x) { x = 7; return g; }", "int seen = f(g);", "seen, g, 0, 0", [1, 7, 0, 0]),
        (
            "void f(out vec2 v) { v = vec2(1, 2); }",
            "vec4 v[2]; int i = 0; f(v[i++].wy);",
            "v[0] + vec4(i, 0, 0, 0)",
            [1, 2, 0, 1],
        ),
        ("int f(int x) { return x * 2; }", "", "f(f(one) + f(two))", [12; 4]),
        ("int f(int x); int g() { return f(1); } int f(int y) { return y + 1; }", "", "g()", [2; 4]),
    ]);
}

#[test]
fn arrays_behave_as_copies_even_when_shared() {
    let functions = "int g[2]; int f(int a[2], inout int b[2]) { b[0] = 9; g[0] = 9; return a[0]; }
        int first(int a[2], int unused) { return a[0]; } void turn(inout int a[2]) { a = int[](a[1], a[0]); }";
    check(&[
        (functions, "int a[2]; a[0] = 3; int seen = f(a, a);", "seen, a[0], 0, 0", [3, 9, 0, 0]),
        (functions, "int b[2]; g[0] = 4;", "f(g, b), b[0], g[0], 0", [4, 9, 9, 0]),
        (functions, "int a[2]; a[0] = 3; int seen = first(a, a[0] = 5); turn(a);", "seen, a[0], a[1], 0", [3, 0, 5, 0]),
    ]);
}

#[test]
fn overloads_prefer_the_closest() {
    let overloads =
        "int f(float x) { return 1; } int f(int x) { return 2; } int f(vec2 x) { return 3; } int f() { return 4; }";
    check(&[(overloads, "", "f(1u), f(1), f(ivec2(1)), f(void)", [1, 2, 3, 4])]);
}

#[test]
fn inner_names_hide_outer_ones() {
    check(&[
        (
            "int a = 1;",
            "int b = a; { int a = a + 1; b += a; } for (int a = 9; a < 10; a++) b += a;",
            "a, b, 0, 0",
            [1, 12, 0, 0],
        ),
        ("struct S { int a; };", "S S = S(2); { struct S { int b; }; }", "S.a", [2; 4]),
    ]);
}

#[test]
fn what_is_never_written_is_not_stored() {
    let shader = shader("vec2 g = gl_FragCoord.xy; vec4 transition(vec2 p) { vec2 q = p * g; return vec4(q, q); }");
    // The one load is of the discard flag.
    assert_eq!(shader.program.insts().iter().filter(|inst| matches!(inst.op, Op::Load(_))).count(), 1);
}

#[test]
fn built_in_variables() {
    assert_eq!(colour("void main() { gl_FragColor = gl_FragCoord; }"), [1.5, 2.5, 0.5, 1.0]);
    check(&[(
        "float a[gl_MaxDrawBuffers];",
        "gl_FragDepth = 3.;",
        "gl_FrontFacing, gl_FragDepth, a.length(), gl_DepthRange.far",
        [1, 3, 4, 1],
    )]);
}
