//! Each failure gives its cause and leaves no process.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lasur_video::{Cancel, Clip, Destination, Encoder, Encoding, Error, Kind, Reading, Sound, sniff};

use crate::studio::*;

fn read_all(clip: Result<Clip, Error>) -> Result<usize, Error> {
    clip.and_then(|clip| try_frames(&clip, &whole(&clip), usize::MAX)).map(|frames| frames.len())
}

/// Writes frames until that fails, or there are `most`.
fn write_frames(to: Destination, encoding: &Encoding, most: usize) -> Result<Vec<String>, Error> {
    let mut encoder = Encoder::new(to, encoding, size(64, 48), 25.into(), false, Sound::None)?;
    write_blank(&mut encoder, most)?;
    encoder.finish()
}

/// Gives up the tenth time that it is asked.
fn impatient() -> Cancel {
    let count = Arc::new(AtomicUsize::new(0));
    Cancel::new(move || count.fetch_add(1, Ordering::Relaxed) >= 10)
}

#[test]
fn a_truncated_clip_is_an_error() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} {} {X264} -g 10 a.mp4", moving("25", 3.0), tone(440, 3.0)));
    let copies = "-c copy -movflags faststart b.mp4 -c copy -movflags frag_keyframe+empty_moov c.mp4";
    studio.ffmpeg(&format!("-i a.mp4 {copies} -c copy a.mkv -c copy a.ts -c copy a.flv a.avi a.y4m a.mxf"));
    for name in ["a.mp4", "b.mp4", "c.mp4", "a.mkv", "a.ts", "a.flv", "a.avi", "a.y4m", "a.mxf"] {
        let file = studio.read(name);
        studio.write(name, &file[..(file.len() * 7 / 10) | 1]);
        let error = read_all(studio.try_open(name));
        assert!(matches!(&error, Err(Error::Input { cause, .. }) if cause.contains("cut short")), "{name}: {error:?}");
        if matches!(name, "c.mp4" | "a.mkv" | "a.ts" | "a.y4m") {
            let piped = Clip::from_reader(name, Box::new(io::Cursor::new(studio.read(name))), &Cancel::default());
            let error = read_all(piped);
            assert!(
                matches!(&error, Err(Error::Input { cause, .. }) if cause.contains("cut short")),
                "{name}: {error:?}"
            );
        }
    }
}

#[test]
fn a_damaged_clip_is_an_error() {
    let studio = Studio::new();
    studio
        .ffmpeg(&format!("{} {X264} a.mp4 {X265} b.mp4 -c:v libvpx-vp9 -deadline realtime a.webm", moving("25", 3.0)));
    for name in ["a.mp4", "b.mp4", "a.webm"] {
        let mut file = studio.read(name);
        let length = file.len();
        file[length / 2..length * 6 / 10].fill(0);
        studio.write(name, file);
        assert_says(read_all(studio.try_open(name)), "damaged");
    }
    studio.ffmpeg(&format!("{} -c:v mpeg2video -q:v 1 a.ts", moving("25", 3.0)));
    let mut file = studio.read("a.ts");
    let middle = file.len() / 188 / 2;
    file.chunks_mut(188).skip(middle).take(20).for_each(|packet| packet[120..].fill(0x55));
    studio.write("a.ts", file);
    assert_says(read_all(studio.try_open("a.ts")), "damaged");

    for (content, words) in
        [(&b""[..], "empty"), (b"hello", "known kind"), (b"YUV4MPEG2 W99999 H99999\n", "512 megapixels")]
    {
        studio.write("a.mp4", content);
        assert_says(studio.try_open("a.mp4"), words);
    }
    assert!(matches!(assert_says(studio.try_open("absent.mp4"), "absent.mp4"), Error::Input { .. }));
}

