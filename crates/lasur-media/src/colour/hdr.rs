//! Brings the high-dynamic-range signals of ITU-R BT.2100 into the range of sRGB.

use libm::{expf, powf};

/// The level of paper white in HDR, in nits (ITU-R BT.2408). It is the unit of linear light here.
const REFERENCE_WHITE: f32 = 203.0;
/// The brightest level in nits of HLG's reference display, and of PQ content that does not state its own.
const USUAL_PEAK: f32 = 1000.0;

#[derive(Clone, Copy)]
pub(super) enum Hdr {
    Pq { peak: f32 },
    Hlg,
}

impl Hdr {
    /// From a transfer code of ITU-T H.273.
    pub fn from_transfer(code: u8, peak: Option<f32>) -> Option<Self> {
        match code {
            16 => Some(Self::Pq { peak: peak.unwrap_or(USUAL_PEAK).clamp(REFERENCE_WHITE, 10_000.0) }),
            18 => Some(Self::Hlg),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pq { .. } => "PQ",
            Self::Hlg => "HLG",
        }
    }

    /// Light on the display for PQ; light in the scene, from 0 to 1, for HLG.
    pub fn to_linear(self, signal: f32) -> f32 {
        match self {
            Self::Pq { .. } => {
                let root = powf(signal, 32.0 / 2523.0);
                let ratio = (root - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root);
                powf(ratio, 8192.0 / 1305.0) * (10_000.0 / REFERENCE_WHITE)
            }
            Self::Hlg if signal <= 0.5 => signal * signal / 3.0,
            Self::Hlg => (expf((signal - 0.559_910_7) / 0.178_832_77) + 0.284_668_92) / 12.0,
        }
    }

    /// What to multiply linear light by, so that the peak becomes 1. One factor for all three channels keeps the hue.
    pub fn gain(self, [red, green, blue]: [f32; 3]) -> f32 {
        let (to_display, peak) = match self {
            Self::Pq { peak } => (1.0, peak / REFERENCE_WHITE),
            Self::Hlg => {
                let (luminance, peak) = (0.2126 * red + 0.7152 * green + 0.0722 * blue, USUAL_PEAK / REFERENCE_WHITE);
                (peak * powf(luminance.max(0.0), 0.2), peak)
            }
        };
        // Reinhard's curve with a white point: shadows keep their level, and highlights are pressed together.
        let brightest = (red.max(green).max(blue) * to_display).max(0.0);
        to_display * (1.0 + brightest / (peak * peak)) / (1.0 + brightest)
    }
}
