//! Shaders inside a filter.

use lasur::*;

use crate::support::*;

const SHIFT: &str = "uniform float by; // = 1.0
    void main() { gl_FragColor = texture2D(s_texture, v_texCoord + vec2(by, 0) / u_textureSize); }";

fn through(source: impl Into<Source>, filter: &str, text: &str) -> Job {
    Job { filter: ok(custom(filter, text)), ..Job::new(source) }
}

fn shifted(filter: &str) -> Job {
    through(strip(&[RED, GREEN, BLUE]), filter, SHIFT)
}

#[test]
fn the_element_is_clamped_unless_keywords_say_otherwise() {
    assert_eq!(row(&render(shifted("custom(url(a.frag))")), 0), [GREEN, BLUE, BLUE]);
    assert_eq!(row(&render(shifted("custom(url(a.frag), s_texture repeat)")), 0), [GREEN, BLUE, RED]);
    assert_eq!(row(&render(shifted("custom(url(a.frag), s_texture nearest, by .6)")), 0), [GREEN, BLUE, BLUE]);
    let toy = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, (p + vec2(1, 0)) / iResolution.xy); }";
    assert_eq!(row(&render(through(strip(&[RED, BLUE]), "custom(url(a.frag))", toy)), 0), [BLUE, BLUE]);
}

#[test]
fn the_element_is_premultiplied_so_hidden_colour_stays_hidden() {
    let job = through(strip(&[RED, [0, 255, 0, 0]]), "custom(url(a.frag), by .5)", SHIFT);
    assert_near(pixel(job), [255, 0, 0, 128], 1);
}

#[test]
fn a_shader_that_does_not_read_the_element_has_straight_alpha() {
    let job = through(flag(), "custom(url(a.frag))", "void main() { gl_FragColor = vec4(.2, 0, 0, .2); }");
    assert_eq!(pixel(job), [51, 0, 0, 51]);
}

#[test]
fn functions_and_shaders_run_in_their_order() {
    let job = shifted("custom(url(a.frag), by -1) invert(1) custom(url(a.frag), by 2)");
    assert_eq!(row(&render(job), 0), [[255, 0, 255, 255]; 3]);
    let ramp = shader("void main() { gl_FragColor = vec4(floor(gl_FragCoord.x) / 5., 0, 0, 1); }");
    assert_eq!(pixel(Job { size: ok("3x1".parse()), ..through(ramp, "custom(url(a.frag))", SHIFT) }), [51, 0, 0, 255]);
}

#[test]
fn the_sampler_that_is_left_over_gets_the_element() {
    let text = "uniform sampler2D paint, photo;
        void main() { gl_FragColor = max(texture2D(paint, v_texCoord), texture2D(photo, v_texCoord)); }";
    assert_eq!(pixel(through(flat(RED), "custom(url(a.frag), paint url(green.png))", text)), [255, 255, 0, 255]);
    assert_eq!(pixel(through(flat(RED), "custom(url(a.frag))", text).set("photo", flat(BLUE))), [255, 0, 255, 255]);
}

#[test]
fn a_setting_reaches_every_stage_and_overrides_its_parameter() {
    let job = shifted("custom(url(a.frag), by 0, s_texture repeat) custom(url(a.frag), by 0, s_texture repeat)");
    assert_eq!(row(&render(job.set("by", 1)), 0), [BLUE, RED, GREEN]);
    let source =
        shader("uniform float by; void main() { gl_FragColor = vec4(by * floor(gl_FragCoord.x) / 10., 0, 0, 1); }");
    let job = Job { size: ok("3x1".parse()), ..through(source, "custom(url(a.frag))", SHIFT) };
    assert_eq!(pixel(job.set("by", 2)), [102, 0, 0, 255]);
}

#[test]
fn every_mistake_in_a_filter_is_pointed_at() {
    let error = custom("custom(url(a.frag), bye 1, by red) custom(url(b.frag))", SHIFT).unwrap_err();
    let places = error.diagnostics().iter().map(|mistake| mistake.location.as_ref().unwrap().text());
    assert_eq!(Vec::from_iter(places), ["bye", "by", "url(b.frag)"]);
    assert_eq!(message(&custom("custom(url(green.png))", "").unwrap_err()), "`green.png` is an image, not a shader");
}

#[test]
fn a_shader_that_is_used_twice_warns_once() {
    let text = "uniform float gain; void main() { gl_FragColor = gain * texture2D(s_texture, v_texCoord); }";
    assert_eq!(warnings(through(flag(), "custom(url(a.frag)) custom(url(a.frag))", text)).len(), 1);
}
