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

const SHADOW: &str = "drop-shadow(4px 4px 0 red)";

#[test]
fn a_function_of_colour_acts_on_all_that_is_painted() {
    for effect in ["silver", "duotone", "lut"] {
        let image = render(filtered(flat(BLUE), &format!("{SHADOW} custom({effect})")));
        assert_eq!(image.size().sides(), [20, 20]);
        assert_near(image.pixel(18, 18), pixel(filtered(flat(RED), &format!("custom({effect})"))), 1);
        assert_eq!(image.pixel(18, 1), CLEAR, "{effect}");
    }
    let moved = "attribute vec2 a_position; uniform mat4 u_projectionMatrix;
        void main() { gl_Position = u_projectionMatrix * vec4(a_position + vec2(.5, 0), 0, 1); }";
    let image = render(through(flat(RED), "custom(url(a.frag)) custom(silver)", moved));
    assert_eq!((image.size().sides(), image.pixel(20, 8)), ([24, 16], image.pixel(12, 8)));
}

#[test]
fn outside_its_box_a_shader_paints_only_on_paint_and_only_if_it_ignores_its_place() {
    let cases = [
        ("c.grba + vec4(0, 0, 0, 1)", GREEN),
        ("vec4(c.grb, 1)", GREEN),
        ("vec4(c.grb * v_texCoord.x, c.a)", RED),
        ("vec4(c.gr, v_texCoord.x, c.a)", RED),
        ("c.grba + dFdx(c)", RED),
        ("c.grba * texture2D(s_texture, vec2(.5)).a", RED),
    ];
    for (colour, shadow) in cases {
        let text = format!("void main() {{ vec4 c = texture2D(s_texture, v_texCoord); gl_FragColor = {colour}; }}");
        let image = render(through(flat(BLUE), &format!("{SHADOW} custom(url(a.frag))"), &text));
        assert_eq!(
            (image.size().sides(), image.pixel(18, 18), image.pixel(18, 1)),
            ([20, 20], shadow, CLEAR),
            "{colour}"
        );
    }
    let toy = "void mainImage(out vec4 c, vec2 p) { c = 1. - texture(iChannel0, p / iResolution.xy); }";
    let image = render(through(flat(BLUE), "drop-shadow(4px 4px 0 #0008) custom(url(a.frag))", toy));
    assert_near(image.pixel(18, 18), [255, 255, 255, 0x88], 1);
}

#[test]
fn a_mesh_warns_once_of_what_it_leaves_behind() {
    let left = "a mesh covers only the element's box, so what is painted outside stays behind";
    assert_eq!(warnings(filtered(flat(BLUE), &format!("{SHADOW} custom(flag) custom(fold)"))), [left]);
    for filter in [format!("custom(flag) {SHADOW}"), format!("custom(fold, amount 0) custom(flag) {SHADOW}")] {
        assert_eq!(warnings(filtered(flat(BLUE), &filter)), [""; 0], "{filter}");
    }
    #[cfg(feature = "html")]
    for (shadow, expected) in [("8px 8px 8px", &[left][..]), ("inset 2px 2px", &[])] {
        let style = format!("width: 20.5px; height: 20px; background: red; box-shadow: {shadow}; filter: custom(fold)");
        let page = Page::read(
            "a.html",
            format!("<div style='{style}'></div>").as_bytes(),
            PageKind::Html,
            &Default::default(),
        );
        assert_eq!(warnings(Job { size: ok("60x50".parse()), ..Job::new(ok(page)) }), expected);
    }
}

#[test]
fn an_effect_that_asks_for_a_grid_is_refused_an_object() {
    for effect in ["flag", "wobble", "page-curl", "fold", "shatter"] {
        let job = Job { mesh: Some(ok(Mesh::built_in("sphere"))), ..filtered(flat(RED), &format!("custom({effect})")) };
        assert!(refusal(job).to_string().contains("this shader needs a grid"), "{effect}");
    }
}

#[test]
fn an_effect_or_a_table_in_the_wrong_place_gets_the_right_spelling() {
    let cases = [
        ("pixelate", "`custom(pixelate)`"),
        ("pixelate(8)", "`custom(pixelate)`"),
        ("url(a.cube)", "`custom(lut, table url(a.cube))`"),
        ("custom(url(a.cube))", "`custom(lut, table url(a.cube))`"),
        ("custom(shatter, shape Bricks)", "Shards (0), Tiles (1)"),
        ("custom(shatter, amount ture)", "did you mean `true`?"),
    ];
    for (filter, hint) in cases {
        let error = try_styled(&still(filter), &[("a.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1")]).unwrap_err();
        assert!(error.to_string().contains(hint), "{error}");
    }
}

