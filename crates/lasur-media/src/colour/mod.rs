//! What a file says about its colours, and converting them to sRGB.

mod shaper;
mod tags;

use std::sync::Arc;

use lasur_graph::{Depth, Image, Transfer};
use moxcms::{
    CicpColorPrimaries, CicpProfile, CmsError, ColorPrimaries, ColorProfile, DataColorSpace, Layout, ProfileText,
    ToneReprCurve, TransferCharacteristics, TransformExecutor, TransformOptions, XyY,
};

use crate::error::Fault;
use crate::sample::{Sample, at_depth, for_each_block};
use shaper::Shaper;
pub use tags::ColourTags;

/// What a file's colour channels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Model {
    Grey,
    Rgb,
    /// Amounts of ink. Until it is converted, black lies in alpha's place.
    Cmyk,
}

/// The colour space of a file's samples.
pub(crate) struct ColourSpace {
    pub name: String,
    /// Why the file's own description is not used, if it is not.
    pub warning: Option<String>,
    conversion: Conversion,
}

enum Conversion {
    None,
    Shaper(Shaper),
    /// A profile made of lookup tables.
    Tables(Box<ColorProfile>),
    /// Ink with no profile.
    PlainInk,
}

impl ColourSpace {
    fn new(name: impl Into<String>, conversion: Conversion) -> Self {
        Self { name: name.into(), warning: None, conversion }
    }

    fn shaped(name: String, shaper: Shaper) -> Self {
        Self::new(name, if shaper.is_srgb() { Conversion::None } else { Conversion::Shaper(shaper) })
    }

    /// What samples mean when the file does not say.
    pub fn untagged(model: Model) -> Self {
        match model {
            Model::Grey | Model::Rgb => Self::new("sRGB", Conversion::None),
            Model::Cmyk => Self::new("CMYK", Conversion::PlainInk),
        }
    }

    pub fn from_icc(icc: Option<&[u8]>, model: Model) -> Self {
        Self::from_icc_or(icc, model, Self::untagged(model))
    }

    /// As in browsers, a profile that is damaged or is for other channels gives way to `otherwise`.
    pub fn from_icc_or(icc: Option<&[u8]>, model: Model, otherwise: Self) -> Self {
        match icc.map(|icc| Self::from_profile(icc, model)) {
            Some(Ok(space)) => space,
            Some(Err(why)) => otherwise.ignoring(&format!("the colour profile {why}")),
            None => otherwise,
        }
    }

    pub fn ignoring(self, what: &str) -> Self {
        Self { warning: Some(format!("{what}, so the colours are taken as {}", self.name)), ..self }
    }

