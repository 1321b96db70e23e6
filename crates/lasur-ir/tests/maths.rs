//! The maths library's error bounds, and the edge values of every operation that GLSL leaves undefined.

use fastrand::Rng;
use lasur_ir::Compound::{self, *};
use lasur_ir::Primitive::{IShr, Max, Min, Round, Shl, ToInt, UShr};
use lasur_ir::{Builder, Limit, Op, Rate, Type, interpret, optimise};

const INFINITY: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

/// Folding runs the same primitives as every back end.
fn bits(op: impl Into<Op>, args: &[u32]) -> u32 {
    let b = Builder::new();
    b.constant_of(b.op(op, &args.iter().map(|&arg| b.value(arg)).collect::<Vec<_>>())).unwrap()
}

fn float(op: impl Into<Op>, args: &[f32]) -> f32 {
    f32::from_bits(bits(op, &args.iter().map(|arg| arg.to_bits()).collect::<Vec<_>>()))
}

/// The error in units of the last place of the true value, or of `floor` if that is greater.
fn ulps(actual: f32, exact: f64, floor: f64) -> f64 {
    (f64::from(actual) - exact).abs() / (exact.abs().max(floor).log2().floor() - 23.0).exp2()
}

/// Points spread evenly over a range, and as many spread over its magnitudes.
fn points(low: f32, high: f32) -> impl Iterator<Item = f32> {
    let mut rng = Rng::with_seed(7);
    (0..20_000).map(move |index| {
        let even = low + (high - low) * rng.f32();
        if index % 2 == 0 { even } else { (even * (-40.0 * rng.f32()).exp2()).clamp(low, high) }
    })
}

#[test]
fn error_bounds() {
    type Case = (Compound, fn(f64) -> f64, [f32; 2], f64, f64);
    let cases: [Case; 18] = [
        (Sin, f64::sin, [-1e5, 1e5], 2.5, 0.0),
        (Cos, f64::cos, [-1e5, 1e5], 2.5, 0.0),
        (Tan, f64::tan, [-1e5, 1e5], 4.5, 0.0),
        (Asin, f64::asin, [-1.0, 1.0], 4.5, 0.0),
        (Acos, f64::acos, [-1.0, 1.0], 3.0, 0.0),
        (Atan, f64::atan, [-30.0, 30.0], 3.5, 0.0),
        (Exp2, f64::exp2, [-126.0, 127.9], 2.5, 0.0),
        (Exp, f64::exp, [-1.0, 1.0], 3.0, 0.0),
        (Exp, f64::exp, [-80.0, 80.0], 70.0, 0.0),
        (Log2, f64::log2, [0.5, 2.0], 4.5, 0.0),
        (Log, f64::ln, [1e-30, 1e10], 5.0, 0.0),
        (InverseSqrt, |x| x.sqrt().recip(), [1e-30, 1e10], 1.5, 0.0),
        (Sinh, f64::sinh, [-4.0, 4.0], 6.0, 0.0),
        (Cosh, f64::cosh, [-4.0, 4.0], 6.0, 0.0),
        (Tanh, f64::tanh, [-100.0, 100.0], 4.0, 0.0),
        (Asinh, f64::asinh, [-1e12, 1e12], 3.0, 1.0),
        (Acosh, f64::acosh, [1.0, 1e12], 3.0, 1.0),
        (Atanh, f64::atanh, [-0.999, 0.999], 3.0, 1.0),
    ];
    for (op, exact, [low, high], bound, floor) in cases {
        let errors = points(low, high)
            .filter(|&x| exact(x.into()) != 0.0)
            .map(|x| ulps(float(op, &[x]), exact(x.into()), floor));
        let worst = errors.max_by(f64::total_cmp).unwrap();
        assert!(worst <= bound, "{op:?} is {worst} units off between {low} and {high}");
    }
}

#[test]
fn error_bounds_with_two_operands() {
    let mut rng = Rng::with_seed(3);
    for x in points(-50.0, 50.0) {
        let y = rng.f32() * 5.0 - 2.5;
        assert!(ulps(float(Atan2, &[y, x]), f64::from(y).atan2(x.into()), 0.0) <= 4.0, "atan({y}, {x})");
        let exact = f64::from(x.abs()).powf(y.into());
        let bound = 4.0 + 2.0 * exact.log2().abs();
        assert!(exact.log2().abs() > 120.0 || ulps(float(Pow, &[x, y]), exact, 0.0) <= bound, "pow({x}, {y})");
    }
}

#[test]
fn sine_is_precise_near_its_zeros() {
    for half_turns in 1..31_800 {
        let x = (f64::from(half_turns) * std::f64::consts::PI) as f32;
        assert!(ulps(float(Sin, &[x]), f64::from(x).sin(), 0.0) <= 2.5, "sin({x})");
    }
}

/// Shaders take `sqrt(1. - s * s)` and `acos(s)`.
#[test]
fn sine_never_passes_one() {
    let peak = std::f32::consts::FRAC_PI_2.to_bits();
    assert!((peak - 20_000..peak + 20_000).all(|x| float(Sin, &[f32::from_bits(x)]) <= 1.0));
}

#[test]
fn sine_stays_noise_like_at_any_size() {
    for start in [1e6f32, 3e7, 1e12, -1e20, 1e37] {
        let values: Vec<_> = (0..4000).map(|step| float(Sin, &[f32::from_bits(start.to_bits() + 37 * step)])).collect();
        let mean = |of: fn(f32) -> f32| values.iter().map(|&value| of(value)).sum::<f32>() / 4000.0;
        assert!(mean(|value| value).abs() < 0.03 && (mean(|value| value * value) - 0.5).abs() < 0.03, "from {start}");
        assert!(values.iter().all(|value| value.abs() <= 1.0001));
    }
}

