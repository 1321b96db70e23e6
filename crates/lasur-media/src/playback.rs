//! How long and how often an animation plays.

use std::num::NonZeroU32;

/// An exact length of time.
pub type Seconds = num_rational::Ratio<i128>;

/// How often an animation plays in all, the first time included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Plays {
    /// Without end.
    #[default]
    Forever,
    /// This many times.
    Times(NonZeroU32),
}

impl Plays {
    /// With no repeat.
    pub const ONCE: Self = Self::Times(NonZeroU32::MIN);

    /// From a number of plays, where 0 is for ever.
    pub fn from_count(count: u32) -> Self {
        NonZeroU32::new(count).map_or(Self::Forever, Self::Times)
    }

    /// The number of plays, where 0 is for ever.
    pub fn count(self) -> u32 {
        match self {
            Self::Forever => 0,
            Self::Times(count) => count.get(),
        }
    }

    /// The count for a format that holds at most `limit`. More than that is for ever.
    pub(crate) fn count_up_to(self, limit: u32) -> u32 {
        if self.count() > limit { 0 } else { self.count() }
    }
}
