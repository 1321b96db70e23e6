//! The filters that bring a stored frame upright and to the size asked for.

use lasur_css::Fraction;
use lasur_graph::{Chroma, Size};
use lasur_media::Fit;

use crate::error::Fault;
use crate::pixels::Pixels;
use crate::probe::Picture;
use crate::time::steps;

/// The same bytes on every CPU.
pub(crate) const SCALER: &str = "flags=lanczos+accurate_rnd+bitexact+full_chroma_int+full_chroma_inp";

/// What a decoder's frames look like, and how they get that way.
#[derive(Clone)]
pub(super) struct Shape {
    pub size: Size,
    pub position: [i32; 2],
    pub pixels: Pixels,
    /// Whether the frames are the stored ones, byte for byte.
    pub is_as_stored: bool,
    pub filters: Vec<String>,
}

impl Shape {
    pub fn new(picture: &Picture, frame: Size, fit: Fit) -> Result<Self, Fault> {
        let (from, to) = (picture.upright_size()?.sides().map(i128::from), frame.sides().map(i128::from));
        let scales = [0, 1].map(|axis| Fraction::new(to[axis], from[axis]));
        let scales = match fit {
            Fit::Cover => [scales[0].max(scales[1]); 2],
            Fit::Contain => [scales[0].min(scales[1]); 2],
            Fit::Fill => scales,
        };
        let whole = [0, 1].map(|axis| steps(scales[axis], from[axis]).max(1));
        let shown = [0, 1].map(|axis| whole[axis].min(to[axis]));
        let position = [0, 1].map(|axis| ((to[axis] - shown[axis] + 1) / 2) as i32);

        // The rest is along the stored axes, since turning comes last.
        let turn = picture.orientation;
        let (stored, scaled) = (picture.stored.sides().map(i128::from), turn.turn(shown));
        let kept = [0, 1].map(|axis| steps(Fraction::new(scaled[axis], turn.turn(whole)[axis]), stored[axis]).max(1));
        let margins = [0, 1].map(|axis| (stored[axis] - kept[axis] + 1) / 2);
        let resamples_alpha = picture.pixels.has_alpha() && kept != scaled;

        let mut pixels = picture.pixels;
        if let Pixels::Yuv(format) = &mut pixels {
            let chroma = format.chroma.steps().map(|step| step as i128);
            // Chroma stays coarse only where its samples keep their places over the pixels.
            let is_shifted = (0..2).any(|axis| {
                let is_ragged = |length: i128| length % chroma[axis] != 0;
                is_ragged(margins[axis])
                    || (is_ragged(scaled[axis]) && turn.turn(turn.mirror)[axis])
                    || (kept[axis] != scaled[axis] && (is_ragged(kept[axis]) || is_ragged(scaled[axis])))
            });
            if is_shifted || resamples_alpha || (turn.transpose && format.chroma == Chroma::Half) {
                format.chroma = Chroma::Full;
            }
            if format.alpha && !matches!(format.bits, 8 | 10 | 16) && format.chroma == Chroma::Quarter {
                format.bits = 16;
            }
        }

        let scale = |sides: Option<[i128; 2]>, format: &str| convert(picture, sides, format);
        let name = name_for(picture, pixels);
        let mut filters = Vec::new();
        if resamples_alpha {
            let deep = if matches!(pixels, Pixels::Yuv(_)) { "yuva444p16le" } else { "gbrap16le" };
            filters.extend([scale(None, deep), "premultiply=inplace=1".into()]);
            filters.extend(crop(stored, kept));
            filters.extend([scale(Some(scaled), deep), "unpremultiply=inplace=1".into(), scale(None, &name)]);
        } else {
            if margins.iter().any(|margin| margin % 2 == 1) {
                filters.push(scale(None, &name));
            }
            filters.extend(crop(stored, kept));
            // This passes frames untouched, unless their size or format changes midway.
            filters.push(scale(Some(scaled), &name));
        }
        filters.extend(turn.filter().map(|filter| format!("{filter},format={name}")));
        let is_as_stored = [kept, scaled] == [stored; 2] && turn.filter().is_none() && name == picture.pixel_format;
        Ok(Self { size: Size::new(shown[0] as u32, shown[1] as u32)?, position, pixels, is_as_stored, filters })
    }
}

/// Between JPEG's formats and the others ffmpeg would convert the range, so a clip stays with its own kind.
fn name_for(picture: &Picture, pixels: Pixels) -> String {
    let is_jpeg = picture.pixel_format.starts_with("yuvj") && !pixels.has_alpha();
    if is_jpeg { pixels.name().replace("yuv", "yuvj") } else { pixels.name() }
}

fn convert(picture: &Picture, sides: Option<[i128; 2]>, format: &str) -> String {
    let sides = sides.map_or("iw:ih".into(), |[width, height]| format!("{width}:{height}"));
    let colour = match (Pixels::nearest(&picture.pixel_format), picture.pixels) {
        (Pixels::Rgba { .. }, Pixels::Yuv(_)) => ":out_color_matrix=bt709:out_range=tv",
        // Left to itself, the scaler makes full range limited.
        (_, Pixels::Yuv(format)) if format.full_range || picture.pixel_format.starts_with("yuvj") => {
            ":in_range=pc:out_range=pc"
        }
        (_, Pixels::Yuv(_)) => ":in_range=tv:out_range=tv",
        (_, Pixels::Rgba { .. }) => "",
    };
    format!("scale={sides}:{SCALER}{colour},format={format}")
}

/// Keeps the middle, as a share of whatever size a frame has.
fn crop(stored: [i128; 2], kept: [i128; 2]) -> Option<String> {
    let ([width, height], [across, down]) = (stored, kept);
    let sides = format!("ceil(iw*{across}/{width}):ceil(ih*{down}/{height})");
    (kept != stored).then(|| format!("crop={sides}:ceil((iw-ow)/2):ceil((ih-oh)/2):exact=1"))
}