#[test]
fn float_edges() {
    use std::f32::consts::{FRAC_PI_2, PI};
    let cases: &[(Op, &[f32], f32)] = &[
        (Min.into(), &[NAN, 1.0], 1.0),
        (Min.into(), &[1.0, NAN], 1.0),
        (Max.into(), &[NAN, NAN], NAN),
        (Min.into(), &[-0.0, 0.0], 0.0),
        (Max.into(), &[0.0, -0.0], -0.0),
        (Round.into(), &[2.5], 2.0),
        (Sin.into(), &[0.0], 0.0),
        (Sin.into(), &[FRAC_PI_2], 1.0),
        (Cos.into(), &[0.0], 1.0),
        (Cos.into(), &[PI], -1.0),
        (Sin.into(), &[INFINITY], NAN),
        (Cos.into(), &[-NAN], NAN),
        (Asin.into(), &[1.0], FRAC_PI_2),
        (Acos.into(), &[1.0], 0.0),
        (Acos.into(), &[-1.0], PI),
        (Acos.into(), &[1.1], NAN),
        (Atan.into(), &[-INFINITY], -FRAC_PI_2),
        (Atan2.into(), &[0.0, 0.0], 0.0),
        (Atan2.into(), &[0.0, -1.0], PI),
        (Atan2.into(), &[1.0, NAN], NAN),
        (Exp.into(), &[0.0], 1.0),
        (Exp.into(), &[-INFINITY], 0.0),
        (Exp.into(), &[NAN], NAN),
        (Exp2.into(), &[10.0], 1024.0),
        (Exp2.into(), &[-126.01], 0.0),
        (Exp2.into(), &[128.0], INFINITY),
        (Log2.into(), &[0.125], -3.0),
        (Log.into(), &[1.0], 0.0),
        (Log.into(), &[-0.0], -INFINITY),
        (Log.into(), &[-1.0], NAN),
        (Log.into(), &[INFINITY], INFINITY),
        (Pow.into(), &[-2.0, 3.0], 8.0),
        (Pow.into(), &[0.0, 0.01], 0.0),
        (Pow.into(), &[0.0, 0.0], 1.0),
        (Pow.into(), &[0.0, -1.0], INFINITY),
        (Pow.into(), &[1.0, 0.4545], 1.0),
        (Tanh.into(), &[-INFINITY], -1.0),
        (Cosh.into(), &[0.0], 1.0),
    ];
    for &(op, args, expected) in cases {
        let actual = float(op, args);
        assert_eq!(
            bits(FloatToBits, &[actual.to_bits()]),
            bits(FloatToBits, &[expected.to_bits()]),
            "{op:?} of {args:?} is {actual}"
        );
    }
}

#[test]
fn integer_edges() {
    let int = i32::cast_unsigned;
    let cases: &[(Op, &[u32], u32)] = &[
        (ToInt.into(), &[NAN.to_bits()], 0),
        (ToInt.into(), &[3e9f32.to_bits()], int(i32::MAX)),
        (ToInt.into(), &[(-INFINITY).to_bits()], int(i32::MIN)),
        (ToUint.into(), &[3e9f32.to_bits()], 3_000_000_000),
        (ToUint.into(), &[5e9f32.to_bits()], u32::MAX),
        (ToUint.into(), &[(-1f32).to_bits()], 0),
        (ToUint.into(), &[NAN.to_bits()], 0),
        (FromUint.into(), &[u32::MAX], 4_294_967_296f32.to_bits()),
        (FloatToBits.into(), &[0xffc0_1234], 0x7fc0_0000),
        (Shl.into(), &[1, 33], 2),
        (UShr.into(), &[8, 32], 8),
        (IShr.into(), &[int(-8), int(-31)], int(-4)),
        (IDiv.into(), &[7, 0], 0),
        (URem.into(), &[7, 0], 0),
        (IDiv.into(), &[int(i32::MIN), int(-1)], int(i32::MIN)),
        (IRem.into(), &[int(-7), 2], int(-1)),
    ];
    for &(op, args, expected) in cases {
        assert_eq!(bits(op, args), expected, "{op:?} of {args:x?}");
    }
}

/// Fusing and reciprocals may change a rounding, but not where a shader would see a jump.
#[test]
fn optimising_keeps_remainders_and_fractions_in_range() {
    let b = Builder::new();
    let [x, y] = [Rate::PIXEL, Rate::FRAME].map(|rate| b.input(Type::Float, rate));
    let outputs = vec![b.modulo(x, y), b.fract(b.mul(x, y))];
    let program = optimise(&b.finish(outputs)).unwrap();
    let run = |x: f32, y: f32| interpret(&program, &[x.to_bits(), y.to_bits()]).unwrap();
    assert_eq!([run(1.0, 0.1)[0], run(41.0, 41.0)[0], run(10.0, 0.7)[1]], [0; 3]);
}

#[test]
fn built_in_functions_count_against_the_limit_as_they_expand() {
    let b = Builder::new();
    (0..100_000).fold(b.input(Type::Float, Rate::PIXEL), |x, _| b.op(Atan, &[x]));
    assert_eq!(b.exceeded(), Some(Limit::Operations));
}