#[test]
fn a_playlist_is_refused_under_any_name() {
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} {X264} other.ts", moving("25", 0.2)));
    for list in [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
        "\u{feff}ffconcat version 1.0\r\nfile other.ts\r\n",
        "<?xml version=\"1.0\"?>\n<MPD profiles=\"urn:mpeg:dash:profile:full:2011\"><BaseURL>other.ts</BaseURL></MPD>",
    ] {
        assert_eq!(sniff(list.as_bytes()), Some(Kind::Playlist));
        studio.write("a.mp4", list);
        assert_says(studio.try_open("a.mp4"), "playlist");
        // ffmpeg looks past a tag like this when it guesses a format.
        studio.write("a.m3u8", [b"ID3\x04\0\0\0\0\0\0", list.as_bytes()].concat());
        assert!(matches!(studio.try_open("a.m3u8"), Err(Error::Input { .. })));
    }
}

#[test]
fn a_closed_or_stuck_pipe_ends_the_wait() {
    for name in ["a.mkv", "a.y4m"] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        assert_eq!(write_frames(Destination::Writer(Box::new(writer)), &fast(name), usize::MAX), Err(Error::Closed));

        let (_unread, writer) = io::pipe().unwrap();
        let encoding = Encoding { cancel: impatient(), ..fast(name) };
        assert_eq!(write_frames(Destination::Writer(Box::new(writer)), &encoding, usize::MAX), Err(Error::Cancelled));
    }
    let (reader, _silent) = io::pipe().unwrap();
    assert_eq!(Clip::from_reader("input", Box::new(reader), &impatient()).err(), Some(Error::Cancelled));

    let (reader, mut slow) = io::pipe().unwrap();
    slow.write_all(&[0; 20]).unwrap();
    let clip = Clip::raw("input", Box::new(reader.chain(io::empty())), size(2, 2), 1.into()).unwrap();
    let reading = Reading { cancel: impatient(), size: size(4, 4), ..whole(&clip) };
    assert_eq!(try_frames(&clip, &reading, 2), Err(Error::Cancelled));
}

