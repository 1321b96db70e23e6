//! What `render` and `join` do alike, around the job that each makes.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Instant;

use lasur::{
    Background, Job, Layer, LoadOptions, Output, OutputOptions, Picture, Renderer, RendererOptions, Scale, Source,
    VideoOptions,
};

use crate::arguments::Common;
use crate::watch::Watch;
use crate::{Failure, is_standard_stream, show, tell};

/// A command whose output and engine have been checked, before any input is read.
pub struct Saving {
    began: Instant,
    output: Output<'static>,
    renderer: Renderer,
}

impl Saving {
    pub fn begin(common: &Common) -> Result<Self, Failure> {
        let (began, output) = (Instant::now(), open_output(common)?);
        let Common { backend, isa, threads, verbose, .. } = *common;
        let renderer = Renderer::new(&RendererOptions { backend, isa, threads })?;
        if verbose {
            let backend = renderer.isa().map_or("portable".into(), |isa| format!("jit ({isa})"));
            tell(format!("back end: {backend}, threads: {}", renderer.threads()));
        }
        Ok(Self { began, output, renderer })
    }

    /// Gives the job what the common options say, and saves it.
    pub fn finish(self, common: Common, job: Job) -> Result<(), Failure> {
        let Self { began, output, renderer } = self;
        let options = LoadOptions { dialect: None, assume_page: None, ..common.loading.options(false)? };
        let overlays = common.overlay.iter().map(|path| Source::open(path, &options).map(Layer::overlay));
        let watch = Watch::new(&output);
        let job = Job {
            scale: common.scale.map(Scale::Factor).or(common.css_width.map(Scale::CssWidth)).unwrap_or_default(),
            size: common.size.unwrap_or_default(),
            fit: common.fit.unwrap_or(job.fit),
            layers: overlays.collect::<Result<_, _>>()?,
            settings: common.set,
            access: options.access,
            background: common.background.as_deref().map(open_background).transpose()?,
            blend: common.blend.unwrap_or_default(),
            monitor: watch.monitor(),
            ..job
        };
        let ([x, y], saved) = watch.during(|| {
            let render = renderer.prepare(job)?;
            show(&[render.warnings(), output.warnings()].concat());
            Ok((render.source_position(), render.save(output)?))
        })?;
        show(&saved.warnings);
        if common.verbose {
            tell(format!(
                "size: {}, input at: {x},{y}, frames: {}, took: {:.1?}",
                saved.size,
                saved.frames,
                began.elapsed()
            ));
        }
        Ok(())
    }
}

impl Common {
    /// An input, with the colour that it is said to have.
    pub fn recoloured(&self, picture: Picture) -> Result<Picture, lasur::Error> {
        picture.with_colour(self.input_matrix, self.input_range)
    }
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

fn open_output(common: &Common) -> Result<Output<'static>, Failure> {
    let encoder_args = common.encoder_arg.iter().flat_map(|given| words(given)).map(String::from).collect();
    let video =
        VideoOptions { codec: common.codec.clone(), crf: common.crf, preset: common.preset.clone(), encoder_args };
    let options = OutputOptions { format: common.format, quality: common.quality, plays: common.plays, video };
    // A file that the shell has opened must not be replaced by another.
    if !is_standard_stream(&common.output) && common.output.as_os_str() != "/dev/stdout" {
        return Ok(Output::file(&common.output, &options)?);
    }
    if io::stdout().is_terminal() {
        return Err(Failure::wrong_call("standard output is a terminal", "redirect it, or give `-o` a file"));
    }
    Ok(Output::handle(unbuffered_stdout().map_err(Failure::writing)?, &options)?)
}

/// Options and their values. No option of ffmpeg's has a space in its name, but a value may.
fn words(given: &str) -> Vec<&str> {
    let is_option = |text: &str| text.strip_prefix('-').is_some_and(|name| name.starts_with(char::is_alphabetic));
    let Some((name, rest)) = given.split_once(' ').filter(|_| is_option(given)) else { return vec![given] };
    let rest = rest.trim_start();
    let next = rest
        .match_indices('-')
        .map(|(at, _)| at)
        .find(|&at| (at == 0 || rest[..at].ends_with(' ')) && is_option(&rest[at..]));
    let (value, others) = rest.split_at(next.unwrap_or(rest.len()));
    [name, value.trim_end()].into_iter().chain(words(others)).filter(|word| !word.is_empty()).collect()
}

/// `Stdout` would search every frame for line breaks.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    #[cfg(not(windows))]
    let owned = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    owned.map(File::from)
}
