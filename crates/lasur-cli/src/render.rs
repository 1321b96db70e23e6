//! `lasur render`.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::time::Instant;

use lasur::{Filter, Job, LoadOptions, Output, OutputOptions, Renderer, RendererOptions, Source, Timing};

use crate::watch::Watch;
use crate::{Failure, arguments, is_standard_stream, open_source, show, tell};

pub fn run(arguments: arguments::Render) -> Result<(), Failure> {
    let began = Instant::now();
    let output = open_output(&arguments)?;
    let arguments::Render { backend, isa, threads, verbose, duration, fps, frames, .. } = arguments;
    let renderer = Renderer::new(&RendererOptions { backend, isa, threads })?;
    if verbose {
        let backend = renderer.isa().map_or("portable".into(), |isa| format!("jit ({isa})"));
        tell(format!("back end: {backend}, threads: {}", renderer.threads()));
    }

    let options = arguments.loading.options(arguments.shader)?;
    let source = open_source(&arguments.input, &options)?;
    // The dialect is the input's if that is a shader, and otherwise the filter's.
    let options = LoadOptions { dialect: options.dialect.filter(|_| !matches!(source, Source::Shader(_))), ..options };
    let filter = arguments.filter.map(|text| Filter::compile(&text, &options)).transpose()?;
    let watch = Watch::new(&output);
    let (time, range) = (arguments.time.unwrap_or_default(), arguments.range.unwrap_or_default());
    let render = renderer.prepare(Job {
        source,
        filter: filter.unwrap_or_default(),
        size: arguments.size.unwrap_or_default(),
        fit: arguments.fit,
        timing: Timing { time, duration, fps, frames, range },
        settings: arguments.set,
        access: options.access,
        bounds: arguments.bounds,
        background: arguments.background,
        alpha: arguments.alpha,
        monitor: watch.monitor(),
    })?;
    show(&[render.warnings(), &output.warnings()].concat());

    watch.during(|| render.save(output))?;
    if verbose {
        tell(format!("size: {}, frames: {}, took: {:.1?}", render.size(), render.frames().len(), began.elapsed()));
    }
    Ok(())
}

fn open_output(arguments: &arguments::Render) -> Result<Output<'static>, Failure> {
    let options = OutputOptions { format: arguments.format, quality: arguments.quality };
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
