use lasur_css::{Function, Value, interpolate, parse_filter};

use crate::{accepted, defaults};

fn between(from: &str, to: &str, progress: f64) -> [f32; 16] {
    let [from, to] = [from, to].map(|list| accepted(parse_filter, &format!("custom(url(x), t {list})")));
    let [Function::Custom(custom)] = &interpolate(&from, &to, progress, &defaults)[..] else { panic!() };
    let Value::Transform(list) = &custom.parameters[0].value else { panic!() };
    list.uniform([200.0, 100.0])
}

fn uniform(list: &str) -> [f32; 16] {
    between(list, list, 0.0)
}

fn assert_near(found: [f32; 16], expected: [f32; 16]) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4),
        "{found:?}\n{expected:?}"
    );
}

#[test]
fn x_and_y_are_fractions_of_the_element_and_z_is_pixels() {
    assert_eq!(uniform("translate3d(10px, calc(10% + 10px), 7px)")[12..], [0.05, 0.2, 7.0, 1.0]);
    assert_near(uniform("rotate(90deg)"), [0., 2., 0., 0., -0.5, 0., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.]);
    let turned = [0., 0., -200., 0.2, 0., 1., 0., 0., 0.005, 0., 0., 0., 0., 0., 0., 1.];
    assert_near(uniform("perspective(1000) rotateY(90deg)"), turned);
    assert_near(uniform("translateX(50%) scale(2, 300%) skewX(45deg)"), uniform("matrix(2, 0, 2, 3, 100, 0)"));
}

#[test]
fn lists_are_paired_and_then_decomposed() {
    for (from, to, middle) in [
        ("none", "rotateX(1turn) scale(3)", "rotateX(180deg) scale(2)"),
        ("translateX(50%)", "translateY(20px)", "translate(50px, 10px)"),
        ("perspective(none)", "perspective(100px)", "perspective(200px)"),
        ("rotate(0) scale(3)", "rotate(1turn) rotate(270deg)", "rotate(180deg) rotate(-45deg) scale(2)"),
        ("rotateX(90deg)", "rotateY(90deg)", "rotate3d(1, 1, 0, acos(1 / 3))"),
        ("scaleX(-3)", "translateX(10%)", "translateX(10px) scaleX(-1)"),
        ("scale(0)", "rotate(30deg)", "rotate(30deg)"),
    ] {
        assert_near(between(from, to, 0.5), uniform(middle));
    }
}

#[test]
fn a_matrix_is_the_product_of_its_parts() {
    let list = "perspective(300px) rotate3d(1, 2, 3, 50deg) skew(10deg, 20deg) scale3d(2, -1, 3) translateX(0)";
    assert_near(between(list, "scale(2)", 0.0), uniform(list));
}
