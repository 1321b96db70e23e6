//! Bad files give an error that names the cause.

use jpeg_encoder::ColorType;
use lasur_graph::{Depth, Image};
use lasur_media::{AnimationDecoder, Format, decode, probe};
use moxcms::ColorProfile;

use crate::make::{self, Metadata, Tiff};
use crate::{RED, fixture, noise, size};

fn message(file: &[u8]) -> String {
    decode(file).unwrap_err().to_string()
}

fn files_of_every_kind() -> Vec<Vec<u8>> {
    let [shallow, deep] = [Depth::Eight, Depth::Sixteen].map(|depth| noise(size(19, 17), depth, false));
    let (p3, inks, exif) =
        (ColorProfile::new_display_p3().encode().unwrap(), make::neutral_ink_profile(), make::exif(6));
    let metadata = Metadata { icc: Some(&p3), exif: Some(&exif) };
    let mut files = vec![
        make::encoded(&shallow, Format::Jpeg, None),
        make::encoded(&shallow, Format::WebP, None),
        make::encoded(&deep, Format::Png, None),
        make::encoded(&deep, Format::Tiff, None),
        make::webp(&shallow, metadata),
        make::jpeg(shallow.bytes(), [19, 17], ColorType::Rgba, metadata),
        make::jpeg(&[9; 4], [1, 1], ColorType::CmykAsYcck, Metadata { icc: Some(&inks), exif: None }),
        make::png(&shallow, &[&make::png_chunk(b"cICP", &[9, 16, 0, 1]), &make::png_chunk(b"eXIf", &exif)]),
        make::bmp([3, 2], &[7; 24], None),
        make::gif([7, 6], [2, 1, 3, 3]),
        Tiff { size: [2, 1], photometric: 2, bits: &[8; 3], planes: &[&[1, 2][..]; 3], ..Tiff::default() }.file(),
    ];
    let names = "progressive.jpg lzw.tif jpeg.tif palette.tif fax.tif palette.bmp one-bit.bmp animated.gif animated.webp \
                 animated.png poster.png inset.webp";
    files.extend(names.split(' ').map(fixture));
    files
}

#[test]
fn a_cut_file_is_refused_unless_its_picture_is_whole() {
    for (index, file) in files_of_every_kind().iter().enumerate() {
        let (whole, format) = (decode(file).unwrap(), probe(file).unwrap().format);
        for length in (12..file.len()).rev().step_by(3) {
            match decode(&file[..length]) {
                Ok(image) => assert_eq!(image, whole, "file {index}, cut to {length} of {}", file.len()),
                Err(error) => {
                    assert!(error.to_string().starts_with(&format!("cannot read this {format}: ")), "{error}")
                }
            }
        }
    }
}

#[test]
fn half_a_file_is_called_cut_short() {
    let image = noise(size(64, 64), Depth::Eight, true);
    for format in [Format::Png, Format::Jpeg, Format::WebP, Format::Tiff] {
        let file = make::encoded(&image, format, None);
        assert_eq!(message(&file[..file.len() / 2]), format!("cannot read this {format}: the file is cut short"));
    }
}

/// Lets damage to a PNG get past its chunks' checksums.
fn mend_checksums(file: &mut [u8]) -> Option<()> {
    let mut rest = file.starts_with(b"\x89PNG").then_some(file)?.get_mut(8..)?;
    loop {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let (chunk, after) = rest.split_at_mut_checked(length + 12)?;
        let checksum = zlib_rs::crc32::crc32(0, &chunk[4..length + 8]);
        chunk[length + 8..].copy_from_slice(&checksum.to_be_bytes());
        rest = after;
    }
}

#[test]
fn damage_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for file in files_of_every_kind() {
        for _ in 0..200 {
            let mut damaged = file.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..file.len());
                damaged[at] = [0, 1, 255, random.u8(..), file[at] ^ 1 << random.u8(..8)][random.usize(..5)];
            }
            mend_checksums(&mut damaged);
            if random.u8(..8) == 0 {
                damaged.truncate(random.usize(..file.len()));
            }
            let info = probe(&damaged);
            if let Ok(frames) = AnimationDecoder::new(damaged.as_slice().into()) {
                let size = frames.info().size;
                assert!(frames.flatten().all(|frame| frame.size() == size));
            }
            if let Ok(image) = decode(&damaged) {
                assert_eq!(info.map(|info| (info.size, info.depth)).unwrap(), (image.size(), image.depth()));
            }
        }
    }
}

#[test]
fn a_tiny_file_cannot_claim_a_huge_picture() {
    let dot = Image::from_fn(size(1, 1), |_, _| RED);
    for (side, cause) in
        [(20_000_u16, "it claims a picture of 20000x20000"), (60_000, "past the limit of 512 megapixels")]
    {
        let mut png = make::png(&dot, &[]);
        let sides = [u32::from(side).to_be_bytes(); 2];
        png.splice(8..33, make::png_chunk(b"IHDR", &[sides.as_flattened(), &[8, 2, 0, 0, 0]].concat()));
        let mut jpeg = make::encoded(&dot, Format::Jpeg, None);
        let frame = jpeg.windows(2).position(|bytes| bytes == [0xff, 0xc0]).unwrap();
        jpeg[frame + 5..][..4].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
        let tiff = Tiff { size: [side.into(); 2], photometric: 1, bits: &[8], planes: &[&[0]], ..Tiff::default() };
        for file in
            [png, jpeg, tiff.file(), make::gif([side; 2], [0, 0, 1, 1]), make::bmp([side.into(); 2], &[0; 4], None)]
        {
            assert!(message(&file).contains(cause), "{}", message(&file));
            assert!(probe(&file).is_err());
        }
    }
    let mut webp = make::encoded(&dot, Format::WebP, Some(100));
    webp[21..24].fill(0xff);
    webp[24] |= 0x0f;
    assert!(message(&webp).contains("it claims a picture of 16384x16384"), "{}", message(&webp));
}

#[test]
fn other_kinds_of_file_are_named() {
    for (file, kind) in [
        (&b"\0\0\0\x1cftypavif"[..], "an AVIF image"),
        (b"\0\0\0\x18ftypheic", "a HEIC image"),
        (b"\0\0\0\x18ftypisom", "an MP4 or QuickTime video"),
        (b"%PDF-1.7", "a PDF document"),
        (b"\xef\xbb\xbf<?xml version='1.0'?>\r\n<SVG/>", "an SVG drawing"),
        (b"<!DOCTYPE html><svg/>", "an HTML page"),
    ] {
        assert_eq!(message(file), format!("this looks like {kind}; PNG, JPEG, WebP, GIF, TIFF and BMP are read"));
    }
    assert!(message(b"BMW is a maker of cars").starts_with("this is not an image of a known kind"));
    assert_eq!(message(b""), "the file is empty");
}
