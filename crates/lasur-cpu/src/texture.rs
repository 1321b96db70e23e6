//! A layer's memory, with the borders and mipmaps that sampling needs.

use std::sync::Arc;

use bytemuck::Pod;
use lasur_graph::{Layer, Words};
use lasur_ir::{Depth, Plane, Texel, TextureLayout, Wrap};
use rayon::prelude::*;

use crate::{Canvas, Target, View};

/// Rows of a mipmap level that one thread takes at least.
const MIN_ROWS: usize = 64;

/// A picture that shaders can sample.
#[derive(Debug)]
pub struct Texture {
    layout: TextureLayout,
    words: Words,
    /// What its borders show, once they are drawn.
    wrap: Option<[Wrap; 2]>,
}

impl Texture {
    /// A transparent texture.
    pub fn new(layout: TextureLayout) -> Self {
        Self { layout, words: Words::zeroed(layout.words()), wrap: None }
    }

    /// A texture with any contents, in the memory of a spare one of about the right size. If none fits, all are freed.
    pub(crate) fn reusing(layout: TextureLayout, spare: &mut Vec<Self>) -> Self {
        match spare.iter().rposition(|old| (layout.words()..2 * layout.words()).contains(&old.words.len())) {
            Some(index) => Self { layout, words: spare.remove(index).words, wrap: None },
            None => {
                spare.clear();
                Self::new(layout)
            }
        }
    }

    /// A buffer that was kept, as `layer` wants it stored, or else zeros.
    pub(crate) fn recalling(kept: Option<Arc<Self>>, layer: Layer) -> Arc<Self> {
        match kept {
            Some(kept) if (kept.layout, kept.wrap) == (layer.layout, Some(layer.wrap)) => kept,
            other => {
                let mut texture = Self::new(layer.layout);
                other.inspect(|other| texture.copy_from(other));
                texture.finish(layer.wrap);
                texture.into()
            }
        }
    }

    /// Takes the first level of another, if that has the same size and texels.
    fn copy_from(&mut self, other: &Self) {
        if (self.layout.size(0), self.layout.texel()) != (other.layout.size(0), other.layout.texel()) {
            return;
        }
        let (start, pitch, stride) = (self.start(0), self.layout.pitch(), self.layout.stride());
        for (plane, view) in other.views([0; 2]).enumerate() {
            for y in 0..view.size[1] {
                self.words[start + plane * pitch + y * stride..][..view.row(y).len()].copy_from_slice(view.row(y));
            }
        }
    }

    /// Each plane of the first level, with its first pixel at `origin`.
    pub(crate) fn views(&self, origin: [i32; 2]) -> impl Iterator<Item = View<'_>> {
        let (layout, size) = (self.layout, self.layout.size(0));
        (0..layout.texel().planes()).map(move |plane| {
            let words = &self.words[self.start(0) + plane * layout.pitch()..];
            View { words, stride: layout.stride(), pixel_words: layout.texel().step(), size, origin }
        })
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
        self.layout.origin(level) + self.layout.stride() + self.layout.texel().step()
    }

    /// Where to write the first level. Call [`finish`](Self::finish) afterwards.
    pub fn target(&mut self) -> Target<'_> {
        let start = self.start(0);
        Target { words: &mut self.words[start..], stride: self.layout.stride() }
    }

    /// The same, for a pass.
    pub(crate) fn canvas(&mut self) -> Canvas<'_> {
        if self.layout.texel() == Texel::Float { Canvas::Planar(self.target()) } else { Canvas::Packed(self.target()) }
    }

    /// Makes the smaller levels and all borders from the first level.
    pub fn finish(&mut self, wrap: [Wrap; 2]) {
        let (texel, pitch) = (self.layout.texel(), self.layout.pitch());
        for level in 0..self.layout.levels() {
            for plane in (0..texel.planes()).map(|plane| plane * pitch) {
                match texel {
                    _ if level == 0 => {}
                    Texel::Fixed(Depth::Eight) => self.shrink(level, plane, weigh_fixed::<u8>),
                    Texel::Fixed(Depth::Sixteen) => self.shrink(level, plane, weigh_fixed::<u16>),
                    Texel::Float => self.shrink(level, plane, weigh_floats),
                }
                self.draw_border(level, plane, wrap);
            }
        }
        self.wrap = Some(wrap);
    }

    fn draw_border(&mut self, level: u32, plane: usize, wrap: [Wrap; 2]) {
        let ([width, height], origin) = (self.layout.size(level), self.layout.origin(level) + plane);
        let (stride, texel) = (self.layout.stride(), self.layout.texel().step());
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
    fn shrink<T: Pod + Send + Sync>(
        &mut self,
        level: u32,
        plane: usize,
        weigh: impl Fn(Square<T>, [u32; 2]) -> T + Sync,
    ) {
        let ([width, height], larger) = (self.layout.size(level), self.layout.size(level - 1));
        let (stride, texel) = (self.layout.stride(), self.layout.texel().step());
        let (from, to) = (self.start(level - 1) + plane, self.start(level) + plane);
        // The first of two texels, and the weight of the second in 256ths. Where that is 0, it may be the border.
        let taps = |index: usize, side: usize, larger: usize| {
            let fixed = ((2 * index + 1) * larger * 128 + side / 2) / side - 128;
            (fixed / 256, fixed as u32 % 256)
        };
        let columns: Vec<_> = (0..width).map(|x| taps(x, width, larger[0])).collect();
        let mut shrunk = vec![0u32; width * height * texel];
        shrunk.par_chunks_mut(width * texel).enumerate().with_min_len(MIN_ROWS).for_each(|(y, line)| {
            let (top, down) = taps(y, height, larger[1]);
            let rows = [top, top + 1]
                .map(|row| bytemuck::cast_slice::<_, T>(&self.words[from + row * stride..][..(larger[0] + 1) * texel]));
            for (pixel, &(left, across)) in bytemuck::cast_slice_mut::<_, T>(line).iter_mut().zip(&columns) {
                *pixel = weigh(rows.map(|row| [row[left], row[left + 1]]), [across, down]);
            }
        });
        for (row, line) in self.words[to..].chunks_mut(stride).zip(shrunk.chunks(width * texel)) {
            row[..line.len()].copy_from_slice(line);
        }
    }
}

/// Two rows of two texels.
type Square<T> = [[T; 2]; 2];

fn weigh_fixed<C: Pod + Into<u32> + TryFrom<u32>>([upper, lower]: Square<[C; 4]>, [across, down]: [u32; 2]) -> [C; 4] {
    std::array::from_fn(|channel| {
        let row =
            |[first, second]: [[C; 4]; 2]| first[channel].into() * (256 - across) + second[channel].into() * across;
        C::try_from((row(upper) * (256 - down) + row(lower) * down + 0x8000) >> 16).unwrap_or(C::zeroed())
    })
}

fn weigh_floats(square: Square<f32>, [across, down]: [u32; 2]) -> f32 {
    let between =
        |[from, to]: [f32; 2], weight| if weight == 0 { from } else { from + (to - from) * (weight as f32 / 256.0) };
    between(square.map(|row| between(row, across)), down)
}
