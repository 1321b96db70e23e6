//! CSS gradients, for a tile of a given size.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2, TAU};

use kurbo::{Affine, Point, Size, Vec2};
use peniko::{ColorStop, Extend, Gradient};
use style::color::mix::{ColorInterpolationMethod, ColorMixItem, mix_many};
use style::color::{AbsoluteColor, ColorSpace};
use style::properties::ComputedValues;
use style::values::computed::{self, AngleOrPercentage, LineDirection};
use style::values::generics::color::ColorMixFlags;
use style::values::generics::image::{
    Circle, Ellipse, EndingShape, GradientCompatMode, GradientFlags, GradientItem, ShapeExtent,
};
use style::values::specified::position::{HorizontalPositionKeyword, VerticalPositionKeyword};

use super::frame::{pixels, resolve, srgb};
use crate::html::display::Art;

/// In how many straight steps a curved stretch between two stops is drawn.
const STEPS: u32 = 24;

pub fn art(gradient: &computed::Gradient, size: Size, style: &ComputedValues) -> Art {
    let centre =
        |at: &computed::Position| Point::new(resolve(&at.horizontal, size.width), resolve(&at.vertical, size.height));
    match gradient {
        computed::Gradient::Linear { direction, color_interpolation_method, items, flags, compat_mode } => {
            let way = way(direction, *compat_mode, size);
            let length = (way.x * size.width).abs() + (way.y * size.height).abs();
            let stops = stops(items, |at| resolve(at, length) / length, *color_interpolation_method, style);
            let point = |share: f64| size.to_rect().center() + way * length * (share - 0.5);
            Art::Gradient(
                fit(stops, *flags, f64::MIN, |from, to| Gradient::new_linear(point(from), point(to))),
                Affine::IDENTITY,
            )
        }
        computed::Gradient::Radial { shape, position, color_interpolation_method, items, flags, .. } => {
            let radii = radii(shape, centre(position), size);
            let stops = stops(items, |at| resolve(at, radii.x) / radii.x, *color_interpolation_method, style);
            let circles = |from: f64, to: f64| {
                Gradient::new_two_point_radial(Point::ZERO, (from * radii.x) as f32, Point::ZERO, (to * radii.x) as f32)
            };
            let placement =
                Affine::translate(centre(position).to_vec2()) * Affine::scale_non_uniform(1.0, radii.y / radii.x);
            Art::Gradient(fit(stops, *flags, 0.0, circles), placement)
        }
        computed::Gradient::Conic { angle, position, color_interpolation_method, items, flags } => {
            let share = |at: &AngleOrPercentage| match at {
                AngleOrPercentage::Angle(angle) => angle.radians64() / TAU,
                AngleOrPercentage::Percentage(share) => share.0.into(),
            };
            let stops = stops(items, share, *color_interpolation_method, style);
            let sweep = |from: f64, to: f64| Gradient::new_sweep(Point::ZERO, (from * TAU) as f32, (to * TAU) as f32);
            let placement =
                Affine::translate(centre(position).to_vec2()) * Affine::rotate(angle.radians64() - FRAC_PI_2);
            Art::Gradient(fit(stops, *flags, 0.0, sweep), placement)
        }
    }
}

/// A step along a linear gradient. The prefixed form names where it starts, and counts angles from the right.
fn way(direction: &LineDirection, mode: GradientCompatMode, size: Size) -> Vec2 {
    let across = |side: &HorizontalPositionKeyword| if *side == HorizontalPositionKeyword::Right { 1.0 } else { -1.0 };
    let down = |side: &VerticalPositionKeyword| if *side == VerticalPositionKeyword::Bottom { 1.0 } else { -1.0 };
    let is_modern = mode == GradientCompatMode::Modern;
    let towards = match direction {
        LineDirection::Angle(angle) => {
            let angle = if is_modern { angle.radians64() } else { PI / 2.0 - angle.radians64() };
            return Vec2::new(libm::sin(angle), -libm::cos(angle));
        }
        LineDirection::Horizontal(side) => Vec2::new(across(side), 0.0),
        LineDirection::Vertical(side) => Vec2::new(0.0, down(side)),
        LineDirection::Corner(x, y) if is_modern => {
            Vec2::new(across(x) * size.height, down(y) * size.width).normalize()
        }
        LineDirection::Corner(x, y) => Vec2::new(across(x) * size.width, down(y) * size.height).normalize(),
    };
    if is_modern { towards } else { -towards }
}

