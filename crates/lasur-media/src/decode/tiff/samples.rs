//! Turns the many layouts of TIFF samples into pixels.

use lasur_graph::Image;
use rayon::prelude::*;

use crate::sample::{Sample, unpremultiply};

/// What the colour samples of a pixel stand for.
#[derive(PartialEq)]
pub(super) enum Colours {
    Grey,
    WhiteIsZero,
    /// All the reds, then the greens, then the blues.
    Palette(Vec<u16>),
    Rgb,
    YCbCr,
    Cmyk,
}

impl Colours {
    pub fn channels(&self) -> usize {
        match self {
            Self::Grey | Self::WhiteIsZero | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr => 3,
            Self::Cmyk => 4,
        }
    }
}

/// How decompressed samples lie in memory.
pub(super) struct Samples {
    pub colours: Colours,
    /// Whether the sample after the colours is alpha.
    pub has_alpha: bool,
    pub is_premultiplied: bool,
    /// 1, 2, 4, 8 or 16; or 32 for floats.
    pub bits: usize,
    /// Samples of a pixel that lie side by side: all of them, or 1 if each has its own plane.
    pub interleaved: usize,
    pub row_bytes: usize,
    /// 0 if there is one plane.
    pub plane_bytes: usize,
}

impl Samples {
    fn max(&self) -> u32 {
        (1 << self.bits.min(16)) - 1
    }

    /// A sample, out of [`Self::max`].
    fn get(&self, data: &[u8], x: usize, y: usize, channel: usize) -> u32 {
        let row = &data[channel * self.plane_bytes + y * self.row_bytes..];
        let index = x * self.interleaved + if self.plane_bytes == 0 { channel } else { 0 };
        match self.bits {
            8 => row[index].into(),
            16 => u16::from_ne_bytes(row.as_chunks().0[index]).into(),
            32 => (f32::from_ne_bytes(row.as_chunks().0[index]).clamp(0.0, 1.0) * 65535.0 + 0.5) as u32,
            bits => u32::from(row[index * bits / 8]) >> (8 - bits - index * bits % 8) & self.max(),
        }
    }

    /// Three colour channels and black ink, if there is any; and alpha.
    fn pixel<S: Sample>(&self, data: &[u8], x: usize, y: usize) -> ([S; 4], S) {
        let raw = |channel| self.get(data, x, y, channel);
        let scaled = |channel| S::from_ratio(raw(channel), self.max()).get();
        let alpha = if self.has_alpha { scaled(self.colours.channels()) } else { S::MAX };
        let channels = match &self.colours {
            Colours::Grey => [scaled(0); 4],
            Colours::WhiteIsZero => [S::MAX - scaled(0); 4],
            Colours::Palette(map) => [0, 1, 2, 2]
                .map(|channel| S::from_ratio(map[(channel << self.bits) + raw(0) as usize].into(), 0xffff).get()),
            Colours::Rgb => [scaled(0), scaled(1), scaled(2), 0],
            Colours::YCbCr => {
                let [luma, blue, red] = [0, 1, 2].map(|channel| scaled(channel) as f32);
                let [blue, red] = [blue, red].map(|difference| difference - S::MAX.div_ceil(2) as f32);
                [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue, 0.0]
                    .map(|offset| ((luma + offset + 0.5) as u32).min(S::MAX))
            }
            Colours::Cmyk => [0, 1, 2, 3].map(scaled),
        };
        let straight =
            |value| if self.is_premultiplied { unpremultiply([value, 0, 0, alpha], S::MAX)[0] } else { S::new(value) };
        (channels.map(straight), S::new(alpha))
    }
}

/// Fills the picture. CMYK has black in alpha's place.
pub(super) fn unpack<S: Sample>(samples: &Samples, data: &[u8], image: &mut Image) {
    for_each_pixel(image, |pixel: &mut [S; 4], x, y| {
        let (channels, alpha) = samples.pixel(data, x, y);
        *pixel = channels;
        if samples.colours != Colours::Cmyk {
            pixel[3] = alpha;
        }
    });
}

/// Sets only alpha, which in CMYK has no room until the inks are converted.
pub(super) fn unpack_alpha<S: Sample>(samples: &Samples, data: &[u8], image: &mut Image) {
    for_each_pixel(image, |pixel: &mut [S; 4], x, y| pixel[3] = samples.pixel(data, x, y).1);
}

fn for_each_pixel<S: Sample>(image: &mut Image, work: impl Fn(&mut [S; 4], usize, usize) + Sync) {
    let width = image.size().width() as usize;
    S::pixels_mut(image).par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        row.iter_mut().enumerate().for_each(|(x, pixel)| work(pixel, x, y));
    });
}
