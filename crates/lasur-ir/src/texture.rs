//! How a texture is stored and sampled.

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The edge's texels.
    Clamp,
    /// The texture again.
    Repeat,
    /// The texture, reflected each time.
    Mirror,
}

/// How to read between two texels, or between two mipmap levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// The closer one.
    Nearest,
    /// Both, weighted.
    Linear,
}

/// A sampler's filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    /// Within a level.
    pub texels: Interpolation,
    /// Between levels, or `None` for a texture without mipmaps.
    pub levels: Option<Interpolation>,
}

impl Filter {
    /// The closest texel.
    pub const NEAREST: Self = Self { texels: Interpolation::Nearest, levels: None };
    /// Bilinear.
    pub const LINEAR: Self = Self { texels: Interpolation::Linear, levels: None };
    /// Trilinear.
    pub const MIPMAP: Self = Self { texels: Interpolation::Linear, levels: Some(Interpolation::Linear) };
}
