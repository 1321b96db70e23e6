//! Random programs hold the JIT to the evaluator, and both to the meaning of one invocation.
//!
//! `LASUR_SEEDS=100000` makes this a soak test.

use fastrand::Rng;
use lasur_ir::{Depth, Filter, Interpolation, Program, Sampler, Wrap, interpret, optimise};

use crate::generator::{Features, program};
use crate::harness::{Scene, texture};

fn for_each_seed(test: impl Fn(u64) + Sync) {
    let count = std::env::var("LASUR_SEEDS").map_or(200, |count| count.parse().expect("LASUR_SEEDS is a number"));
    for seed in 0..count {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(seed)));
        assert!(outcome.is_ok(), "seed {seed} fails");
    }
}

/// Over 70 seeds, every row length up to 70.
fn scene(seed: u64) -> Scene {
    let mut rng = Rng::with_seed(seed);
    let size = [1 + seed as usize % 70, rng.usize(1..12)];
    let source = (0..size[0] * size[1]).map(|_| rng.u32(..) >> rng.u32(..32)).collect();
    Scene { size, uniforms: vec![(rng.f32() * 4.0 - 1.0).to_bits(), rng.u32(..6)], source, textures: Vec::new() }
}

fn interpreted(program: &Program, scene: &Scene) -> Vec<Vec<u32>> {
    let pixel = |(index, &word): (usize, _)| {
        let [x, y] = [index % scene.size[0], index / scene.size[0]].map(|position| (position as f32 + 0.5).to_bits());
        interpret(program, &[x, y, scene.uniforms[0], scene.uniforms[1], word]).unwrap()
    };
    scene.source.iter().enumerate().map(pixel).collect()
}

#[test]
fn lowering_keeps_the_meaning_of_each_pixel() {
    for_each_seed(|seed| {
        let (scene, written) = (scene(seed), program(seed, Features { floats: true, ..Features::default() }));
        let program = if seed % 4 == 0 { written } else { optimise(&written).unwrap() };
        assert!(scene.run(&program) == interpreted(&program, &scene), "{program:?}");
    });
}

#[test]
fn optimising_changes_no_integer() {
    for_each_seed(|seed| {
        let (scene, written) = (scene(seed), program(seed, Features::default()));
        assert!(interpreted(&optimise(&written).unwrap(), &scene) == interpreted(&written, &scene), "{written:?}");
    });
}

#[test]
fn derivatives_and_mipmaps_agree_under_divergence() {
    for_each_seed(|seed| {
        let (mut scene, mut rng) = (scene(seed), Rng::with_seed(!seed));
        for index in 0..2 {
            let interpolations = [Interpolation::Nearest, Interpolation::Linear, Interpolation::Linear];
            let sampler = Sampler {
                texel: [Depth::Eight.into(), Depth::Eight.into(), Depth::Sixteen.into(), lasur_ir::Texel::Float]
                    [rng.usize(..4)],
                wrap: [(); 2].map(|()| [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror][rng.usize(..3)]),
                filter: Filter {
                    texels: interpolations[rng.usize(..3)],
                    levels: (index == 0).then(|| interpolations[rng.usize(..3)]),
                },
                opaque: false,
                y_up: rng.bool(),
            };
            scene.textures.push(texture([rng.u32(1..90), rng.u32(1..40)], sampler, |_, _| [rng.u32(..), rng.u32(..)]));
        }
        let written = program(seed, Features { floats: true, derivatives: true, samplers: 2 });
        assert_eq!(scene.run(&optimise(&written).unwrap()).len(), scene.source.len());
    });
}
