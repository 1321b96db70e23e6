//! The value of every built-in function but the texture ones, both folded and computed.

use lasur_ir::{Axis, Compound, Op};

use crate::support::{colour, count, program, shader};

/// `#` marks a float that is a constant in one run, and unknown to the compiler in another.
#[track_caller]
fn check(cases: &[(&str, [f64; 4])]) {
    for (arguments, expected) in cases {
        for marker in ["", "float(one) * "] {
            let actual = colour(&program("float whole;", "", &arguments.replace('#', marker)));
            let is_near = |(&actual, &expected): (&f32, &f64)| {
                (f64::from(actual) - expected).abs() <= 2e-6 * expected.abs().max(0.1)
            };
            assert!(actual.iter().zip(expected).all(is_near), "{arguments} is {actual:?}, not {expected:?}");
        }
    }
}

#[test]
fn angles() {
    let x = 0.5f64;
    check(&[
        ("radians(#90.), degrees(#1.), sin(#.5), cos(#.5)", [90f64.to_radians(), 1f64.to_degrees(), x.sin(), x.cos()]),
        ("tan(#.5), asin(#.5), acos(#.5), atan(#.5)", [x.tan(), x.asin(), x.acos(), x.atan()]),
        ("atan(#.5, -2.), sinh(#.5), cosh(#.5), tanh(#.5)", [x.atan2(-2.0), x.sinh(), x.cosh(), x.tanh()]),
        ("asinh(#.5), acosh(#2.), atanh(#.5), 0", [x.asinh(), 2f64.acosh(), x.atanh(), 0.0]),
    ]);
}

#[test]
fn exponentials() {
    check(&[
        ("exp(#2.), log(#3.), exp2(#3.), log2(#8.)", [2f64.exp(), 3f64.ln(), 8.0, 3.0]),
        ("sqrt(#9.), inversesqrt(#4.), pow(vec2(#4., 9), vec2(.5, 2))", [3.0, 0.5, 2.0, 81.0]),
    ]);
}

#[test]
fn only_a_small_constant_power_keeps_the_sign() {
    let text = program(
        "const float three = 3.; float power(float x, float y) { return pow(x, y); }",
        "float x = -float(two);",
        "pow(x, three), pow(x, 1), round(power(x, 3.)), round(pow(x, 9.))",
    );
    assert_eq!(colour(&text), [-8.0, -2.0, 8.0, 512.0]);
    assert_eq!(count(&shader(&text), Compound::Pow), 2);
}

#[test]
fn common() {
    check(&[
        ("abs(#-2.), abs(int(#-3.)), sign(#-2.), sign(int(#5.))", [2.0, 3.0, -1.0, 1.0]),
        ("floor(#-1.5), ceil(#-1.5), trunc(#-1.5), fract(#-1.25)", [-2.0, -1.0, -1.0, 0.75]),
        ("round(#1.6), roundEven(#2.5), mod(vec2(#-1., 7), 3.)", [2.0, 2.0, 2.0, 1.0]),
        ("modf(#-2.25, whole), whole, fma(#2., 3., 4.), 0", [-0.25, -2.0, 10.0, 0.0]),
        ("min(vec2(#1., 5), 2.), max(ivec2(#-1., 5), 2)", [1.0, 2.0, 2.0, 5.0]),
        ("min(uint(int(#-1.)), 3u), max(uint(#2.), 3u), min(int(#-1.), 3), max(#1., 2)", [3.0, 3.0, -1.0, 2.0]),
        ("clamp(vec2(#-1., 5), 0., 2.), clamp(int(#9.), 0, 3), clamp(uint(#1.), 2u, 3u)", [0.0, 2.0, 3.0, 2.0]),
        ("mix(vec2(0, 4), vec2(4, 8), #.25), mix(vec2(1, 2), vec2(3, 4), bvec2(#0., 1))", [1.0, 5.0, 1.0, 4.0]),
        ("step(2., vec3(#1., 2, 3)), smoothstep(0., 4., #1.)", [0.0, 1.0, 1.0, 0.15625]),
        ("isnan(vec2(#0. / 0., 1)), isinf(vec2(#-1. / 0., 1))", [1.0, 0.0, 1.0, 0.0]),
        (
            "floatBitsToInt(#-2.) >> 30, floatBitsToUint(#1.) >> 23, intBitsToFloat(int(#128.) << 23), uintBitsToFloat(uint(#126.) << 23)",
            [-1.0, 127.0, 2.0, 0.5],
        ),
    ]);
}

