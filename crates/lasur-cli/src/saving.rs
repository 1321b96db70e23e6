//! What `render`, `join` and `play` do alike, around the job that each makes.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use lasur::{
    Access, Background, Job, Layer, LoadOptions, Output, OutputOptions, Picture, Renderer, RendererOptions, Scale,
    Source, VideoOptions,
};

use crate::arguments::Common;
use crate::watch::Watch;
use crate::{Failure, is_standard_stream, show, tell};

/// A command whose output and engine have been checked, before any input is read.
pub struct Saving {
    began: Instant,
    output: Output<'static>,
    renderer: Renderer,
    verbose: bool,
}

impl Saving {
    pub fn begin(common: &Common) -> Result<Self, Failure> {
        let (began, output) = (Instant::now(), open_output(common)?);
        Ok(Self { began, output, renderer: common.renderer()?, verbose: common.verbose })
    }

    pub fn finish(self, job: Job) -> Result<(), Failure> {
        let Self { began, output, renderer, verbose } = self;
        let watch = Watch::new(&output);
        let job = Job { monitor: watch.monitor(), ..job };
        let ([x, y], saved) = watch.during(|| {
            let render = renderer.prepare(job)?;
            show(&[render.warnings(), output.warnings()].concat());
            Ok((render.source_position(), render.save(output)?))
        })?;
        show(&saved.warnings);
        if verbose {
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
    pub fn renderer(&self) -> Result<Renderer, Failure> {
        let Self { backend, isa, threads, verbose, .. } = *self;
        let renderer = Renderer::new(&RendererOptions { backend, isa, threads })?;
        if verbose {
            tell(format!("back end: {}, threads: {}", renderer.device(), renderer.threads()));
        }
        Ok(renderer)
    }

    /// Gives a job what these options say.
    pub fn complete(self, job: Job, options: &LoadOptions) -> Result<Job, Failure> {
        let options = LoadOptions { access: options.access.clone(), ..LoadOptions::default() };
        let overlay = |path: &PathBuf| options.access.cached("overlay", path, |path| Source::open(path, &options));
        let background = self.background.map(|given| open_background(&given, &options.access));
        Ok(Job {
            scale: self.scale.map(Scale::Factor).or(self.css_width.map(Scale::CssWidth)).unwrap_or_default(),
            size: self.size.unwrap_or_default(),
            fit: self.fit.unwrap_or(job.fit),
            layers: self.overlay.iter().map(|path| overlay(path).map(Layer::overlay)).collect::<Result<_, _>>()?,
            settings: self.set,
            mouse: self.mouse,
            access: options.access,
            background: background.transpose()?,
            blend: self.blend.unwrap_or_default(),
            ..job
        })
    }

    pub fn output_options(&self) -> OutputOptions {
        let encoder_args = self.encoder_arg.iter().flat_map(|given| words(given)).map(String::from).collect();
        let video =
            VideoOptions { codec: self.codec.clone(), crf: self.crf, preset: self.preset.clone(), encoder_args };
        OutputOptions { format: self.format, quality: self.quality, plays: self.plays, video }
    }

    /// An input, with the colour that it is said to have.
    pub fn recoloured(&self, picture: Picture) -> Result<Picture, lasur::Error> {
        picture.with_colour(self.input_matrix, self.input_range)
    }
}

/// A colour wins over a file of the same name. What is neither gets the error of what it looks like.
fn open_background(given: &Path, access: &Access) -> Result<Background, lasur::Error> {
    let text = given.to_string_lossy();
    let is_path = given.exists() || (text.contains(['.', '/', '\\']) && !text.ends_with(')'));
    match text.parse() {
        Err(_) if is_path => access.cached("background", given, |path| Picture::open(path)).map(Background::Picture),
        parsed => parsed.map(Background::Colour),
    }
}

fn open_output(common: &Common) -> Result<Output<'static>, Failure> {
    let options = common.output_options();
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
