//! A box's edges, and the shadows that follow them.

use std::sync::Arc;

use kurbo::{Arc as Ellipse, BezPath, Insets, Point, Rect, Shape as _, Vec2};
use peniko::{Color, Fill};
use style::color::{AbsoluteColor, ColorSpace};
use style::properties::ComputedValues;
use style::values::computed::{BorderCornerRadius, Length, LengthPercentage};

use crate::html::display::{Kind, Mark, Nest, Shape};

/// No length reaches further, so that curves stay cheap to draw.
const FAR: f64 = 1e7;

pub fn resolve(length: &LengthPercentage, whole: f64) -> f64 {
    pixels(length.resolve(Length::new(whole as f32)))
}

pub fn pixels(length: Length) -> f64 {
    f64::from(length.px()).clamp(-FAR, FAR)
}

pub fn srgb(colour: &AbsoluteColor) -> Color {
    Color::new(colour.to_color_space(ColorSpace::Srgb).raw_components().map(|channel| channel.clamp(0.0, 1.0)))
}

/// A colour of an element's, which may be `currentcolor`.
pub fn colour(colour: &style::values::computed::Color, style: &ComputedValues) -> Color {
    srgb(&colour.resolve_to_absolute(&style.get_inherited_text().color))
}

/// The radii of some corners in a box.
pub fn radii(corners: [&BorderCornerRadius; 4], whole: Rect) -> [Vec2; 4] {
    corners
        .map(|radius| Vec2::new(resolve(&radius.0.width.0, whole.width()), resolve(&radius.0.height.0, whole.height())))
}

/// A rectangle, and the radii of its corners clockwise from the top left.
#[derive(Clone, Copy, Debug)]
pub struct Rounded {
    pub rect: Rect,
    pub radii: [Vec2; 4],
}

impl Rounded {
    /// Radii that do not fit shrink together.
    pub fn new(rect: Rect, radii: [Vec2; 4]) -> Self {
        let rect = Rect { x1: rect.x1.max(rect.x0), y1: rect.y1.max(rect.y0), ..rect };
        let [a, b, c, d] = radii.map(|radius| if radius.x > 0.0 && radius.y > 0.0 { radius } else { Vec2::ZERO });
        let fits = [
            rect.width() / (a.x + b.x),
            rect.width() / (c.x + d.x),
            rect.height() / (a.y + d.y),
            rect.height() / (b.y + c.y),
        ];
        let share = fits.into_iter().fold(1.0, f64::min);
        Self { rect, radii: [a, b, c, d].map(|radius| radius * share) }
    }

    pub fn inset(self, by: Insets) -> Self {
        let corners = [(by.x0, by.y0), (by.x1, by.y0), (by.x1, by.y1), (by.x0, by.y1)];
        let Rect { x0, y0, x1, y1 } = self.rect;
        let rect = Rect::new(x0 + by.x0, y0 + by.y0, x1 - by.x1, y1 - by.y1);
        Self::new(rect, std::array::from_fn(|corner| self.radii[corner] - Vec2::from(corners[corner])))
    }

    /// Grown on all sides. A corner that is nearly square stays so.
    pub fn spread(self, by: f64) -> Self {
        let grow = |radius: f64| radius + if radius < by { by * (1.0 + (radius / by - 1.0).powi(3)) } else { by };
        Self::new(self.rect.inflate(by, by), self.radii.map(|radius| Vec2::new(grow(radius.x), grow(radius.y))))
    }

    fn moved(self, by: Vec2) -> Self {
        Self { rect: self.rect + by, ..self }
    }

    fn path(self) -> BezPath {
        let (Rect { x0, y0, x1, y1 }, mut path) = (self.rect, BezPath::new());
        let corners = [(x0, y0, 1.0, 1.0), (x1, y0, -1.0, 1.0), (x1, y1, -1.0, -1.0), (x0, y1, 1.0, -1.0)];
        for (index, ((x, y, right, down), radii)) in corners.into_iter().zip(self.radii).enumerate() {
            let centre = Point::new(x + right * radii.x, y + down * radii.y);
            let start = if index % 2 == 0 { Point::new(x, centre.y) } else { Point::new(centre.x, y) };
            if index == 0 {
                path.move_to(start)
            } else {
                path.line_to(start)
            }
            if radii != Vec2::ZERO {
                let quarter = std::f64::consts::FRAC_PI_2;
                path.extend(Ellipse::new(centre, radii, quarter * (index + 2) as f64, quarter, 0.0).append_iter(0.01));
            }
        }
        path.close_path();
        path
    }

    pub fn shape(self) -> Shape {
        if self.radii == [Vec2::ZERO; 4] {
            Shape::Rect(self.rect)
        } else {
            Shape::Path(Arc::new(self.path()), Fill::NonZero)
        }
    }

    /// What lies outside it, as far as a rectangle.
    fn outside(self, within: Rect) -> Shape {
        let mut path = within.union(self.rect).inflate(1.0, 1.0).to_path(0.1);
        path.extend(self.path());
        Shape::Path(Arc::new(path), Fill::EvenOdd)
    }

    fn blurred(self, deviation: f64, colour: Color) -> Mark {
        if deviation <= 0.0 || self.rect.is_zero_area() {
            return Mark::fill(self.shape(), colour);
        }
        let radius = self.radii.iter().map(|radius| radius.x + radius.y).sum::<f64>() / 8.0;
        let bounds = self.rect.inflate(3.0 * deviation, 3.0 * deviation);
        Mark { bounds, kind: Kind::Shadow { rect: self.rect, radius, deviation, colour } }
    }
}

/// The edges of a box.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub border: Rounded,
    pub padding: Rounded,
    pub content: Rounded,
}

impl Frame {
    pub fn new(style: &ComputedValues, rect: Rect, border: Insets, padding: Insets) -> Self {
        let own = style.get_border();
        let corners = [
            &own.border_top_left_radius,
            &own.border_top_right_radius,
            &own.border_bottom_right_radius,
            &own.border_bottom_left_radius,
        ];
        let outer = Rounded::new(rect, radii(corners, rect));
        let inner = outer.inset(border);
        Self { border: outer, padding: inner, content: inner.inset(padding) }
    }

    /// Its `box-shadow`s outside, or those inside.
    pub fn shadows(&self, style: &ComputedValues, inset: bool) -> Vec<Mark> {
        let shadows = style.get_effects().box_shadow.0.iter().rev().filter(|shadow| shadow.inset == inset);
        let marks = shadows.map(|shadow| {
            let (offset, spread) =
                (Vec2::new(pixels(shadow.base.horizontal), pixels(shadow.base.vertical)), pixels(shadow.spread));
            let (deviation, colour) = (pixels(shadow.base.blur.0) / 2.0, colour(&shadow.base.color, style));
            if !inset {
                let mark = self.border.spread(spread).moved(offset).blurred(deviation, colour);
                return Mark::nest(Nest::Clip(self.border.outside(mark.bounds)), vec![mark]);
            }
            let hole = self.padding.spread(-spread).moved(offset).blurred(deviation, Color::WHITE);
            let hole = Mark::nest(Nest::Layer(1.0, peniko::Compose::DestOut.into()), vec![hole]);
            let layer = Mark::nest(
                Nest::Layer(1.0, Default::default()),
                vec![Mark::fill(Shape::Rect(self.padding.rect), colour), hole],
            );
            Mark::nest(Nest::Clip(self.padding.shape()), vec![layer])
        });
        marks.collect()
    }
}
