//! Backgrounds, masks, and the pictures of replaced elements.

use kurbo::{Rect, Size, Vec2};
use peniko::{Compose, Mix};
use style::computed_values::{
    background_attachment, background_blend_mode, background_origin, mask_composite, mask_origin, object_fit,
};
use style::properties::ComputedValues;
use style::values::computed::background::BackgroundSize;
use style::values::computed::{
    BackgroundRepeat, Image, ImageRendering, LengthPercentage, NonNegativeLengthPercentageOrAuto,
};
use style::values::specified::background::{BackgroundClip, BackgroundRepeatKeyword};

use super::frame::{Frame, Rounded, colour, resolve};
use super::gradient;
use crate::html::assets::Assets;
use crate::html::display::{Art, Kind, Mark, Nest, Shape, Tiles};
use crate::html::pictures::Picture;

/// One image of a background or a mask.
struct Layer<'a> {
    image: &'a Image,
    position: [&'a LengthPercentage; 2],
    size: &'a BackgroundSize,
    repeat: &'a BackgroundRepeat,
    origin: Rect,
    clip: Rounded,
}

fn cyclic<T>(values: &[T], index: usize) -> &T {
    &values[index % values.len()]
}

impl Frame {
    fn clip(&self, clip: BackgroundClip) -> Rounded {
        match clip {
            BackgroundClip::PaddingBox => self.padding,
            BackgroundClip::ContentBox => self.content,
            _ => self.border,
        }
    }
}

/// The image that stands for a set, and how many of its pixels make one of CSS.
fn chosen(image: &Image) -> (&Image, f64) {
    match image {
        Image::ImageSet(set) => {
            set.items.get(set.selected_index).map_or((image, 1.0), |item| (&item.image, item.resolution.dppx().into()))
        }
        _ => (image, 1.0),
    }
}

pub fn picture(image: &Image, assets: &mut Assets) -> Option<Picture> {
    let Image::Url(url) = chosen(image).0 else { return None };
    assets.linked_picture(url.url()?.as_str())
}

pub fn has_images(images: &[Image]) -> bool {
    images.iter().any(|image| !matches!(image, Image::None))
}

pub fn is_clipped_to_text(style: &ComputedValues) -> bool {
    style.get_background().background_clip.0.contains(&BackgroundClip::BorderArea)
}

/// An element's background, or the canvas's if that is given. `text` is what `background-clip: text` keeps.
pub fn background(
    style: &ComputedValues,
    frame: &Frame,
    canvas: Option<Rect>,
    viewport: Rect,
    text: &[Mark],
    assets: &mut Assets,
) -> Vec<Mark> {
    let own = style.get_background();
    let clip = |index| match canvas {
        Some(rect) => Rounded { rect, radii: [Vec2::ZERO; 4] },
        None => frame.clip(*cyclic(&own.background_clip.0, index)),
    };
    let kept = |index, mark: Mark| match cyclic(&own.background_clip.0, index) {
        BackgroundClip::BorderArea if canvas.is_none() => Mark::masked(vec![mark], text.to_vec()),
        _ => mark,
    };
    let (ground, last) = (colour(&own.background_color, style), own.background_image.0.len() - 1);
    let mut marks =
        Vec::from_iter((ground.components[3] > 0.0).then(|| kept(last, Mark::fill(clip(last).shape(), ground))));
    let mut blends = false;
    for (index, image) in own.background_image.0.iter().enumerate().rev() {
        use background_origin::SingleComputedValue as Origin;
        let is_fixed =
            *cyclic(&own.background_attachment.0, index) == background_attachment::SingleComputedValue::Fixed;
        let layer = Layer {
            image,
            position: [cyclic(&own.background_position_x.0, index), cyclic(&own.background_position_y.0, index)],
            size: cyclic(&own.background_size.0, index),
            repeat: cyclic(&own.background_repeat.0, index),
            origin: match cyclic(&own.background_origin.0, index) {
                _ if is_fixed => viewport,
                Origin::BorderBox => frame.border.rect,
                Origin::PaddingBox => frame.padding.rect,
                Origin::ContentBox => frame.content.rect,
            },
            clip: clip(index),
        };
        let Some(mark) = layer.mark(style, assets).map(|mark| kept(index, mark)) else { continue };
        let mix = mix(*cyclic(&own.background_blend_mode.0, index));
        blends |= mix != Mix::Normal;
        marks.push(if mix == Mix::Normal { mark } else { Mark::nest(Nest::Layer(1.0, mix.into()), vec![mark]) });
    }
    if blends { vec![Mark::nest(Nest::Layer(1.0, Mix::Normal.into()), marks)] } else { marks }
}

