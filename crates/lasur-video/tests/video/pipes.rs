//! Clips that stream in and out.

use std::io::{self, Cursor, Read};

use lasur_graph::YuvMatrix;
use lasur_video::{Cancel, Clip, Decoder, Destination, Encoder, Frame, Reading, Sound};

use crate::sound::{assert_beeps_at, assert_in_step, beep, heard};
use crate::studio::*;

/// Passes a clip's frames and sound to a stream, which is then saved under a name.
fn stream(studio: &Studio, clip: &Clip, reading: &Reading, most: usize, name: &str) {
    let matrix = fast(name).format(reading.size, false).matrix;
    let (tape, clip) = (Tape::default(), clip.with_colour(Some(matrix), None));
    let mut decoder = Decoder::open(&clip, reading).unwrap();
    let (to, sound) =
        (Destination::Writer(Box::new(tape.clone())), Sound::Of { clip, start: reading.start, duration: None });
    let mut encoder = Encoder::new(to, &fast(name), reading.size, reading.fps, false, sound).unwrap();
    for frame in std::iter::from_fn(|| decoder.next().unwrap()).take(most) {
        let Frame::Yuv(frame) = frame else { panic!("{frame:?} is not YUV") };
        encoder.write(frame).unwrap();
    }
    encoder.finish().unwrap();
    studio.write(name, &*tape.0.lock().unwrap());
}

#[test]
fn a_pipe_gives_the_frames_of_the_file() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} {} {X264} -g 20 a.mp4", moving("30000/1001", 2.0), beep(1.0, 2.0)));
    studio.ffmpeg("-i a.mp4 -c copy a.mkv -c copy a.ts -c copy -movflags frag_keyframe+empty_moov b.mp4 a.y4m");
    let stored = studio.stored_frames("a.mp4");
    for name in ["a.mkv", "a.ts", "b.mp4", "a.y4m", "a.mp4"] {
        let clip = studio.piped(name);
        assert_eq!(
            (clip.video().unwrap().rate, clip.info().length.is_some()),
            (ratio(30000, 1001), name == "a.mp4"),
            "{name}"
        );
        let reading = Reading { start: ratio(1001, 3000), ..whole(&clip) };
        assert_eq!(numbers(&frames(&clip, &reading), &stored), Vec::from_iter(10..60), "{name}");
        if name != "a.mp4" {
            assert_says(try_frames(&clip, &reading, 1), "only once");
        }
    }
    let clip = Clip::from_bytes("upload", &studio.read("a.mp4"), &Cancel::default()).unwrap();
    assert!(frames(&clip, &whole(&clip)) == stored);
}

#[test]
fn sound_streams_through_in_step() {
    let studio = Studio::new();
    let source = format!("{} {}", moving("25", 2.0), beep(1.0, 2.0));
    studio.ffmpeg(&format!(
        "{source} {X264} -c:a aac a.mkv {X264} -c:a aac a.ts {X264} -c:a libopus b.mkv {X264} -c:a flac c.mkv"
    ));
    for (input, start, output, codec) in [
        ("a.mkv", 0, "out.mkv", "aac"),
        ("a.mkv", 0, "out.mp4", "aac"),
        ("b.mkv", 0, "out.mkv", "opus"),
        ("c.mkv", 0, "out.mkv", "flac"),
        ("a.mkv", 10, "out.webm", "opus"),
        ("a.ts", 10, "out.mp4", "aac"),
    ] {
        let (clip, what) = (studio.piped(input), format!("{input} to {output}"));
        stream(&studio, &clip, &Reading { start: ratio(start, 25), ..whole(&clip) }, usize::MAX, output);
        assert_eq!(studio.open(output).video().unwrap().frames, Some(50 - start as u64), "{what}");
        assert_eq!(studio.ffprobe(output, "a", "stream=codec_name"), codec, "{what}");
        assert_in_step(&studio, output, 1.0 - start as f32 / 25.0, &what);
    }
}

