//! Transitions and animations, as functions of the time.
//!
//! The style engine's own clock only runs forwards, so it is left idle. The engine gives the values at rest, on hover and
//! in each keyframe, and the values between two; `lasur-css` gives the timing.

use std::path::Path;

use blitz_dom::NodeId;
use lasur_css::{Composition, Defaults, Easing, Function, Timing};
use style::properties::animated_properties::AnimationValue;
use style::properties::{LonghandId, OwnedPropertyDeclarationId, PropertyDeclarationId, PropertyId};
use style::values::animated::{Animate, Procedure};

use super::declarations::FILTERS;

/// An element, or one of its pseudo-elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Own,
    Before,
    After,
}

pub type Key = (NodeId, Part);

impl Part {
    pub const ALL: [Self; 3] = [Self::Own, Self::Before, Self::After];

    pub fn keyframe_attribute(self) -> &'static str {
        ["lasur-keyframe", "lasur-keyframe-before", "lasur-keyframe-after"][self as usize]
    }

    /// Selects it, with no specificity, where its element has an attribute.
    pub fn selector(self, attribute: &str) -> String {
        format!(":where([{attribute}]){}", ["", "::before", "::after"][self as usize])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    Style(OwnedPropertyDeclarationId),
    /// One of [`FILTERS`].
    Filter(usize),
}

impl Property {
    pub fn of(id: PropertyDeclarationId<'_>) -> Self {
        let filter = match id {
            PropertyDeclarationId::Longhand(id) => {
                [LonghandId::Filter, LonghandId::BackdropFilter].iter().position(|&own| own == id)
            }
            PropertyDeclarationId::Custom(name) => FILTERS.iter().position(|&own| own == &**name),
        };
        filter.map_or_else(|| Self::Style(id.to_owned()), Self::Filter)
    }

    /// What a declaration of this name animates in a keyframe.
    pub fn animated_by(name: &str) -> Vec<Self> {
        let Ok(id) = PropertyId::parse_enabled_for_all_content(name) else { return Vec::new() };
        let ids: Vec<_> = match id.as_shorthand() {
            Ok(shorthand) => shorthand.longhands().map(PropertyDeclarationId::Longhand).collect(),
            Err(id) => vec![id],
        };
        let physical = ids.into_iter().map(|id| id.to_physical(style::logical_geometry::WritingMode::empty()));
        physical.filter(PropertyDeclarationId::is_animatable).map(Self::of).collect()
    }

    fn longhand(&self) -> Option<LonghandId> {
        if let Self::Style(OwnedPropertyDeclarationId::Longhand(id)) = self { Some(*id) } else { None }
    }

    pub fn is_transform(&self) -> bool {
        use LonghandId::{Rotate, Scale, Transform, Translate};
        matches!(self.longhand(), Some(Transform | Translate | Rotate | Scale))
    }

    /// Whether it changes only how a layer is put on the page.
    pub fn is_look(&self) -> bool {
        matches!(self, Self::Filter(_)) || self.is_transform() || self.longhand() == Some(LonghandId::Opacity)
    }
}

/// An `@keyframes` rule.
pub struct Keyframes {
    pub name: String,
    pub frames: Vec<Keyframe>,
}

impl Keyframes {
    /// The custom property that the root has if the rule of this number applies.
    pub fn marker(number: usize) -> String {
        format!("lasur-keyframes-{number}")
    }
}

#[derive(Default)]
pub struct Keyframe {
    /// Among those of all rules.
    pub number: usize,
    pub offsets: Vec<f64>,
    pub properties: Vec<Property>,
    pub has_easing: bool,
    pub has_composition: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Style(AnimationValue),
    Filter(Vec<Function>),
}

impl Value {
    fn towards(&self, other: &Self, progress: f64, defaults: &dyn Defaults) -> Self {
        let between = match (self, other) {
            (Self::Filter(from), Self::Filter(to)) => {
                Some(Self::Filter(lasur_css::interpolate(from, to, progress, defaults)))
            }
            (Self::Style(from), Self::Style(to)) => {
                from.animate(to, Procedure::Interpolate { progress }).ok().map(Self::Style)
            }
            _ => None,
        };
        between.unwrap_or_else(|| if progress < 0.5 { self } else { other }.clone())
    }

    /// Whether there are values between it and another.
    pub fn is_smooth(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Filter(from), Self::Filter(to)) => lasur_css::is_smooth(from, to, &ByName),
            (Self::Style(from), Self::Style(to)) => !from.id().is_discrete_animatable() && from.interpolable_with(to),
            _ => false,
        }
    }

    fn on(&self, below: &Self, composition: Composition) -> Self {
        let procedure = match composition {
            Composition::Replace => return self.clone(),
            Composition::Add => Procedure::Add,
            Composition::Accumulate => Procedure::Accumulate { count: 1 },
        };
        let sum = match (below, self) {
            (Self::Filter(below), Self::Filter(own)) => Some(Self::Filter(composition.apply(below, own).into_owned())),
            (Self::Style(below), Self::Style(own)) => below.animate(own, procedure).ok().map(Self::Style),
            _ => None,
        };
        sum.unwrap_or_else(|| self.clone())
    }
}

/// Tells files apart by their paths, before any is opened.
struct ByName;

impl Defaults for ByName {
    fn parameter(&self, _: &lasur_css::Custom, _: &str) -> Option<lasur_css::Value> {
        None
    }

    fn is_same_file(&self, first: &lasur_css::Url, second: &lasur_css::Url) -> bool {
        let [first, second] = [first, second].map(|url| Path::new(".").join(&url.text));
        first == second
    }
}

/// For what is not a filter, or needs no shader's defaults.
pub fn no_defaults(_: &lasur_css::Custom, _: &str) -> Option<lasur_css::Value> {
    None
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub offset: f64,
    /// `None` at an end that was left out, which takes the value below the animation.
    pub value: Option<Value>,
    pub easing: Easing,
    pub composition: Composition,
}

/// One property's share of an animation, or a transition.
#[derive(Clone, Debug)]
pub struct Motion {
    pub timing: Timing,
    /// In order, at distinct offsets, from 0 to 1.
    pub stops: Vec<Stop>,
}

/// How one property of one element changes.
#[derive(Clone, Debug)]
pub struct Track {
    pub property: Property,
    pub base: Value,
    /// Each works on the result of those before it.
    pub motions: Vec<Motion>,
    /// Whether the style engine must see it, so that the page is laid out or painted again.
    pub restyles: bool,
}

impl Track {
    /// Its value, if any motion applies at this time.
    pub fn at(&self, time: f64, defaults: &dyn Defaults) -> Option<Value> {
        self.motions.iter().fold(None, |below: Option<Value>, Motion { timing, stops }| {
            let Some((from, to, progress)) = timing.between(time, stops, |stop| (stop.offset, &stop.easing)) else {
                return below;
            };
            let below = below.as_ref().unwrap_or(&self.base);
            let [from, to] = [from, to]
                .map(|stop| stop.value.as_ref().map_or_else(|| below.clone(), |own| own.on(below, stop.composition)));
            Some(from.towards(&to, progress, defaults))
        })
    }

    /// Times that between them show about all that it does.
    pub fn samples(&self, steps: u32) -> impl Iterator<Item = f64> {
        self.motions.iter().flat_map(move |Motion { timing, stops }| {
            let shares = (0..=steps)
                .map(move |step| f64::from(step) / f64::from(steps))
                .chain(stops.iter().map(|stop| stop.offset));
            shares.map(|share| timing.delay + timing.duration * share.min(0.9999))
        })
    }
}
