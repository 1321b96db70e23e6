//! What real shaders rely on, though GLSL does not promise it.

use lasur::*;

use crate::support::*;

#[test]
fn variables_start_at_zero_in_every_pixel_and_frame() {
    for text in [
        "void mainImage(out vec4 c, vec2 p){ float s; for (int k; k < 4; k++) s += .1; c = vec4(s, 0, 0, 1); }",
        "float s; void mainImage(out vec4 c, vec2 p){ for (int k; k < 4; k++) s += .1; c = vec4(s, 0, 0, 1); }",
        "float sum(){ float s; for (int k; k < 4; k++) s += .1; return s; }
         void mainImage(out vec4 c, vec2 p){ sum(); c = vec4(sum(), 0, 0, 1); }",
    ] {
        assert_eq!(frames(lasting(3, shader_job(text, "16x16"))), vec![flat([102, 0, 0, 255]); 3]);
    }
}

#[test]
fn a_negative_number_can_be_squared_with_pow() {
    let job = shader_job("uniform float x; void main() { gl_FragColor = vec4(pow(x, 2.), 0, 0, 1); }", "2x2");
    assert_eq!(pixel(job.set("x", -0.5)), [64, 0, 0, 255]);
}

#[test]
fn a_sine_hash_is_noise_without_stripes() {
    let text = "precision mediump float;
        void main() { gl_FragColor = vec4(fract(sin(dot(gl_FragCoord.xy, vec2(17.31, 91.7))) * 31337.7), 0, 0, 1); }";
    let image = render(shader_job(text, "1920x1080"));
    let at = |x, y| f64::from(image.pixel(x, y)[0]) / 255.0;
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let all = || (0..1080).flat_map(|y| (0..1920).map(move |x| at(x, y)));
    assert!((mean(all().collect()) - 0.5).abs() < 0.01);
    assert!((mean(all().map(|value| (value - 0.5).powi(2)).collect()).sqrt() - 0.289).abs() < 0.01);
    assert!((0..1080).all(|y| (mean((0..1920).map(|x| at(x, y)).collect()) - 0.5).abs() < 0.05));
    assert!((0..1920).all(|x| (mean((0..1080).map(|y| at(x, y)).collect()) - 0.5).abs() < 0.06));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "#version 300 es\n// größe 波\nout vec4 colour;\nvoid main() { colour = vec4(0, GREEN, 0, 1); }\n";
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
    let savings = |text: &str| -> [Vec<u8>; 5] {
        [
            text.into(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            text.chars().map(|character| u8::try_from(character).unwrap_or(b'?')).collect(),
        ]
    };
    let folder = Folder::new();
    let open = |file| Shader::open(folder.write("a.frag", file), &LoadOptions::default());
    for file in savings(&text.replace("GREEN", "1")) {
        assert_eq!(pixel(Job { size: ok("1x1".parse()), ..Job::new(ok(open(file))) }), GREEN);
    }
    for file in savings(text) {
        let error = open(file).unwrap_err();
        assert_eq!(error.diagnostics()[0].location.as_ref().map(|at| (at.line(), at.column())), Some((4, 32)));
    }
}

#[test]
fn a_texture_of_any_size_can_repeat() {
    let job = shader_job("void main() { gl_FragColor = texture2D(u_tex0, vec2(1.5, .5)); }", "1x1");
    let job = job.set("u_tex0", strip(&[RED, GREEN, BLUE]));
    assert_eq!(pixel(job.clone().set("u_tex0", "repeat nearest")), GREEN);
    assert_eq!(pixel(job), BLUE);
}
