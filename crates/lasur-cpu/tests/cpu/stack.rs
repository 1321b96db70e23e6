//! A stack of layers against the formula.

use fastrand::Rng;
use lasur_graph::{Depth, Graph, Image, Rect, Size};

use crate::harness::{assert_near, premultiplied, render, speckles};

#[test]
fn a_stack_is_each_layer_over_those_before() {
    for seed in 0..24 {
        let (mut rng, mut graph) = (Rng::with_seed(seed), Graph::new());
        let layer = |index: u64| {
            let image = match rng.u32(..4) {
                0 => {
                    Image::from_fn(Size::new(40, 9).unwrap(), |x, _| [9, 99, 199, if x < 20 { 255 } else { 0 }]).into()
                }
                _ => speckles(seed + index, rng.u32(1..60), rng.u32(1..40)),
            };
            (image, [rng.i32(-30..40), rng.i32(-20..30)])
        };
        let layers: Vec<_> = (0..2 + seed % 3).map(layer).collect();
        let nodes = layers.iter().map(|(image, by)| {
            let node = graph.image(image.clone());
            graph.offset(node, *by)
        });
        let nodes: Vec<_> = nodes.collect();
        let stack = graph.stack(&nodes);
        let result = render(&graph, stack, Rect { start: [-3, -5], end: [50, 35] }, Depth::Eight);
        for (x, y) in (0..53).flat_map(|x| (0..40).map(move |y| (x, y))) {
            let expected = layers.iter().fold([0.0; 4], |below: [f64; 4], (image, by)| {
                let [across, down] = [x as i32 - 3 - by[0], y as i32 - 5 - by[1]].map(i32::cast_unsigned);
                let is_within = across < image.size().width() && down < image.size().height();
                let own = if is_within { premultiplied(image, across, down) } else { [0.0; 4] };
                std::array::from_fn(|channel| own[channel] + below[channel] * (1.0 - own[3] / 255.0))
            });
            assert_near(premultiplied(&result, x, y), expected, 2.5, (seed, x, y));
        }
    }
}

#[test]
fn the_work_of_a_stack_is_the_area_of_its_layers() {
    let mut graph = Graph::new();
    let dot = graph.image(speckles(0, 4, 4));
    let dots: Vec<_> = (0..500)
        .map(|index| {
            graph.colour(
                dot,
                lasur_css::ColourFunction { kind: lasur_css::ColourKind::Opacity, amount: index as f32 / 500.0 },
            )
        })
        .collect();
    let dots: Vec<_> = dots.into_iter().zip(0..).map(|(dot, index)| graph.offset(dot, [index, 499 - index])).collect();
    let stack = graph.stack(&dots);
    let plan = graph.plan(stack, Rect::of(Size::new(503, 503).unwrap()), Depth::Eight).unwrap();
    assert_eq!(plan.passes.iter().map(|pass| pass.size.pixels()).sum::<usize>(), 500 * 16 + 2 * 503 * 503);
}
