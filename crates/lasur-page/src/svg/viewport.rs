//! How a drawing meets a size that is not its own.

use lasur_media::Fit;
use resvg::usvg::Transform;
use svgtypes::{Align, AspectRatio, Length, LengthUnit, ViewBox};

/// What the root element says of its size.
#[derive(Debug)]
pub struct Viewport {
    view_box: Option<ViewBox>,
    aspect: AspectRatio,
    /// For the width and the height, whether it is the viewport's. The markup then lacks it.
    pub is_open: [bool; 2],
}

/// The attributes of those two.
pub const SIDES: [&str; 2] = ["width", "height"];

impl Viewport {
    pub fn of(root: roxmltree::Node<'_, '_>) -> Self {
        let view_box = root.attribute("viewBox").and_then(|text| text.parse().ok());
        let aspect = root.attribute("preserveAspectRatio").and_then(|text| text.parse().ok()).unwrap_or_default();
        let is_relative = |side| {
            let length = root.attribute(side).and_then(|text| text.parse::<Length>().ok());
            length.is_none_or(|length| length.unit == LengthUnit::Percent)
        };
        Self { view_box, aspect, is_open: SIDES.map(|side| view_box.is_none() && is_relative(side)) }
    }

    /// The size of the root's box in its units, unless that is open or there are other viewports.
    pub fn only_box(root: roxmltree::Node<'_, '_>) -> Option<[f32; 2]> {
        if root.descendants().skip(1).any(|node| matches!(node.tag_name().name(), "svg" | "symbol")) {
            return None;
        }
        let side = |name| root.attribute(name)?.trim_end_matches("px").parse::<f32>().ok().filter(|&side| side > 0.0);
        let view_box = Self::of(root).view_box.map(|view| [view.w as f32, view.h as f32]);
        view_box.or_else(|| Some([side("width")?, side("height")?]))
    }

    /// Whether it has no size of its own to scale, and is laid out anew for each.
    pub fn is_fluid(&self) -> bool {
        self.is_open.contains(&true)
    }

    /// From the drawing at its `own` size to another. Without a `fit`, that is as in an `<img>`.
    pub fn transform(&self, own: [f32; 2], size: [f32; 2], fit: Option<Fit>) -> Transform {
        let centred = |slice| AspectRatio { defer: false, align: Align::XMidYMid, slice };
        match (fit, self.view_box) {
            (Some(Fit::Cover), _) => fitted(own, centred(true), size),
            (Some(Fit::Contain), _) => fitted(own, centred(false), size),
            (Some(Fit::Fill), _) | (None, None) => Transform::from_scale(size[0] / own[0], size[1] / own[1]),
            (None, Some(view)) => {
                let [from, to] = [own, size].map(|size| fitted([view.w as f32, view.h as f32], self.aspect, size));
                to.pre_concat(from.invert().unwrap_or_default())
            }
        }
    }
}

fn fitted(content: [f32; 2], aspect: AspectRatio, size: [f32; 2]) -> Transform {
    use Align::*;
    let [across, down] = [0, 1].map(|axis| size[axis] / content[axis]);
    let scale = if aspect.slice { across.max(down) } else { across.min(down) };
    let order = [XMinYMin, XMidYMin, XMaxYMin, XMinYMid, XMidYMid, XMaxYMid, XMinYMax, XMidYMax, XMaxYMax];
    order.iter().position(|&align| align == aspect.align).map_or(Transform::from_scale(across, down), |index| {
        let [left, top] =
            [0, 1].map(|axis| (size[axis] - scale * content[axis]) * [index % 3, index / 3][axis] as f32 / 2.0);
        Transform::from_row(scale, 0.0, 0.0, scale, left, top)
    })
}
