//! Pixels as they are stored, and the code that turns them into floats and back.

use crate::maths::ROUNDER;
use crate::{Builder, Rate, Type, Value};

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
    pub fn full(self) -> u32 {
        (1 << self.bits()) - 1
    }

    /// Which word holds a channel, and how far up.
    fn place(self, channel: usize) -> (usize, u32) {
        let bit = channel as u32 * self.bits();
        (bit as usize / 32, bit % 32)
    }

    /// A pixel's words, as further inputs of the program.
    pub fn inputs(self, b: &Builder) -> Vec<Value> {
        (0..self.words()).map(|_| b.input(Type::Int, Rate::PIXEL)).collect()
    }

    /// A channel's stored value, as a float.
    pub fn stored(self, b: &Builder, words: &[Value], channel: usize) -> Value {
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
        // As bits, or a GPU's driver would take the rounder from both sides.
        b.iless(ROUNDER.to_bits(), rounded(b, channel, self.full()))
    }

    /// A pixel's words. Channels are clamped and rounded, and a NaN is stored as 0.
    pub fn pack(self, b: &Builder, colour: [Value; 4]) -> Vec<Value> {
        self.pack_with_full(b, colour, self.full())
    }

    /// The same, where 1 is stored as `full`, which may take fewer bits than a channel has.
    pub fn pack_with_full(self, b: &Builder, colour: [Value; 4], full: u32) -> Vec<Value> {
        let mut words = vec![b.value(0); self.words()];
        for (channel, value) in colour.into_iter().enumerate() {
            let (word, shift) = self.place(channel);
            // Above the channel, the sum has zeros up to bit 22, and a shift of 16 or more pushes out the rest.
            let shifted = b.shl(rounded(b, value, full), shift);
            words[word] = b.or(words[word], if shift < 16 { b.and(shifted, self.full() << shift) } else { shifted });
        }
        words
    }
}

fn rounded(b: &Builder, channel: Value, full: u32) -> Value {
    b.fma(b.saturate(channel), full as f32, ROUNDER)
}

/// How a layer stores a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texel {
    /// Four channels from 0 to 1, side by side.
    Fixed(Depth),
    /// Four 32-bit floats. Each channel has a quarter of the row to itself, so that lanes read it with one load.
    Float,
}

impl From<Depth> for Texel {
    fn from(depth: Depth) -> Self {
        Self::Fixed(depth)
    }
}

impl Texel {
    /// The parts that a row is cut into.
    pub fn planes(self) -> usize {
        if self == Self::Float { 4 } else { 1 }
    }

    /// The words that a pixel has in each of those.
    pub fn step(self) -> usize {
        match self {
            Self::Fixed(depth) => depth.words(),
            Self::Float => 1,
        }
    }

    /// A pixel's channels, which it reads as inputs of the program.
    pub fn load(self, b: &Builder) -> [Value; 4] {
        match self {
            Self::Fixed(depth) => depth.unpack(b, &depth.inputs(b)),
            Self::Float => std::array::from_fn(|_| b.input(Type::Float, Rate::PIXEL)),
        }
    }

    /// A pixel's words. A float that is denormal is stored as 0, or a fading trail would slow some CPUs to a crawl.
    pub fn pack(self, b: &Builder, colour: [Value; 4]) -> Vec<Value> {
        match self {
            Self::Fixed(depth) => depth.pack(b, colour),
            Self::Float => colour.map(|x| b.select(b.less(b.abs(x), f32::MIN_POSITIVE), 0.0, x)).into(),
        }
    }
}
