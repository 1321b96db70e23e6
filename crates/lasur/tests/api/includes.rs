//! `#include <lasur/NAME>`, and each library against its formulas.

use std::f64::consts::PI;

use lasur::*;

use crate::support::*;

const ALL: &str = "#include <lasur/shapes>\n#include <lasur/gradients>\n#include <lasur/fit>\n#include <lasur/sprites>
    #include <lasur/noise>\n#include <lasur/lights>\n#include <lasur/colour>\n";

/// In `body`, `p` is in pixels from 0 to 64, and `v` is the grey that is shown.
fn greys(body: &str) -> Vec<f64> {
    let main = format!("void main() {{ vec2 p = gl_FragCoord.xy; float v; {body}; gl_FragColor = vec4(v, v, v, 1); }}");
    let near = "bool near(float a, float b) { return abs(a - b) < 2e-3; }
        bool near(vec2 a, vec2 b) { return distance(a, b) < 2e-3; }
        bool near(vec3 a, vec3 b) { return distance(a, b) < 2e-3; }";
    let image = render(shader_job(&format!("{ALL}{near}{main}"), "64x64"));
    (0..64).flat_map(|y| row(&image, y)).map(|pixel| f64::from(pixel[0]) / 255.0).collect()
}

#[track_caller]
fn holds(setup: &str, claim: &str) {
    let failures = greys(&format!("{setup}; v = float({claim})")).iter().filter(|&&grey| grey < 0.5).count();
    assert_eq!(failures, 0, "pixels where `{claim}` fails, after `{setup}`");
}

#[test]
fn coverage_adds_up_to_the_area() {
    for (coverage, area) in [
        ("fill(disc(p, vec2(31.3, 30.6), 20.))", 400.0 * PI),
        ("fill(disc(p / 64., vec2(.5), .25), pixelSize(p / 64.))", 256.0 * PI),
        ("fill(ring(p, vec2(32), 20., 5.))", 200.0 * PI),
        ("stroke(disc(p, vec2(32), 20.), .5)", 20.0 * PI),
        ("fill(rectangle(p, vec2(31.3, 32.4), vec2(40.5, 20.2)))", 40.5 * 20.2),
        ("fill(rectangle(rotate(p, vec2(32), .4), vec2(32), vec2(40, 30), 8.))", 1200.0 - 64.0 * (4.0 - PI)),
        ("stroke(segment(p, vec2(10, 12), vec2(40, 52)), 4.)", 200.0 + 4.0 * PI),
        ("stroke(segment(p, vec2(-10, 12), vec2(80, 15)), .5, 1.)", 32.0),
        ("fill(triangle(p, vec2(5, 8), vec2(30, 58), vec2(55, 8)))", 1250.0),
        ("fill(triangle(p, vec2(5, 8), vec2(55, 8), vec2(30, 58)))", 1250.0),
        ("fill(polygon(p, vec2(32), 25., 6.))", 1.5 * 3f64.sqrt() * 625.0),
        ("fill(star(p, vec2(32), 30., 14., 5.))", 5.0 * 30.0 * 14.0 * (PI / 5.0).sin()),
        ("fill(graph(p, 20. + 10. * sin(p.x * 6.2831853 / 64.)))", 1280.0),
        ("stroke(graph(p, 8. + .75 * p.x, .75), 2.)", 160.0),
        ("fill(unite(disc(p, vec2(16), 10.), disc(p, vec2(48), 10.)))", 200.0 * PI),
        ("fill(intersect(disc(p, vec2(32), 20.), p.x - 32.))", 200.0 * PI),
        ("fill(subtract(disc(p, vec2(32), 20.), disc(p, vec2(36), 10.)))", 300.0 * PI),
    ] {
        let sum: f64 = greys(&format!("v = {coverage}")).iter().sum();
        assert!((sum / area - 1.0).abs() < 0.015, "{coverage} covers {sum}, not {area}");
    }
}

