//! `lasur render`.

use std::fs::File;
use std::io;
use std::path::Path;

use lasur::{Cache, Filter, Job, LoadOptions, Mesh, Picture, Rate, Shader, Size, Source, Span, Timing};

use crate::saving::Saving;
use crate::{Failure, arguments, is_standard_stream, open_source};

/// What differs for a job that is made again and again.
#[derive(Clone, Copy, Default)]
pub struct Again<'a> {
    pub cache: Option<&'a Cache>,
    /// A file with what the input held, if that is a pipe.
    pub copy: Option<&'a Path>,
    /// Whether the filter comes from elsewhere than the command line, and so may not name any file.
    pub is_typed: bool,
}

pub fn run(arguments: arguments::Render) -> Result<(), Failure> {
    Saving::begin(&arguments.common)?.finish(job(arguments, Again::default())?)
}

pub fn job(arguments: arguments::Render, Again { cache, copy, is_typed }: Again<'_>) -> Result<Job, Failure> {
    let arguments::Render { input, mut styling, select, common, frames, .. } = arguments;
    let mut options = common.loading.options(arguments.shader)?;
    if let Some(cache) = cache {
        options.access = options.access.with_cache(cache);
        styling.css.iter().for_each(|sheet| cache.watch(sheet));
    }
    let (input, span) = Span::split(&input)?;
    if span.is_some() && arguments.time.or(arguments.duration).is_some() {
        return Err(Failure::wrong_call("`#t=` says what `--time` and `--duration` do", "give only one of them"));
    }
    let source = options.access.cached("input", copy.unwrap_or(input), |path| {
        let source = match (arguments.input_size, arguments.vertex, copy) {
            (Some(size), ..) => open_raw(path, size, common.fps.unwrap_or_default())?.into(),
            (_, Some(vertex), _) => Shader::open_pair(vertex, path, &options)?.into(),
            (.., Some(copy)) => Source::read("<stdin>", File::open(copy).map_err(Failure::writing)?, &options)?,
            _ => open_source(path, &options)?,
        };
        Ok::<_, Failure>(match (source, common.fit) {
            (Source::Page(page), Some(fit)) => page.fit(fit).into(),
            (Source::Picture(picture), _) => common.recoloured(picture)?.into(),
            (source, _) => source,
        })
    })?;
    let source = styling.give_to(source, select)?;
    // The dialect is the input's if that is a shader, and otherwise the filter's.
    let options = LoadOptions { dialect: options.dialect.filter(|_| !matches!(source, Source::Shader(_))), ..options };
    let timing = Timing {
        time: arguments.time.or(span.map(|span| span.start)).unwrap_or_default(),
        duration: arguments.duration.or(span.and_then(Span::duration)),
        fps: common.fps,
        frames,
        range: arguments.range.unwrap_or_default(),
    };
    let access = if is_typed { options.access.clone().confined() } else { options.access.clone() };
    let filter = Filter::styled(&styling.open()?, &LoadOptions { access, ..options.clone() })?;
    let mesh = arguments
        .mesh
        .map(|name| options.access.cached("mesh", &name, |name| Mesh::find(name, &options)))
        .transpose()?;
    let job = Job { mesh, orbit: arguments.orbit.unwrap_or_default(), spin: arguments.spin, ..Job::new(source) };
    common.complete(Job { filter, timing, bounds: arguments.bounds, alpha: arguments.alpha, ..job }, &options)
}

fn open_raw(path: &Path, size: Size, fps: Rate) -> Result<Picture, lasur::Error> {
    if is_standard_stream(path) {
        Picture::stream_raw("<stdin>", io::stdin(), size, fps)
    } else {
        Picture::open_raw(path, size, fps)
    }
}
