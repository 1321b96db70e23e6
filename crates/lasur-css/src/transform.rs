//! Transform lists, as the values of `mat4` parameters.

use std::array::from_fn;

use glam::{DMat4, DVec3};
use lasur_diagnostic::Diagnostic;

use crate::interpolate::{lerp, pairs};
use crate::quantity::finite;
use crate::tree::{Node, look_up};
use crate::{calc, matrix};

/// The functions of CSS's `transform` property. The default is `none`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TransformList(Vec<Transform>);

#[derive(Clone, Debug, PartialEq)]
enum Transform {
    /// For each axis, pixels and a fraction of the element's size.
    Translate([[f64; 2]; 3]),
    Scale([f64; 3]),
    /// A unit axis, and degrees.
    Rotate(DVec3, f64),
    /// Degrees. Each spelling pairs only with itself.
    Skew(Form, [f64; 2]),
    /// The inverse of the distance.
    Perspective(f64),
    /// Each spelling pairs only with itself.
    Matrix(Form, DMat4),
    /// Lists that meet as matrices, which cannot be worked out before percentages have a size.
    Between(Vec<Transform>, Vec<Transform>, f64),
}

/// Which axes a function's arguments are for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Plane,
    Axis(usize),
    Space,
}

type Parse = fn(&Node, &[&Node], Form) -> Result<Transform, Diagnostic>;

const FUNCTIONS: &[(&str, (Parse, Form))] = &[
    ("matrix", (explicit, Form::Plane)),
    ("matrix3d", (explicit, Form::Space)),
    ("perspective", (perspective, Form::Space)),
    ("rotate", (rotate, Form::Axis(2))),
    ("rotatex", (rotate, Form::Axis(0))),
    ("rotatey", (rotate, Form::Axis(1))),
    ("rotatez", (rotate, Form::Axis(2))),
    ("rotate3d", (rotate, Form::Space)),
    ("scale", (scale, Form::Plane)),
    ("scalex", (scale, Form::Axis(0))),
    ("scaley", (scale, Form::Axis(1))),
    ("scalez", (scale, Form::Axis(2))),
    ("scale3d", (scale, Form::Space)),
    ("skew", (skew, Form::Plane)),
    ("skewx", (skew, Form::Axis(0))),
    ("skewy", (skew, Form::Axis(1))),
    ("translate", (translate, Form::Plane)),
    ("translatex", (translate, Form::Axis(0))),
    ("translatey", (translate, Form::Axis(1))),
    ("translatez", (translate, Form::Axis(2))),
    ("translate3d", (translate, Form::Space)),
];

impl TransformList {
    /// The `mat4`, column by column, for an element of this width and height in CSS pixels. It works about the
    /// element's centre, on x and y as fractions of that size and on z in CSS pixels.
    pub fn uniform(&self, [width, height]: [f32; 2]) -> [f32; 16] {
        let size = DVec3::new(width.into(), height.into(), 1.0);
        let rescaled = DMat4::from_scale(size.recip()) * product(&self.0, size) * DMat4::from_scale(size);
        rescaled.to_cols_array().map(|value| finite(value) as f32)
    }

    /// Functions are paired for as long as they match, and the rest meet as matrices.
    pub(crate) fn interpolate(&self, to: &Self, progress: f64) -> Self {
        let paired = pairs(&self.0, &to.0).map_while(|pair| match pair {
            (Some(from), Some(to)) => from.interpolate(to, progress),
            (Some(from), None) => from.interpolate(&from.identity(), progress),
            (None, to) => to?.identity().interpolate(to?, progress),
        });
        let mut list: Vec<_> = paired.collect();
        let [from, to] = [self, to].map(|end| end.0.get(list.len()..).unwrap_or_default());
        if !from.is_empty() || !to.is_empty() {
            list.push(Transform::Between(from.to_vec(), to.to_vec(), progress));
        }
        Self(list)
    }
}

fn product(list: &[Transform], size: DVec3) -> DMat4 {
    list.iter().fold(DMat4::IDENTITY, |product, transform| product * transform.matrix(size))
}

