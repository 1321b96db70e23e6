//! Compositing against the formulas of Compositing and Blending, and of OpenGL ES, as they are written there.

use lasur_css::{BlendMode, CompositeOperator};
use lasur_graph::{Blend, Depth, Equation, Factor, GlBlend, Graph, Rect};

use crate::harness::{assert_near, premultiplied, render, speckles};

type Rgb = [f64; 3];

fn luminosity(colour: Rgb) -> f64 {
    0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2]
}

fn extremes(colour: Rgb) -> (f64, f64) {
    (colour[0].min(colour[1]).min(colour[2]), colour[0].max(colour[1]).max(colour[2]))
}

fn set_luminosity(colour: Rgb, wanted: f64) -> Rgb {
    let moved = colour.map(|channel| channel + wanted - luminosity(colour));
    let (least, greatest) = extremes(moved);
    moved.map(|channel| match () {
        () if least < 0.0 => wanted + (channel - wanted) * wanted / (wanted - least),
        () if greatest > 1.0 => wanted + (channel - wanted) * (1.0 - wanted) / (greatest - wanted),
        () => channel,
    })
}

fn set_saturation(colour: Rgb, like: Rgb) -> Rgb {
    let ((least, greatest), (low, high)) = (extremes(colour), extremes(like));
    colour.map(|channel| if greatest > least { (channel - least) * (high - low) / (greatest - least) } else { 0.0 })
}

fn separable(mode: BlendMode, under: f64, over: f64) -> f64 {
    use BlendMode::*;
    match mode {
        Multiply => under * over,
        Screen => under + over - under * over,
        Overlay => separable(HardLight, over, under),
        Darken => under.min(over),
        Lighten => under.max(over),
        ColorDodge if under == 0.0 => 0.0,
        ColorDodge => (under / (1.0 - over)).min(1.0),
        ColorBurn if under == 1.0 => 1.0,
        ColorBurn => 1.0 - ((1.0 - under) / over).min(1.0),
        HardLight if over <= 0.5 => separable(Multiply, under, 2.0 * over),
        HardLight => separable(Screen, under, 2.0 * over - 1.0),
        SoftLight if over <= 0.5 => under - (1.0 - 2.0 * over) * under * (1.0 - under),
        SoftLight if under <= 0.25 => {
            under + (2.0 * over - 1.0) * (((16.0 * under - 12.0) * under + 4.0) * under - under)
        }
        SoftLight => under + (2.0 * over - 1.0) * (under.sqrt() - under),
        Difference => (under - over).abs(),
        Exclusion => under + over - 2.0 * under * over,
        _ => over,
    }
}

fn mixed(mode: BlendMode, under: Rgb, over: Rgb) -> Rgb {
    match mode {
        BlendMode::Hue => set_luminosity(set_saturation(over, under), luminosity(under)),
        BlendMode::Saturation => set_luminosity(set_saturation(under, over), luminosity(under)),
        BlendMode::Color => set_luminosity(over, luminosity(under)),
        BlendMode::Luminosity => set_luminosity(under, luminosity(over)),
        _ => [0, 1, 2].map(|channel| separable(mode, under[channel], over[channel])),
    }
}

/// `expected` takes a straight source and backdrop, and gives a premultiplied result, all from 0 to 1.
fn check(blend: Blend, expected: impl Fn([f64; 4], [f64; 4]) -> [f64; 4]) {
    let mut images = [speckles(1, 40, 25), speckles(2, 40, 25)];
    // Black, white and grey are where formulas divide by zero.
    for (image, step) in images.iter_mut().zip([1, 3]) {
        for (index, word) in std::sync::Arc::make_mut(image).words_mut()[..9].iter_mut().enumerate() {
            *word = [0xff00_0000, 0xffff_ffff, 0xff80_8080][index / step % 3];
        }
    }
    let mut graph = Graph::new();
    let [source, backdrop] = images.clone().map(|image| graph.image(image));
    let node = graph.composite(source, backdrop, blend);
    let result = render(&graph, node, Rect::of(graph.size(node)), Depth::Eight);
    for (x, y) in (0..1000).map(|index| (index % 40, index / 40)) {
        let [over, under] = images.each_ref().map(|image| image.pixel(x, y).map(|channel| f64::from(channel) / 255.0));
        let expected = expected(over, under).map(|channel| 255.0 * channel.clamp(0.0, 1.0));
        assert_near(
            premultiplied(&result, x, y),
            expected.map(|channel| channel.min(expected[3])),
            1.0,
            (blend, over, under),
        );
    }
}

