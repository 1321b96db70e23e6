//! Turns a job into all that its frames share.

use std::collections::HashSet;

use lasur_diagnostic::Diagnostic;
use lasur_graph::{Depth, Rect, Size};

use crate::chain::Chain;
use crate::drawing::Viewport;
use crate::effect::Effect;
use crate::error::identity;
use crate::picture::Wanted;
use crate::reel::Reel;
use crate::render::{Backdrop, Placed};
use crate::timing::Schedule;
use crate::{
    Access, Background, Blend, Error, Filter, Fit, Job, Layer, Picture, Render, Renderer, Setting, Shader, Source,
    hosting, parameter,
};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];

pub(crate) fn prepare(renderer: &Renderer, mut job: Job) -> Result<Render, Error> {
    hosting::lay_out_source(&mut job)?;
    let canvas = |job: &Job| {
        let size = job.size.resolve(natural_size(&job.source, None)?)?;
        Ok::<_, Error>(Viewport { size, scale: job.scale.resolve(size)? })
    };
    // A shader's size may follow from a setting, and a page's shaders take settings.
    if job.layers.iter().any(|layer| matches!(layer.source, Source::Page(_))) {
        if let Source::Shader(shader) = &mut job.source {
            job.settings.iter().try_for_each(|given| shader.set(&given.name, &given.value, &job.access).map(drop))?;
        }
        let canvas = canvas(&job)?;
        hosting::lay_out_layers(&mut job, canvas)?;
    }
    let picture = if let Source::Picture(picture) = &job.source { Some(picture) } else { None };
    let depth = picture.map_or(Depth::Eight, Picture::depth);
    let filters = [&job.filter].into_iter().chain(job.layers.iter().map(|layer| &layer.filter));
    let schedule =
        Schedule::new(&job.timing, picture.map(Picture::film).transpose()?.flatten(), filters, hosting::length(&job))?;
    if job.background.is_none() && job.blend != Blend::default() {
        return Err(Error::usage("there is no background to blend with").with_hint("give one with `--background`"));
    }
    apply_all_settings(&mut job)?;
    let viewport @ Viewport { size, .. } = canvas(&job)?;
    let Job { source, filter, fit, bounds, layers, background, blend, alpha, monitor, .. } = job;

    let mut scene = Scene {
        schedule,
        fit,
        wanted: Wanted::default(),
        reels: Vec::new(),
        warnings: Vec::new(),
        lacks: HashSet::new(),
        errors: Vec::new(),
    };
    let chain = Chain::new(source, filter, viewport, alpha, &mut scene);
    let layers = layers.into_iter().map(|layer| scene.layer(layer, viewport)).collect::<Result<_, _>>()?;
    if let Some(Background::Picture(picture)) = &background {
        scene.warn_of_still(picture);
    }

    let Scene { schedule, wanted, reels, mut warnings, errors, .. } = scene;
    Error::all(errors)?;
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert(identity(warning)));
    renderer.pool.install(|| {
        let (renderer, images, region) = (renderer.clone(), wanted.load(fit)?, Rect::of(size));
        let mut render = Render {
            renderer,
            region,
            size,
            depth,
            schedule,
            images,
            reels,
            chain,
            layers,
            backdrop: None,
            warnings,
            monitor,
        };
        let (region, warning) = render.survey(bounds)?;
        render.region = region;
        render.warnings.extend(warning);
        render.size = render.region.size().map_err(|limit| {
            Error::from(limit).with_hint("the filter paints that much; `--bounds box` keeps only the input's box")
        })?;
        render.backdrop = match background {
            Some(Background::Colour(colour)) => Some((Backdrop::Colour(colour), blend)),
            Some(Background::Picture(picture)) => {
                let mut wanted = Wanted::default();
                wanted.add(picture, render.size);
                Some((Backdrop::Image(wanted.load(fit)?.remove(0)), blend))
            }
            None => None,
        };
        Ok(render)
    })
}