impl Transform {
    fn matrix(&self, size: DVec3) -> DMat4 {
        let mut matrix = DMat4::IDENTITY;
        match *self {
            Self::Translate(by) => matrix = DMat4::from_translation(from_fn(|i| by[i][0] + by[i][1] * size[i]).into()),
            Self::Scale(factors) => matrix = DMat4::from_diagonal(DVec3::from(factors).extend(1.0)),
            Self::Rotate(axis, degrees) => matrix = DMat4::from_axis_angle(axis, degrees.to_radians()),
            Self::Skew(_, degrees) => [matrix.y_axis.x, matrix.x_axis.y] = degrees.map(|by| libm::tan(by.to_radians())),
            Self::Perspective(inverse) => matrix.z_axis.w = -inverse.min(1.0),
            Self::Matrix(_, explicit) => matrix = explicit,
            Self::Between(ref from, ref to, progress) => {
                matrix = matrix::interpolate(product(from, size), product(to, size), progress);
            }
        }
        matrix
    }

    fn identity(&self) -> Self {
        match *self {
            Self::Translate(_) => Self::Translate([[0.0; 2]; 3]),
            Self::Scale(_) => Self::Scale([1.0; 3]),
            Self::Rotate(axis, _) => Self::Rotate(axis, 0.0),
            Self::Skew(form, _) => Self::Skew(form, [0.0; 2]),
            Self::Perspective(_) => Self::Perspective(0.0),
            Self::Matrix(form, _) => Self::Matrix(form, DMat4::IDENTITY),
            Self::Between(..) => Self::Matrix(Form::Space, DMat4::IDENTITY),
        }
    }

    fn interpolate(&self, to: &Self, progress: f64) -> Option<Self> {
        let lerp = |from, to| lerp(from, to, progress);
        Some(match (self, to) {
            _ if self == to => self.clone(),
            (Self::Translate(a), Self::Translate(b)) => {
                Self::Translate(from_fn(|i| from_fn(|j| lerp(a[i][j], b[i][j]))))
            }
            (Self::Scale(a), Self::Scale(b)) => Self::Scale(from_fn(|i| lerp(a[i], b[i]))),
            (Self::Skew(form, a), Self::Skew(other, b)) if form == other => {
                Self::Skew(*form, from_fn(|i| lerp(a[i], b[i])))
            }
            (&Self::Perspective(a), &Self::Perspective(b)) => Self::Perspective(lerp(a, b).max(0.0)),
            (&Self::Rotate(first, a), &Self::Rotate(second, b))
                if a == 0.0 || b == 0.0 || first.abs_diff_eq(second, 1e-6) =>
            {
                Self::Rotate(if a == 0.0 { second } else { first }, lerp(a, b))
            }
            (Self::Matrix(form, _), Self::Matrix(other, _)) if form != other => return None,
            (Self::Rotate(..), Self::Rotate(..)) | (Self::Matrix(..), Self::Matrix(..)) => {
                Self::Between(vec![self.clone()], vec![to.clone()], progress)
            }
            _ => return None,
        })
    }
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.iter().map(|function| function.0)
}

/// Whether a value that starts with `node` is a transform list.
pub fn starts(node: &Node) -> bool {
    node.is_keyword("none") || names().any(|name| node.is_function(name))
}

pub fn parse(nodes: &[Node]) -> Result<TransformList, Diagnostic> {
    if matches!(nodes, [only] if only.is_keyword("none")) {
        return Ok(TransformList::default());
    }
    let transform = |node: &Node| {
        let known = node.function().and_then(|name| look_up(FUNCTIONS, &name));
        let (parse, form) = known.ok_or_else(|| node.expected("a transform function"))?;
        parse(node, &node.items()?, form)
    };
    nodes.iter().map(transform).collect::<Result<_, _>>().map(TransformList)
}

