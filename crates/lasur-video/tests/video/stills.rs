//! AVIF and HEIC.

use std::path::Path;

use lasur_graph::{Depth, Image};
use lasur_media::{EncodeOptions, Format};
use lasur_video::{Cancel, Kind, decode_still, probe_still, sniff};

use crate::heif::{Item, build, halves, words};
use crate::studio::*;

const RED: [u8; 4] = [200, 0, 0, 255];
const GREEN: [u8; 4] = [0, 200, 0, 255];
const BLUE: [u8; 4] = [0, 0, 200, 255];
const GREY: [u8; 4] = [200, 200, 200, 255];

fn decode(file: &[u8]) -> Image {
    assert_eq!(sniff(file), Some(Kind::Still));
    let (info, image) = (probe_still("a", file).unwrap(), decode_still("a", file, &Cancel::default()).unwrap());
    assert_eq!((info.size, info.depth, info.has_alpha), (image.size(), image.depth(), !image.is_opaque()));
    image
}

fn nclx(primaries: u16, transfer: u16) -> Vec<u8> {
    [b"nclx", &halves(&[primaries, transfer, 6])[..], b"\x80"].concat()
}

/// Files as a phone writes them: a grid, turned, with EXIF that says so too, and other pictures before and after it.
fn write_photos(studio: &Studio) {
    let tiles = ["0xc80000", "0x00c800", "0x0000c8", "0xc8c8c8"]
        .map(|colour| Item { is_hidden: true, ..Item::flat(studio, colour) });
    let other = Item { is_hidden: false, ..tiles[3].clone() };
    let exif = b"\0\0\0\x06Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec();
    let grid = Item::grid([120, 100], [1, 2, 3, 4]);
    for (name, primary) in [
        ("turned.heic", grid.clone().with("irot", &[3])),
        ("mirrored.heic", grid.clone().with("irot", &[1]).with("imir", &[1])),
        ("cropped.heic", grid.with("clap", &words(&[40, 1, 60, 1, -30i32 as u32, 1, 10, 1])).with("irot", &[2])),
    ] {
        let rest = [
            other.clone(),
            primary,
            other.clone().referring("thmb", 6),
            other.clone().auxiliary("urn:com:apple:photo:2020:aux:hdrgainmap", 6),
            other.clone().auxiliary("urn:mpeg:hevc:2015:auxid:2", 6),
            Item { kind: "Exif", bytes: exif.clone(), properties: vec![], is_hidden: true, ..other.clone() }
                .referring("cdsc", 6),
        ];
        studio.write(name, build(&[&tiles[..], &rest[..]].concat(), 6));
    }
    studio.write("p3.heic", build(&[Item::flat(studio, "0xc86432").with("colr", &nclx(12, 13))], 1));
}

fn check_photos(folder: &Path) {
    let open = |name| decode(&std::fs::read(folder.join(name)).unwrap());
    for (name, [width, height], corners) in [
        ("turned.heic", [100, 120], [BLUE, RED, GREY, GREEN]),
        ("mirrored.heic", [100, 120], [GREY, GREEN, BLUE, RED]),
        ("cropped.heic", [40, 60], [BLUE, BLUE, RED, RED]),
    ] {
        let image = open(name);
        assert_eq!(image.size(), size(width, height), "{name}");
        let found = [(0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1)].map(|(x, y)| image.pixel(x, y));
        assert_near(found.as_flattened(), corners.as_flattened(), 3, name);
    }
    let cropped = open("cropped.heic");
    assert_near(&[cropped.pixel(9, 25), cropped.pixel(9, 26)].concat(), &[BLUE, RED].concat(), 3, "the seam");
    assert_near(&open("p3.heic").pixel(9, 9), &[215, 93, 31, 255], 3, "Display P3");
}

#[test]
fn a_phones_photo_is_whole_and_upright_with_either_program() {
    #[cfg(unix)]
    if let Some(folder) = again::folder() {
        return check_photos(&folder);
    }
    let studio = Studio::new();
    write_photos(&studio);
    #[cfg(unix)]
    for program in ["ffmpeg", "heif-convert"] {
        again::with_programs(&studio, &[program]);
        std::fs::remove_dir_all(studio.path("bin")).unwrap();
    }
    #[cfg(not(unix))]
    check_photos(&studio.path(""));
}

