//! Tells what a file is from its first bytes.

use crate::{Error, InputFormat};

/// Enough of a file to tell its kind.
pub(crate) const HEAD_BYTES: usize = 1024;

/// Kinds that are not read: an offset, the bytes there, and what to call it. The first match counts.
const OTHER_KINDS: &[(usize, &[u8], &str)] = &[
    (4, b"ftypavi", "an AVIF image"),
    (4, b"ftyphei", "a HEIC image"),
    (4, b"ftyphev", "a HEIC image"),
    (4, b"ftypmif1", "a HEIF image"),
    (4, b"ftypmsf1", "a HEIF image"),
    (4, b"ftypcrx", "a camera's raw file"),
    (4, b"ftypM4A", "a sound file"),
    (4, b"ftyp", "an MP4 or QuickTime video"),
    (4, b"moov", "a QuickTime video"),
    (4, b"mdat", "a QuickTime video"),
    (0, b"\x1a\x45\xdf\xa3", "a WebM or Matroska video"),
    (8, b"AVI ", "an AVI video"),
    (0, b"OggS", "an Ogg video or sound file"),
    (0, b"\xff\x0a", "a JPEG XL image"),
    (4, b"JXL \r\n", "a JPEG XL image"),
    (4, b"jP  \r\n", "a JPEG 2000 image"),
    (0, b"\xff\x4f\xff\x51", "a JPEG 2000 image"),
    (0, b"%PDF-", "a PDF document"),
    (0, b"%!PS", "a PostScript document"),
    (0, b"8BPS", "a Photoshop document"),
    (0, b"\x76\x2f\x31\x01", "an OpenEXR image"),
    (0, b"#?RADIANCE", "a Radiance HDR image"),
    (0, b"qoif", "a QOI image"),
    (0, b"DDS ", "a DDS texture"),
    (0, b"\xabKTX", "a KTX texture"),
    (0, b"\0\0\x01\0", "a Windows icon"),
    (0, b"P5\n", "a Netpbm image"),
    (0, b"P6\n", "a Netpbm image"),
    (0, b"PK\x03\x04", "a ZIP archive"),
    (0, b"\x1f\x8b", "a gzip archive"),
    (0, b"version https://git-lfs", "a Git LFS pointer, whose file was not fetched"),
    (0, b"data:image/", "a data URL"),
];

/// Markup is known by a tag near its start, in any letter case.
const TAGS: &[(&str, &str)] =
    &[("<!doctype html", "an HTML page"), ("<html", "an HTML page"), ("<svg", "an SVG drawing")];

pub(crate) fn sniff(file: &[u8]) -> Result<InputFormat, Error> {
    Ok(match file {
        [] => return Err(Error::Empty),
        [0x89, b'P', b'N', b'G', ..] => InputFormat::Png,
        [0xff, 0xd8, 0xff, ..] => InputFormat::Jpeg,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => InputFormat::WebP,
        [b'G', b'I', b'F', b'8', ..] => InputFormat::Gif,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => InputFormat::Tiff,
        // Text may start with these two letters too, but it has no zeros where the header's length is.
        [b'B', b'M', ..] if file.get(15..18).is_none_or(|high| high == [0; 3]) => InputFormat::Bmp,
        _ => return Err(other_kind(file).map_or(Error::Unknown, Error::Unsupported)),
    })
}

fn other_kind(file: &[u8]) -> Option<&'static str> {
    let by_magic =
        OTHER_KINDS.iter().find(|(at, magic, _)| file.get(*at..).is_some_and(|rest| rest.starts_with(magic)));
    by_magic.map(|kind| kind.2).or_else(|| {
        let start = String::from_utf8_lossy(&file[..file.len().min(HEAD_BYTES)]).to_ascii_lowercase();
        TAGS.iter().find(|(tag, _)| start.contains(tag)).map(|kind| kind.1)
    })
}
