//! Rust closures as pictures.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use lasur::glam::{Vec3, vec2, vec3, vec4};
use lasur::*;

use crate::support::*;

fn sized(size: &str, source: impl Into<Source>) -> Job {
    Job { size: ok(size.parse()), ..Job::new(source) }
}

/// Its red is the time.
fn clock() -> Formula {
    Formula::new(|p| vec3(p.time, 0.0, 0.0))
}

fn at_five_a_second(count: u32, job: Job) -> Job {
    lasting(count, Job { timing: Timing { fps: Some(ok("5".parse())), ..job.timing }, ..job })
}

fn reds(job: Job) -> Vec<u8> {
    frames(job).iter().map(|frame| frame.pixel(0, 0)[0]).collect()
}

#[test]
fn a_point_is_the_middle_of_its_pixel_from_the_top_left() {
    let source = Source::from_fn(|p| {
        assert!(p.size == vec2(4.0, 2.0) && p.pixel == p.uv * p.size);
        p.uv.extend(p.centred().x / 2.0)
    });
    let image = render(sized("4x2", source));
    assert_eq!([image.pixel(0, 0), image.pixel(3, 1)], [[32, 64, 0, 255], [223, 191, 191, 255]]);
    assert_eq!(prepare(Job::new(clock())).size().sides(), [1280, 720]);
    assert_eq!(prepare(sized("320x", clock())).size().sides(), [320, 180]);
}

#[test]
fn colours_are_clamped_and_a_nan_is_zero() {
    for samples in [1, 3] {
        let wild = Formula::new(|_| [f32::NAN, f32::INFINITY, -2.0, 7.0]).supersampled(samples);
        assert_eq!(pixel(sized("1x1", wild)), GREEN);
        assert_eq!(pixel(sized("1x1", Formula::new(|_| vec4(0.0, 0.0, 0.0, f32::NAN)).supersampled(samples))), CLEAR);
    }
}

#[test]
fn samples_are_averaged_premultiplied() {
    let edge = Formula::new(|p| if p.uv.x < 0.25 { vec4(1.0, 0.0, 0.0, 1.0) } else { vec4(0.0, 1.0, 0.0, 0.0) });
    assert_eq!(pixel(sized("1x1", edge.clone().supersampled(4))), [255, 0, 0, 64]);
    for samples in [0, 17] {
        assert_eq!(refusal(Job::new(edge.clone().supersampled(samples))).kind(), ErrorKind::Usage);
    }
}

#[test]
fn it_moves_and_takes_filters_and_ranges() {
    let job = at_five_a_second(4, sized("2x2", clock()));
    assert_eq!(reds(job.clone()), [0, 51, 102, 153]);
    assert_eq!(reds(Job { filter: ok("invert(1)".parse()), ..job.clone() }), [255, 204, 153, 102]);
    assert_eq!(reds(Job { filter: ok("blur(.1px)".parse()), ..job.clone() }), [0, 51, 102, 153]);
    assert_eq!(reds(Job { timing: Timing { range: ok("2..4".parse()), ..job.timing }, ..job }), [102, 153]);
}

#[test]
fn it_is_a_layer_a_background_and_a_texture_of_the_size_that_it_fills() {
    let width = Formula::new(|p| vec3(p.time, p.size.x / 255.0, 0.0));
    let texture = "uniform sampler2D paint; void main() { gl_FragColor = texture(paint, vUv); }";
    let behind = Some(Background::Picture(width.clone().into()));
    for job in [
        Job::new(flat(BLUE)).layer(Layer::new(width.clone())),
        Job { background: behind, ..Job::new(flat(CLEAR)) },
        shader_job(texture, "16x16").set("paint", width.clone()),
    ] {
        assert_eq!(frames(at_five_a_second(2, job))[1].pixel(15, 15), [51, 16, 0, 255]);
    }
}

#[test]
fn in_a_join_its_time_starts_with_its_part() {
    let parts = [Part::new(flat(BLUE).into()), Part::new(clock().into())];
    let join = Join { still: ok("0.6s".parse()), overlaps: vec![Time::default()], ..Join::new(parts) };
    assert_eq!(reds(at_five_a_second(6, Job::new(join))), [0, 0, 0, 0, 51, 102]);
}

#[test]
fn it_is_saved_as_video() {
    let folder = Folder::new();
    let job = at_five_a_second(4, sized("32x32", clock()));
    ok(prepare(job).save(ok(Output::file(folder.path("a.mp4"), &Default::default()))));
    assert_near(frames(Job::new(ok(Picture::open(folder.path("a.mp4")))))[3].pixel(9, 9), [153, 0, 0, 255], 4);
}

#[test]
fn rows_are_shared_among_the_renderers_threads() {
    let seen = Arc::new(Mutex::new(HashSet::new()));
    let threads = seen.clone();
    let source = Source::from_fn(move |_| {
        // Each row waits a little for another thread to turn up.
        if threads.lock().map(|mut all| all.insert(std::thread::current().id()) || all.len() < 2).unwrap() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Vec3::ONE
    });
    ok(prepare(sized("1x2000", source)).image());
    let seen = seen.lock().unwrap();
    assert!(seen.len() == 2 && !seen.contains(&std::thread::current().id()));
}

#[test]
fn progress_moves_within_a_frame_and_cancelling_stops_it() {
    let monitor = Monitor::default();
    let watcher = monitor.clone();
    let source = Source::from_fn(move |_| {
        if watcher.progress() > 0.3 {
            watcher.cancel();
        }
        Vec3::ONE
    });
    let error = prepare(Job { monitor: Some(monitor.clone()), ..sized("1x1000", source) }).image().unwrap_err();
    assert!(error.kind() == ErrorKind::Cancelled && (0.3..0.4).contains(&monitor.progress()));
}

#[test]
fn a_panic_is_an_error() {
    let source = Source::from_fn(|p| if p.uv.y < 0.9 { Vec3::ONE } else { panic!("row {} is too low", p.pixel.y) });
    assert_eq!(
        message(&prepare(sized("2x8", source)).image().unwrap_err()),
        "the closure panicked: row 7.5 is too low"
    );
    assert_eq!(reds(sized("2x2", clock())), [0]);
}
