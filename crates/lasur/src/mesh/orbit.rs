//! Where an object is seen from.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::Error;
use crate::options::parse_css;

/// Where a camera stands, looking at an object's centre. It parses from, and prints as, `YAW,PITCH[,DISTANCE]`. An angle
/// is in degrees, or has a CSS unit. The default is `30,20`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// Degrees round to the right, from the front.
    pub yaw: f64,
    /// Degrees up, from level.
    pub pitch: f64,
    /// In radii of the object. At 4 it just fits the picture's shorter side.
    pub distance: f64,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { yaw: 30.0, pitch: 20.0, distance: 4.0 }
    }
}

impl Orbit {
    /// How near and how far the camera may be.
    pub const DISTANCES: RangeInclusive<f64> = 0.01..=1000.0;

    pub(crate) fn checked(self) -> Result<Self, Error> {
        let (least, most) = Self::DISTANCES.into_inner();
        if !Self::DISTANCES.contains(&self.distance) {
            return Err(Error::usage(format!(
                "the camera's distance runs from {least} to {most}, not {}",
                self.distance
            )));
        }
        let is_finite = self.yaw.is_finite() && self.pitch.is_finite();
        if is_finite { Ok(self) } else { Err(Error::usage("the camera's angles must be finite")) }
    }
}

impl FromStr for Orbit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = match text.contains(',') {
            true => Vec::from_iter(text.split(',').map(str::trim)),
            false => text.split_whitespace().collect(),
        };
        let malformed = || {
            Error::usage(format!("`{text}` is not an orbit"))
                .with_hint("write a yaw, a pitch and perhaps a distance, as in `30,20` or `0.25turn,10deg,5`")
        };
        let angle = |part: &str| part.parse().or_else(|_| parse_css("orbit", part, lasur_css::parse_angle));
        let (yaw, pitch, distance) = match parts[..] {
            [yaw, pitch] => (yaw, pitch, Self::default().distance),
            [yaw, pitch, distance] => (yaw, pitch, distance.parse().map_err(|_| malformed())?),
            _ => return Err(malformed()),
        };
        Self { yaw: angle(yaw)?, pitch: angle(pitch)?, distance }.checked()
    }
}

impl fmt::Display for Orbit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{}", self.yaw, self.pitch)?;
        if self.distance == Self::default().distance { Ok(()) } else { write!(formatter, ",{}", self.distance) }
    }
}
