//! Builds small files.

use std::io::Cursor;

use jpeg_encoder::{ColorType, Encoder};
use lasur_graph::Image;
use lasur_media::{AnimationEncoder, EncodeOptions, Format, Plays, Seconds, encode};
use tiff::tags::Tag;

pub fn encoded(image: &Image, format: Format, quality: Option<u8>) -> Vec<u8> {
    let mut file = Vec::new();
    encode(image, format, &EncodeOptions { quality }, &mut file).unwrap();
    file
}

/// EXIF data that holds only an orientation.
pub fn exif(orientation: u8) -> Vec<u8> {
    [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation][..], &[0; 6]].concat()
}

pub fn png_chunk(kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
    let body = [kind, content].concat();
    [&(content.len() as u32).to_be_bytes()[..], &body, &zlib_rs::crc32::crc32(0, &body).to_be_bytes()].concat()
}

/// A PNG with these chunks after its header.
pub fn png(image: &Image, chunks: &[&[u8]]) -> Vec<u8> {
    let mut file = encoded(image, Format::Png, None);
    file.splice(33..33, chunks.concat());
    file
}

pub fn png_profile(icc: &[u8]) -> Vec<u8> {
    let mut room = vec![0; zlib_rs::compress_bound(icc.len())];
    png_chunk(b"iCCP", &[b"name\0\0", &*zlib_rs::compress_slice(&mut room, icc, Default::default()).0].concat())
}

/// What a file says beside its pixels.
#[derive(Clone, Copy, Default)]
pub struct Metadata<'a> {
    pub icc: Option<&'a [u8]>,
    pub exif: Option<&'a [u8]>,
}

pub fn jpeg(samples: &[u8], [width, height]: [u16; 2], channels: ColorType, metadata: Metadata<'_>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 100);
    metadata.icc.inspect(|icc| encoder.add_icc_profile(icc).unwrap());
    metadata.exif.inspect(|exif| encoder.add_exif_metadata(exif).unwrap());
    encoder.encode(samples, width, height, channels).unwrap();
    file
}

pub fn webp(image: &Image, metadata: Metadata<'_>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = image_webp::WebPEncoder::new(&mut file);
    encoder.set_icc_profile(metadata.icc.unwrap_or_default().to_vec());
    encoder.set_exif_metadata(metadata.exif.unwrap_or_default().to_vec());
    encoder.encode(image.bytes(), image.size().width(), image.size().height(), image_webp::ColorType::Rgba8).unwrap();
    file
}

/// An uncompressed TIFF in native byte order, with one strip for each plane.
#[derive(Clone, Copy, Default)]
pub struct Tiff<'a> {
    pub size: [u32; 2],
    pub photometric: u16,
    pub bits: &'a [u16],
    pub planes: &'a [&'a [u8]],
    pub tags: &'a [(Tag, &'a [u16])],
    pub icc: Option<&'a [u8]>,
}

impl Tiff<'_> {
    pub fn file(self) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
        let mut directory = encoder.image_directory().unwrap();
        let offsets: Vec<_> = self.planes.iter().map(|plane| directory.write_data(*plane).unwrap() as u32).collect();
        let lengths: Vec<_> = self.planes.iter().map(|plane| plane.len() as u32).collect();
        let longs = [(Tag::ImageWidth, &self.size[..1]), (Tag::ImageLength, &self.size[1..])];
        for (tag, values) in longs.into_iter().chain([(Tag::StripOffsets, &*offsets), (Tag::StripByteCounts, &lengths)])
        {
            directory.write_tag(tag, values).unwrap();
        }
        let shorts = [
            (Tag::BitsPerSample, self.bits),
            (Tag::SamplesPerPixel, &[self.bits.len() as u16]),
            (Tag::PhotometricInterpretation, &[self.photometric]),
            (Tag::PlanarConfiguration, &[self.planes.len().min(2) as u16]),
        ];
        for &(tag, values) in shorts.iter().chain(self.tags) {
            directory.write_tag(tag, values).unwrap();
        }
        self.icc.inspect(|icc| directory.write_tag(Tag::IccProfile, *icc).unwrap());
        directory.finish().unwrap();
        file.into_inner()
    }
}

/// A GIF whose one frame is red, and lies at a left, top, width and height.
pub fn gif([screen_width, screen_height]: [u16; 2], [left, top, width, height]: [u16; 4]) -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), screen_width, screen_height, &[255, 0, 0]).unwrap();
    let buffer = vec![0; usize::from(width) * usize::from(height)].into();
    encoder.write_frame(&gif::Frame { left, top, width, height, buffer, ..Default::default() }).unwrap();
    encoder.into_inner().unwrap()
}

/// A 24-bit BMP with a version 5 header. `rows` are padded, blue first.
pub fn bmp([width, height]: [i32; 2], rows: &[u8], icc: Option<&[u8]>) -> Vec<u8> {
    let mut header = [0_i32; 31];
    header[..4].copy_from_slice(&[124, width, height, 24 << 16 | 1]);
    if let Some(icc) = icc {
        header[14] = i32::from_be_bytes(*b"MBED");
        header[28..30].copy_from_slice(&[124 + rows.len() as i32, icc.len() as i32]);
    }
    let header = header.map(i32::to_le_bytes);
    [b"BM\0\0\0\0\0\0\0\0\x8a\0\0\0", header.as_flattened(), rows, icc.unwrap_or_default()].concat()
}

/// A profile for a press whose inks are neutral: each takes a quarter of the lightness.
pub fn neutral_ink_profile() -> Vec<u8> {
    let corners = (0..16_u32).flat_map(|inks| [(255 - 255 * inks.count_ones() / 4) as u8, 128, 128]);
    let ramps = |channels| (0..channels).flat_map(|_| 0..=255_u8);
    let identity = [1_u32, 0, 0, 0, 1, 0, 0, 0, 1].map(|weight| (weight << 16).to_be_bytes());
    let mut table = [b"mft1\0\0\0\0\x04\x03\x02\0", identity.as_flattened()].concat();
    table.extend(ramps(4).chain(corners).chain(ramps(3)));
    let mut profile = [0; 128];
    profile[..4].copy_from_slice(&(144 + table.len() as u32).to_be_bytes());
    profile[8..24].copy_from_slice(b"\x02\x10\0\0prtrCMYKLab ");
    profile[36..40].copy_from_slice(b"acsp");
    [&profile[..], b"\0\0\0\x01A2B0\0\0\0\x90", &(table.len() as u32).to_be_bytes(), &table].concat()
}

/// An endless animation of evenly spaced frames, lossless where the format allows.
pub fn animated(frames: &[Image], format: Format, duration: Seconds) -> Vec<u8> {
    let frames: Vec<_> = frames.iter().map(|image| (image.clone(), duration)).collect();
    animated_with(&frames, format, Plays::Forever, Some(100))
}

pub fn animated_with(frames: &[(Image, Seconds)], format: Format, plays: Plays, quality: Option<u8>) -> Vec<u8> {
    let (size, options) = (frames[0].0.size(), EncodeOptions { quality });
    let mut encoder = AnimationEncoder::new(format, size, plays, &options, Vec::new()).unwrap();
    frames.iter().for_each(|(image, duration)| encoder.write(image, *duration).unwrap());
    encoder.finish().unwrap()
}
