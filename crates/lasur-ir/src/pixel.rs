//! Pixels as they are stored, and the code that turns them into floats and back.

use crate::maths::ROUNDER;
use crate::{Builder, Value};

/// Bits in a channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Depth {
    /// A `u8` for each of red, green, blue and alpha.
    #[default]
    Eight,
    /// A little-endian `u16` for each.
    Sixteen,
}

impl Depth {
    /// The 32-bit words that one pixel takes.
    pub fn words(self) -> usize {
        match self {
            Self::Eight => 1,
            Self::Sixteen => 2,
        }
    }

    fn bits(self) -> u32 {
        8 * self.words() as u32
    }

    /// The stored value that stands for 1.
    pub(crate) fn full(self) -> u32 {
        (1 << self.bits()) - 1
    }

    /// Which word holds a channel, and how far up.
    fn place(self, channel: usize) -> (usize, u32) {
        let bit = channel as u32 * self.bits();
        (bit as usize / 32, bit % 32)
    }

    /// A channel's stored value, as a float.
    pub(crate) fn stored(self, b: &Builder, words: &[Value], channel: usize) -> Value {
        let (word, shift) = self.place(channel);
        let shifted = b.ushr(words[word], shift);
        b.to_float(if shift + self.bits() == 32 { shifted } else { b.and(shifted, self.full()) })
    }

    /// A pixel's channels, from 0 to 1.
    pub fn unpack(self, b: &Builder, words: &[Value]) -> [Value; 4] {
        std::array::from_fn(|channel| b.mul(self.stored(b, words, channel), 1.0 / self.full() as f32))
    }

    /// Whether [`pack`](Self::pack) stores more than 0 for a channel.
    pub fn is_above_zero(self, b: &Builder, channel: Value) -> Value {
        b.less(ROUNDER, self.rounded(b, channel))
    }

    fn rounded(self, b: &Builder, channel: Value) -> Value {
        b.fma(b.saturate(channel), self.full() as f32, ROUNDER)
    }

    /// A pixel's words. Channels are clamped and rounded, and a NaN is stored as 0.
    pub fn pack(self, b: &Builder, colour: [Value; 4]) -> Vec<Value> {
        let mut words = vec![b.value(0); self.words()];
        for (channel, value) in colour.into_iter().enumerate() {
            let (word, shift) = self.place(channel);
            // Above the channel, the sum has zeros up to bit 22, and a shift of 16 or more pushes out the rest.
            let shifted = b.shl(self.rounded(b, value), shift);
            words[word] = b.or(words[word], if shift < 16 { b.and(shifted, self.full() << shift) } else { shifted });
        }
        words
    }
}
