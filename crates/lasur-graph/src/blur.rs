//! The shape of a blur, and of other windows.

/// The greatest standard deviation, in pixels. A greater one counts as this.
pub const MAX_DEVIATION: f32 = 20_000.0;

/// What a blur finds beyond its picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// Nothing, so it fades out and spreads, as on a page.
    Transparent,
    /// The pixels at the edge of the picture's box, which it then stays within.
    Repeat,
}

/// What each pixel becomes of those around it. Each has a shape across and one down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    /// Their weighted mean.
    Blur([Boxes; 2]),
    /// The same of alpha alone, with black for a colour.
    AlphaBlur([Boxes; 2]),
    /// The least of each premultiplied channel within these radii.
    Least([u32; 2]),
    /// The greatest.
    Greatest([u32; 2]),
}

impl Window {
    /// How far to each side it reads.
    pub fn reach(self) -> [i32; 2] {
        match self {
            Self::Blur(boxes) | Self::AlphaBlur(boxes) => boxes.map(Boxes::reach),
            Self::Least(radii) | Self::Greatest(radii) => radii,
        }
        .map(u32::cast_signed)
    }
}

/// Three box blurs in a row, which the Filter Effects specification lets stand for a Gaussian along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boxes {
    /// The width of the first two.
    pub width: u32,
}

impl Boxes {
    /// The boxes for a standard deviation in pixels.
    pub fn for_deviation(deviation: f32) -> Self {
        let per_deviation = 0.75 * (2.0 * std::f64::consts::PI).sqrt();
        Self { width: ((f64::from(deviation.min(MAX_DEVIATION)) * per_deviation + 0.5) as u32).max(1) }
    }

    /// The width of the third, which is odd so that the whole is centred.
    pub fn last_width(self) -> u32 {
        self.width | 1
    }

    /// How far to each side a pixel spreads.
    pub fn reach(self) -> u32 {
        (2 * self.width + self.last_width() - 3) / 2
    }
}
