//! Turns and mirrors, as ffmpeg's filters.

/// How to get from the stored picture to the upright one: perhaps swap its axes, then mirror it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Orientation {
    pub transpose: bool,
    pub mirror: [bool; 2],
}

impl Orientation {
    /// The nearest to a display matrix, which takes `(x, y)` to `(ax + cy, bx + dy)`.
    pub fn from_matrix([a, b, c, d]: [i32; 4]) -> Self {
        let transpose = b.unsigned_abs() > a.unsigned_abs();
        Self { transpose, mirror: if transpose { [c < 0, b < 0] } else { [a < 0, d < 0] } }
    }

    /// A pair of sides, as they lie after the turn, or before it.
    pub fn turn<T>(self, [across, down]: [T; 2]) -> [T; 2] {
        if self.transpose { [down, across] } else { [across, down] }
    }

    pub fn filter(self) -> Option<&'static str> {
        Some(match (self.transpose, self.mirror) {
            (false, [false, false]) => return None,
            (false, [true, false]) => "hflip",
            (false, [false, true]) => "vflip",
            (false, [true, true]) => "hflip,vflip",
            (true, [false, false]) => "transpose=cclock_flip",
            (true, [true, false]) => "transpose=clock",
            (true, [false, true]) => "transpose=cclock",
            (true, [true, true]) => "transpose=clock_flip",
        })
    }
}