#[test]
fn distances_are_true() {
    holds(
        "",
        "near(rectangle(p, vec2(0), vec2(.2)), distance(p, vec2(.1))) && near(segment(p, p + 1., p + 1.), sqrt(2.))",
    );
    holds("", "near(smoothUnite(p.x, p.x, 4.), p.x - 1.) && near(smoothUnite(p.x, p.x + 5., 4.), p.x)");
    let sides = "vec2 c[4] = vec2[](vec2(9, 9.5), vec2(50, 9.5), vec2(50, 40), vec2(9, 40)); float d = 1e9;
        for (int i = 0; i < 4; i++) d = polygonSide(d, p, c[i], c[(i + 1) % 4])";
    holds(sides, "near(d, rectangle(p, vec2(29.5, 24.75), vec2(41, 30.5)))");
    // An arch, a hairpin, a line, a loop and a cusp.
    for points in [
        "5,5, 30,90, 60,10, 20,60",
        "5,20, 99,30, 5,26, 60,60",
        "8,8, 20,20, 32,32, 50,50",
        "5,5, 99,70, -35,70, 60,5",
        "5,5, 60,60, 5,60, 60,5",
    ] {
        let nearest = format!(
            "mat4x2 m = mat4x2({points}); vec2 least = vec2(1e9), a = m[0], b = a;
            for (float t = 0.; t <= 1.; t += 1. / 128.) {{
                vec2 first = mix(mix(m[0], m[1], t), mix(m[1], m[2], t), t);
                vec2 both = mix(first, mix(mix(m[1], m[2], t), mix(m[2], m[3], t), t), t);
                least = min(least, vec2(segment(p, a, first), segment(p, b, both)));
                a = first; b = both;
            }}"
        );
        holds(&nearest, "abs(curve(p, m[0], m[1], m[2]) - least.x) < .15");
        holds(&nearest, "abs(curve(p, m[0], m[1], m[2], m[3]) - least.y) < .25");
    }
}

#[test]
fn gradients_and_fits_follow_their_formulas() {
    holds("", "near(linearGradient(p, vec2(8, 3), vec2(40, 3)), clamp((p.x - 8.) / 32., 0., 1.))");
    holds("", "near(radialGradient(p, vec2(0), 50.), min(length(p) / 50., 1.))");
    holds(
        "float turn = p.x / 64.",
        "near(conicGradient(3. + rotate(vec2(p.y, 0), 1. + 6.2831853 * turn), vec2(3), 1.), turn)",
    );
    holds("float t = p.x / 64.", "near(ramp(t, vec3(0), vec3(1), vec3(2), vec3(3)), vec3(3. * t))");
    holds(
        "",
        "near(centred(vec2(200, 100), vec2(200, 100)), vec2(2, 1)) && near(rotate(p, 1.5707963), vec2(-p.y, p.x))",
    );
    holds(
        "",
        "near(cover(vec2(0), vec2(2, 1), vec2(5)), vec2(0, .25)) && near(contain(vec2(0), vec2(2, 1), vec2(5)), vec2(-.5, 0))",
    );
    for call in ["contain(picture, vUv, vec2(2, 1))", "stamp(picture, gl_FragCoord.xy, vec2(2, 1), 2.)"] {
        let text = format!("{ALL}uniform sampler2D picture; void main() {{ gl_FragColor = {call}; }}");
        assert_eq!(row(&render(shader_job(&text, "4x2").set("picture", flag())), 0), [CLEAR, RED, RED, CLEAR]);
    }
}

#[test]
fn colours_follow_their_formulas() {
    let colour = "vec3 c = vec3(p / 64., hash(p))";
    holds(colour, "near(hsvToRgb(rgbToHsv(c)), c) && near(toSrgb(toLinear(c)), c) && near(luma(c.rrr), c.r)");
    holds(colour, "near(hsvToRgb(vec3(1. / 12., 1, 1)), vec3(1, .5, 0)) && near(toLinear(vec3(.5)), vec3(.214))");
    holds(colour, "near(unpremultiply(premultiply(c.rgbr)).rgb, c) && unpremultiply(vec4(c, 0)) == vec4(0)");
    holds(colour, "near(over(premultiply(vec4(c, .25)), hexColour(0xff0033)), mix(vec3(1, 0, .2), c, .25))");
}