#[test]
fn a_menu_takes_its_labels() {
    let text = "uniform int kind; // = 0 [Dots, Fine lines, Red, Mirror, Waves]
        void main() { gl_FragColor = vec4(float(kind) / 5., 0, 0, 1); }";
    for (label, red) in [("waves", 204), ("Fine Lines", 51), ("Red", 102), ("mirror", 153), ("1", 51)] {
        assert_eq!(pixel(through(flag(), &format!("custom(url(a.frag), kind {label})"), text))[0], red, "{label}");
        assert_eq!(pixel(through(flag(), "custom(url(a.frag))", text).set("kind", label))[0], red, "{label}");
    }
}

#[test]
fn a_default_may_be_written_as_in_custom() {
    let read = |declaration: &str| shader(&format!("uniform {declaration}\nvoid main() {{}}")).parameters().remove(0);
    let cases: [(&str, &[f64], Option<&str>); 8] = [
        ("vec3 k; // = red", &[1.0, 0.0, 0.0], None),
        ("vec4 k; // = rgb(0 255 0 / 50%) Ink", &[0.0, 1.0, 0.0, 0.5], Some("Ink")),
        ("vec2 k; // = 0.5 0.25 [0, 1] Centre", &[0.5, 0.25], Some("Centre")),
        ("vec2 k; // = 1 -1", &[1.0, -1.0], None),
        ("vec2 k = vec2(2); // = 1 -1", &[2.0, 2.0], None),
        ("vec2 k; // = vec2(1, 2) The way", &[1.0, 2.0], Some("The way")),
        ("float k; // = 0.3 Strength", &[0.3], Some("Strength")),
        ("int k; // = Lines [Dots, Lines]", &[1.0], None),
    ];
    for (declaration, numbers, label) in cases {
        let Parameter { value, label: own, .. } = read(declaration);
        assert_eq!((value, own.as_deref()), (Some(ParameterValue::Numbers(numbers.into())), label), "{declaration}");
    }
    let Parameter { minimum, maximum, .. } = read("float k; // = 0.5 [0..1] A");
    assert_eq!((minimum, maximum), (Some(vec![0.0]), Some(vec![1.0])));
}

const THREE_VERTEX: &str = "void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1); }";

fn paired(vertex: &str, fragment: &str) -> Job {
    let filter = styled(&still("custom(url(a.vert) url(a.frag))"), &[("a.vert", vertex), ("a.frag", fragment)]);
    Job { filter, ..Job::new(flat(RED)) }
}

#[test]
fn both_stages_share_a_default() {
    let vertex =
        |comment| format!("uniform float k; {comment}\n{}", THREE_VERTEX.replace("position,", "position * k,"));
    let fragment = |comment| format!("uniform float k; {comment}\nvoid main() {{ gl_FragColor = vec4(0, k, 0, 1); }}");
    for [first, second] in [["// = 1", ""], ["", "// = 1"]] {
        assert_eq!(pixel(paired(&vertex(first), &fragment(second))), GREEN);
    }
}

#[test]
fn a_fragment_shader_that_tells_no_host_follows_a_three_vertex_shader() {
    let image = render(paired(THREE_VERTEX, "void main() { gl_FragColor = vec4(gl_FragCoord.y > 8., 0, 0, 1); }"));
    assert_eq!([image.pixel(0, 0), image.pixel(0, 15)], [RED, BLACK]);
}

#[test]
fn the_usual_chunks_of_three_are_built_in() {
    for (output, chunk) in [("gl_FragColor", "colorspace_fragment"), ("pc_fragColor", "encodings_fragment")] {
        let text = format!(
            "#include <common>\nconst float EPSILON = 0.; float rand(vec2 p) {{ return 1.; }}
            void main() {{ {output} = vec4(saturate(PI_HALF / PI), EPSILON, 9. * rand(vec2(0)), 1);
            #include <tonemapping_fragment>\n#include <{chunk}>\n}}"
        );
        assert_near(pixel(shader_job(&text, "2x2")), [188, 0, 255, 255], 1);
    }
    let text = "#include <common>\nvoid main() { gl_FragColor = vec4(0, PI, 0, 1); }";
    let filter = styled(&still("custom(url(a.frag))"), &[("a.frag", text), ("common", "#define PI .2")]);
    assert_eq!(pixel(Job { filter, ..Job::new(flag()) }), [0, 51, 0, 255]);
    let error = custom("custom(url(a.frag))", "#include <fog_pars_fragment>\nvoid main() {}").unwrap_err();
    assert_eq!(message(&error), "`fog_pars_fragment` is a three.js chunk that is not built in");
}

#[test]
fn a_shadow_that_leaves_the_box_compiles_nothing_anew() {
    let renderer = ok(Renderer::new(&Default::default()));
    let style = moving("drop-shadow(0 0 red) custom(silver)", "drop-shadow(6px 6px red) custom(silver)");
    let job = lasting(4, Job { filter: styled(&style, &[]), ..Job::new(flat(BLUE)) });
    let mut counts = Vec::new();
    ok(ok(renderer.prepare(job)).for_each(|_, _| {
        counts.push(renderer.programs());
        Ok(())
    }));
    assert_eq!(counts, [counts[0]; 4]);
}
