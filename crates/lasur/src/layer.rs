//! Pictures that are put on one another.

use std::str::FromStr;

use lasur_css::{BlendMode, CompositeOperator};
use lasur_graph::GlBlend;

use crate::options::parse_css;
use crate::{Alpha, Colour, Dimensions, Error, Filter, Picture, Setting, Source, Value};

/// How a picture meets what is below it. By default it simply lies on top.
///
/// It parses from a CSS blend mode, a compositing operator or both, and converts from each and from a [`GlBlend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend(pub(crate) lasur_graph::Blend);

impl Blend {
    /// The mode mixes the colours where both pictures are present, and the operator says which parts remain.
    pub fn css(mode: BlendMode, operator: CompositeOperator) -> Self {
        Self(lasur_graph::Blend::Css(mode, operator))
    }
}

impl Default for Blend {
    fn default() -> Self {
        Self(lasur_graph::Blend::OVER)
    }
}

impl From<BlendMode> for Blend {
    fn from(mode: BlendMode) -> Self {
        Self::css(mode, CompositeOperator::SourceOver)
    }
}

impl From<CompositeOperator> for Blend {
    fn from(operator: CompositeOperator) -> Self {
        Self::css(BlendMode::Normal, operator)
    }
}

impl From<GlBlend> for Blend {
    fn from(functions: GlBlend) -> Self {
        Self(lasur_graph::Blend::Gl(functions))
    }
}

impl FromStr for Blend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_css("blend", text, lasur_css::parse_blend).map(|blend| Self::css(blend.mode, blend.operator))
    }
}

/// What lies behind a job's result.
#[derive(Clone, Debug)]
pub enum Background {
    /// One colour.
    Colour(Colour),
    /// A picture, which is fitted to the result.
    Picture(Picture),
}

impl From<Colour> for Background {
    fn from(colour: Colour) -> Self {
        Self::Colour(colour)
    }
}

impl From<Picture> for Background {
    fn from(picture: Picture) -> Self {
        Self::Picture(picture)
    }
}

/// A picture or a shader that is drawn on a job's filtered source, and is cut off where the result ends.
///
/// As on a canvas, a CSS operator acts everywhere, and a [`GlBlend`] only within the layer's own box.
///
/// ```
/// use lasur::{BlendMode, Factor, GlBlend, Image, Job, Layer, Renderer, Shader, Size};
///
/// let filled = |side, colour| Ok::<_, lasur::Error>(Image::from_fn(Size::new(side, side)?, |_, _| colour));
/// let haze = Shader::compile("haze.frag", "void main() { gl_FragColor = vec4(0, 0, 1, .2); }", &Default::default())?;
/// let job = Job::new(filled(8, [255, 255, 0, 255])?)
///     .layer(Layer::new(filled(4, [0, 255, 255, 255])?).at(4, 4).blend(BlendMode::Multiply))
///     .layer(Layer::new(haze).blend(GlBlend::func_separate(
///         Factor::SrcAlpha,
///         Factor::OneMinusSrcAlpha,
///         Factor::One,
///         Factor::OneMinusSrcAlpha,
///     )));
///
/// let image = Renderer::new(&Default::default())?.prepare(job)?.image()?;
/// assert_eq!([image.pixel(0, 0), image.pixel(4, 4)], [[204, 204, 51, 255], [0, 204, 51, 255]]);
/// # Ok::<(), lasur::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Layer {
    /// What it shows.
    pub source: Source,
    /// What is put on that, before it meets what is below.
    pub filter: Filter,
    /// By default, a picture's own size. A shader has that of the job's source.
    pub size: Dimensions,
    /// Whether it has the size and the place of the job's result instead, and shows all of a picture there.
    pub is_overlay: bool,
    /// Its top left corner, in pixels right and down from that of the job's source.
    pub position: [i32; 2],
    /// How it meets what is below.
    pub blend: Blend,
    /// Values for its own shaders, which override the job's.
    pub settings: Vec<Setting>,
    /// How a source shader's output is read, or `None` for as its usual host does.
    pub alpha: Option<Alpha>,
}

impl Layer {
    /// A source as it is, on top, in the top left corner.
    pub fn new(source: impl Into<Source>) -> Self {
        Self {
            source: source.into(),
            filter: Filter::default(),
            size: Dimensions::default(),
            is_overlay: false,
            position: [0; 2],
            blend: Blend::default(),
            settings: Vec::new(),
            alpha: None,
        }
    }

    /// A source over the whole result, such as a page whose style sheet places a logo or a caption.
    pub fn overlay(source: impl Into<Source>) -> Self {
        Self { is_overlay: true, ..Self::new(source) }
    }

    /// Sets [`position`](Self::position).
    #[must_use]
    pub fn at(self, x: i32, y: i32) -> Self {
        Self { position: [x, y], ..self }
    }

    /// Sets [`blend`](field@Self::blend).
    #[must_use]
    pub fn blend(self, blend: impl Into<Blend>) -> Self {
        Self { blend: blend.into(), ..self }
    }

    /// Adds to [`settings`](Self::settings).
    #[must_use]
    pub fn set(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.settings.push(Setting { name: name.into(), value: value.into() });
        self
    }
}
