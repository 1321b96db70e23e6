//! Texture reads against the formulas of OpenGL ES, worked out plainly.

use fastrand::Rng;
use lasur_ir::{Builder, Depth, Filter, Interpolation, Lod, Program, Rate, Sampler, Texel, Type, Value, Wrap};

use crate::harness::{Scene, texture, widened};

fn sampler(filter: Filter, wrap: Wrap) -> Sampler {
    Sampler { texel: Depth::Eight.into(), wrap: [wrap; 2], filter, opaque: false, y_up: false }
}

/// A program that is given each pixel's centre.
fn reading(read: impl Fn(&Builder, [Value; 2]) -> [Value; 4]) -> Program {
    let b = Builder::new();
    let outputs = read(&b, [b.input(Type::Float, Rate::COLUMN), b.input(Type::Float, Rate::ROW)]);
    b.finish(outputs.to_vec())
}

fn wrapped(wrap: Wrap, index: i64, side: i64) -> usize {
    (match wrap {
        Wrap::Clamp => index.clamp(0, side - 1),
        Wrap::Repeat => index.rem_euclid(side),
        Wrap::Mirror => index.rem_euclid(2 * side).min(2 * side - 1 - index.rem_euclid(2 * side)),
    }) as usize
}

#[test]
fn every_wrap_filter_depth_and_direction() {
    const SIZE: [i64; 2] = [5, 3];
    let mut rng = Rng::with_seed(1);
    let texels: Vec<[u32; 2]> = (0..15).map(|_| [rng.u32(..), rng.u32(..)]).collect();
    let place = |x: f32, y: f32| [x * 0.0917 - 1.31 + y * 0.003, y * 0.2113 - 1.17];
    let program = reading(|b, [x, y]| {
        let place = [b.add(b.sub(b.mul(x, 0.0917), 1.31), b.mul(y, 0.003)), b.sub(b.mul(y, 0.2113), 1.17)];
        b.sample(0, place, [b.value(1), b.value(0)], Lod::Level(b.value(0.0)))
    });
    for case in 0..36 {
        let wrap = [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror][case % 3];
        let filter = [Filter::NEAREST, Filter::LINEAR][case / 3 % 2];
        let stored = [Depth::Eight.into(), Depth::Sixteen.into(), Texel::Float][case / 6 % 3];
        let sampler = Sampler { texel: stored, y_up: case >= 18, ..sampler(filter, wrap) };
        let span = if stored == Texel::Float { 2.0 } else { 1.0 };
        let texel = |x: i64, y: i64, channel: usize| {
            let row = wrapped(wrap, y, SIZE[1]);
            let words = texels[if sampler.y_up { 2 - row } else { row } * 5 + wrapped(wrap, x, SIZE[0])];
            match stored {
                Texel::Float => widened(words, channel),
                Texel::Fixed(Depth::Eight) => f32::from(words[0].to_le_bytes()[channel]) / 255.0,
                Texel::Fixed(Depth::Sixteen) => f32::from((words[channel / 2] >> (channel % 2 * 16)) as u16) / 65535.0,
            }
        };
        let scene =
            Scene { textures: vec![texture([5, 3], sampler, |x, y| texels[y * 5 + x])], ..Scene::blank(40, 17) };
        for (index, pixel) in scene.floats(&program).into_iter().enumerate() {
            let [u, v] = place((index % 40) as f32 + 0.5, (index / 40) as f32 + 0.5);
            let (x, y) = (u * 5.0 + 1.0, v * 3.0);
            for (channel, actual) in pixel.into_iter().enumerate() {
                let (left, top) = ((x - 0.5).floor(), (y - 0.5).floor());
                let corner = |(across, down): (f32, f32)| {
                    let weight = (1.0 - (x - 0.5 - left - across).abs()) * (1.0 - (y - 0.5 - top - down).abs());
                    weight * texel((left + across) as i64, (top + down) as i64, channel)
                };
                let (expected, tolerance) = match filter.texels {
                    Interpolation::Nearest => (texel(x.floor() as i64, y.floor() as i64, channel), 1e-6),
                    Interpolation::Linear => {
                        ([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(corner).iter().sum(), span / 256.0)
                    }
                };
                assert!(
                    (actual - expected).abs() <= tolerance,
                    "{sampler:?} at ({u}, {v}): {actual} is not {expected}"
                );
            }
        }
    }
}

#[test]
fn a_texel_centre_gives_the_texel_exactly() {
    let mut rng = Rng::with_seed(2);
    let texels: Vec<u32> = (0..4001 * 3).map(|_| rng.u32(..)).collect();
    let read = |b: &Builder, place| b.sample(0, place, [b.value(0); 2], Lod::Bias(b.value(0.0)));
    let centres = reading(|b, [x, y]| read(b, [b.div(x, 4001.0), b.div(y, 3.0)]));
    // The same places, by way of values that hide how they vary.
    let hidden =
        reading(|b, [x, y]| read(b, [b.div(b.sub(b.add(x, y), y), 4001.0), b.div(b.sub(b.add(x, y), x), 3.0)]));
    let textures = vec![texture([4001, 3], sampler(Filter::LINEAR, Wrap::Repeat), |x, y| [texels[y * 4001 + x], 0])];
    let scene = Scene { textures, ..Scene::blank(4001, 3) };
    let expected: Vec<_> =
        texels.iter().map(|texel| texel.to_le_bytes().map(|byte| f32::from(byte) * (1.0 / 255.0))).collect();
    assert!(scene.floats(&centres) == expected && scene.floats(&hidden) == expected);
}

/// Stripes two texels wide: black and white at levels 0 and 1, and grey from level 2 on.
fn stripes(filter: Filter) -> Scene {
    let textures =
        vec![texture([16, 8], sampler(filter, Wrap::Repeat), |x, _| [if x & 2 == 0 { 0 } else { u32::MAX }, 0])];
    Scene { textures, ..Scene::blank(2, 2) }
}

#[test]
fn the_level_follows_derivatives_bias_and_gradients() {
    let nearest_level = Filter { texels: Interpolation::Nearest, levels: Some(Interpolation::Nearest) };
    let between_levels = Filter { levels: Some(Interpolation::Linear), ..nearest_level };
    let red = |filter, texels_per_pixel: f32, lod: &dyn Fn(&Builder) -> Lod| {
        let program = reading(|b, [x, _]| {
            b.sample(0, [b.mul(b.sub(x, 0.5), texels_per_pixel / 16.0), b.value(0.5)], [b.value(0); 2], lod(b))
        });
        (stripes(filter).floats(&program)[0][0] * 255.0).round()
    };
    let bias = |bias: f32| move |b: &Builder| Lod::Bias(b.value(bias));
    assert_eq!(
        [1.0, 2.0, 2.828, 4.0, 1e9].map(|scale| red(between_levels, scale, &bias(0.0))),
        [0.0, 0.0, 64.0, 128.0, 128.0]
    );
    assert_eq!([2.7, 3.0].map(|scale| red(nearest_level, scale, &bias(0.0))), [0.0, 128.0]);
    assert_eq!(red(between_levels, 1.0, &bias(1.25)), 32.0);
    assert_eq!(red(between_levels, 9.0, &|b| Lod::Level(b.value(1.75))), 96.0);
    assert_eq!(red(between_levels, 1.0, &|b| Lod::Gradient([0.0, 0.0, 0.0, 0.5].map(|slope| b.value(slope)))), 128.0);
}

#[test]
fn a_fetch_outside_the_texture_is_zero() {
    let alpha = |x: i32, y: i32, level: i32| {
        stripes(Filter::MIPMAP).floats(&reading(|b, _| b.fetch(0, [b.value(x), b.value(y)], b.value(level))))[0][3]
    };
    assert_eq!([alpha(15, 7, 0), alpha(7, 3, 1), alpha(0, 0, 4)], [1.0, 1.0, 128.0 * (1.0 / 255.0)]);
    assert_eq!([alpha(-1, 0, 0), alpha(15, 8, 0), alpha(9, 0, 1), alpha(0, 0, 5), alpha(0, 0, -1)], [0.0; 5]);
}