fn radii(shape: &computed::image::EndingShape, centre: Point, size: Size) -> Vec2 {
    let sides = |extent: &ShapeExtent| {
        let is_near = matches!(extent, ShapeExtent::ClosestSide | ShapeExtent::ClosestCorner | ShapeExtent::Contain);
        let pick: fn(f64, f64) -> f64 = if is_near { f64::min } else { f64::max };
        let sides = Vec2::new(
            pick(centre.x.abs(), (size.width - centre.x).abs()),
            pick(centre.y.abs(), (size.height - centre.y).abs()),
        );
        (sides, pick, !matches!(extent, ShapeExtent::ClosestSide | ShapeExtent::FarthestSide | ShapeExtent::Contain))
    };
    let radii = match shape {
        EndingShape::Circle(Circle::Radius(radius)) => Vec2::splat(pixels(radius.0)),
        EndingShape::Circle(Circle::Extent(extent)) => {
            let (sides, pick, is_corner) = sides(extent);
            Vec2::splat(if is_corner { sides.length() } else { pick(sides.x, sides.y) })
        }
        EndingShape::Ellipse(Ellipse::Radii(x, y)) => Vec2::new(resolve(&x.0, size.width), resolve(&y.0, size.height)),
        EndingShape::Ellipse(Ellipse::Extent(extent)) => {
            let (sides, _, is_corner) = sides(extent);
            sides * if is_corner { SQRT_2 } else { 1.0 }
        }
    };
    Vec2::new(radii.x.max(0.01), radii.y.max(0.01))
}

/// Places and colours, in order, between which plain sRGB interpolation is right.
fn stops<P>(
    items: &[GradientItem<computed::Color, P>],
    share: impl Fn(&P) -> f64,
    method: ColorInterpolationMethod,
    style: &ComputedValues,
) -> Vec<(f64, AbsoluteColor)> {
    let absolute = |colour: &computed::Color| Some(colour.resolve_to_absolute(&style.get_inherited_text().color));
    let mut reached = f64::MIN;
    let items = items.iter().enumerate().map(|(index, item)| {
        let (at, colour) = match item {
            GradientItem::SimpleColorStop(colour) if index == 0 => (Some(0.0), absolute(colour)),
            GradientItem::SimpleColorStop(colour) => ((index == items.len() - 1).then_some(1.0), absolute(colour)),
            GradientItem::ComplexColorStop { color, position } => (Some(share(position)), absolute(color)),
            GradientItem::InterpolationHint(position) => (Some(share(position)), None),
        };
        reached = reached.max(at.unwrap_or(reached));
        (at.map(|_| reached), colour)
    });
    let items: Vec<_> = items.collect();
    let known: Vec<_> = items.iter().enumerate().filter_map(|(index, (at, _))| Some((index, (*at)?))).collect();
    let spread = known.windows(2).flat_map(|pair| {
        let [(first, from), (last, to)] = [pair[0], pair[1]];
        (0..last - first).map(move |step| from + (to - from) * step as f64 / (last - first) as f64)
    });

    let (mut stops, mut hint) = (Vec::<(f64, AbsoluteColor)>::new(), None);
    for (at, (_, colour)) in spread.chain(known.last().map(|last| last.1)).zip(&items) {
        let Some(colour) = *colour else {
            hint = Some(at);
            continue;
        };
        let (middle, is_curved) = (hint.take(), method.space != ColorSpace::Srgb);
        if let Some(&(from, before)) = stops.last().filter(|last| last.0 < at && (is_curved || middle.is_some())) {
            let middle = middle.map_or(0.5, |middle| ((middle - from) / (at - from)).clamp(1e-6, 1.0 - 1e-6));
            stops.extend((1..STEPS).map(|step| {
                let weight = f64::from(step) / f64::from(STEPS);
                let ends = [ColorMixItem::new(before, 1.0 - weight as f32), ColorMixItem::new(colour, weight as f32)];
                let place = libm::pow(weight, libm::log(middle) / libm::log(0.5));
                (from + (at - from) * place, mix_many(method, ends, ColorMixFlags::RESULT_IN_MODERN_SYNTAX))
            }));
        }
        stops.push((at, colour));
    }
    stops
}

/// A gradient from the first stop to the last, neither of which may lie before `least`.
fn fit(
    stops: Vec<(f64, AbsoluteColor)>,
    flags: GradientFlags,
    least: f64,
    line: impl Fn(f64, f64) -> Gradient,
) -> Gradient {
    let mut stops: Vec<_> = stops.into_iter().map(|(at, colour)| (at, srgb(&colour))).collect();
    let (mut from, mut to) = (stops[0].0, stops[stops.len() - 1].0);
    let repeats = flags.contains(GradientFlags::REPEATING) && to > from;
    let mut shift = 0.0;
    if repeats {
        shift = ((least - from) / (to - from)).ceil().max(0.0) * (to - from);
    } else {
        (from, to) = (from.min(0.0).max(least), to.max(1.0));
        let first = stops.partition_point(|stop| stop.0 <= from);
        let ((start, before), (end, after)) = (stops[first.saturating_sub(1)], stops[first.min(stops.len() - 1)]);
        let colour =
            if end > start { before.lerp_rect(after, ((from - start) / (end - start)) as f32) } else { before };
        stops.splice(..first, [(from, colour)]);
        stops.push((to, stops[stops.len() - 1].1));
    }
    let stops: Vec<_> =
        stops.into_iter().map(|(at, colour)| ColorStop::from((((at - from) / (to - from)) as f32, colour))).collect();
    line(from + shift, to + shift)
        .with_extend(if repeats { Extend::Repeat } else { Extend::Pad })
        .with_stops(&stops[..])
}
