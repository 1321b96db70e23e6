//! Backgrounds, and layers that meet as on a page or in WebGL.

use lasur::Factor::{One, OneMinusSrcAlpha, SrcAlpha, Zero};
use lasur::*;

use crate::support::*;

fn canvas() -> Job {
    Job::new(flat(CLEAR))
}

fn drawing(colour: &str) -> Layer {
    Layer::new(shader(&format!("void main() {{ gl_FragColor = {colour}; }}")))
}

#[test]
fn translucent_squares_merge_as_on_a_page() {
    let square = |colour, filter: &str| Layer { filter: ok(filter.parse()), ..Layer::new(drawn(8, 8, |_, _| colour)) };
    let job = canvas().layer(square(RED, "opacity(.9)")).layer(square(BLUE, "opacity(.1)").at(4, 0));
    let image = render(over("white", job));
    assert_near(image.pixel(0, 0), [255, 26, 26, 255], 1);
    assert_near(image.pixel(4, 0), [230, 23, 48, 255], 1);
    assert_near(image.pixel(8, 0), [230, 230, 255, 255], 1);
    assert_eq!(image.pixel(12, 0), WHITE);
}

#[test]
fn a_canvas_meets_its_page_premultiplied() {
    let on_red = |layer| pixel(over("red", canvas().layer(layer)));
    let blue = || drawing("vec4(0, 0, 1, .3)").blend(GlBlend::func(One, Zero));
    assert_near(on_red(blue()), [179, 0, 255, 255], 1);
    assert_near(on_red(Layer { alpha: Some(Alpha::Straight), ..blue() }), [179, 0, 77, 255], 1);
    assert_near(on_red(drawing("vec4(0, 0, .3, .3)")), [179, 0, 77, 255], 1);
}

#[test]
fn draws_meet_as_the_blend_function_says() {
    let both = |level: &str, blend: GlBlend| {
        let [red, blue] = [format!("vec4({level}, 0, 0, .5)"), format!("vec4(0, 0, {level}, .5)")];
        pixel(over("black", canvas().layer(drawing(&red).blend(blend)).layer(drawing(&blue).blend(blend))))
    };
    assert_near(both(".5", GlBlend::func(One, Zero)), [0, 0, 128, 255], 1);
    assert_near(both("1", GlBlend::func(SrcAlpha, OneMinusSrcAlpha)), [64, 0, 128, 255], 1);
    assert_near(both(".5", GlBlend::func(One, OneMinusSrcAlpha)), [64, 0, 128, 255], 1);
    assert_near(both(".5", GlBlend::func(One, Zero).equation(Equation::Max)), [128, 0, 128, 255], 1);
}

#[test]
fn alpha_may_have_a_function_of_its_own() {
    let alpha = |blend| pixel(canvas().layer(drawing("vec4(1, 0, 0, .4)").blend(blend)))[3];
    assert_eq!(alpha(GlBlend::func(SrcAlpha, OneMinusSrcAlpha)), 41);
    assert_eq!(alpha(GlBlend::func_separate(SrcAlpha, OneMinusSrcAlpha, One, OneMinusSrcAlpha)), 102);
}

#[test]
fn an_operator_acts_everywhere_and_a_blend_function_within_its_layer() {
    let patch = Layer::new(strip(&[BLUE, CLEAR])).at(1, 0);
    let copied = |blend: Blend| row(&render(Job::new(strip(&[RED; 4])).layer(patch.clone().blend(blend))), 0);
    assert_eq!(copied(CompositeOperator::Copy.into()), [CLEAR, BLUE, CLEAR, CLEAR]);
    assert_eq!(copied(GlBlend::func(One, Zero).into()), [RED, BLUE, CLEAR, RED]);
}

#[test]
fn a_layer_has_its_own_size_and_settings() {
    let text = "uniform float red; void main() { gl_FragColor = vec4(red, u_resolution.x / 255., 0, 1); }";
    let layer = |x| Layer { size: ok("2x1".parse()), ..Layer::new(shader(text)).at(x, 0) };
    let job = Job::new(strip(&[BLUE; 4])).layer(layer(-1)).layer(layer(2).set("red", 1)).set("red", 0.2);
    assert_eq!(row(&render(job), 0), [[51, 2, 0, 255], BLUE, [255, 2, 0, 255], [255, 2, 0, 255]]);
}

#[test]
fn a_background_picture_is_fitted_to_the_result_and_blended() {
    let behind = Picture::from(strip(&[RED, GREEN, BLUE]));
    let job = Job { background: Some(behind.into()), ..filtered(strip(&[WHITE]), "drop-shadow(-2px 0 black)") };
    let blended = |blend: &str| row(&render(Job { blend: ok(blend.parse()), ..job.clone() }), 0);
    assert_eq!(blended("normal"), [BLACK, GREEN, WHITE]);
    assert_eq!(blended("difference"), [RED, GREEN, [255, 255, 0, 255]]);
    assert_eq!(blended("source-in multiply"), [BLACK, CLEAR, BLUE]);
    assert_eq!(refusal(Job { blend: BlendMode::Hue.into(), ..canvas() }).kind(), ErrorKind::Usage);
}