fn mix(mode: background_blend_mode::SingleComputedValue) -> Mix {
    macro_rules! same_name {
        ($($name:ident)*) => {
            match mode { $(background_blend_mode::SingleComputedValue::$name => Mix::$name,)* _ => Mix::Normal }
        };
    }
    same_name!(Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight Difference Exclusion Hue Saturation Color Luminosity)
}

/// What an element's `mask` lets through, if it has one.
pub fn mask(style: &ComputedValues, frame: &Frame, assets: &mut Assets) -> Option<Vec<Mark>> {
    use mask_composite::SingleComputedValue as Composite;
    use mask_origin::SingleComputedValue as Origin;
    let own = Some(style.get_svg()).filter(|own| has_images(&own.mask_image.0))?;
    let marks = own.mask_image.0.iter().enumerate().rev().map(|(index, image)| {
        let layer = Layer {
            image,
            position: [cyclic(&own.mask_position_x.0, index), cyclic(&own.mask_position_y.0, index)],
            size: cyclic(&own.mask_size.0, index),
            repeat: cyclic(&own.mask_repeat.0, index),
            origin: match cyclic(&own.mask_origin.0, index) {
                Origin::BorderBox => frame.border.rect,
                Origin::PaddingBox => frame.padding.rect,
                Origin::ContentBox => frame.content.rect,
            },
            clip: Rounded { radii: [Vec2::ZERO; 4], ..frame.clip(*cyclic(&own.mask_clip.0, index)) },
        };
        let compose = match cyclic(&own.mask_composite.0, index) {
            _ if index == own.mask_image.0.len() - 1 => Compose::SrcOver,
            Composite::Add => Compose::SrcOver,
            Composite::Subtract => Compose::SrcOut,
            Composite::Intersect => Compose::SrcIn,
            Composite::Exclude => Compose::Xor,
        };
        let marks = Vec::from_iter(layer.mark(style, assets));
        Mark { bounds: frame.border.rect, kind: Kind::Nest(Nest::Layer(1.0, compose.into()), marks) }
    });
    Some(marks.collect())
}

fn is_smooth(style: &ComputedValues) -> bool {
    style.get_inherited_box().image_rendering == ImageRendering::Auto
}

fn scaled_to(natural: Size, room: Size, pick: fn(f64, f64) -> f64) -> Size {
    natural * pick(room.width / natural.width, room.height / natural.height)
}

