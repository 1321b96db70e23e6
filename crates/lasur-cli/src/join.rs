//! `lasur join`.

use std::path::Path;

use lasur::{Filter, Job, Join, Part, Picture, Source, Span, Timing, Transition};
use rayon::prelude::*;

use crate::arguments::{Common, Styling};
use crate::saving::Saving;
use crate::{Failure, arguments, is_standard_stream, open_source};

pub fn run(arguments: arguments::Join) -> Result<(), Failure> {
    let arguments::Join { parts, transition, overlap, easing, still, music, music_volume, filter, css, common } =
        arguments;
    let saving = Saving::begin(&common)?;
    let options = common.loading.options(false)?;
    let filter = Filter::styled(&Styling { filter, css, ..Styling::default() }.open()?, &options)?;
    let transitions = transition.iter().map(|text| Transition::compile(text, &options)).collect::<Result<_, _>>()?;
    // Each clip takes a start of ffprobe.
    let parts: Vec<_> = parts.par_iter().map(|path| open_part(path, &common)).collect();
    let usual = Join::new(parts.into_iter().collect::<Result<Vec<_>, _>>()?);
    let (still, music) = (still.unwrap_or(usual.still), music.map(Picture::open).transpose()?);
    let join = Join { transitions, overlaps: overlap, easing, still, music, music_volume, ..usual };
    let timing = Timing { fps: common.fps, ..Timing::default() };
    saving.finish(common.complete(Job { filter, timing, ..Job::new(join) }, &options)?)
}

fn open_part(path: &Path, common: &Common) -> Result<Part, Failure> {
    let (path, span) = Span::split(path)?;
    let picture = match is_standard_stream(path).then(|| open_source(path, &Default::default())).transpose()? {
        Some(Source::Picture(picture)) => picture,
        _ => Picture::open(path)?,
    };
    Ok(Part::new(common.recoloured(picture)?).within(span.unwrap_or_default()))
}