/// A value for each axis, which is `absent` where the function has none. `read` is told the axis.
fn axes<T: Copy>(
    function: &Node,
    items: &[&Node],
    form: Form,
    absent: T,
    read: impl Fn(&Node, usize) -> Result<T, Diagnostic>,
) -> Result<[T; 3], Diagnostic> {
    let (first, fewest, most) = match form {
        Form::Plane => (0, 1, 2),
        Form::Axis(axis) => (axis, 1, 1),
        Form::Space => (0, 3, 3),
    };
    function.require_count(items.len(), fewest, most)?;
    let mut values = [absent; 3];
    for (axis, item) in (first..).zip(items) {
        values[axis] = read(item, axis)?;
    }
    Ok(values)
}

fn translate(function: &Node, items: &[&Node], form: Form) -> Result<Transform, Diagnostic> {
    let read =
        |node: &Node, axis| if axis == 2 { Ok([calc::length(node, &[])?, 0.0]) } else { length_percentage(node) };
    axes(function, items, form, [0.0; 2], read).map(Transform::Translate)
}

/// Pixels and a fraction of the size, found by trying sizes. More sizes then show that the two tell the whole story.
fn length_percentage(node: &Node) -> Result<[f64; 2], Diagnostic> {
    let at = |size| calc::length(node, &[(calc::PERCENTAGE_BASIS, size)]);
    let pixels = at(0.0)?;
    let fraction = (at(1024.0)? - pixels) / 1024.0;
    for size in [7.3, 311.0, 1e6] {
        if (at(size)? - finite(pixels + fraction * size)).abs() > 1e-6 * (pixels.abs() + fraction.abs() * size) {
            return Err(node
                .error("a percentage here can only be added and scaled")
                .with_hint("write `calc(50% - 8px)`"));
        }
    }
    Ok([pixels, fraction])
}

fn scale(function: &Node, items: &[&Node], form: Form) -> Result<Transform, Diagnostic> {
    let [x, y, z] = axes(function, items, form, 1.0, |node, _| calc::factor(node))?;
    Ok(Transform::Scale([x, if form == Form::Plane && items.len() == 1 { x } else { y }, z]))
}

fn skew(function: &Node, items: &[&Node], form: Form) -> Result<Transform, Diagnostic> {
    let [x, y, _] = axes(function, items, form, 0.0, |node, _| calc::angle(node))?;
    Ok(Transform::Skew(form, [x, y]))
}

fn rotate(function: &Node, items: &[&Node], form: Form) -> Result<Transform, Diagnostic> {
    let count = if form == Form::Space { 4 } else { 1 };
    function.require_count(items.len(), count, count)?;
    let axis = match form {
        Form::Axis(axis) => DVec3::AXES[axis],
        _ => axes(function, &items[..3], form, 0.0, |node, _| calc::number(node))?.into(),
    };
    let degrees = calc::angle(items[count - 1])?;
    Ok(axis.try_normalize().map_or(Transform::Rotate(DVec3::Z, 0.0), |axis| Transform::Rotate(axis, degrees)))
}

fn perspective(function: &Node, items: &[&Node], _: Form) -> Result<Transform, Diagnostic> {
    function.require_count(items.len(), 1, 1)?;
    if items[0].is_keyword("none") {
        return Ok(Transform::Perspective(0.0));
    }
    let distance = calc::not_negative(items[0], calc::length(items[0], &[])?, "the distance")?;
    Ok(Transform::Perspective(1.0 / distance.max(1.0)))
}

fn explicit(function: &Node, items: &[&Node], form: Form) -> Result<Transform, Diagnostic> {
    let places: &[usize] =
        if form == Form::Plane { &[0, 1, 4, 5, 12, 13] } else { &from_fn::<_, 16, _>(|index| index) };
    function.require_count(items.len(), places.len(), places.len())?;
    let mut values = DMat4::IDENTITY.to_cols_array();
    for (&place, item) in places.iter().zip(items) {
        values[place] = calc::number(item)?;
    }
    Ok(Transform::Matrix(form, DMat4::from_cols_array(&values)))
}
