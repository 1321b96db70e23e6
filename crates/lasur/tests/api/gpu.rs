//! What only a GPU does. Every other test's pictures are drawn on it too.

use std::thread;

use lasur::*;

use crate::support::*;

const ENDLESS: &str = "float x = 1.; while (x > -1.) x = sin(x) * .5;";

fn failure(gpu: &Renderer, job: Job) -> Error {
    ok(gpu.prepare(job)).image().expect_err("the job fails")
}

#[test]
fn an_endless_loop_is_an_error_in_either_stage_and_spares_other_jobs() {
    let Some(gpu) = &*GPU else { return };
    let fragment = shader_job(&format!("void main() {{ {ENDLESS} gl_FragColor = vec4(x); }}"), "300x200");
    let filter = ok(custom("custom(url(a.frag))", &format!("void main() {{ {ENDLESS} gl_Position = vec4(x); }}")));
    for job in [fragment, Job { filter, bounds: Bounds::Box, ..Job::new(flag()) }] {
        let error = failure(gpu, job);
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(message(&error).starts_with("a shader's loop does not end: the GPU stopped it"), "{error}");
    }
    assert_eq!(frames_on(gpu, Job::new(flag())), [flag()]);
}

#[test]
fn a_picture_past_the_longest_side_is_tiled() {
    let strip = drawn(70_001, 3, |x, y| [(x / 300) as u8, (x % 200 * y / 2) as u8, 90, 255]);
    let text =
        "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, vec2(1, 0) - p / iResolution.xy * vec2(1, -1)); }";
    let filter = ok(custom("custom(url(a.frag)) blur(3px, 0)", text));
    assert_near(render(Job { filter, ..Job::new(strip) }).pixel(10_000 - 100, 0), [200, 0, 90, 255], 1);
}

#[test]
fn what_is_past_its_limits_is_named() {
    let Some(gpu) = &*GPU else { return };
    let array = "float a[40000]; a[int(gl_FragCoord.x)] = 1.; gl_FragColor = vec4(a[int(gl_FragCoord.y)]);".into();
    let nest = "vec2 p = gl_FragCoord.xy;".to_owned() + &"while (p.x < p.y) { p.x++;".repeat(130) + &"}".repeat(130);
    for (body, cause) in [(array, "array of 40000 elements"), (nest + "gl_FragColor.x = p.x;", "nest 120 deep")] {
        let error = failure(gpu, shader_job(&format!("void main() {{ {body} }}"), "2x2"));
        assert!(error.kind() == ErrorKind::Limit && message(&error).contains(cause), "{error}");
    }
}

#[test]
fn values_and_sizes_compile_nothing_and_threads_share_the_device() {
    let Some(_) = &*GPU else { return };
    let gpu = ok(Renderer::new(&RendererOptions { backend: Backend::Gpu, ..Default::default() }));
    assert_eq!(gpu.device(), devices().into_iter().find(|device| device.backend == Backend::Gpu).unwrap());
    let level = shader("uniform float level; void main() { gl_FragColor = vec4(level / 255., 0, 0, 1); }");
    let check = |red: u8| {
        let job = Job { size: ok(format!("{red}x3").parse()), ..Job::new(level.clone()) }.set("level", f32::from(red));
        assert!(frames_on(&gpu, lasting(5, job)).iter().all(|image| image.pixel(0, 2) == [red, 0, 0, 255]));
    };
    check(9);
    let compiled = gpu.programs();
    thread::scope(|scope| (1..9).for_each(|red| _ = scope.spawn(move || check(20 * red))));
    assert_eq!(gpu.programs(), compiled);
}

#[test]
fn progress_counts_the_frames_that_are_fetched_and_cancelling_stops_the_rest() {
    let Some(gpu) = &*GPU else { return };
    let (monitor, mut seen) = (Monitor::default(), Vec::new());
    let outcome =
        ok(gpu.prepare(lasting(8, Job { monitor: Some(monitor.clone()), ..Job::new(flag()) }))).for_each(|index, _| {
            seen.push(monitor.progress());
            (index == 2).then(|| monitor.cancel());
            Ok::<_, Error>(())
        });
    assert_eq!((outcome.unwrap_err().kind(), seen), (ErrorKind::Cancelled, vec![0.125, 0.25, 0.375]));
}

#[test]
fn more_varyings_than_the_device_has_room_for_are_interpolated() {
    let vertex = "varying vec4 many[50]; flat out int last;
        void main() { for (int i = 0; i < 50; i++) many[i] = vec4(a_texCoord, i, 1); last = 51;
                      gl_Position = u_projectionMatrix * a_position; }";
    let vertex =
        format!("attribute vec4 a_position; attribute vec2 a_texCoord; uniform mat4 u_projectionMatrix; {vertex}");
    let fragment = "varying vec4 many[50]; flat in int last;
        void main() { vec4 sum = vec4(0); for (int i = 0; i < 50; i++) sum += many[i];
                      gl_FragColor = vec4(sum.xy / sum.w, (sum.z / 49. + float(last)) / 255., 1); }";
    let filter = styled(&still("custom(url(a.vs) url(a.fs), 2 2)"), &[("a.vs", &vertex), ("a.fs", fragment)]);
    assert_near(render(Job { filter, ..Job::new(flat(RED)) }).pixel(3, 11), [56, 183, 76, 255], 1);
}

#[test]
fn cancelling_a_slow_frame_frees_the_device() {
    let Some(_) = &*GPU else { return };
    // The whole frame would take many minutes in software.
    let text =
        "void main() { float x = gl_FragCoord.x; for (int i = 0; i < 3000; i++) x = sin(x); gl_FragColor = vec4(x); }";
    let (gpu, monitor) =
        (ok(Renderer::new(&RendererOptions { backend: Backend::Gpu, ..Default::default() })), Monitor::default());
    let render = ok(gpu.prepare(Job { monitor: Some(monitor.clone()), ..shader_job(text, "8000x6000") }));
    let outcome = thread::scope(|scope| {
        let running = scope.spawn(|| render.image());
        while gpu.programs() == 0 && !running.is_finished() {
            thread::yield_now();
        }
        monitor.cancel();
        running.join().unwrap()
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(frames_on(&gpu, Job::new(flag())), [flag()]);
}

#[test]
fn arrays_of_uniforms_and_of_constants_are_indexed_within_their_ends() {
    let text = "uniform vec2 given[6]; const float known[6] = float[](10., 20., 30., 40., 50., 60.);
        void main() { int i = int(gl_FragCoord.x) - 1; float none = given[0].x - 1.;
                      gl_FragColor = vec4(given[i].y, known[i], 9. * float(isnan(none / none) && isinf(-1. / none)), 255) / 255.; }";
    let job = shader_job(text, "8x1").set("given", "array(1, 11, 2, 12, 3, 13, 4, 14, 5, 15, 6, 16)");
    assert_eq!(row(&render(job), 0), [1, 1, 2, 3, 4, 5, 6, 6].map(|at| [10 + at, 10 * at, 9, 255]));
}
