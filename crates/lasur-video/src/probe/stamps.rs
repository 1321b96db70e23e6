//! Sums up the time stamps of a stream's packets.

/// How many stamps are kept to judge the rate by.
const SAMPLE: usize = 2048;
/// In a broadcast, ffmpeg closes a step of the clock that is outside this range of 90 kHz ticks.
const STEPS: std::ops::RangeInclusive<i128> = -9_000..=900_000;

#[derive(Default)]
pub(super) struct Packet {
    pub stream: usize,
    pub shown: Option<i64>,
    pub decoded: Option<i64>,
    pub duration: i64,
    pub is_key: bool,
    /// Whether an edit list leaves it out.
    pub is_hidden: bool,
}

/// One kind of stamp, in ticks.
#[derive(Default)]
pub(super) struct Series {
    /// The first few, in the file's order.
    pub sample: Vec<i128>,
    /// The greatest, and its packet's duration.
    pub last: Option<(i128, i128)>,
}

#[derive(Default)]
pub(super) struct Stamps {
    pub shown: Series,
    pub decoded: Series,
    /// The frames from the first key frame on.
    pub count: u64,
    /// Whether some packet does not say when it is shown, as in AVI.
    pub is_incomplete: bool,
    /// Whether the clock jumps, as where two broadcasts were put end to end.
    pub is_spliced: bool,
    /// Whether there are frames before the first key frame, which cannot be decoded.
    pub starts_late: bool,
    has_key: bool,
    shift: i128,
}

impl Series {
    fn add(&mut self, stamp: i128, duration: i64) {
        if self.sample.len() < SAMPLE {
            self.sample.push(stamp);
        }
        self.last = self.last.max(Some((stamp, duration.into())));
    }
}

impl Stamps {
    pub fn add(&mut self, packet: &Packet, is_broadcast: bool) {
        if packet.is_key && !self.has_key {
            *self = Self { has_key: true, starts_late: self.count > 0, ..Self::default() };
        }
        if packet.is_hidden {
            return;
        }
        if let (Some(stamp), Some((last, duration)), true) = (packet.decoded, self.decoded.last, is_broadcast) {
            let step = i128::from(stamp) + self.shift - (last + duration);
            if !STEPS.contains(&step) {
                (self.shift, self.is_spliced) = (self.shift - step, true);
            }
        }
        self.count += 1;
        self.is_incomplete |= packet.shown.is_none();
        for (series, stamp) in [(&mut self.shown, packet.shown), (&mut self.decoded, packet.decoded)] {
            if let Some(stamp) = stamp {
                series.add(i128::from(stamp) + self.shift, packet.duration);
            }
        }
    }

    /// The stamps that tell the frames' spacing.
    pub fn series(&self, by_decoding: bool) -> &Series {
        if by_decoding { &self.decoded } else { &self.shown }
    }

    /// The times of the first frames, in order.
    pub fn opening(&self, is_whole: bool) -> Vec<i128> {
        let mut stamps = self.series(self.is_incomplete).sample.clone();
        stamps.sort_unstable();
        stamps.dedup();
        if let Some(&reached) = self.decoded.sample.last().filter(|_| !is_whole || self.count > SAMPLE as u64) {
            // Frames that are stored later may yet come between those after this.
            stamps.truncate(stamps.partition_point(|&stamp| stamp <= reached).max(1));
        }
        stamps
    }
}
