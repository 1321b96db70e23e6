//! The curves between signals and light, which bring ITU-R BT.2100's high dynamic range into that of sRGB.

use crate::Real;

/// The level of paper white in HDR, in nits (ITU-R BT.2408). It is the unit of linear light here.
const REFERENCE_WHITE: f32 = 203.0;
/// The brightest level in nits of HLG's reference display, and of PQ content that does not state its own.
const USUAL_PEAK: f32 = 1000.0;

/// How a signal stands for light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transfer {
    /// The curve of sRGB. Those of BT.601, BT.709 and BT.2020 count as this, as in a browser.
    Srgb,
    /// Hybrid log-gamma.
    Hlg,
    /// The perceptual quantiser.
    Pq {
        /// The content's brightest level in nits, if it states one.
        peak: Option<u16>,
    },
}

impl Transfer {
    /// Light in the scene, from 0 to 1, for HLG; otherwise light on the display.
    pub fn to_linear<R: Real>(self, signal: R) -> R {
        match self {
            Self::Srgb => {
                signal.split_at(0.040_45, signal * (1.0 / 12.92), ((signal + 0.055) * (1.0 / 1.055)).pow(2.4))
            }
            Self::Hlg => {
                let high = (((signal - 0.559_910_7) * (1.0 / 0.178_832_77)).exp() + 0.284_668_92) * (1.0 / 12.0);
                signal.split_at(0.5, signal * signal * (1.0 / 3.0), high)
            }
            Self::Pq { .. } => {
                let root = signal.pow(32.0 / 2523.0);
                let ratio = (root - 107.0 / 128.0).positive() / (root * (-2392.0 / 128.0) + 2413.0 / 128.0);
                ratio.pow(8192.0 / 1305.0) * (10_000.0 / REFERENCE_WHITE)
            }
        }
    }

    /// Presses linear light with sRGB's primaries together, so that the peak becomes 1. The hue stays.
    pub fn tone_map<R: Real>(self, light @ [red, green, blue]: [R; 3]) -> [R; 3] {
        let (shown, peak) = match self {
            Self::Srgb => return light,
            Self::Pq { peak } => (light, peak.map_or(USUAL_PEAK, f32::from).clamp(REFERENCE_WHITE, 10_000.0)),
            Self::Hlg => {
                let luminance = red * 0.2126 + green * 0.7152 + blue * 0.0722;
                let to_display = luminance.positive().pow(0.2) * (USUAL_PEAK / REFERENCE_WHITE);
                (light.map(|channel| channel * to_display), USUAL_PEAK)
            }
        };
        // Reinhard's curve with a white point: shadows keep their level, and highlights are pressed together.
        let (brightest, peak) = (shown[0].max(shown[1]).max(shown[2]).positive(), peak / REFERENCE_WHITE);
        let gain = (brightest * (1.0 / (peak * peak)) + 1.0) / (brightest + 1.0);
        shown.map(|channel| channel * gain)
    }
}

/// The sRGB signal for linear light that is not below 0.
pub fn encode_srgb<R: Real>(light: R) -> R {
    light.split_at(0.003_130_8, light * 12.92, light.pow(1.0 / 2.4) * 1.055 - 0.055)
}