#[cfg(unix)]
#[test]
fn with_neither_program_the_error_says_what_to_install() {
    let Some(folder) = again::folder() else {
        let studio = Studio::new();
        studio.write("a.heic", build(&[Item::flat(&studio, "red")], 1));
        return again::with_programs(&studio, &[]);
    };
    let file = std::fs::read(folder.join("a.heic")).unwrap();
    assert_eq!(probe_still("a.heic", &file).unwrap().size, size(64, 64));
    assert_says(decode_still("a.heic", &file, &Cancel::default()), "apt install libheif-examples");
}

#[test]
fn alpha_depth_and_odd_sizes_survive() {
    let studio = Studio::new();
    let picture = Image::from_fn(size(75, 41), |x, y| [200, 100, y as u8 * 2, if x < 40 { 255 } else { 100 }]);
    let mut png = Vec::new();
    lasur_media::encode(&picture, Format::Png, &EncodeOptions::default(), &mut png).unwrap();
    studio.write("a.png", png);
    studio.ffmpeg("-i a.png -pix_fmt rgba64be deep.png");
    for (options, name, depth) in [
        ("a.png", "a.heic", Depth::Eight),
        ("-A a.png", "a.avif", Depth::Eight),
        ("-b 10 deep.png", "deep.heic", Depth::Sixteen),
        ("-A -L -p chroma=444 --matrix_coefficients=0 a.png", "rgb.avif", Depth::Eight),
    ] {
        studio.run("heif-enc", &format!("-q 100 -t 16 -o {name} {options}"));
        let image = decode(&studio.read(name));
        assert_eq!((image.size(), image.depth()), (picture.size(), depth), "{name}");
        for (x, y) in [(0, 0), (39, 20), (40, 20), (74, 40)] {
            assert_near(&image.pixel(x, y), &picture.pixel(x, y), 4, name);
        }
    }
}

#[test]
fn hdr_is_tone_mapped() {
    let studio = Studio::new();
    // In PQ this signal is the reference white of 203 nits. Taken for sRGB, it would be a dull grey.
    let white = Item::coded(&studio, "color=0x949494:s=64x64,format=rgb24", "yuv420p10le");
    let image = decode(&build(&[white.with("colr", &nclx(9, 16))], 1));
    assert_eq!(image.depth(), Depth::Sixteen);
    assert!(image.pixel(9, 9)[0] > 180, "{:?}", image.pixel(9, 9));
}

#[test]
fn a_damaged_picture_is_an_error_and_never_a_panic() {
    let studio = Studio::new();
    let tile = Item { is_hidden: true, ..Item::flat(&studio, "red") };
    let with_last = |last: Item, sides| {
        build(&[tile.clone(), tile.clone(), tile.clone(), last, Item::grid(sides, [1, 2, 3, 4])], 5)
    };
    let file = with_last(tile.clone(), [128, 128]);
    assert_says(probe_still("a", &file[..file.len() - 20]), "cut short");
    assert_says(probe_still("a", &with_last(tile.clone(), [65535; 2])), "512 megapixels");
    for broken in
        [with_last(Item { bytes: vec![0; 40], ..tile.clone() }, [128, 128]), with_last(tile.clone(), [300, 128])]
    {
        assert_says(decode_still("a", &broken, &Cancel::default()), "damaged");
    }
    let changed = (0..file.len()).flat_map(|at| [0, 0xff].map(|byte| [&file[..at], &[byte], &file[at + 1..]].concat()));
    assert!(changed.filter(|file| probe_still("a", file).is_err()).count() > 50);
}

#[test]
fn an_animated_avif_is_a_clip() {
    let studio = Studio::new();
    let alpha = "-f lavfi -i nullsrc=s=64x48:r=10:d=0.5,format=gray,geq=100 -map 0 -map 1";
    let clip = studio.make("a.avif", &format!("{} {alpha} -c:v libaom-av1 -cpu-used 8", moving("10", 0.5)));
    assert_eq!(sniff(&studio.read("a.avif")), Some(Kind::Clip));
    assert_eq!((clip.video().unwrap().frames, &clip.info().warnings[..]), (Some(5), &[][..]));
    assert_eq!(frames(&clip, &whole(&clip)).len(), 5);
    assert_near(&sample(&first_yuv(&clip, &whole(&clip)), 9, 9)[3..], &[100], 1, "alpha");
}
