//! The part of a picture that a frame of an animation covers.

use std::ops::Range;

use lasur_graph::{Image, Size};

/// A rectangle of pixels, which may be empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rectangle {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Rectangle {
    /// The top left pixel, which stands in where a frame changes nothing: no format allows an empty one.
    pub const CORNER: Self = Self { left: 0, top: 0, width: 1, height: 1 };

    pub fn new(place: [u32; 4]) -> Self {
        let [left, top, width, height] = place.map(|length| length as usize);
        Self { left, top, width, height }
    }

    pub fn whole(size: Size) -> Self {
        Self::new([0, 0, size.width(), size.height()])
    }

    /// The smallest that holds every place where two pictures of this width pass a test, which equal pixels fail.
    pub fn around<P: Copy + Eq>(a: &[P], b: &[P], width: usize, test: impl Fn(P, P) -> bool) -> Option<Self> {
        let rows = a.chunks(width).zip(b.chunks(width)).enumerate();
        let spans = rows.filter(|(_, (a, b))| a != b).filter_map(|(top, (a, b))| {
            let passes = || a.iter().zip(b).map(|(&a, &b)| test(a, b));
            let (left, right) = (passes().position(|passes| passes)?, passes().rposition(|passes| passes)?);
            Some(Self { left, top, width: right + 1 - left, height: 1 })
        });
        spans.reduce(Self::union)
    }

    pub fn pixels(self) -> usize {
        self.width * self.height
    }

    pub fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        let right = (self.left + self.width).max(other.left + other.width);
        let bottom = (self.top + self.height).max(other.top + other.height);
        Self { left, top, width: right - left, height: bottom - top }
    }

    pub fn clipped_to(self, size: Size) -> Self {
        let width = self.width.min((size.width() as usize).saturating_sub(self.left));
        let height = self.height.min((size.height() as usize).saturating_sub(self.top));
        if width == 0 || height == 0 { Self::default() } else { Self { width, height, ..self } }
    }

    /// Where each of its rows lies among the pixels of a picture of this width.
    pub fn rows(self, stride: usize) -> impl Iterator<Item = Range<usize>> {
        (self.top..self.top + self.height).map(move |y| y * stride + self.left).map(move |at| at..at + self.width)
    }

    /// A copy of this part of a picture. It is not empty.
    pub fn crop(self, image: &Image) -> Image {
        let size = Size::new(self.width as u32, self.height as u32).expect("it lies within a picture");
        let (mut part, words) = (Image::new(size, image.depth()), image.depth().words());
        for (to, from) in part.words_mut().chunks_mut(self.width * words).zip(self.rows(image.size().width() as usize))
        {
            to.copy_from_slice(&image.words()[from.start * words..from.end * words]);
        }
        part
    }
}
