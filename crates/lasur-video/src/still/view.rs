//! The crop, turn and mirror that a HEIF picture asks for. Its EXIF says the same again, and is not read.

use lasur_graph::Size;

use super::heif::Item;
use crate::boxes::Fields;
use crate::error::Fault;

/// Where the upright picture lies on the stored one.
#[derive(Clone, Copy)]
pub(super) struct View {
    sides: [i64; 2],
    /// The stored pixel at its top left.
    corner: [i64; 2],
    /// The stored steps for one to the right, and for one down.
    axes: [[i64; 2]; 2],
}

impl View {
    /// `None` if the properties are damaged.
    pub fn of(item: &Item<'_>) -> Option<Self> {
        let mut view = Self { sides: item.sides()?.map(i64::from), corner: [0; 2], axes: [[1, 0], [0, 1]] };
        for &(kind, mut fields) in &item.properties {
            match kind {
                b"clap" => view.crop(fields)?,
                b"irot" => (0..fields.number(1)? & 3).for_each(|_| view.turn_left()),
                b"imir" => view.mirror(usize::from(fields.number(1)? & 1 == 0)),
                _ => {}
            }
        }
        Some(view)
    }

    pub fn size(&self) -> Result<Size, Fault> {
        Ok(Size::new(self.sides[0] as u32, self.sides[1] as u32)?)
    }

    /// The index of the upright pixel that a stored one becomes, unless it is cropped.
    pub fn index(&self, stored: [usize; 2]) -> Option<usize> {
        let [across, down] = [0, 1].map(|axis| stored[axis] as i64 - self.corner[axis]);
        let [x, y] = self.axes.map(|step| step[0] * across + step[1] * down);
        ((0..self.sides[0]).contains(&x) && (0..self.sides[1]).contains(&y)).then(|| (y * self.sides[0] + x) as usize)
    }

    fn advance(&mut self, axis: usize, count: i64) {
        self.corner = [0, 1].map(|stored| self.corner[stored] + self.axes[axis][stored] * count);
    }

    fn mirror(&mut self, axis: usize) {
        self.advance(axis, self.sides[axis] - 1);
        self.axes[axis] = self.axes[axis].map(|step| -step);
    }

    fn turn_left(&mut self) {
        self.mirror(0);
        self.axes.reverse();
        self.sides.reverse();
    }

    /// From a size and the offset of its centre, each a fraction.
    fn crop(&mut self, mut fields: Fields<'_>) -> Option<()> {
        let mut fraction = || Some(f64::from(fields.number(4)? as i32) / fields.number(4).filter(|&n| n > 0)? as f64);
        let (sides, offsets) = ([fraction()?, fraction()?], [fraction()?, fraction()?]);
        for axis in 0..2 {
            let (whole, kept) = (self.sides[axis], (sides[axis].round() as i64).max(1).min(self.sides[axis]));
            let margin = ((whole as f64 - sides[axis]) / 2.0 + offsets[axis]).floor() as i64;
            self.advance(axis, margin.clamp(0, whole - kept));
            self.sides[axis] = kept;
        }
        Some(())
    }
}