#[test]
fn a_long_pipe_goes_on_after_its_sound_has_ended_and_can_be_left() {
    let studio = Studio::new();
    let video = "-f lavfi -i color=s=640x480:r=25:d=4";
    studio.ffmpeg(&format!("{video} {} -c:v rawvideo -c:a pcm_s16le a.mkv", beep(0.1, 0.5)));
    for (most, count) in [(usize::MAX, 100), (8, 8)] {
        let clip = studio.piped("a.mkv");
        stream(&studio, &clip, &Reading { size: size(64, 48), ..whole(&clip) }, most, "out.mp4");
        assert_eq!(studio.open("out.mp4").video().unwrap().frames, Some(count));
        let samples = heard(&studio, "out.mp4", 0);
        assert_beeps_at(&samples, 0.1, "the beep");
        assert!(samples.len().abs_diff(count as usize * 1920) <= 1024, "{} samples", samples.len());
    }
}

#[test]
fn y4m_comes_back_as_it_went() {
    let studio = Studio::new();
    let clip = studio.make("a.mkv", &format!("{} -c:v ffv1", moving("30000/1001", 0.2)));
    stream(&studio, &clip, &whole(&clip), usize::MAX, "a.y4m");
    assert!(studio.stored_frames("a.y4m") == studio.stored_frames("a.mkv"));
    let again = studio.piped("a.y4m");
    assert_eq!(again.video().unwrap().format.unwrap().matrix, YuvMatrix::Bt601);
    let smaller = |clip: &Clip| frames(clip, &Reading { size: size(32, 24), ..whole(clip) });
    assert!(smaller(&again) == smaller(&clip));

    for format in ["gray", "yuv411p", "yuv422p10le", "yuva444p"] {
        let clip = studio.make("b.y4m", &format!("-f lavfi -i testsrc=s=34x18:d=0.2 -pix_fmt {format} -strict -1"));
        assert_eq!(frames(&clip, &whole(&clip)).len(), 5, "{format}");
    }
}

#[test]
fn raw_frames_are_read_and_must_be_whole() {
    let studio = Studio::new();
    let pixels: Vec<u8> = (0..3).flat_map(|frame| [frame * 100, 50, 0, 255].repeat(6)).collect();
    let raw = |bytes: &[u8]| Clip::raw("input", Box::new(Cursor::new(bytes.to_vec())), size(3, 2), 10.into()).unwrap();
    let reading = whole(&raw(&pixels));
    assert_eq!(frames(&raw(&pixels), &reading).concat(), pixels);
    let larger = Reading { size: size(6, 4), ..reading.clone() };
    assert_near(&frames(&raw(&pixels), &larger)[2][..4], &[200, 50, 0, 255], 1, "resized");
    for reading in [&reading, &larger] {
        assert_says(try_frames(&raw(&pixels[..70]), reading, 9), "frame 2 has 22 of its 24 bytes");
        assert_says(try_frames(&raw(&[]), reading, 9), "no frames");
    }

    studio.write("a.rgba", &pixels);
    let file = Clip::open_raw(&studio.path("a.rgba"), size(3, 2), 10.into(), &Cancel::default()).unwrap();
    assert_eq!(file.info().length, Some(ratio(3, 10)));
    assert_eq!(frames(&file, &Reading { start: ratio(1, 5), ..reading }).concat(), pixels[48..]);
}

#[test]
fn a_reader_that_fails_is_no_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the upload broke off"))
        }
    }
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} {X264} a.ts a.y4m", moving("25", 4.0)));
    for name in ["a.ts", "a.y4m"] {
        let clip = Clip::from_reader(name, Box::new(Cursor::new(studio.read(name)).chain(Broken)), &Cancel::default());
        assert_says(clip.and_then(|clip| try_frames(&clip, &whole(&clip), usize::MAX)), "the upload broke off");
    }
}
