//! The pointer that shaders see.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The pointer, in fractions of a shader's box from its top left corner, so that it is the same at any size.
///
/// It parses from `X,Y`; from `X,Y,PRESS_X,PRESS_Y` for a button that is held; and from that with `,up` after it for
/// one that has been let go. Each number may be a percentage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mouse {
    /// Across and down.
    pub position: [f32; 2],
    /// Where its button last went down.
    pub press: Option<[f32; 2]>,
    /// Whether that is still down.
    pub is_held: bool,
}

impl Mouse {
    /// A pointer whose button has not been pressed.
    pub fn at(x: f32, y: f32) -> Self {
        Self { position: [x, y], press: None, is_held: false }
    }

    /// As Shadertoy's `iMouse` has it, in a shader's own axes.
    pub(crate) fn in_pixels(self, [width, height]: [u32; 2], y_up: bool) -> [f32; 4] {
        let pixels = |[x, y]: [f32; 2]| [x * width as f32, if y_up { 1.0 - y } else { y } * height as f32];
        let signed = |press| pixels(press).map(|side| if self.is_held { side.abs() } else { -side.abs() });
        let ([x, y], [z, w]) = (pixels(self.position), self.press.map_or([0.0; 2], signed));
        [x, y, z, w]
    }
}

impl FromStr for Mouse {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut words: Vec<_> = text.split([',', ' ']).filter(|word| !word.is_empty()).collect();
        let is_held = words.pop_if(|word| word.eq_ignore_ascii_case("up")).is_none();
        let fraction = |word: &&str| {
            let (digits, whole) = word.strip_suffix('%').map_or((*word, 1.0), |digits| (digits, 100.0));
            // A drag may leave the box, but what lies far outside was meant as pixels.
            digits.parse().ok().map(|number: f32| number / whole).filter(|fraction| (-4.0..=5.0).contains(fraction))
        };
        match words.iter().map(fraction).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y]) if is_held => Ok(Self::at(x, y)),
            Some(&[x, y, press_x, press_y]) => Ok(Self { position: [x, y], press: Some([press_x, press_y]), is_held }),
            _ => Err(Error::usage(format!("`{text}` is not a pointer's position")).with_hint(
                "write fractions of the picture from its top left, as in `.5,.25` or `50%,25%`, then those of a press",
            )),
        }
    }
}

impl fmt::Display for Mouse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{}", self.position[0], self.position[1])?;
        let Some([x, y]) = self.press else { return Ok(()) };
        write!(formatter, ",{x},{y}{}", if self.is_held { "" } else { ",up" })
    }
}
