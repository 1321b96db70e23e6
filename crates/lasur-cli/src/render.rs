//! `lasur render`.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Instant;

use lasur::{
    Background, Diagnostic, Filter, Job, LoadOptions, Output, OutputOptions, Picture, Renderer, RendererOptions, Scale,
    Source, Timing,
};

use crate::watch::Watch;
use crate::{Failure, arguments, is_standard_stream, open_source, show, tell};

pub fn run(mut arguments: arguments::Render) -> Result<(), Failure> {
    let began = Instant::now();
    let output = open_output(&arguments)?;
    let arguments::Render { backend, isa, threads, verbose, duration, fps, frames, .. } = arguments;
    let renderer = Renderer::new(&RendererOptions { backend, isa, threads })?;
    if verbose {
        let backend = renderer.isa().map_or("portable".into(), |isa| format!("jit ({isa})"));
        tell(format!("back end: {backend}, threads: {}", renderer.threads()));
    }

    let options = arguments.loading.options(arguments.shader)?;
    let source = match (open_source(&arguments.input, &options)?, arguments.fit) {
        (Source::Page(page), Some(fit)) => page.fit(fit).into(),
        (source, _) => source,
    };
    let source = arguments.styling.give_to(source, arguments.select)?;
    // The dialect is the input's if that is a shader, and otherwise the filter's.
    let options = LoadOptions { dialect: options.dialect.filter(|_| !matches!(source, Source::Shader(_))), ..options };
    let filter = Filter::styled(&arguments.styling.open()?, &options)?;
    let watch = Watch::new(&output);
    let (time, range) = (arguments.time.unwrap_or_default(), arguments.range.unwrap_or_default());
    let render = renderer.prepare(Job {
        source,
        filter,
        scale: arguments.scale.map(Scale::Factor).or(arguments.css_width.map(Scale::CssWidth)).unwrap_or_default(),
        size: arguments.size.unwrap_or_default(),
        fit: arguments.fit.unwrap_or_default(),
        timing: Timing { time, duration, fps, frames, range },
        settings: arguments.set,
        access: options.access,
        bounds: arguments.bounds,
        layers: Vec::new(),
        background: arguments.background.as_deref().map(open_background).transpose()?,
        blend: arguments.blend.unwrap_or_default(),
        alpha: arguments.alpha,
        monitor: watch.monitor(),
    })?;
    let is_cut = render.frames().len() > 1 && !output.holds_frames();
    let is_unasked = arguments.time.or(duration).is_none() && frames.is_none() && arguments.range.is_none();
    let still = (is_cut && is_unasked).then(|| {
        Diagnostic::warning(format!("only the first of {} frames is written", render.frames().len()))
            .with_hint("choose one with `--time`, or write a GIF, PNG or WebP")
    });
    show(&[render.warnings(), &output.warnings(), still.as_slice()].concat());

    let (size, [x, y], frames) =
        (render.size(), render.source_position(), if is_cut { 1 } else { render.frames().len() });
    watch.during(|| render.save(output))?;
    if verbose {
        tell(format!("size: {size}, input at: {x},{y}, frames: {frames}, took: {:.1?}", began.elapsed()));
    }
    Ok(())
}

/// A colour wins over a file of the same name. What is neither gets the error of what it looks like.
fn open_background(given: &Path) -> Result<Background, lasur::Error> {
    let text = given.to_string_lossy();
    let is_path = given.exists() || (text.contains(['.', '/', '\\']) && !text.ends_with(')'));
    match text.parse() {
        Err(_) if is_path => Picture::open(given).map(Background::Picture),
        parsed => parsed.map(Background::Colour),
    }
}

fn open_output(arguments: &arguments::Render) -> Result<Output<'static>, Failure> {
    let options = OutputOptions { format: arguments.format, quality: arguments.quality, plays: arguments.plays };
    // A file that the shell has opened must not be replaced by another.
    if !is_standard_stream(&arguments.output) && arguments.output.as_os_str() != "/dev/stdout" {
        return Ok(Output::file(&arguments.output, &options)?);
    }
    if io::stdout().is_terminal() {
        return Err(Failure::wrong_call("standard output is a terminal", "redirect it, or give `-o` a file"));
    }
    Ok(Output::stream(unbuffered_stdout().map_err(Failure::writing)?, &options)?)
}

/// `Stdout` would search every frame for line breaks.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    #[cfg(not(windows))]
    let owned = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    owned.map(File::from)
}
