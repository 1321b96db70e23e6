//! Animations that are read from an open file, and pictures that are written through one.

use std::fs::{self, File};

use lasur_graph::Depth;
use lasur_media::{AnimationDecoder, Encoded, Format, decode};

use crate::{fixture, make, noise, size};

const ANIMATIONS: [&str; 3] = ["animated.gif", "animated.png", "animated.webp"];

#[test]
fn a_file_gives_what_its_bytes_give_wherever_it_is_cut() {
    let played = |file: Encoded| {
        let decoder = AnimationDecoder::new(file).map_err(|error| error.to_string())?;
        let facts = (decoder.info().clone(), decoder.delays().to_vec(), decoder.plays());
        Ok::<_, String>((facts, Vec::from_iter(decoder.map(|frame| frame.map_err(|error| error.to_string())))))
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    for name in ANIMATIONS.into_iter().chain(["poster.png", "inset.webp", "progressive.jpg"]) {
        let bytes = fixture(name);
        for length in (0..=bytes.len()).rev().step_by(7) {
            fs::write(&path, &bytes[..length]).unwrap();
            let file = Encoded::open(File::open(&path).unwrap()).unwrap();
            assert_eq!(played(file), played(bytes[..length].into()), "{name} cut to {length}");
        }
    }
}

#[test]
fn clones_play_side_by_side_after_the_file_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let [path, other] = ["file", "other"].map(|name| folder.path().join(name));
    for bytes in ANIMATIONS.map(fixture) {
        fs::write(&path, &bytes).unwrap();
        let file = Encoded::open(File::open(&path).unwrap()).unwrap();
        fs::write(&other, "something else").unwrap();
        fs::rename(&other, &path).unwrap();
        let mut clones = [file.clone(), file].map(|file| AnimationDecoder::new(file).unwrap());
        for expected in crate::open(&bytes).map(Result::unwrap) {
            clones.iter_mut().for_each(|clone| assert_eq!(clone.next().unwrap().unwrap(), expected));
        }
    }
}

#[test]
fn a_file_that_is_written_to_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    for bytes in ANIMATIONS.map(fixture) {
        fs::write(&path, &bytes).unwrap();
        let file = Encoded::open(File::open(&path).unwrap()).unwrap();
        let mut decoder = AnimationDecoder::new(file.clone()).unwrap();
        fs::write(&path, fixture("progressive.jpg")).unwrap();
        for error in [decoder.next().unwrap().unwrap_err(), file.decode().unwrap_err()] {
            assert!(error.to_string().ends_with("the file has changed since it was opened"), "{error}");
        }
    }
}

#[test]
fn a_tiff_that_outgrows_its_memory_is_whole() {
    let image = noise(size(1100, 1000), Depth::Sixteen, false);
    let file = make::encoded(&image, Format::Tiff, None);
    assert!(file.len() > 8 << 20);
    assert!(decode(&file).unwrap() == image);
}
