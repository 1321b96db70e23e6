//! A video frame as it enters and leaves the engine: planes of luma, chroma and perhaps alpha.

use std::fmt;
use std::ops::Range;

use lasur_ir::Depth;

use crate::{Size, Transfer, Words};

/// How many pixels share a chroma sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Chroma {
    /// 4:2:0: two across and two down.
    Quarter,
    /// 4:2:2: two across.
    Half,
    /// 4:4:4: none.
    Full,
}

impl Chroma {
    /// The pixels to a sample, across and down.
    pub fn steps(self) -> [usize; 2] {
        match self {
            Self::Quarter => [2, 2],
            Self::Half => [2, 1],
            Self::Full => [1, 1],
        }
    }
}

/// The weights of red, green and blue in luma.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum YuvMatrix {
    /// Standard definition and JPEG.
    Bt601,
    /// High definition.
    Bt709,
    /// Ultra-high definition, with luminance that is not constant.
    Bt2020,
}

/// What red, green and blue are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primaries {
    /// Those of sRGB and BT.709. Those of standard definition count as these.
    Srgb,
    /// Display P3.
    P3,
    /// BT.2020 and BT.2100.
    Bt2020,
}

/// What the samples of a [`Yuv`] are and mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct YuvFormat {
    /// The chroma planes' size.
    pub chroma: Chroma,
    /// From 8 to 16. Above 8, a sample is the low bits of a little-endian `u16`.
    pub bits: u8,
    /// Whether a fourth plane holds straight alpha, which always has full range.
    pub alpha: bool,
    /// How colour became luma and chroma.
    pub matrix: YuvMatrix,
    /// Whether black and white are the least and greatest samples, and not 16 and 235 of 255.
    pub full_range: bool,
    /// The colour's primaries.
    pub primaries: Primaries,
    /// The colour's curve.
    pub transfer: Transfer,
}

impl YuvFormat {
    /// What every player shows: 8-bit 4:2:0 in BT.709, with limited range.
    pub const BT709: Self = Self {
        chroma: Chroma::Quarter,
        bits: 8,
        alpha: false,
        matrix: YuvMatrix::Bt709,
        full_range: false,
        primaries: Primaries::Srgb,
        transfer: Transfer::Srgb,
    };

    /// The depth that holds its samples.
    pub fn depth(self) -> Depth {
        if self.bits > 8 { Depth::Sixteen } else { Depth::Eight }
    }

    /// The greatest sample.
    pub fn full(self) -> u32 {
        (1 << self.bits) - 1
    }

    /// The samples across and down in a plane: 0 is luma, 1 and 2 are chroma, and 3 is alpha.
    #[inline]
    pub fn plane_sides(self, size: Size, plane: usize) -> [usize; 2] {
        let (width, height) = (size.width() as usize, size.height() as usize);
        match (plane, self.chroma) {
            (1 | 2, Chroma::Quarter) => [width.div_ceil(2), height.div_ceil(2)],
            (1 | 2, Chroma::Half) => [width.div_ceil(2), height],
            (3, _) if !self.alpha => [0; 2],
            _ => [width, height],
        }
    }

    /// Where a plane lies among a frame's bytes.
    #[inline]
    pub fn plane_bytes(self, size: Size, plane: usize) -> Range<usize> {
        let length = |plane| self.plane_sides(size, plane).iter().product::<usize>() * self.depth().words();
        let start = (0..plane).map(length).sum();
        start..start + length(plane)
    }

    /// The bytes in a frame.
    pub fn bytes(self, size: Size) -> usize {
        self.plane_bytes(size, 3).end
    }
}

/// Planes one after another, each top row first and with no gap between rows. This is ffmpeg's raw video.
#[derive(Clone)]
pub struct Yuv {
    size: Size,
    format: YuvFormat,
    words: Words,
}

impl Yuv {
    /// A frame of zeros. Its memory is not touched until it is written.
    pub fn new(size: Size, format: YuvFormat) -> Self {
        Self { size, format, words: Words::apart(format.bytes(size).div_ceil(4)) }
    }

    /// Its width and height, which may be odd.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What its samples are and mean.
    pub fn format(&self) -> YuvFormat {
        self.format
    }

    /// Its planes.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.format.bytes(self.size)]
    }

    /// Its planes, to write.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.format.bytes(self.size)]
    }
}

impl fmt::Debug for Yuv {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Yuv({}, {:?})", self.size, self.format)
    }
}