#[test]
fn noise_is_even_and_smooth() {
    for hash in ["hash(p)", "hash(p / 64.)", "hash2(-p).y", "hash3(p.xyx).z", "hash(p.x + 64. * p.y)"] {
        let values = greys(&format!("v = {hash}"));
        let mean = |of: &dyn Fn(usize) -> f64| (0..4032).map(of).sum::<f64>() / 4032.0;
        let together = |apart: usize| 12.0 * mean(&|at| (values[at] - 0.5) * (values[at + apart] - 0.5));
        assert!((mean(&|at| values[at]) - 0.5).abs() < 0.02 && (together(0) - 1.0).abs() < 0.06, "{hash}");
        assert!(together(1).abs() < 0.06 && together(64).abs() < 0.06, "{hash}");
    }
    holds(
        "vec3 q = floor(p.xyx) - 30.",
        "near(valueNoise(q), hash(q)) && near(valueNoise(q.xy), hash(q.xy)) && gradientNoise(q) == 0.",
    );
    for noise in [
        "valueNoise(Q.x)",
        "valueNoise(Q.xy)",
        "valueNoise(Q)",
        "gradientNoise(Q.xy)",
        "gradientNoise(Q)",
        "fractalNoise(Q, 3)",
    ] {
        let (before, after) = (noise.replace('Q', "(q - 1e-4)"), noise.replace('Q', "(q + 1e-4)"));
        holds("vec3 q = floor(p.xyy) / vec3(4, 4, 3) - 8.", &format!("near({before}, {after}) && abs({after}) < 1.25"));
        let values = greys(&format!("vec3 q = p.xyy / 3.3; v = {after}"));
        assert!(values.iter().any(|&value| value > 0.4) && values.iter().any(|&value| value < 0.2), "{noise}");
    }
}

#[test]
fn a_shadow_is_the_share_of_the_lamp_that_is_hidden() {
    holds("", "near(light(p, p, 5.), 1.) && near(light(p, p + vec2(3, 4), 5.), .5)");
    for (shadow, shape) in [
        ("discShadow(p, lamp, 2., vec2(30), 8.)", "disc(q, vec2(30), 8.)"),
        ("rectangleShadow(p, lamp, 2., vec2(30), vec2(20, 10))", "rectangle(q, vec2(30), vec2(20, 10))"),
        ("segmentShadow(p, lamp, 2., vec2(12, 30), vec2(32, 20))", "segment(q, vec2(12, 30), vec2(32, 20))"),
    ] {
        // Rays to points across the lamp, weighted as a smoothstep's slope.
        let rays = format!(
            "vec2 lamp = vec2(12, 10), across = normalize(lamp - p).yx * vec2(2, -2); float seen = 0.;
            for (float s = -.96875; s < 1.; s += .0625) {{
                vec2 goal = lamp + s * across, q = p;
                for (int i = 0; i < 200 && distance(q, goal) > .01 && {shape} > .002; i++) q += normalize(goal - q) * min({shape}, distance(q, goal));
                seen += distance(q, goal) > .01 ? 0. : .046875 * (1. - s * s);
            }}
            v = abs(seen - {shadow})"
        );
        let errors = greys(&rays);
        assert!(errors.iter().filter(|&&error| error > 0.1).count() < 12, "{shadow}");
        assert!(
            greys(&format!("vec2 lamp = vec2(12, 10); v = {shadow}"))
                .iter()
                .filter(|v| (0.1..0.9).contains(*v))
                .count()
                > 20
        );
    }
}

#[test]
fn sprites_are_in_reading_order_and_do_not_bleed() {
    let colours = [RED, GREEN, BLUE, WHITE, BLACK, [255, 255, 0, 255]];
    let sheet = drawn(9, 6, |x, y| colours[(y / 3 * 3 + x / 3) as usize]);
    for function in ["sprite", "pixelSprite"] {
        let text = format!(
            "{ALL}uniform sampler2D sheet; uniform float cell; varying vec2 uv;
            void main() {{ gl_FragColor = {function}(sheet, uv, vec2(3, 2), cell); }}"
        );
        for (cell, colour) in [(0.0, 0), (1.9, 1), (3.0, 3), (5.0, 5), (8.0, 2), (-2.0, 4)] {
            let filter = Job { filter: ok(custom("custom(url(a.frag))", &text)), ..Job::new(flat(BLACK)) };
            for job in [shader_job(&text, "16x16"), filter] {
                assert!(render(job.set("sheet", sheet.clone()).set("cell", cell)) == flat(colours[colour]), "{cell}");
            }
        }
    }
}