#[cfg(unix)]
mod unix {
    use std::ffi::OsStr;
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn names_stay_names() {
        let studio = Studio::new();
        studio.ffmpeg(&format!("{} {} {X264} a.mp4", moving("25", 0.2), tone(440, 0.2)));
        let mut names = vec![OsStr::new("-i a:b %03d 'c'.mp4"), OsStr::new("concat:a.mp4|a.mp4")];
        names
            .extend(cfg!(target_os = "linux").then(|| <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9")));
        for name in names {
            let sound = Sound::Of { clip: studio.open("a.mp4"), start: 0.into(), duration: None };
            let to = Destination::Path(studio.path(name));
            let mut encoder = Encoder::new(to, &fast("a.mp4"), size(64, 48), 25.into(), false, sound).unwrap();
            write_blank(&mut encoder, 1).and_then(|()| encoder.finish()).unwrap();
            assert_eq!(read_all(Clip::open(&studio.path(name), &Cancel::default())), Ok(1), "{name:?}");
        }
    }

    #[test]
    fn no_ffmpeg_says_how_to_install_it() {
        let Some(folder) = again::folder() else {
            let studio = Studio::new();
            studio.ffmpeg(&format!("{} {X264} a.mp4 a.y4m", moving("25", 0.2)));
            return again::with_programs(&studio, &[]);
        };
        let open = |name| Clip::open(&folder.join(name), &Cancel::default());
        assert!(matches!(assert_says(open("a.mp4"), "apt install ffmpeg"), Error::Missing(_)));
        assert_says(write_frames(Destination::Path(folder.join("b.mp4")), &fast("b.mp4"), 1), "apt install ffmpeg");
        write_frames(Destination::Path(folder.join("b.y4m")), &fast("b.y4m"), 3).unwrap();
        assert_eq!([read_all(open("a.y4m")), read_all(open("b.y4m"))], [Ok(5), Ok(3)]);
    }

    #[test]
    fn a_missing_encoder_is_named() {
        let Some(folder) = again::folder() else {
            let studio = Studio::new();
            fs::create_dir(studio.path("bin")).unwrap();
            studio.write("bin/ffmpeg", "#!/bin/sh\necho ' V..... mpeg4  MPEG-4 part 2'\n");
            fs::set_permissions(studio.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
            return again::with_programs(&studio, &[]);
        };
        let written = write_frames(Destination::Path(folder.join("a.mp4")), &fast("a.mp4"), 1);
        assert_says(written, "no encoder for H.264 (libx264");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;
    use std::path::Path;
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use lasur_video::Decoder;

    use super::*;

    /// The running processes that were given a file in this folder.
    fn users_of(folder: &Path) -> Vec<String> {
        let ids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let command = |id: &str| {
            String::from_utf8_lossy(&fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default()).into_owned()
        };
        ids.filter(|id| command(id).contains(&format!("file:{}", folder.display()))).collect()
    }

    fn wait_until(is_so: impl Fn() -> bool) {
        let happens = (0..3000).any(|_| is_so() || (std::thread::sleep(Duration::from_millis(20)), false).1);
        assert!(happens, "it never happens");
    }

    /// A decoder, an encoder and a decoder of sound, each with more to do than its pipe can hold.
    fn job(folder: &Path) -> (Decoder, Encoder) {
        let clip = Clip::open(&folder.join("a.mkv"), &Cancel::default()).unwrap();
        let mut decoder = Decoder::open(&clip, &Reading { size: size(1280, 960), ..whole(&clip) }).unwrap();
        let (to, sound) =
            (Destination::Path(folder.join("b.mp4")), Sound::Of { clip, start: 1.into(), duration: None });
        let mut encoder = Encoder::new(to, &fast("b.mp4"), size(64, 48), 25.into(), false, sound).unwrap();
        write_blank(&mut encoder, 1).and(decoder.next()).unwrap();
        wait_until(|| users_of(folder).len() == 3);
        (decoder, encoder)
    }

    fn studio() -> Studio {
        let studio = Studio::new();
        studio.ffmpeg(&format!("{} -f lavfi -i anullsrc=d=30 {X264} -c:a flac a.mkv", moving("25", 2.0)));
        studio
    }

    #[test]
    fn a_full_disk_is_named() {
        for name in ["a.mp4", "a.mkv", "a.y4m"] {
            let written = write_frames(Destination::Path("/dev/full".into()), &fast(name), 3);
            assert!(matches!(assert_says(written, "No space left"), Error::Output(_)));
        }
    }

    #[test]
    fn dropping_kills_and_reaps() {
        let studio = studio();
        let job = job(&studio.path(""));
        let ids = users_of(&studio.path(""));
        drop(job);
        assert!(ids.iter().all(|id| !Path::new("/proc").join(id).exists()), "{ids:?}");
    }

    #[test]
    fn a_killed_child_is_named() {
        let studio = studio();
        for signal in ["KILL", "TERM"] {
            let (mut decoder, mut encoder) = job(&studio.path(""));
            let kill = format!("kill -{signal} {}", users_of(&studio.path("")).join(" "));
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            assert_says(
                std::iter::from_fn(|| decoder.next().transpose()).try_for_each(|frame| frame.map(drop)),
                "killed",
            );
            assert_says(write_blank(&mut encoder, 2000).and_then(|()| encoder.finish()), "killed");
        }
    }

    #[test]
    fn children_end_when_this_process_is_killed() {
        if let Some(folder) = again::folder() {
            let _job = job(&folder);
            fs::write(folder.join("ready"), "").unwrap();
            return drop(io::stdin().read(&mut [0]));
        }
        let studio = studio();
        let mut parent = again::command(&studio).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        wait_until(|| studio.path("ready").exists());
        parent.kill().and(parent.wait()).unwrap();
        wait_until(|| users_of(&studio.path("")).is_empty());
    }
}
