//! Each host's names, axes and defaults.

use lasur::*;

use crate::support::*;

#[test]
fn each_dialect_gets_its_size_time_and_axes() {
    for (dialect, text) in [
        (Dialect::Shadertoy, "void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, iTime, 0); }"),
        (
            Dialect::GlslViewer,
            "uniform vec2 u_resolution; uniform float u_time;
             void main() { gl_FragColor = vec4(gl_FragCoord.xy / u_resolution, u_time, 1); }",
        ),
        (
            Dialect::GlslSandbox,
            "uniform vec2 resolution, mouse; uniform float time;
             void main() { gl_FragColor = vec4(gl_FragCoord.xy / resolution + mouse - .5, time, 0); }",
        ),
        (Dialect::Twigl, "o = vec4(FC.xy / r, t, 0);"),
        (Dialect::Three, "varying vec2 vUv; uniform float uTime; void main() { gl_FragColor = vec4(vUv, uTime, 1); }"),
        (Dialect::Plain, "varying vec2 vUV; uniform float time; void main() { gl_FragColor = vec4(vUV, time, 1); }"),
    ] {
        assert_eq!(shader(text).dialect(), dialect);
        let job = Job { timing: Timing { time: ok("200ms".parse()), ..Default::default() }, ..shader_job(text, "2x2") };
        assert!(warnings(job.clone()).is_empty(), "{dialect}");
        let image = render(job);
        assert_eq!([image.pixel(0, 0), image.pixel(1, 1)], [[64, 191, 51, 255], [191, 64, 51, 255]], "{dialect}");
    }
}

#[test]
fn a_dialect_can_be_named() {
    let options = LoadOptions { dialect: Some(Dialect::GlslSandbox), ..Default::default() };
    let shader = ok(Shader::compile("a", "void main() { gl_FragColor = vec4(1, 0, 0, 0); }", &options));
    assert_eq!(pixel(Job { size: ok("1x1".parse()), ..Job::new(shader) }), RED);
}

#[test]
fn shadertoy_channels_repeat_and_know_their_size() {
    let text = "void mainImage(out vec4 c, vec2 p) {
        c = vec4(texture(iChannel1, p / iResolution.xy + 1.).rb, iChannelResolution[1].y / 255., 1); }";
    let image = render(Job::new(shader(text)).set("iChannel1", flag()));
    assert_eq!(column(&image, 0), [[255, 0, 2, 255], [0, 255, 2, 255]]);
}

#[test]
fn a_shader_has_the_size_of_its_first_texture_or_else_720p() {
    let job = Job::new(shader("uniform sampler2D a, b; void main() { gl_FragColor = vec4(1); }"));
    let size = |job| prepare(job).size().sides();
    assert_eq!(size(job.clone()), [1280, 720]);
    assert_eq!(size(Job { size: ok("640x".parse()), ..job.clone() }), [640, 360]);
    assert_eq!(size(job.set("b", flat(RED)).set("a", flag())), [2, 2]);
}

#[test]
fn a_shader_that_samples_by_block_runs_as_source_and_as_filter() {
    let text = "
        precision highp float;
        varying vec2 vUV;
        uniform sampler2D uTexture;
        uniform vec2 uSurfaceResolution, uTextureResolution;
        void main() {
            float stretch = (uSurfaceResolution.x / uSurfaceResolution.y) / (uTextureResolution.x / uTextureResolution.y);
            float column = floor(vUV.x * 2.) / 2.;
            gl_FragColor = texture2D(uTexture, vec2(column * stretch + .5 / uTextureResolution.x, vUV.y));
        }";
    let picture = || strip(&[RED, GREEN, BLUE, WHITE]);
    assert_eq!(row(&render(Job::new(shader(text)).set("uTexture", picture())), 0), [RED, RED, BLUE, BLUE]);
    assert_eq!(row(&render(shader_job(text, "2x1").set("uTexture", picture())), 0), [RED, GREEN]);
    let filter = ok(custom("custom(url(a.frag))", text));
    assert_eq!(row(&render(Job { filter, ..Job::new(picture()) }), 0), [RED, RED, BLUE, BLUE]);
}

#[test]
fn a_shader_made_of_small_functions_of_a_point_runs() {
    let text = "
        uniform vec2 resolution;
        uniform sampler2D img;
        const vec4 INK = vec4(0.0, 1.0, 0.0, 1.0);
        bool onDisc(vec2 p, vec2 centre, float radius) { return distance(p, centre) < radius; }
        void main (void) {
            vec2 p = gl_FragCoord.xy / resolution.xy;
            gl_FragColor = onDisc(p, vec2(0.25, 0.25), 0.1) ? INK : texture2D(img, p);
        }";
    let as_source = render(Job::new(shader(text)).set("img", flag()));
    assert_eq!([row(&as_source, 0), row(&as_source, 1)], [[RED, RED], [GREEN, BLUE]]);
    let as_filter = render(Job { filter: ok(custom("custom(url(a.frag))", text)), ..Job::new(flag()) });
    assert_eq!([row(&as_filter, 0), row(&as_filter, 1)], [[GREEN, RED], [BLUE, BLUE]]);
}