#[test]
fn libraries_work_in_every_dialect_and_role() {
    let red = "vec4(hsvToRgb(vec3(0, 1, fill(-1.))), 1)";
    for main in [
        format!("void main() {{ gl_FragColor = {red}; }}"),
        format!("out vec4 c; void main() {{ c = {red}; }}"),
        format!("void mainImage(out vec4 c, vec2 p) {{ c = {red}; }}"),
        format!("vec4 transition(vec2 p) {{ return {red}; }}"),
        format!("void main() {{ gl_FragColor = {red} + 0. * TIME * RENDERSIZE.x; }}"),
        format!("o = {red} + 0. * PI * r.x;"),
    ] {
        let text = format!("{ALL}{ALL}{main}");
        assert_eq!(shader(&text).dialect(), shader(&main.replace(red, "vec4(1)")).dialect(), "{main}");
        let job = shader_job(&text, "2x2");
        let job = if shader(&text).is_transition() { job.set("from", flag()).set("to", flag()) } else { job };
        assert_eq!(pixel(job), RED, "{main}");
        assert_eq!(pixel(Job { filter: ok(custom("custom(url(a.frag))", &text)), ..Job::new(flat(BLUE)) }), RED);
    }
    let vertex = "attribute vec4 a_position; uniform mat4 u_projectionMatrix;
        void main() { gl_Position = u_projectionMatrix * vec4(rotate(a_position.xy, 3.14159265 * fill(-1.)), 0, 1); }";
    let filter = ok(custom("custom(url(a.frag))", &format!("{ALL}{vertex}")));
    assert_eq!(pixel(Job { filter, bounds: Bounds::Box, ..Job::new(flag()) }), BLUE);
}

#[test]
fn a_shader_keeps_its_own_names() {
    let own = "#define radius 7\n#define p 1.
        #include \"lasur/Color.glsl\"
        struct luma { vec3 c; };
        uniform float stroke;
        const float PI = 3.;
        vec2 fill(float d) { return vec2(d); }
        float segment(vec2 q, vec2 a, vec2 b) { return 9.; }\n";
    let main = "void main() { gl_FragColor = vec4(fill(0.), triangle(vec2(-p, 0), vec2(0), vec2(p), vec2(p, 0)), luma(vec3(1)).c.r); }";
    for text in [format!("{ALL}{own}{main}"), format!("{own}{main}\n{ALL}")] {
        assert_eq!(pixel(shader_job(&text, "2x2")), BLUE);
    }
}

#[test]
fn the_manual_has_every_function() {
    let manual = include_str!("../../../../docs/functional.md");
    for (library, text) in lasur_effects::includes() {
        let section = manual.split("\n### ").find(|section| section.starts_with(&format!("`<lasur/{library}>`")));
        let heads = text.lines().filter(|line| line.starts_with(char::is_alphabetic) && !line.contains("const "));
        for name in heads.filter_map(|head| head.split([' ', '(']).nth(1)).filter(|name| !name.starts_with("lasur_")) {
            assert!(section.is_some_and(|section| section.contains(&format!("`{name}("))), "{library}: {name}");
        }
    }
}

#[test]
fn mistakes_name_the_libraries() {
    let error = |text: &str| Shader::compile("a.frag", text, &Default::default()).unwrap_err().to_string();
    let unknown = error("\n#include <lasur/shape>\nvoid main() {}");
    assert!(
        ["a.frag:2", "lasur/shape`", "<lasur/shapes>", "<lasur/noise>"].iter().all(|part| unknown.contains(part)),
        "{unknown}"
    );
    assert!(error("void main() { gl_FragColor = vec4(valueNoise(1.)); }").contains("#include <lasur/noise>"));
}
