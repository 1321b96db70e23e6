//! Turns exact durations into delays that a format can hold and that browsers do not stretch.
//!
//! Each delay is measured to where its frame should end, so rounding never adds up.

use std::collections::VecDeque;

use crate::Seconds;
use crate::error::Fault;

/// Time is counted in ticks. Every usual frame rate divides this, and any other errs by a picosecond a frame.
const TICKS_PER_SECOND: i128 = 705_600_000_000;

fn ticks(count: i128, per_second: i128) -> i128 {
    // Terms so large that the product would overflow lose bits that are worth far less than a tick.
    let excess = 64_u32.saturating_sub(per_second.leading_zeros());
    (count >> excess) * TICKS_PER_SECOND / (per_second >> excess)
}

/// How long a frame is shown, as a file states it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Delay {
    pub count: u32,
    pub per_second: u32,
}

/// A format's way of stating delays.
#[derive(Clone, Copy)]
pub(super) enum Clock {
    Gif,
    Apng,
    WebP,
}

impl Clock {
    /// The units in a second, for a frame of this duration.
    fn per_second(self, duration: Seconds) -> i128 {
        match (self, *duration.denom()) {
            (Self::Gif, _) => 100,
            // Exact for this frame, and fine enough to make up for the rounding of others.
            (Self::Apng, parts @ ..=0xffff) => parts * (999 / parts + 1),
            (Self::Apng | Self::WebP, _) => 1000,
        }
    }

    /// The shortest delay in ticks. Browsers stretch one of 10 ms or less.
    fn shortest(self) -> i128 {
        ticks(if matches!(self, Self::Gif) { 20 } else { 11 }, 1000)
    }

    fn most_units(self) -> i128 {
        if matches!(self, Self::WebP) { 0xff_ffff } else { 0xffff }
    }

    /// The allowed number of units that is nearest to a length in ticks.
    fn units(self, length: i128, per_second: i128) -> i128 {
        let fewest = (self.shortest() * per_second + TICKS_PER_SECOND - 1) / TICKS_PER_SECOND;
        ((length * per_second + TICKS_PER_SECOND / 2) / TICKS_PER_SECOND).max(fewest)
    }

    fn rounded(self, length: i128, per_second: i128) -> i128 {
        ticks(self.units(length, per_second), per_second)
    }
}

struct Waiting<F> {
    frame: F,
    length: i128,
    per_second: i128,
}

/// Chooses the frames to show, and their delays.
pub(super) struct Pacer<F> {
    clock: Clock,
    /// The time that was given, less the delays that were handed on.
    owed: i128,
    /// A frame waits until enough time follows it for another, so that the last can make the total right.
    waiting: VecDeque<Waiting<F>>,
}

impl<F: Clone> Pacer<F> {
    pub fn new(clock: Clock) -> Self {
        Self { clock, owed: 0, waiting: VecDeque::new() }
    }

    /// Takes a frame, and calls `show` with those whose delays are now settled.
    pub fn add(
        &mut self,
        frame: F,
        duration: Seconds,
        is_last: bool,
        mut show: impl FnMut(F, Delay) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (clock, per_second) = (self.clock, self.clock.per_second(duration));
        let shortest = clock.shortest();
        self.owed += ticks(*duration.numer(), *duration.denom());
        let unplanned = self.owed - self.waiting.iter().map(|waiting| waiting.length).sum::<i128>();
        if is_last || self.waiting.is_empty() || unplanned >= shortest / 2 {
            let length = clock.rounded(unplanned, per_second);
            self.waiting.push_back(Waiting { frame, length, per_second });
        }
        while self.waiting.len() > 1 && self.owed - self.waiting[0].length >= shortest {
            self.hand_on(i128::MAX, &mut show)?;
        }
        if is_last {
            // The last frame stays on the screen, so it is kept at the cost of those before it.
            while self.waiting.len() > 1 && self.waiting.len() as i128 * shortest > clock.rounded(self.owed, per_second)
            {
                self.waiting.remove(self.waiting.len() - 2);
            }
            while self.waiting.len() > 1 {
                self.hand_on(self.owed - (self.waiting.len() as i128 - 1) * shortest, &mut show)?;
            }
            self.waiting[0].length = self.owed;
            self.hand_on(i128::MAX, &mut show)?;
        }
        Ok(())
    }

    /// Shows the first frame that waits, for no longer than `limit`.
    fn hand_on(&mut self, limit: i128, show: &mut impl FnMut(F, Delay) -> Result<(), Fault>) -> Result<(), Fault> {
        let Waiting { frame, length, per_second } = self.waiting.pop_front().expect("a frame waits");
        let units = self.clock.units(length.min(limit), per_second);
        self.owed -= ticks(units, per_second);
        // A delay that is too long for the format is shared among copies.
        let copies = (units - 1) / self.clock.most_units() + 1;
        for (copy, frame) in (0..).zip(std::iter::repeat_n(frame, copies as usize)) {
            show(frame, Delay { count: ((units + copy) / copies) as u32, per_second: per_second as u32 })?;
        }
        Ok(())
    }
}
