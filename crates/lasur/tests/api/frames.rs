//! Which frames a job has, and what time each is at.

use lasur::*;

use crate::support::*;

const CLOCK: &str =
    "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime * 100., iFrame, iTimeDelta * 1000., 0) / 255.; }";

fn timed(timing: Timing) -> Job {
    Job { timing, ..shader_job(CLOCK, "1x1") }
}

fn over(duration: &str, fps: &str) -> Timing {
    Timing { duration: Some(ok(duration.parse())), fps: Some(ok(fps.parse())), ..Default::default() }
}

#[test]
fn frames_follow_from_the_time_and_the_rate() {
    let shown = frames(timed(Timing { time: ok("1.03".parse()), ..over("120ms", "25") }));
    let shown: Vec<_> = shown.iter().map(|image| image.pixel(0, 0)).collect();
    assert_eq!(shown, [[103, 26, 40, 255], [107, 27, 40, 255], [111, 28, 40, 255]]);
}

#[test]
fn the_count_is_exact() {
    for (duration, fps, count) in
        [("0.1", "30", 3), ("1001", "30000/1001", 30_000), ("10", "29.97", 300), ("1ms", "1", 1)]
    {
        assert_eq!(prepare(timed(over(duration, fps))).frames(), 0..count);
    }
    assert_eq!(prepare(lasting(2, timed(over("1", "30")))).frames(), 0..2);
}

#[test]
fn a_late_frame_has_not_drifted() {
    let text = "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime == 100100., iFrame == 3000000, 0, 1); }";
    let timing = Timing { range: ok("3000000..3000001".parse()), ..over("200000", "30000/1001") };
    assert_eq!(pixel(Job { timing, ..shader_job(text, "1x1") }), [255, 255, 0, 255]);
}

#[test]
fn a_range_is_the_same_as_in_the_whole() {
    let text =
        "uniform float progress; void main() { gl_FragColor = vec4(progress, u_time, texture2D(u_tex0, vUV.yx).ra); }";
    let filter =
        ok(custom("custom(url(a.frag))", "void main() { gl_FragColor = texture2D(s_texture, v_texCoord.yx); }"));
    let job = lasting(6, Job { filter, ..shader_job(text, "9x9") }.set("u_tex0", flag()));
    let whole = frames(job.clone());
    assert_eq!(whole[2].pixel(0, 0)[..2], [102, 17]);
    for (range, expected) in [("2..4", &whole[2..4]), ("5..", &whole[5..]), ("..1", &whole[..1])] {
        assert_eq!(frames(Job { timing: Timing { range: ok(range.parse()), ..job.timing }, ..job.clone() }), expected);
    }
}

#[test]
fn a_job_without_frames_is_refused() {
    let in_range = |range: &str| Timing { range: ok(range.parse()), ..over("1", "10") };
    for (timing, expected) in [
        (over("0", "30"), "the duration must be above 0"),
        (over("-1s", "30"), "the duration must be above 0"),
        (over("1000000000", "1000"), "a job has at most 4294967295 frames"),
        (Timing { frames: Some(0), ..Default::default() }, "a job has at least 1 frame"),
        (in_range("3..3"), "the range 3..3 has no frames"),
        (in_range("5..11"), "the range reaches past the job's frames, which are 0..10"),
        (in_range("10.."), "the range reaches past the job's frames, which are 0..10"),
    ] {
        let error = refusal(timed(timing));
        assert_eq!((error.kind(), message(&error)), (ErrorKind::Usage, expected));
    }
}