fn css(mode: BlendMode, operator: CompositeOperator) {
    use CompositeOperator::*;
    check(Blend::Css(mode, operator), |[red, green, blue, source], [r, g, b, backdrop]| {
        let (kept, left) = match operator {
            Clear => (0.0, 0.0),
            Copy => (1.0, 0.0),
            Destination => (0.0, 1.0),
            SourceOver => (1.0, 1.0 - source),
            DestinationOver => (1.0 - backdrop, 1.0),
            SourceIn => (backdrop, 0.0),
            DestinationIn => (0.0, source),
            SourceOut => (1.0 - backdrop, 0.0),
            DestinationOut => (0.0, 1.0 - source),
            SourceAtop => (backdrop, 1.0 - source),
            DestinationAtop => (1.0 - backdrop, source),
            Xor => (1.0 - backdrop, 1.0 - source),
            PlusLighter => (1.0, 1.0),
        };
        let (over, under) = ([red, green, blue], [r, g, b]);
        let blended = |channel: usize| (1.0 - backdrop) * over[channel] + backdrop * mixed(mode, under, over)[channel];
        let [red, green, blue] =
            [0, 1, 2].map(|channel| source * kept * blended(channel) + backdrop * left * under[channel]);
        [red, green, blue, source * kept + backdrop * left]
    });
}

#[test]
fn every_blend_mode() {
    BlendMode::ALL.into_iter().for_each(|mode| css(mode, CompositeOperator::SourceOver));
}

#[test]
fn every_operator() {
    for operator in CompositeOperator::ALL {
        css(BlendMode::Normal, operator);
        css(BlendMode::Multiply, operator);
    }
}

#[test]
fn webgl_functions_and_equations() {
    use Factor::*;
    type Formula = fn(f64, f64, f64, f64, bool) -> f64;
    let cases: [(GlBlend, Formula); 7] = [
        (GlBlend::func(SrcAlpha, OneMinusSrcAlpha), |s, d, sa, _, _| s * sa + d * (1.0 - sa)),
        (GlBlend::func(DstColor, OneMinusSrcColor), |s, d, _, _, _| s * d + d * (1.0 - s)),
        (GlBlend::func(OneMinusDstColor, SrcColor).equation(Equation::Subtract), |s, d, _, _, _| s * (1.0 - d) - d * s),
        (GlBlend::func(Constant([51; 4]), DstAlpha).equation(Equation::ReverseSubtract), |s, d, _, da, _| {
            d * da - 0.2 * s
        }),
        (GlBlend::func(Zero, Zero).equation(Equation::Min), |s, d, _, _, _| s.min(d)),
        (GlBlend::func(Zero, Zero).equation(Equation::Max), |s, d, _, _, _| s.max(d)),
        (
            GlBlend::func_separate(SrcAlphaSaturate, One, One, Zero),
            |s, d, sa, da, alpha| if alpha { s } else { s * sa.min(1.0 - da) + d },
        ),
    ];
    for (functions, formula) in cases {
        check(Blend::Gl(functions), |over, under| {
            let stored =
                |colour: [f64; 4], channel: usize| colour[channel] * if channel == 3 { 1.0 } else { colour[3] };
            [0, 1, 2, 3]
                .map(|channel| formula(stored(over, channel), stored(under, channel), over[3], under[3], channel == 3))
        });
    }
}
