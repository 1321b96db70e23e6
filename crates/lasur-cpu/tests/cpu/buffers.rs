//! Layers that hold numbers, layers that last, and what is fused.

use std::sync::Arc;

use lasur_cpu::{Backend, Cancel, Control, Engine, Layers};
use lasur_css::{BlendMode, CompositeOperator};
use lasur_diagnostic::SourceText;
use lasur_glsl::{Alpha, NoIncludes, Options, compile};
use lasur_graph::{Depth, Draw, Edges, Graph, Image, Node, Optimised, Rect, Shading, Size, Texel, Texture};
use lasur_ir::{Filter, Wrap};

use crate::gpu;
use crate::harness::{assert_near, premultiplied, render, speckles};

/// A shader whose samplers are `a` and `b`, and whose pixel is `p`.
pub fn shader(colour: &str) -> Arc<Optimised> {
    let text =
        format!("uniform sampler2D a, b; void main() {{ ivec2 p = ivec2(gl_FragCoord.xy); gl_FragColor = {colour}; }}");
    let compiled = compile(SourceText::new("test", text), &Options::default(), &mut NoIncludes).unwrap();
    Optimised::new(&compiled).unwrap().into()
}

pub fn draw(shader: &Arc<Optimised>, size: Size, reads: &[(Node, Wrap)]) -> Draw {
    let texture = |&(node, wrap)| Some(Texture { node, wrap: [wrap; 2], filter: Filter::NEAREST, premultiplied: true });
    let fragment =
        Shading { shader: shader.clone(), uniforms: Vec::new(), textures: reads.iter().map(texture).collect() };
    let mix = (BlendMode::Normal, CompositeOperator::SourceOver);
    Draw { fragment, mesh: None, size, alpha: Alpha::Premultiplied, mix, input: None }
}

#[test]
fn a_kept_buffer_is_recalled_unclamped_whatever_reads_it_and_whether_or_not_frames_are_shown() {
    let size = Size::new(37, 5).unwrap();
    // Each frame moves the numbers one to the left, round the edge, and adds to the last column.
    let step = shader(
        "texture2D(a, (gl_FragCoord.xy + vec2(1, 0)) / vec2(37, 5)) + vec4(1000, -1, 0, 1e-3) * float(p.x == 36)",
    );
    let show = shader(
        "texture2D(a, gl_FragCoord.xy / vec2(37, 5)) * vec4(1e-4, -.1, 0, 0) + texelFetch(b, p, 0).wwww * vec4(0, 0, 100, 0) + vec4(0, 0, 0, 1)",
    );
    let plans = |hides_frames: bool| {
        let plan = |frame| {
            let mut graph = Graph::new();
            let before = graph.recall(3, size, Texel::Float);
            let now = graph.buffer(draw(&step, size, &[(before, Wrap::Repeat)]), Texel::Float);
            graph.keep(3, now);
            let shown = graph.draw(draw(&show, size, &[(now, Wrap::Clamp), (now, Wrap::Clamp)]));
            let is_shown = !hides_frames || frame == 39;
            (
                if is_shown { graph.plan(shown, Rect::of(size), Depth::Eight) } else { graph.plan_kept() }.unwrap(),
                is_shown,
            )
        };
        Vec::from_iter((0..40).map(plan))
    };
    let mut images = Vec::new();
    for plans in [false, true].map(plans) {
        for backend in Backend::available() {
            let (engine, mut layers, cancel) = (Engine::new(backend), Layers::default(), Cancel::default());
            let (mut image, control) = (Image::new(size, Depth::Eight), Control { cancel: &cancel, advance: &|_| {} });
            for (plan, is_shown) in plans.clone() {
                match is_shown {
                    true => engine.run(plan, &mut image, Some(&mut layers), control).unwrap(),
                    false => engine.run_kept(plan, &mut layers, control).unwrap(),
                }
            }
            images.push(image);
        }
        for mut stream in gpu::streams() {
            let mut image = Image::new(size, Depth::Eight);
            for (plan, is_shown) in plans.clone() {
                gpu::run(&mut stream, plan, is_shown.then_some((Depth::Eight.into(), size)), image.bytes_mut());
            }
            images.push(image);
        }
    }
    for (run, image) in images.iter().enumerate() {
        for x in 0..37 {
            let expected = if x < 34 { 25.5 } else { 51.0 };
            assert_near(premultiplied(image, x, 2), [expected, expected, expected, 255.0], 0.6, (x, run));
        }
    }
}

#[test]
fn every_picture_that_is_read_only_in_place_is_fused() {
    let mut graph = Graph::new();
    let images = [1, 2].map(|seed| speckles(seed, 21, 6));
    let [first, second] = images.clone().map(|image| (graph.image(image), Wrap::Clamp));
    let (size, code) = (images[0].size(), shader("(texelFetch(a, p, 0) + 3. * texelFetch(b, p, 0)) / 4."));
    let mixed = graph.draw(draw(&code, size, &[first, second]));
    assert_eq!(graph.plan(mixed, Rect::of(size), Depth::Eight).unwrap().passes.len(), 1);
    let result = render(&graph, mixed, Rect::of(size), Depth::Eight);
    for x in 0..21 {
        let [first, second] = images.each_ref().map(|image| premultiplied(image, x, 4));
        let expected = std::array::from_fn(|channel| (first[channel] + 3.0 * second[channel]) / 4.0);
        assert_near(premultiplied(&result, x, 4), expected, 1.0, x);
    }
}

#[test]
fn a_forced_layer_changes_nothing_but_a_rounding_and_is_blurred_as_it_lies() {
    let mut graph = Graph::new();
    let image = graph.image(speckles(3, 21, 9));
    let moved = graph.offset(image, [5, -3]);
    let layer = graph.layer(moved);
    let [direct, stored] = [moved, layer].map(|node| graph.blur(node, [2.0; 2], Edges::Transparent));
    let region = Rect { start: [-3, -9], end: [30, 12] };
    assert_eq!(render(&graph, stored, region, Depth::Eight), render(&graph, direct, region, Depth::Eight));
    assert_eq!(graph.plan(stored, region, Depth::Eight).unwrap().passes.len(), 3);
}
