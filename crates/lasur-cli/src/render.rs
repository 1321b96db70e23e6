//! `lasur render`.

use std::io;
use std::path::Path;

use lasur::{Filter, Job, LoadOptions, Mesh, Picture, Rate, Shader, Size, Source, Span, Timing};

use crate::saving::Saving;
use crate::{Failure, arguments, is_standard_stream, open_source};

pub fn run(arguments: arguments::Render) -> Result<(), Failure> {
    let arguments::Render { input, mut styling, select, common, frames, .. } = arguments;
    let saving = Saving::begin(&common)?;
    let options = common.loading.options(arguments.shader)?;
    let (input, span) = Span::split(&input)?;
    if span.is_some() && arguments.time.or(arguments.duration).is_some() {
        return Err(Failure::wrong_call("`#t=` says what `--time` and `--duration` do", "give only one of them"));
    }
    let source = match (arguments.input_size, arguments.vertex) {
        (Some(size), _) => open_raw(input, size, common.fps.unwrap_or_default())?.into(),
        (_, Some(vertex)) => Shader::open_pair(vertex, input, &options)?.into(),
        _ => open_source(input, &options)?,
    };
    let source = match (source, common.fit) {
        (Source::Page(page), Some(fit)) => page.fit(fit).into(),
        (Source::Picture(picture), _) => common.recoloured(picture)?.into(),
        (source, _) => source,
    };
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
    let filter = Filter::styled(&styling.open()?, &options)?;
    let mesh = arguments.mesh.map(|name| Mesh::find(name, &options)).transpose()?;
    let job = Job { mesh, orbit: arguments.orbit.unwrap_or_default(), spin: arguments.spin, ..Job::new(source) };
    saving.finish(common, Job { filter, timing, bounds: arguments.bounds, alpha: arguments.alpha, ..job })
}

fn open_raw(path: &Path, size: Size, fps: Rate) -> Result<Picture, lasur::Error> {
    if is_standard_stream(path) {
        Picture::stream_raw("<stdin>", io::stdin(), size, fps)
    } else {
        Picture::open_raw(path, size, fps)
    }
}