#[test]
fn packing() {
    check(&[
        (
            "packUnorm2x16(vec2(#2., .25)) == 0x4000ffffu, packSnorm2x16(vec2(#-2., .25)) == 0x20008001u, 0, 0",
            [1.0, 1.0, 0.0, 0.0],
        ),
        ("unpackUnorm2x16(uint(#65535.)), unpackSnorm2x16(uint(#32768.) | 0x7fff0000u)", [1.0, 0.0, -1.0, 1.0]),
        ("unpackUnorm4x8(packUnorm4x8(vec4(#.2, 0, 1, 2)))", [0.2, 0.0, 1.0, 1.0]),
        ("unpackSnorm4x8(packSnorm4x8(vec4(#-1., 0, 1, .5)))", [-1.0, 0.0, 1.0, 64.0 / 127.0]),
        (
            "uvec4(packHalf2x16(vec2(#1., -2)), packHalf2x16(vec2(#1e5, 0)), packHalf2x16(vec2(#2049., 0)), packHalf2x16(vec2(#2051., 0))) & 0xffffu",
            [15360.0, 31744.0, 26624.0, 26626.0],
        ),
        (
            "unpackHalf2x16(packHalf2x16(vec2(#-.375, 65504))), unpackHalf2x16(packHalf2x16(vec2(#3. / 16777216., 0))) * 16777216.",
            [-0.375, 65504.0, 3.0, 0.0],
        ),
        (
            "isinf(unpackHalf2x16(uint(#31744.))), isnan(unpackHalf2x16(packHalf2x16(vec2(#0. / 0., 1))))",
            [1.0, 0.0, 1.0, 0.0],
        ),
    ]);
}

#[test]
fn geometry() {
    check(&[
        (
            "length(vec2(#3., 4)), length(#-2.), distance(vec2(#4., 5), vec2(1)), dot(vec3(#1., 2, 3), vec3(4, 5, 6))",
            [5.0, 2.0, 5.0, 32.0],
        ),
        ("cross(vec3(#1., 2, 3), vec3(4, 5, 7)), 0", [-1.0, 5.0, -3.0, 0.0]),
        ("normalize(vec2(#3., 4)), reflect(vec2(#1., -2), vec2(0, 1))", [0.6, 0.8, 1.0, 2.0]),
        (
            "faceforward(vec2(1, 2), vec2(#1.), vec2(-1)), faceforward(vec2(1, 2), vec2(#1.), vec2(1))",
            [1.0, 2.0, -1.0, -2.0],
        ),
        ("refract(vec2(#.8, -.6), vec2(0, 1), .75), refract(vec2(#.8, -.6), vec2(0, 1), 2.)", [0.6, -0.8, 0.0, 0.0]),
    ]);
}

#[test]
fn matrices() {
    let four = "mat4(#2., 0, 1, 3, 1, 1, 0, 2, 0, 3, 1, 1, 1, 0, 2, 1)";
    let three = "mat3(#2., 0, 1, 1, 3, 0, 0, 1, 4)";
    check(&[
        ("matrixCompMult(mat2(#1., 2, 3, 4), mat2(5, 6, 7, 8))", [5.0, 12.0, 21.0, 32.0]),
        ("outerProduct(vec3(#1., 2, 3), vec2(4, 5))[1], 0", [5.0, 10.0, 15.0, 0.0]),
        ("transpose(mat3x2(#1., 2, 3, 4, 5, 6))[1], 0", [2.0, 4.0, 6.0, 0.0]),
        (
            &format!("determinant(mat2(#1., 2, 3, 4)), determinant({three}), determinant({four}), 0"),
            [-2.0, 25.0, -1.0, 0.0],
        ),
        ("inverse(mat2(#1., 2, 3, 4))", [-2.0, 1.0, 1.5, -0.5]),
        (&format!("inverse({three}) * ({three} * vec3(1, 2, 3)), 0"), [1.0, 2.0, 3.0, 0.0]),
        (&format!("inverse({four}) * ({four} * vec4(1, 2, 3, 4))"), [1.0, 2.0, 3.0, 4.0]),
    ]);
}

#[test]
fn comparisons() {
    let results = [
        ("lessThan", [1.0, 0.0, 0.0, 0.0]),
        ("lessThanEqual", [1.0, 1.0, 0.0, 0.0]),
        ("greaterThan", [0.0, 0.0, 1.0, 0.0]),
        ("greaterThanEqual", [0.0, 1.0, 1.0, 0.0]),
        ("equal", [0.0, 1.0, 0.0, 0.0]),
        ("notEqual", [1.0, 0.0, 1.0, 0.0]),
    ];
    for (name, expected) in results {
        for vector in ["vec3", "ivec3", "uvec3"] {
            check(&[(&format!("{name}({vector}(#1., 2, 3), {vector}(#2.)), 0"), expected)]);
        }
    }
    check(&[
        ("any(bvec2(#0., 1)), any(bvec2(#0.)), all(bvec2(#0., 1)), all(bvec2(#1.))", [1.0, 0.0, 0.0, 1.0]),
        ("not(bvec2(#0., 1)), equal(bvec2(#0., 1), bvec2(0))", [1.0, 0.0, 1.0, 0.0]),
    ]);
}

#[test]
fn derivatives() {
    for (call, expected) in [("dFdx", [2, 0]), ("dFdy", [0, 2]), ("fwidth", [2, 2])] {
        let shader = shader(&program("", "", &format!("{call}(gl_FragCoord.xy), 0, 0")));
        assert_eq!([Axis::X, Axis::Y].map(|axis| count(&shader, Op::Derivative(axis))), expected);
    }
}
