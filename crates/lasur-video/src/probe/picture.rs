//! What a video stream's frames look like.

use lasur_css::Fraction;
use lasur_graph::{Chroma, Primaries, Size, Transfer, YuvFormat, YuvMatrix};

use super::Timing;
use super::report::Section;
use crate::error::Fault;
use crate::orientation::Orientation;
use crate::pixels::{Pixels, untagged_matrix};
use crate::time::{parse_ratio, steps};

/// A video stream as it is stored.
#[derive(Clone, Debug)]
pub(crate) struct Picture {
    pub index: usize,
    pub codec: String,
    pub stored: Size,
    /// A pixel's width over its height.
    pub aspect: Fraction,
    pub orientation: Orientation,
    /// ffmpeg's name for what the decoder gives.
    pub pixel_format: String,
    pub pixels: Pixels,
    pub is_interlaced: bool,
    /// The decoder to use, where ffmpeg's own choice would lose alpha.
    pub decoder: Option<&'static str>,
    /// A stream of its own that holds the alpha.
    pub alpha_index: Option<usize>,
    pub timing: Timing,
    /// Whether decoding may begin between key frames, as it does in a broadcast.
    pub starts_anywhere: bool,
}

impl Picture {
    pub(super) fn describe(stream: &Section, timing: Timing, warnings: &mut Vec<String>) -> Result<Self, Fault> {
        let codec = stream.text("codec_name");
        if stream.text("pix_fmt").is_empty() {
            let name = if codec.is_empty() { stream.text("codec_tag_string") } else { codec };
            return Err(Fault::new(format!("its video ({name}) is damaged, or this ffmpeg has no decoder for it")));
        }
        // An ffmpeg that reports a container's cropping also does it.
        let side = |keys: [&str; 3]| {
            let [whole, before, after] = keys.map(|key| stream.number::<u32>(key).unwrap_or(0));
            whole.saturating_sub(before).saturating_sub(after)
        };
        let stored =
            Size::new(side(["width", "crop_left", "crop_right"]), side(["height", "crop_top", "crop_bottom"]))?;
        let decoder = match (codec, stream.text("tags.alpha_mode")) {
            ("vp8", "1") => Some("libvpx"),
            ("vp9", "1") => Some("libvpx-vp9"),
            _ => None,
        };
        let mut picture = Self {
            index: stream.number("index").unwrap_or_default(),
            codec: codec.into(),
            stored,
            aspect: parse_ratio(stream.text("sample_aspect_ratio")).unwrap_or(1.into()),
            orientation: orientation(stream, warnings),
            pixel_format: stream.text("pix_fmt").into(),
            pixels: pixels(stream, stored, warnings),
            is_interlaced: matches!(stream.text("field_order"), "tt" | "bb" | "tb" | "bt"),
            decoder,
            alpha_index: None,
            timing,
            starts_anywhere: false,
        };
        if decoder.is_some() {
            picture.add_alpha();
        }
        Ok(picture)
    }

    pub(super) fn add_alpha(&mut self) {
        let (Pixels::Yuv(YuvFormat { alpha, .. }) | Pixels::Rgba { alpha, .. }) = &mut self.pixels;
        *alpha = true;
    }

    /// Pixels are made square by changing the width, which stays even unless it comes out whole.
    pub fn upright_size(&self) -> Result<Size, Fault> {
        let exact = self.aspect * i128::from(self.stored.width());
        let width = if exact.is_integer() { exact.to_integer() } else { steps(exact / 2, 1).max(1) * 2 };
        let [width, height] = self.orientation.turn([width.try_into().unwrap_or(u32::MAX), self.stored.height()]);
        Ok(Size::new(width, height)?)
    }
}

fn orientation(stream: &Section, warnings: &mut Vec<String>) -> Orientation {
    // Three rows of three numbers, each row after a label that ends with a colon.
    let words = stream.text("displaymatrix").split("\\n").flat_map(str::split_whitespace);
    let numbers: Vec<i32> = words.filter_map(|word| word.parse().ok()).collect();
    let [a, b, _, c, d, ..] = numbers[..] else { return Orientation::default() };
    if let Some(angle) = stream.number::<i32>("rotation").filter(|angle| (2..89).contains(&angle.rem_euclid(90))) {
        warnings.push(format!("its rotation of {angle} degrees is rounded to a quarter turn"));
    }
    Orientation::from_matrix([a, b, c, d])
}

fn pixels(stream: &Section, size: Size, warnings: &mut Vec<String>) -> Pixels {
    let mut instead = |what: &str, name: &str| {
        if !matches!(name, "" | "reserved") {
            warnings.push(format!("its colour {what}, {name}, is not known, so the colours may be off"));
        }
    };
    let transfer = match stream.text("color_transfer") {
        "smpte2084" => Transfer::Pq { peak: peak(stream) },
        "arib-std-b67" => Transfer::Hlg,
        "bt709" | "smpte170m" | "smpte240m" | "bt470m" | "bt470bg" | "bt1361e" | "bt2020-10" | "bt2020-12"
        | "iec61966-2-1" | "iec61966-2-4" => Transfer::Srgb,
        other => {
            instead("curve", other);
            Transfer::Srgb
        }
    };
    let is_hdr = transfer != Transfer::Srgb;
    let matrix = match stream.text("color_space") {
        "bt709" | "smpte240m" | "gbr" => YuvMatrix::Bt709,
        "bt470bg" | "smpte170m" | "fcc" => YuvMatrix::Bt601,
        "bt2020nc" => YuvMatrix::Bt2020,
        other => {
            instead("matrix", other);
            let is_wide = is_hdr || stream.text("color_primaries") == "bt2020";
            if is_wide { YuvMatrix::Bt2020 } else { untagged_matrix(size.sides()) }
        }
    };
    let primaries = match stream.text("color_primaries") {
        "bt2020" => Primaries::Bt2020,
        "smpte431" | "smpte432" => Primaries::P3,
        "bt709" | "bt470m" | "bt470bg" | "smpte170m" | "smpte240m" | "jedec-p22" | "ebu3213" => Primaries::Srgb,
        other => {
            instead("gamut", other);
            if is_hdr { Primaries::Bt2020 } else { Primaries::Srgb }
        }
    };
    match Pixels::nearest(stream.text("pix_fmt")) {
        Pixels::Yuv(format) => {
            let full_range = format.full_range || stream.text("color_range") == "pc";
            Pixels::Yuv(YuvFormat { matrix, full_range, primaries, transfer, ..format })
        }
        // An image can only be sRGB, so other RGB travels as YUV, which says what it is.
        Pixels::Rgba { alpha, .. } if is_hdr || primaries != Primaries::Srgb => {
            Pixels::Yuv(YuvFormat { chroma: Chroma::Full, bits: 16, alpha, primaries, transfer, ..YuvFormat::BT709 })
        }
        rgba => rgba,
    }
}

/// The brightest level in nits: the content's own, or else that of the display on which it was made.
pub(super) fn peak(side_data: &Section) -> Option<u16> {
    let display = parse_ratio(side_data.text("max_luminance")).and_then(|nits| steps(nits, 1).try_into().ok());
    [side_data.number("max_content"), display].into_iter().flatten().find(|&nits| nits > 0)
}