impl Layer<'_> {
    fn tile(&self, natural: Option<Size>) -> Size {
        let room = self.origin.size();
        let given = |side: &NonNegativeLengthPercentageOrAuto, room| side.non_auto().map(|side| resolve(&side.0, room));
        let (sides, size) = match (self.size, natural) {
            (BackgroundSize::ExplicitSize { width, height }, _) => {
                let sides = [given(width, room.width), given(height, room.height)];
                let size = match (sides, natural) {
                    ([Some(width), None], Some(natural)) => natural * (width / natural.width),
                    ([None, Some(height)], Some(natural)) => natural * (height / natural.height),
                    ([None, None], Some(natural)) => natural,
                    ([width, height], _) => Size::new(width.unwrap_or(room.width), height.unwrap_or(room.height)),
                };
                (sides.map(|side| side.is_some()), size)
            }
            (BackgroundSize::Cover, Some(natural)) => ([true; 2], scaled_to(natural, room, f64::max)),
            (_, Some(natural)) => ([true; 2], scaled_to(natural, room, f64::min)),
            (_, None) => ([true; 2], room),
        };
        let rounding = |repeat, room: f64, side: f64| {
            (repeat == BackgroundRepeatKeyword::Round).then(|| room / (room / side).round().max(1.0) / side)
        };
        let [across, down] =
            [rounding(self.repeat.0, room.width, size.width), rounding(self.repeat.1, room.height, size.height)];
        let [across, down] = [across.or(down.filter(|_| !sides[0])), down.or(across.filter(|_| !sides[1]))];
        Size::new(size.width * across.unwrap_or(1.0), size.height * down.unwrap_or(1.0))
    }

    fn mark(&self, style: &ComputedValues, assets: &mut Assets) -> Option<Mark> {
        let ((image, density), picture) = (chosen(self.image), picture(self.image, assets));
        let size = Some(self.tile(picture.as_ref().map(|picture| picture.size() / density)));
        let size = size.filter(|size| size.is_finite() && size.min_side() > 0.01)?;
        let art = match (image, picture) {
            (_, Some(picture)) => Art::Picture(picture, is_smooth(style)),
            (Image::Gradient(gradient), _) => gradient::art(gradient, size, style),
            _ => return None,
        };
        let (origin, clip) = (self.origin, self.clip.rect);
        // Along one axis: where a tile starts, how far on the next does, and what is painted.
        let along = |repeat, position, start: f64, room: f64, side: f64, clip: [f64; 2]| {
            let (first, count) = (start + resolve(position, room - side), (room / side).floor());
            match repeat {
                BackgroundRepeatKeyword::Space if count >= 2.0 => (start, (room - side) / (count - 1.0), clip),
                BackgroundRepeatKeyword::Repeat | BackgroundRepeatKeyword::Round => {
                    (first + ((clip[0] - first) / side + 1e-6).floor() * side, side, clip)
                }
                _ => (first, side, [clip[0].max(first), clip[1].min(first + side)]),
            }
        };
        let (x, across, [x0, x1]) =
            along(self.repeat.0, self.position[0], origin.x0, origin.width(), size.width, [clip.x0, clip.x1]);
        let (y, down, [y0, y1]) =
            along(self.repeat.1, self.position[1], origin.y0, origin.height(), size.height, [clip.y0, clip.y1]);
        let area = (x0 < x1 && y0 < y1).then_some(Rect::new(x0, y0, x1, y1))?;
        Some(tiles(
            Tiles { art, first: Rect::from_origin_size((x, y), size), step: Vec2::new(across, down), area },
            self.clip,
        ))
    }
}

fn tiles(tiles: Tiles, clip: Rounded) -> Mark {
    let mark = Mark { bounds: tiles.area, kind: Kind::Tiles(tiles.into()) };
    match clip.shape() {
        Shape::Rect(_) => mark,
        shape => Mark::nest(Nest::Clip(shape), vec![mark]),
    }
}

/// The picture of an `<img>` or an `<svg>`, in its box.
pub fn replaced(picture: Picture, style: &ComputedValues, content: Rounded) -> Option<Mark> {
    let (own, natural, room) = (style.get_position(), picture.size(), content.rect.size());
    let size = match own.object_fit {
        object_fit::T::Fill => room,
        object_fit::T::Cover => scaled_to(natural, room, f64::max),
        object_fit::T::None => natural,
        object_fit::T::ScaleDown if natural.width <= room.width && natural.height <= room.height => natural,
        _ => scaled_to(natural, room, f64::min),
    };
    let position = &own.object_position;
    let offset = Vec2::new(
        resolve(&position.horizontal, room.width - size.width),
        resolve(&position.vertical, room.height - size.height),
    );
    let first = Rect::from_origin_size(content.rect.origin() + offset, size);
    let area = Some(first.intersect(content.rect)).filter(|area| !area.is_zero_area())?;
    Some(tiles(Tiles { art: Art::Picture(picture, is_smooth(style)), first, step: size.to_vec2(), area }, content))
}
