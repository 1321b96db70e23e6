//! Colour for pictures that another program decodes.

use lasur_graph::Image;

use super::{ColourSpace, Model};
use crate::Error;

/// What a container says of the colours of a picture that was decoded elsewhere.
pub struct ColourTags(ColourSpace);

impl ColourTags {
    /// From an ICC profile, or failing that the primaries and transfer of ITU-T H.273, with HDR's peak in nits.
    pub fn new(icc: Option<&[u8]>, [primaries, transfer]: [u8; 2], peak: Option<f32>) -> Self {
        let model = if icc.and_then(|icc| icc.get(16..20)) == Some(b"GRAY") { Model::Grey } else { Model::Rgb };
        let coded = ColourSpace::from_cicp(primaries, transfer, peak).unwrap_or_else(|| {
            ColourSpace::untagged(model)
                .ignoring(&format!("primaries {primaries} with transfer {transfer} are unknown"))
        });
        Self(ColourSpace::from_icc_or(icc, model, coded))
    }

    /// The colour space, for people to read.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Why the tags cannot be honoured, if they cannot.
    pub fn warning(&self) -> Option<&str> {
        self.0.warning.as_deref()
    }

    /// Converts a picture whose samples are in this space.
    pub fn convert_to_srgb(&self, image: &mut Image) -> Result<(), Error> {
        self.0.convert_to_srgb(image).map_err(|fault| Error::Io(std::io::Error::other(fault.cause())))
    }
}
