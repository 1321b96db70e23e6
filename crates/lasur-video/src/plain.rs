//! Y4M and raw RGBA, which are frames of one size and little else. They need no ffmpeg.

use std::io::{self, BufRead};

use lasur_css::Fraction;
use lasur_graph::{Size, YuvFormat};

use crate::error::{CUT_SHORT, Fault};
use crate::orientation::Orientation;
use crate::pixels::{Pixels, sampling, untagged_matrix};
use crate::probe::{Picture, Timing};
use crate::time::parse_ratio;

pub(crate) const Y4M_FRAME: &[u8] = b"FRAME\n";

/// Where the frames lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plain {
    pub header: u64,
    /// What comes before each frame.
    pub marker: &'static [u8],
    /// The bytes in a frame.
    pub frame: u64,
}

impl Plain {
    pub fn stride(self) -> u64 {
        self.marker.len() as u64 + self.frame
    }

    /// The frames in a file of this length.
    pub fn count(self, length: u64) -> Result<u64, Fault> {
        let body = length.saturating_sub(self.header);
        match (body / self.stride(), body % self.stride()) {
            (0, 0) => Err(Fault::new("it has no frames")),
            (count, 0) => Ok(count),
            (count, rest) => {
                Err(Fault::new(format!("{CUT_SHORT}: frame {count} has {rest} of its {} bytes", self.stride())))
            }
        }
    }

    /// Reads the next frame, if there is one.
    pub fn read(self, input: &mut impl BufRead, into: &mut [u8]) -> Result<bool, Fault> {
        if input.fill_buf()?.is_empty() {
            return Ok(false);
        }
        let marker = &mut [0; Y4M_FRAME.len()][..self.marker.len()];
        input.read_exact(marker)?;
        if marker != self.marker {
            return Err(Fault::new("it is damaged (a frame does not start with a plain FRAME line)"));
        }
        input.read_exact(into)?;
        Ok(true)
    }
}

fn picture(size: Size, pixel_format: &str, rate: Fraction) -> Picture {
    Picture {
        index: 0,
        codec: "rawvideo".into(),
        stored: size,
        aspect: 1.into(),
        orientation: Orientation::default(),
        pixel_format: pixel_format.into(),
        pixels: Pixels::nearest(pixel_format),
        is_interlaced: false,
        decoder: None,
        alpha_index: None,
        timing: Timing::constant(rate),
        starts_anywhere: false,
    }
}

pub(crate) fn describe_raw(size: Size, rate: Fraction) -> (Picture, Plain) {
    (picture(size, "rgba", rate), Plain { header: 0, marker: b"", frame: size.pixels() as u64 * 4 })
}

pub(crate) fn describe_y4m(head: &[u8]) -> Result<(Picture, Plain), Fault> {
    let end = head.iter().position(|&byte| byte == b'\n').ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?;
    let header = String::from_utf8_lossy(&head[..end]);
    let field = |key: &str| header.split(' ').skip(1).find_map(|field| field.strip_prefix(key));
    let side = |key| field(key).and_then(|side| side.parse().ok()).ok_or(Fault::new("its header gives no size"));
    let size = Size::new(side("W")?, side("H")?)?;
    let colour = field("C").unwrap_or("420");
    let pixel_format = match colour.split_at_checked(3) {
        Some(("420", "jpeg" | "mpeg2" | "paldv")) => "yuv420p".into(),
        Some(("444", "alpha")) => "yuva444p".into(),
        Some((sampling @ ("420" | "422" | "444" | "411"), "")) => format!("yuv{sampling}p"),
        Some((sampling @ ("420" | "422" | "444"), depth @ ("p9" | "p10" | "p12" | "p14" | "p16"))) => {
            format!("yuv{sampling}{depth}le")
        }
        Some(("mon", "o")) => "gray".into(),
        Some(("mon", "o9" | "o10" | "o12" | "o16")) => format!("gray{}le", &colour[4..]),
        _ => return Err(Fault::new(format!("its header names an unknown pixel format, `{colour}`"))),
    };
    let mut picture = picture(size, &pixel_format, field("F").and_then(parse_ratio).unwrap_or(25.into()));
    picture.aspect = field("A").and_then(parse_ratio).unwrap_or(1.into());
    picture.is_interlaced = matches!(field("I"), Some("t" | "b"));
    let frame = match &mut picture.pixels {
        Pixels::Yuv(format) => {
            format.full_range = field("XCOLORRANGE=") == Some("FULL");
            format.matrix = untagged_matrix(size.sides());
            let quarters = 2 * size.width().div_ceil(4) as usize * size.height() as usize;
            if colour == "411" { size.pixels() + quarters } else { format.bytes(size) }
        }
        grey => size.pixels() * grey.depth().words(),
    };
    Ok((picture, Plain { header: end as u64 + 1, marker: Y4M_FRAME, frame: frame as u64 }))
}

pub(crate) fn y4m_header(size: Size, format: YuvFormat, fps: Fraction) -> String {
    let [width, height] = size.sides();
    let (above, below, sampling) = (fps.numer(), fps.denom(), sampling(format.chroma));
    format!("YUV4MPEG2 W{width} H{height} F{above}:{below} Ip A1:1 C{sampling}jpeg XCOLORRANGE=LIMITED\n")
}