    fn from_profile(icc: &[u8], model: Model) -> Result<Self, &'static str> {
        const DAMAGED: &str = "is damaged";
        let profile = ColorProfile::new_from_slice(icc).map_err(|_| DAMAGED)?;
        let name = description(&profile).unwrap_or_else(|| "ICC profile".into());
        let has_tables = profile.lut_a_to_b_perceptual.is_some() || profile.lut_a_to_b_colorimetric.is_some();
        let hdr = profile.cicp.and_then(|cicp| hdr_transfer(cicp.transfer_characteristics as u8, None).zip(Some(cicp)));
        let shaper = match (profile.color_space, model, hdr) {
            (DataColorSpace::Gray, Model::Grey, _) => profile.gray_trc.as_ref().and_then(Shaper::from_curve),
            (DataColorSpace::Rgb, Model::Grey | Model::Rgb, Some((hdr, cicp))) => {
                cicp_gamut(cicp.color_primaries as u8).map(|gamut| Shaper::from_hdr(hdr, &gamut))
            }
            (DataColorSpace::Rgb, Model::Grey | Model::Rgb, _) if !has_tables => Shaper::from_profile(&profile),
            (DataColorSpace::Rgb, Model::Grey | Model::Rgb, _) | (DataColorSpace::Cmyk, Model::Cmyk, _)
                if has_tables =>
            {
                return Ok(Self::new(name, Conversion::Tables(Box::new(profile))));
            }
            _ => return Err("does not suit the picture's channels"),
        };
        Ok(Self::shaped(name, shaper.ok_or(DAMAGED)?))
    }

    /// From the code points of ITU-T H.273, and for HDR the content's brightest level in nits.
    pub fn from_cicp(primaries: u8, transfer: u8, peak: Option<f32>) -> Option<Self> {
        let gamut = cicp_gamut(primaries)?;
        let (shaper, curve_name) = match hdr_transfer(transfer, peak) {
            Some(hdr) => (Shaper::from_hdr(hdr, &gamut), if hdr == Transfer::Hlg { "HLG" } else { "PQ" }.to_owned()),
            None => {
                let curve = match transfer {
                    // These define a camera's curve. Browsers show them as a BT.1886 display does.
                    1 | 6 | 14 | 15 => ToneReprCurve::Parametric(vec![2.4]),
                    _ => TransferCharacteristics::try_from(transfer).ok()?.try_into().ok()?,
                };
                let name = if transfer == 13 { "sRGB curve".into() } else { format!("transfer {transfer}") };
                (Shaper::from_curve(&curve)?.with_gamut(&gamut)?, name)
            }
        };
        let gamut_name = match primaries {
            1 => "BT.709".into(),
            9 => "BT.2020".into(),
            12 => "Display P3".into(),
            other => format!("primaries {other}"),
        };
        Some(Self::shaped(format!("{gamut_name}, {curve_name}"), shaper))
    }

    /// From the exponent that decodes samples, with sRGB's primaries unless others are given.
    pub fn from_gamma(gamma: f32, chromaticities: Option<(XyY, ColorPrimaries)>) -> Option<Self> {
        let (mut name, mut shaper) =
            (format!("gamma {gamma:.2}"), Shaper::from_curve(&ToneReprCurve::Parametric(vec![gamma]))?);
        if let Some((white, primaries)) = chromaticities {
            let mut gamut = ColorProfile::default();
            gamut.update_rgb_colorimetry(white, primaries);
            shaper = shaper.with_gamut(&gamut)?;
            name += ", own primaries";
        }
        Some(Self::shaped(name, shaper))
    }

    pub fn convert_to_srgb(&self, image: &mut Image) -> Result<(), Fault> {
        match &self.conversion {
            Conversion::None => {}
            Conversion::Shaper(shaper) => shaper.convert(image),
            Conversion::PlainInk => at_depth!(image.depth(), subtract_ink(image)),
            Conversion::Tables(profile) => {
                let (srgb, options) = (ColorProfile::new_srgb(), TransformOptions::default());
                // CMYK shares the layout of RGBA.
                let (from, to, has_alpha) = (Layout::Rgba, Layout::Rgb, profile.color_space == DataColorSpace::Rgb);
                match image.depth() {
                    Depth::Eight => look_up(image, profile.create_transform_8bit(from, &srgb, to, options), has_alpha)?,
                    Depth::Sixteen => {
                        look_up(image, profile.create_transform_16bit(from, &srgb, to, options), has_alpha)?
                    }
                }
            }
        }
        Ok(())
    }
}

/// The curve that has this code in ITU-T H.273, if that is for a high dynamic range.
fn hdr_transfer(code: u8, peak: Option<f32>) -> Option<Transfer> {
    match code {
        16 => Some(Transfer::Pq { peak: peak.map(|nits| nits as u16) }),
        18 => Some(Transfer::Hlg),
        _ => None,
    }
}

/// A profile with the primaries that have this code in ITU-T H.273.
fn cicp_gamut(code: u8) -> Option<ColorProfile> {
    let color_primaries = CicpColorPrimaries::try_from(code).ok()?;
    ColorPrimaries::try_from(color_primaries).ok()?;
    Some(ColorProfile::new_from_cicp(CicpProfile { color_primaries, ..ColorProfile::new_srgb().cicp? }))
}

/// The profile's name, made safe to print.
fn description(profile: &ColorProfile) -> Option<String> {
    let text = match profile.description.as_ref()? {
        ProfileText::PlainString(text) => text,
        ProfileText::Localizable(texts) => &texts.iter().find(|text| text.language == "en").or(texts.first())?.value,
        ProfileText::Description(text) => &text.ascii_string,
    };
    let name: String = text.trim().chars().filter(|letter| !letter.is_control()).take(80).collect();
    (!name.is_empty()).then_some(name)
}

fn subtract_ink<S: Sample>(image: &mut Image) {
    for_each_block(S::pixels_mut(image), |pixels| {
        for pixel in pixels {
            let [red, green, blue, light] = pixel.map(|ink| S::MAX - ink.get());
            *pixel = [red, green, blue, 0].map(|channel| S::new((channel * light + S::MAX / 2) / S::MAX));
            pixel[3] = S::new(S::MAX);
        }
    });
}

fn look_up<S: Sample>(
    image: &mut Image,
    transform: Result<Arc<dyn TransformExecutor<S> + Send + Sync>, CmsError>,
    has_alpha: bool,
) -> Result<(), Fault> {
    let transform = transform.map_err(|error| Fault::new(format!("its colour profile cannot be applied: {error}")))?;
    for_each_block(S::pixels_mut(image), |pixels| {
        let mut colours = vec![[S::default(); 3]; pixels.len()];
        transform
            .transform(pixels.as_flattened(), colours.as_flattened_mut())
            .expect("both hold whole pixels, as many");
        for (pixel, [red, green, blue]) in pixels.iter_mut().zip(colours) {
            *pixel = [red, green, blue, if has_alpha { pixel[3] } else { S::new(S::MAX) }];
        }
    });
    Ok(())
}
