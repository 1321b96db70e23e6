//! Threads, back ends, progress and stopping.

use std::thread;

use lasur::*;

use crate::support::*;

const ENDLESS: &str =
    "void main() { float x = gl_FragCoord.x; while (x > -1.) x = sin(x) * .5; gl_FragColor = vec4(x); }";

fn busy() -> Job {
    let text = "void mainImage(out vec4 c, vec2 p) {
        vec2 q = p / iResolution.xy;
        for (float i = 0.; i < q.x * 9.; i++) q += .1 * sin(q.yx * 7. + i);
        c = texture(iChannel0, q) + fwidth(q.x); }";
    let noise = drawn(61, 37, |x, y| [(x * 37 + y * y) as u8, (x * y) as u8, (y * 91) as u8, 255]);
    Job { filter: ok("sepia(.3)".parse()), ..shader_job(text, "203x131") }.set("iChannel0", noise)
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let expected = cpu_frames(busy()).remove(0);
    for threads in [1, 3, 17] {
        let renderer = ok(Renderer::new(&RendererOptions { threads: Some(threads), ..Default::default() }));
        assert_eq!(renderer.threads(), threads);
        assert_eq!(ok(ok(renderer.prepare(busy())).image()), expected);
    }
}

#[test]
fn threads_can_share_a_renderer_a_shader_and_a_picture() {
    fn shared<T: Send + Sync>() {}
    shared::<(Renderer, Render, Job, Error, Output<'_>, LoadOptions)>();
    let job = busy().set("iChannel0", fixture("progressive.jpg"));
    let images =
        thread::scope(|scope| [(); 4].map(|()| scope.spawn(|| ok(prepare(job.clone()).image()))).map(|t| t.join()));
    let expected = render(job.clone());
    assert!(images.into_iter().all(|image| image.unwrap() == expected));
}

#[test]
fn an_endless_loop_is_stopped() {
    let error = prepare(shader_job(ENDLESS, "1x1")).image().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(message(&error).starts_with("a shader's loop does not end"));
}

#[test]
fn a_long_frame_shows_progress_and_can_be_cancelled() {
    // The top rows are quick, and the rest would take minutes.
    let text = "void main() {
        float x = gl_FragCoord.x + gl_FragCoord.y;
        for (int i = 0; i < 100000 && gl_FragCoord.y < 1000.; i++) x = sin(x);
        gl_FragColor = vec4(x); }";
    for renderer in RENDERERS.iter() {
        let monitor = Monitor::default();
        let render = ok(renderer.prepare(Job { monitor: Some(monitor.clone()), ..shader_job(text, "1024x1024") }));
        let outcome = thread::scope(|scope| {
            let running = scope.spawn(|| render.image());
            while monitor.progress() == 0.0 && !running.is_finished() {
                thread::yield_now();
            }
            monitor.cancel();
            running.join().unwrap()
        });
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(monitor.progress() < 1.0);
    }
}

#[test]
fn progress_counts_frames() {
    let (monitor, mut seen) = (Monitor::default(), Vec::new());
    ok(prepare(lasting(4, Job { monitor: Some(monitor.clone()), ..Job::new(flag()) })).for_each(|_, _| {
        seen.push(monitor.progress());
        Ok(())
    }));
    assert_eq!(seen, [0.25, 0.5, 0.75, 1.0]);
}

#[test]
fn what_cannot_run_is_refused() {
    for (backend, isa, threads, kind) in [
        (Backend::Gpu, Some(Isa::Avx2), None, ErrorKind::Usage),
        (
            Backend::Cpu,
            Some(if cfg!(target_arch = "aarch64") { Isa::Avx2 } else { Isa::Neon }),
            None,
            ErrorKind::Backend,
        ),
        (Backend::Portable, Some(Isa::Avx2), None, ErrorKind::Usage),
        (Backend::Cpu, None, Some(0), ErrorKind::Usage),
        (Backend::Cpu, None, Some(100_000), ErrorKind::Usage),
    ] {
        assert_eq!(Renderer::new(&RendererOptions { backend, isa, threads }).unwrap_err().kind(), kind);
    }
    assert_eq!(ok(Renderer::new(&RendererOptions::default())).device(), devices()[0]);
}
