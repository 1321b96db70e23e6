//! ffmpeg's pixel formats, and the nearest of ours.

use lasur_graph::{Chroma, Depth, YuvFormat, YuvMatrix};

/// How a frame's bytes lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pixels {
    Yuv(YuvFormat),
    /// Always with a place for alpha, which is full unless `alpha`.
    Rgba {
        bits: u8,
        alpha: bool,
    },
}

/// Formats whose names do not follow the pattern of `yuv420p10le`.
const PACKED: &[(&[&str], Chroma, u8)] = &[
    (&["nv12", "nv21"], Chroma::Quarter, 8),
    (&["p010"], Chroma::Quarter, 10),
    (&["p01"], Chroma::Quarter, 16),
    (&["nv16", "yuyv422", "uyvy422", "yvyu422", "uyyvyy411"], Chroma::Half, 8),
    (&["nv20", "p210", "y210"], Chroma::Half, 10),
    (&["p21", "y21"], Chroma::Half, 16),
    (&["nv24", "nv42", "vuy", "uyva", "vyu444"], Chroma::Full, 8),
    (&["p41", "xv", "v30x", "ayuv"], Chroma::Full, 16),
];

impl Pixels {
    /// The nearest that loses nothing. YUV is BT.709 until somebody knows better.
    pub fn nearest(name: &str) -> Self {
        let is_wide = name.ends_with("le") || name.ends_with("be");
        let stem = if is_wide { &name[..name.len() - 2] } else { name };
        let alpha = ["yuva", "vuya", "uyva", "ayuv", "rgba", "bgra", "argb", "abgr", "gbrap", "ya", "pal8"];
        let alpha = alpha.iter().any(|start| name.starts_with(start));
        let yuv = |chroma, bits| {
            Self::Yuv(YuvFormat { chroma, bits, alpha, full_range: name.starts_with("yuvj"), ..YuvFormat::BT709 })
        };
        if let Some((sampling, bits)) = stem.strip_prefix("yuv").and_then(|rest| rest.split_once('p')) {
            let chroma = match sampling.trim_start_matches(['a', 'j']) {
                "420" | "410" => Chroma::Quarter,
                "422" | "411" => Chroma::Half,
                _ => Chroma::Full,
            };
            return yuv(chroma, bits.parse().unwrap_or(if is_wide { 16 } else { 8 }).clamp(8, 16));
        }
        match PACKED.iter().find(|(starts, ..)| starts.iter().any(|start| name.starts_with(start))) {
            Some(&(_, chroma, bits)) => yuv(chroma, bits),
            None => {
                let is_deep = is_wide && !["444", "555", "565"].iter().any(|end| stem.ends_with(end));
                Self::Rgba { bits: if is_deep { 16 } else { 8 }, alpha }
            }
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Rgba { bits: 8, .. } => "rgba".into(),
            Self::Rgba { .. } => "rgba64le".into(),
            Self::Yuv(format) => {
                let depth = if format.bits > 8 { format!("{}le", format.bits) } else { String::new() };
                format!("yuv{}{}p{depth}", if format.alpha { "a" } else { "" }, sampling(format.chroma))
            }
        }
    }

    pub fn bits(self) -> u8 {
        match self {
            Self::Yuv(YuvFormat { bits, .. }) | Self::Rgba { bits, .. } => bits,
        }
    }

    pub fn depth(self) -> Depth {
        if self.bits() > 8 { Depth::Sixteen } else { Depth::Eight }
    }

    pub fn has_alpha(self) -> bool {
        match self {
            Self::Yuv(YuvFormat { alpha, .. }) | Self::Rgba { alpha, .. } => alpha,
        }
    }
}

pub(crate) fn sampling(chroma: Chroma) -> &'static str {
    match chroma {
        Chroma::Quarter => "420",
        Chroma::Half => "422",
        Chroma::Full => "444",
    }
}

/// The rule of players for YUV that does not say: BT.601 at standard definition, and BT.709 above it.
pub(crate) fn untagged_matrix([width, height]: [u32; 2]) -> YuvMatrix {
    if width < 1280 && height <= 576 { YuvMatrix::Bt601 } else { YuvMatrix::Bt709 }
}