fn shaders<'a>(source: &'a mut Source, filter: &'a mut Filter) -> impl Iterator<Item = &'a mut Shader> {
    let (own, layout) = match source {
        Source::Shader(shader) => (Some(shader), None),
        Source::Page(page) => (None, page.layout.as_mut()),
        _ => (None, None),
    };
    let of_page = layout.into_iter().flat_map(|layout| &mut layout.effects.written).flat_map(Effect::shaders_mut);
    own.into_iter().chain(of_page).chain(filter.shaders_mut())
}

fn apply_all_settings(job: &mut Job) -> Result<(), Error> {
    let of_layers = job.layers.iter_mut().flat_map(|layer| shaders(&mut layer.source, &mut layer.filter));
    let all = shaders(&mut job.source, &mut job.filter).chain(of_layers);
    apply_settings(std::mem::take(&mut job.settings), all.collect(), &job.access)?;
    job.layers.iter_mut().try_for_each(|Layer { source, filter, settings, .. }| {
        apply_settings(std::mem::take(settings), shaders(source, filter).collect(), &job.access)
    })
}

fn apply_settings(settings: Vec<Setting>, mut shaders: Vec<&mut Shader>, access: &Access) -> Result<(), Error> {
    let mut errors = Vec::new();
    for setting in settings {
        let mut set = shaders.iter_mut().map(|shader| shader.set(&setting.name, &setting.value, access));
        match set.try_fold(false, |any, is_known| Ok(any | is_known?)) {
            Ok(true) => {}
            Ok(false) => errors.push(parameter::unknown(&setting.name, &Vec::from_iter(shaders.iter().map(|s| &**s)))),
            Err(error) => errors.push(error),
        }
    }
    Error::all(errors)
}

/// `canvas` is the size of what a layer is drawn on.
fn natural_size(source: &Source, canvas: Option<Size>) -> Result<Size, Error> {
    match source {
        Source::Picture(picture) => Ok(picture.size()),
        Source::Page(page) => Ok(page.layout.as_ref().expect("a job lays out its pages first").staged.size()),
        Source::Shader(shader) => {
            Ok(shader.natural_size(canvas)?.unwrap_or(Size::new(DEFAULT_SIZE[0], DEFAULT_SIZE[1])?))
        }
    }
}

/// A job whose chains are being made.
pub(crate) struct Scene {
    pub schedule: Schedule,
    fit: Fit,
    wanted: Wanted,
    reels: Vec<Reel>,
    pub warnings: Vec<Diagnostic>,
    /// The messages of the warnings about values that are missing.
    pub lacks: HashSet<String>,
    pub errors: Vec<Error>,
}

impl Scene {
    /// Gives a still picture's place among the job's images.
    pub fn image(&mut self, picture: Picture, size: Size) -> usize {
        self.warn_of_still(&picture);
        self.wanted.add(picture, size)
    }

    fn warn_of_still(&mut self, picture: &Picture) {
        self.warnings.extend(picture.warnings());
        if let Some(frames @ 2..) = picture.info().map(|info| info.frames) {
            let message = format!("`{}`: only the first of its {frames} frames is read", picture.name());
            self.warnings.push(Diagnostic::warning(message));
        }
    }

    /// Gives a picture's place among the job's reels, if it is animated.
    pub fn reel(&mut self, picture: &Picture, size: Size) -> Option<usize> {
        let film = picture.film().map_err(|error| self.errors.push(error)).ok()??;
        self.warnings.extend(picture.warnings());
        self.reels.push(Reel { film, size, fit: self.fit });
        Some(self.reels.len() - 1)
    }

    fn layer(&mut self, layer: Layer, canvas: Viewport) -> Result<Placed, Error> {
        let Layer { source, filter, size, position, blend, alpha, .. } = layer;
        let size = size.resolve(natural_size(&source, Some(canvas.size))?)?;
        Ok(Placed { chain: Chain::new(source, filter, Viewport { size, ..canvas }, alpha, self), position, blend })
    }
}
