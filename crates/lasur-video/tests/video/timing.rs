//! Which frame is given for which time.

use std::collections::HashSet;

use lasur_css::Fraction;
use lasur_video::{Clip, Decoder, Reading};

use crate::studio::*;

/// A constant clip gives each frame once, and the same ones from wherever it is opened.
fn assert_exact(studio: &Studio, name: &str, rate: Fraction, starts: &[usize]) {
    let (clip, stored) = (studio.open(name), studio.stored_frames(name));
    let video = clip.video().unwrap();
    assert_eq!((video.rate, video.frames), (rate, Some(stored.len() as u64)), "{name}");
    assert_eq!(clip.info().length, Some(rate.recip() * stored.len() as i128), "{name}");
    assert_eq!(numbers(&frames(&clip, &whole(&clip)), &stored), Vec::from_iter(0..stored.len()), "{name}");
    for &first in starts {
        let reading = Reading { start: rate.recip() * first as i128, ..whole(&clip) };
        assert_eq!(numbers(&frames(&clip, &reading), &stored), Vec::from_iter(first..stored.len()), "{name}");
    }
}

#[test]
fn open_gops_are_exact_in_every_container() {
    let studio = Studio::new();
    let open_gop = "-x264-params keyint=12:open-gop=1:bframes=3:b-adapt=0:scenecut=0";
    studio.ffmpeg(&format!("{} {} {X264} {open_gop} a.mp4", moving("30000/1001", 4.0), tone(440, 4.5)));
    studio.ffmpeg("-i a.mp4 -c copy a.mkv -c copy a.ts -c copy a.flv -c copy -movflags frag_keyframe+empty_moov b.mp4");
    assert_exact(&studio, "a.mp4", ratio(30000, 1001), &[1, 23, 24, 119]);
    studio.ffmpeg("-i a.mp4 -an -c copy a.avi");
    for name in ["a.mkv", "a.ts", "a.flv", "b.mp4", "a.avi"] {
        assert_exact(&studio, name, ratio(30000, 1001), &[47, 106]);
    }
}

#[test]
fn other_codecs_are_exact() {
    let studio = Studio::new();
    let outputs = [
        ("a.mov", format!("{X265}:keyint=10")),
        ("a.ts", format!("{X265}:keyint=90")),
        ("a.webm", "-c:v libvpx-vp9 -deadline realtime -g 10".into()),
        ("a.avi", "-c:v mpeg4 -bf 2 -flags +bitexact".into()),
        ("b.avi", format!("{X264} -g 10")),
        ("a.mpg", "-c:v mpeg2video -bf 2".into()),
        ("a.wmv", "-c:v wmv2".into()),
        ("a.y4m", String::new()),
    ];
    let all: Vec<_> = outputs.iter().map(|(name, options)| format!("{options} {name}")).collect();
    studio.ffmpeg(&format!("{} {}", moving("25", 4.0), all.join(" ")));
    for (name, _) in outputs {
        assert_exact(&studio, name, 25.into(), &[83]);
    }
}

#[test]
fn edit_lists_and_late_clocks_count_from_the_first_frame() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} {X264} -g 30 a.mp4", moving("25", 3.0)));
    studio.ffmpeg("-ss 0.4 -i a.mp4 -c copy cut.mp4");
    studio.ffmpeg("-i a.mp4 -c copy -output_ts_offset 1000 late.mkv -c copy -output_ts_offset 95440.5 wraps.ts");
    assert_eq!(studio.open("cut.mp4").video().unwrap().frames, Some(65));
    for name in ["cut.mp4", "late.mkv", "wraps.ts"] {
        assert_exact(&studio, name, 25.into(), &[7, 60]);
    }
}

#[test]
fn rates_are_as_they_are_meant() {
    let studio = Studio::new();
    let rates = [ratio(24000, 1001), ratio(60000, 1001), 30.into(), 60.into(), ratio(25, 2), ratio(1, 2)];
    let inputs = rates.map(|rate| format!("-f lavfi -i color=s=16x16:r={rate},trim=end_frame=5"));
    let outputs: Vec<_> = (0..rates.len()).map(|n| format!("-map {n} -c:v ffv1 {n}.mkv")).collect();
    studio.ffmpeg(&format!("{} {}", inputs.join(" "), outputs.join(" ")));
    for (index, rate) in rates.into_iter().enumerate() {
        let clip = studio.open(&format!("{index}.mkv"));
        assert_eq!((clip.video().unwrap().rate, clip.info().length), (rate, Some(rate.recip() * 5)));
    }
}

/// A clip whose frame `N` is stamped with this many milliseconds.
fn stamped(studio: &Studio, name: &str, milliseconds: &str, options: &str) -> Clip {
    let stamps = format!("-vf settb=1/1000,setpts='{milliseconds}' -enc_time_base 1/1000");
    studio.ffmpeg(&format!("{} {stamps} {X264} -g 8 stamped.nut", moving("1000", 0.06)));
    studio.make(name, &format!("-i stamped.nut -c copy {options}"))
}

