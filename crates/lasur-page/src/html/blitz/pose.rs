//! An element's transform, opacity and filters at any time.

use glam::{DMat4, DVec2, DVec3};
use kurbo::Rect;
use lasur_css::{Defaults, Function};
use style::properties::ComputedValues;
use style::properties::animated_properties::AnimationValue;
use style::values::animated::{Animate, Procedure};
use style::values::computed::transform::{Rotate, Scale, Transform, TransformOperation, Translate};
use style::values::computed::{Length, Perspective};

use super::Style;
use super::frame::resolve;
use super::motion::{Property, Track, Value, no_defaults};
use crate::html::display::Look;
use crate::html::{depth, project};

/// A moving layer is painted at no more than this many times its size, and no less than the inverse.
const MAX_ZOOM: f64 = 4.0;

#[derive(Clone)]
pub struct Pose {
    pub style: Style,
    pub rect: Rect,
    /// That of its parent, or `None` if it takes no transform.
    pub perspective: Option<DMat4>,
    pub filters: [Vec<Function>; 2],
    pub tracks: Vec<Track>,
}

fn about(origin: DVec3, matrix: DMat4) -> DMat4 {
    DMat4::from_translation(origin) * matrix * DMat4::from_translation(-origin)
}

/// What an element's `perspective` does to its children.
pub fn perspective(style: &ComputedValues, rect: Rect) -> DMat4 {
    let style = style.get_box();
    let Perspective::Length(distance) = &style.perspective else { return DMat4::IDENTITY };
    let mut matrix = DMat4::IDENTITY;
    matrix.z_axis.w = -1.0 / f64::from(distance.0.px()).max(1.0);
    let origin = &style.perspective_origin;
    about(
        DVec3::new(
            rect.x0 + resolve(&origin.horizontal, rect.width()),
            rect.y0 + resolve(&origin.vertical, rect.height()),
            0.0,
        ),
        matrix,
    )
}

/// A list with matrices where lists that do not match wait for the box's size to be interpolated.
fn settled(list: &Transform, reference: &euclid::default::Rect<Length>) -> Transform {
    let whole = |list: &Transform| {
        let matrix = settled(list, reference).to_transform_3d_matrix(Some(reference)).map(|(matrix, _)| matrix);
        TransformOperation::Matrix3D(matrix.unwrap_or_default().into())
    };
    let operations = list.0.iter().map(|operation| {
        let (from, to, procedure) = match operation {
            TransformOperation::InterpolateMatrix { from_list, to_list, progress } => {
                (from_list, to_list, Procedure::Interpolate { progress: progress.0.into() })
            }
            TransformOperation::AccumulateMatrix { from_list, to_list, .. } => {
                (from_list, to_list, Procedure::Accumulate { count: 1 })
            }
            _ => return operation.clone(),
        };
        let (from, to, is_early) = (whole(from), whole(to), procedure.weights().1 < 0.5);
        from.animate(&to, procedure).unwrap_or(if is_early { from } else { to })
    });
    style::values::generics::transform::Transform(operations.collect())
}

impl Pose {
    pub fn transforms(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.property.is_transform())
    }

    pub fn matrix(&self, time: f64) -> DMat4 {
        let Some(perspective) = self.perspective else { return DMat4::IDENTITY };
        let (style, rect) = (self.style.get_box(), self.rect);
        let (mut translate, mut rotate, mut scale) = (style.translate.clone(), style.rotate, style.scale);
        let mut list = style.transform.clone();
        for value in self.transforms().filter_map(|track| track.at(time, &no_defaults)) {
            match value {
                Value::Style(AnimationValue::Transform(value)) => list = value,
                Value::Style(AnimationValue::Translate(value)) => translate = value,
                Value::Style(AnimationValue::Rotate(value)) => rotate = value,
                Value::Style(AnimationValue::Scale(value)) => scale = value,
                _ => {}
            }
        }
        let mut operations = Vec::new();
        if let Translate::Translate(x, y, z) = translate {
            operations.push(TransformOperation::Translate3D(x, y, z));
        }
        match rotate {
            Rotate::None => {}
            Rotate::Rotate(angle) => operations.push(TransformOperation::Rotate(angle)),
            Rotate::Rotate3D(x, y, z, angle) => operations.push(TransformOperation::Rotate3D(x, y, z, angle)),
        }
        if let Scale::Scale(x, y, z) = scale {
            operations.push(TransformOperation::Scale3D(x, y, z));
        }
        let reference = euclid::Rect::from_size(euclid::Size2D::new(
            Length::new(rect.width() as f32),
            Length::new(rect.height() as f32),
        ));
        operations.extend(settled(&list, &reference).0.iter().cloned());
        let all: Transform = style::values::generics::transform::Transform(operations.into());
        let matrix = all.to_transform_3d_matrix_f64(Some(&reference)).map(|(matrix, _)| matrix.to_array());
        let origin = &style.transform_origin;
        let [x, y] =
            [rect.x0 + resolve(&origin.horizontal, rect.width()), rect.y0 + resolve(&origin.vertical, rect.height())];
        perspective
            * about(
                DVec3::new(x, y, origin.depth.px().into()),
                matrix.map_or(DMat4::IDENTITY, |all| DMat4::from_cols_array(&all)),
            )
    }

    pub fn look(&self, time: f64, defaults: &dyn Defaults) -> Look {
        let (mut opacity, mut filters) = (self.style.get_effects().opacity, self.filters.clone());
        for track in self.tracks.iter().filter(|track| !track.property.is_transform()) {
            match (&track.property, track.at(time, defaults)) {
                (Property::Filter(which), Some(Value::Filter(filter))) => filters[*which] = filter,
                (_, Some(Value::Style(AnimationValue::Opacity(value)))) => opacity = value,
                _ => {}
            }
        }
        let [filter, backdrop_filter] = filters;
        Look { transform: self.matrix(time), opacity: opacity.clamp(0.0, 1.0), filter, backdrop_filter }
    }
}

/// The most that the last of some poses is ever enlarged by at its centre, when each lies in the space of the one before.
pub fn zoom(poses: &[Pose]) -> f64 {
    let rect = poses.last().map(|pose| pose.rect).unwrap_or_default();
    let times: Vec<_> = poses.iter().flat_map(Pose::transforms).flat_map(|track| track.samples(12)).collect();
    let at = |time: f64| {
        let matrix: DMat4 = poses.iter().map(|pose| pose.matrix(time)).product();
        let stretch = |point: DVec2| project::stretch(depth::flatten(matrix), point);
        // Its nearest corner keeps the detail that it was laid out with.
        let nearest = depth::corners(rect).into_iter().map(stretch).fold(0.0, f64::max);
        stretch(DVec2::new(rect.center().x, rect.center().y)).max(nearest.min(1.0))
    };
    let most = times.iter().copied().chain([0.0, 1e9]).map(at).fold(0.0, f64::max);
    // What is hardly enlarged is sharper where it rests if it is painted as it is.
    if (0.5..1.06).contains(&most) { 1.0 } else { most.clamp(1.0 / MAX_ZOOM, MAX_ZOOM) }
}
