//! Animated files, in and out.

use lasur::*;
use lasur_media::{AnimationDecoder, AnimationEncoder, EncodeOptions, Plays, Seconds};

use crate::support::*;

const FORMATS: [Format; 4] = [Format::GIF, Format::PNG, Format::APNG, Format::WEBP];
const COLOURS: [[u8; 4]; 3] = [RED, GREEN, BLUE];

fn hundredths(delays: &[i128]) -> Vec<Seconds> {
    delays.iter().map(|&delay| Seconds::new(delay, 100)).collect()
}

/// Each colour beside a clear pixel, for 0.1, 0.4 and 0.1 seconds, played twice.
fn traffic_light() -> Job {
    let (size, options) = (Size::new(2, 1).unwrap(), EncodeOptions::default());
    let mut encoder =
        AnimationEncoder::new(lasur_media::Format::Gif, size, Plays::from_count(2), &options, Vec::new()).unwrap();
    for (colour, delay) in COLOURS.into_iter().zip(hundredths(&[10, 40, 10])) {
        encoder.write(&strip(&[colour, CLEAR]), delay).unwrap();
    }
    Job::new(ok(Picture::read("light.gif", &encoder.finish().unwrap()[..])))
}

fn played(job: Job, format: Format, plays: Option<u32>) -> AnimationDecoder {
    let mut file = Vec::new();
    ok(prepare(job).save(ok(Output::stream(
        &mut file,
        &OutputOptions { format: Some(format), quality: Some(100), plays, ..Default::default() },
    ))));
    AnimationDecoder::new(file.into()).unwrap()
}

fn firsts(job: Job) -> Vec<[u8; 4]> {
    frames(job).iter().map(|image| image.pixel(0, 0)).collect()
}

fn fading(fps: &str) -> Job {
    let timing = Timing { duration: Some(ok("2s".parse())), fps: Some(ok(fps.parse())), ..Default::default() };
    Job { filter: styled(&moving("invert(0)", "invert(1)"), &[]), timing, ..Job::new(flat(RED)) }
}

#[test]
fn an_animation_keeps_its_delays_its_loops_and_its_transparency() {
    for format in FORMATS {
        let file = played(traffic_light(), format, None);
        assert_eq!((file.delays(), file.plays().count()), (&hundredths(&[10, 40, 10])[..], 2), "{format}");
        let shown = file.map(Result::unwrap).map(|image| (image.pixel(0, 0), image.pixel(1, 0)[3]));
        assert_eq!(Vec::from_iter(shown), COLOURS.map(|colour| (colour, 0)), "{format}");
    }
}

#[test]
fn what_is_written_is_read_back_as_a_source() {
    for format in [Format::GIF, Format::PNG] {
        let again = ok(Picture::read("again", &encoded(traffic_light(), format)[..]));
        assert_eq!(firsts(filtered(again, "invert(1) invert(1)")), COLOURS, "{format}");
    }
}

#[test]
fn a_new_animation_loops_for_ever_unless_told() {
    for format in FORMATS {
        assert_eq!([None, Some(3)].map(|plays| played(fading("2"), format, plays).plays().count()), [0, 3], "{format}");
    }
}

#[test]
fn a_fast_gif_keeps_its_length_and_has_no_delay_that_browsers_stretch() {
    for fps in ["60", "30"] {
        let file = played(fading(fps), Format::GIF, None);
        assert_eq!(file.delays().iter().sum::<Seconds>(), 2.into(), "{fps}");
        assert!(file.delays().iter().all(|delay| hundredths(&[2, 3, 4]).contains(delay)), "{fps}");
    }
}

#[test]
fn a_gif_with_no_delay_to_speak_of_plays_at_ten_frames_a_second() {
    const CONTROL: [u8; 3] = [0x21, 0xf9, 4];
    let mut file = encoded(lasting(2, fading("2")), Format::GIF);
    let controls: Vec<_> = (0..file.len()).filter(|&at| file[at..].starts_with(&CONTROL)).collect();
    controls.into_iter().zip([0, 1]).for_each(|(at, delay)| file[at + 4] = delay);
    let job = Job::new(ok(Picture::read("hasty.gif", &file[..])));
    assert_eq!(played(job, Format::GIF, None).delays(), hundredths(&[10, 10]));
}

#[test]
fn a_filter_sees_the_time_of_each_frame() {
    let clock = ok(custom(
        "custom(url(a.frag))",
        "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime * 100., iFrame, 0, 0) / 255.; }",
    ));
    assert_eq!(firsts(Job { filter: clock, ..traffic_light() }), [BLACK, [10, 1, 0, 255], [50, 2, 0, 255]]);
    let fading = Job { filter: styled(&moving("opacity(1)", "opacity(.52)"), &[]), ..traffic_light() };
    assert_eq!(Vec::from_iter(firsts(fading).iter().map(|pixel| pixel[3])), [255, 235, 153]);
}

#[test]
fn timing_resamples_an_animation_which_repeats_and_then_rests() {
    let timing =
        Timing { time: ok(".4s".parse()), fps: Some(ok("10".parse())), frames: Some(10), ..Default::default() };
    let expected = [GREEN, BLUE, RED, GREEN, GREEN, GREEN, GREEN, BLUE, BLUE, BLUE];
    assert_eq!(firsts(Job { timing, ..traffic_light() }), expected);
    assert_eq!(
        firsts(Job { timing: Timing { range: ok("2..".parse()), ..Default::default() }, ..traffic_light() }),
        [BLUE]
    );
}

#[test]
fn a_still_format_gets_the_frame_at_the_time() {
    let job = Job { timing: Timing { time: ok(".55s".parse()), ..Default::default() }, ..traffic_light() };
    assert_eq!(row(&decoded(&encoded(job, Format::TIFF)), 0), [BLUE, CLEAR]);
}

#[test]
fn an_animation_is_resized_and_plays_as_a_layer() {
    assert_eq!(firsts(Job { size: ok("16x".parse()), ..traffic_light() }), COLOURS);
    let job = lasting(2, Job::new(flat(WHITE)).layer(Layer::new(traffic_light().source)));
    assert_eq!(firsts(Job { timing: Timing { fps: Some(ok("5".parse())), ..job.timing }, ..job }), [RED, GREEN]);
}

#[test]
fn an_animated_texture_or_background_plays() {
    let Source::Picture(light) = traffic_light().source else { unreachable!() };
    let texture =
        shader_job("void main() { gl_FragColor = texture2D(uTexture, vUV); }", "2x1").set("uTexture", light.clone());
    let background = Job { background: Some(light.into()), ..Job::new(strip(&[CLEAR, CLEAR])) };
    for job in [texture, background] {
        let timing = Timing { fps: Some(ok("10".parse())), ..Default::default() };
        assert_eq!(firsts(Job { timing, ..job }), [0, 1, 1, 1, 1, 2].map(|index| COLOURS[index]));
    }
}