#[test]
fn a_phones_jitter_neither_drops_nor_repeats() {
    let studio = Studio::new();
    stamped(&studio, "a.mp4", "N*100/3+4*sin(N*2)", "");
    assert_exact(&studio, "a.mp4", 30.into(), &[31]);
}

#[test]
fn a_frame_stays_on_show_through_a_gap() {
    let studio = Studio::new();
    for name in ["a.mkv", "a.mp4"] {
        let clip = stamped(&studio, name, "N*40+20000*gte(N,21)", "");
        let stored = studio.stored_frames(name);
        let video = clip.video().unwrap();
        assert_eq!((video.rate, video.frames), (25.into(), Some(560)), "{name}");
        let expected: Vec<_> = (0..20).chain([20; 501]).chain(21..60).collect();
        assert_eq!(numbers(&frames(&clip, &whole(&clip)), &stored), expected, "{name}");
        for first in [22, 400, 520, 521] {
            let reading = Reading { start: ratio(first as i128, 25), ..whole(&clip) };
            assert_eq!(numbers(&frames(&clip, &reading), &stored), expected[first..], "{name} from {first}");
        }
    }
}

#[test]
fn any_start_and_rate_take_the_frame_on_show() {
    let studio = Studio::new();
    let (rate, clip) =
        (ratio(60000, 1001), studio.make("a.mkv", &format!("{} {X264} -g 20", moving("60000/1001", 2.0))));
    let stored = studio.stored_frames("a.mkv");
    for (start, fps) in
        [(ratio(0, 1), rate / 2), (ratio(1, 1), 24.into()), (ratio(7, 10), 100.into()), (ratio(-1, 4), 7.into())]
    {
        let times = (0..).map(|index| start + Fraction::from(index) / fps);
        let shown = times.map(|time| (time * rate).to_integer().max(0) as usize);
        let expected: Vec<_> = shown.take_while(|&number| number < stored.len()).collect();
        assert_eq!(numbers(&frames(&clip, &Reading { start, fps, ..whole(&clip) }), &stored), expected, "{fps}");
    }
    assert!(frames(&clip, &Reading { start: 3.into(), ..whole(&clip) }).is_empty());
}

#[test]
fn a_recording_with_no_stated_length_is_measured() {
    let studio = Studio::new();
    let recorder = "-c:v libvpx -deadline realtime -g 10 -live 1 -f webm -";
    studio.write("a.webm", studio.ffmpeg(&format!("{} {recorder}", moving("30", 1.5))));
    assert_exact(&studio, "a.webm", 30.into(), &[33]);
}

#[test]
fn a_large_file_is_measured_by_its_ends() {
    let studio = Studio::new();
    let ballast = "-f lavfi -i anullsrc=r=192000:cl=7.1:d=7 -c:a pcm_s32le";
    studio.ffmpeg(&format!("{} {ballast} {X264} a.mov", moving("60", 6.0)));
    studio.ffmpeg("-i a.mov -c copy a.mkv -c copy -live 1 live.mkv");
    assert!(studio.read("a.mkv").len() > 40_000_000);
    for name in ["a.mov", "a.mkv", "live.mkv"] {
        let clip = studio.open(name);
        assert_eq!((clip.info().length, clip.video().unwrap().frames), (Some(6.into()), Some(360)), "{name}");
    }
    studio.write("cut.mkv", &studio.read("a.mkv")[..36_000_000]);
    assert_says(studio.try_open("cut.mkv"), "cut short");
}

#[test]
fn broadcasts_may_start_anywhere_and_be_put_end_to_end() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} {X264} -g 10 -sc_threshold 0 a.ts", moving("25", 2.0)));
    let (file, stored) = (studio.read("a.ts"), studio.stored_frames("a.ts"));
    studio.write("late.ts", &file[file.len() / 188 / 3 * 188..]);
    let late = studio.open("late.ts");
    let shown = numbers(&frames(&late, &whole(&late)), &stored);
    assert_eq!(shown, Vec::from_iter(shown[0].next_multiple_of(10)..50));

    let remuxed = studio.make("late.mkv", "-i a.ts -ss 0.2 -c copy -copyinkf");
    assert_eq!(numbers(&frames(&remuxed, &whole(&remuxed)), &stored), Vec::from_iter(10..50));

    studio.write("twice.ts", file.repeat(2));
    let twice = studio.open("twice.ts");
    assert_eq!(twice.info().length, Some(4.into()));
    let reading = Reading { start: 1.into(), ..whole(&twice) };
    assert_eq!(numbers(&frames(&twice, &reading), &stored), Vec::from_iter((25..50).chain(0..50)));
}

#[test]
fn frames_that_are_dropped_are_used_again() {
    let studio = Studio::new();
    let clip = studio.make("a.mp4", &format!("{} {X264}", moving("25", 4.0)));
    let mut decoder = Decoder::open(&clip, &whole(&clip)).unwrap();
    let places: HashSet<_> =
        std::iter::from_fn(|| decoder.next().unwrap()).map(|frame| bytes(&frame).as_ptr()).collect();
    assert!(places.len() <= 6, "{} buffers", places.len());
}
