//! A layer's memory, with the borders and mipmaps that sampling needs.

use bytemuck::Pod;
use lasur_graph::Words;
use lasur_ir::{Depth, Plane, TextureLayout, Wrap};
use rayon::prelude::*;

use crate::{Target, View};

/// Rows of a mipmap level that one thread takes at least.
const MIN_ROWS: usize = 64;

/// A picture that shaders can sample.
#[derive(Debug)]
pub struct Texture {
    layout: TextureLayout,
    words: Words,
}

impl Texture {
    /// A transparent texture.
    pub fn new(layout: TextureLayout) -> Self {
        Self { layout, words: Words::zeroed(layout.words()) }
    }

    /// A texture with any contents, in the memory of `old` if that is about the right size.
    pub(crate) fn reusing(layout: TextureLayout, old: Option<Self>) -> Self {
        match old.filter(|old| (layout.words()..2 * layout.words()).contains(&old.words.len())) {
            Some(old) => Self { layout, ..old },
            None => Self::new(layout),
        }
    }

    /// The first level, with its first pixel at `origin`.
    pub(crate) fn view(&self, origin: [i32; 2]) -> View<'_> {
        let (stride, pixel_words) = (self.layout.stride(), self.layout.depth().words());
        View { words: &self.words[self.start(0)..], stride, pixel_words, size: self.layout.size(0), origin }
    }

    /// Its size, depth and levels.
    pub fn layout(&self) -> TextureLayout {
        self.layout
    }

    pub(crate) fn plane(&self) -> Plane<'_> {
        Plane { words: &self.words[..self.layout.words()], stride: self.layout.stride() }
    }

    /// The index of a level's first texel, inside its border.
    fn start(&self, level: u32) -> usize {
        self.layout.origin(level) + self.layout.stride() + self.layout.depth().words()
    }

    /// Where to write the first level. Call [`finish`](Self::finish) afterwards.
    pub fn target(&mut self) -> Target<'_> {
        let start = self.start(0);
        Target { words: &mut self.words[start..], stride: self.layout.stride() }
    }

    /// Makes the smaller levels and all borders from the first level.
    pub fn finish(&mut self, wrap: [Wrap; 2]) {
        for level in 0..self.layout.levels() {
            match self.layout.depth() {
                _ if level == 0 => {}
                Depth::Eight => self.shrink::<u8>(level),
                Depth::Sixteen => self.shrink::<u16>(level),
            }
            self.draw_border(level, wrap);
        }
    }

    fn draw_border(&mut self, level: u32, wrap: [Wrap; 2]) {
        let ([width, height], origin) = (self.layout.size(level), self.layout.origin(level));
        let (stride, texel) = (self.layout.stride(), self.layout.depth().words());
        // Each border's place, and that of the texels which it shows.
        let copies = |wrap: Wrap, side: usize| match wrap {
            Wrap::Repeat => [(0, side), (side + 1, 1)],
            Wrap::Clamp | Wrap::Mirror => [(0, 1), (side + 1, side)],
        };
        for row in self.words[origin + stride..].chunks_mut(stride).take(height) {
            for (to, from) in copies(wrap[0], width) {
                row.copy_within(from * texel..(from + 1) * texel, to * texel);
            }
        }
        for (to, from) in copies(wrap[1], height) {
            let from = origin + from * stride;
            self.words.copy_within(from..from + (width + 2) * texel, origin + to * stride);
        }
    }

    /// Makes a level by reading the one before bilinearly, as GL drivers do. At even sizes that averages four texels.
    fn shrink<C: Pod + Send + Sync + Into<u32> + TryFrom<u32>>(&mut self, level: u32) {
        let ([width, height], larger) = (self.layout.size(level), self.layout.size(level - 1));
        let (stride, texel) = (self.layout.stride(), self.layout.depth().words());
        let (from, to) = (self.start(level - 1), self.start(level));
        // The first of two texels, and the weight of the second in 256ths. Where that is 0, it may be the border.
        let taps = |index: usize, side: usize, larger: usize| {
            let fixed = ((2 * index + 1) * larger * 128 + side / 2) / side - 128;
            (fixed / 256, fixed as u32 % 256)
        };
        let columns: Vec<_> = (0..width).map(|x| taps(x, width, larger[0])).collect();
        let mut shrunk = vec![0u32; width * height * texel];
        shrunk.par_chunks_mut(width * texel).enumerate().with_min_len(MIN_ROWS).for_each(|(y, line)| {
            let (top, down) = taps(y, height, larger[1]);
            let [upper, lower] = [top, top + 1].map(|row| {
                bytemuck::cast_slice::<_, [C; 4]>(&self.words[from + row * stride..][..(larger[0] + 1) * texel])
            });
            for (pixel, &(left, across)) in bytemuck::cast_slice_mut::<_, [C; 4]>(line).iter_mut().zip(&columns) {
                let [upper, lower] = [upper, lower].map(|row| [row[left], row[left + 1]]);
                *pixel = std::array::from_fn(|channel| {
                    let row = |[first, second]: [[C; 4]; 2]| {
                        first[channel].into() * (256 - across) + second[channel].into() * across
                    };
                    let mean = (row(upper) * (256 - down) + row(lower) * down + 0x8000) >> 16;
                    C::try_from(mean).unwrap_or(C::zeroed())
                });
            }
        });
        for (row, line) in self.words[to..].chunks_mut(stride).zip(shrunk.chunks(width * texel)) {
            row[..line.len()].copy_from_slice(line);
        }
    }
}
