//! What is to be rendered.

use crate::{Access, Alpha, Bounds, Colour, Dimensions, Filter, Fit, Monitor, Setting, Source, Timing, Value};

/// What is to be rendered. Start from [`Job::new`], which has every default.
#[derive(Clone, Debug)]
pub struct Job {
    /// What it starts from.
    pub source: Source,
    /// What is put on that, once it has its size.
    pub filter: Filter,
    /// By default, a picture's own size. A shader has that of its first texture, or else 1280x720.
    pub size: Dimensions,
    /// How a picture, or the two of a transition, meet a size of another shape.
    pub fit: Fit,
    /// Which frames there are.
    pub timing: Timing,
    /// Values for the uniforms of every shader that declares them. Each overrides those before it, the parameters of
    /// `custom()`, and what the shader's host would supply.
    pub settings: Vec<Setting>,
    /// The files that `settings` may name by a path.
    pub access: Access,
    /// How much of the filter's result is kept.
    pub bounds: Bounds,
    /// What the result is composited over. Without it transparency is kept, or is white in a format that has none.
    pub background: Option<Colour>,
    /// How a source shader's output is read, or `None` for as its usual host does.
    pub alpha: Option<Alpha>,
    /// What watches and stops it.
    pub monitor: Option<Monitor>,
}

impl Job {
    /// One frame of a source as it is.
    pub fn new(source: impl Into<Source>) -> Self {
        Self {
            source: source.into(),
            filter: Filter::default(),
            size: Dimensions::default(),
            fit: Fit::default(),
            timing: Timing::default(),
            settings: Vec::new(),
            access: Access::default(),
            bounds: Bounds::default(),
            background: None,
            alpha: None,
            monitor: None,
        }
    }

    /// Adds to [`settings`](Self::settings).
    #[must_use]
    pub fn set(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.settings.push(Setting { name: name.into(), value: value.into() });
        self
    }
}
