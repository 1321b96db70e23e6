//! Where frames go, and in what format.

use std::fmt;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use lasur_diagnostic::Diagnostic;
use lasur_graph::{Image, Size};
use lasur_media::{AnimationEncoder, EncodeOptions, Plays, Seconds};

use crate::staging::{Names, Staging};
use crate::{Error, ErrorKind, Format};

/// How frames are encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OutputOptions {
    /// By default, what a path's extension names, and PNG for a stream or a device.
    pub format: Option<Format>,
    /// From 1 to 100, for JPEG (default 85) and WebP (default 80; 100 is lossless).
    pub quality: Option<u8>,
    /// How often an animation plays, where 0 is for ever. By default, as an animated source does, or else for ever.
    pub plays: Option<u32>,
}

/// Where [`Render::save`](crate::Render::save) puts frames.
///
/// ```
/// use lasur::{Format, Image, Job, Output, OutputOptions, Renderer, Size};
///
/// let clear = Image::from_fn(Size::new(4, 4)?, |_, _| [0; 4]);
/// let render = Renderer::new(&Default::default())?.prepare(Job::new(clear))?;
/// let mut file = Vec::new();
/// render.save(Output::stream(&mut file, &OutputOptions { format: Some(Format::JPEG), ..Default::default() })?)?;
/// assert!(file.starts_with(&[0xff, 0xd8]));
/// # Ok::<(), lasur::Error>(())
/// ```
pub struct Output<'a> {
    destination: Destination<'a>,
    encoding: Encoding,
}

type Stream<'a> = Box<dyn Write + Send + Sync + 'a>;

enum Destination<'a> {
    Files(Names),
    Stream(Stream<'a>),
}

#[derive(Clone, Copy, Debug)]
struct Encoding {
    format: Format,
    options: EncodeOptions,
    plays: Option<Plays>,
}

impl Encoding {
    fn new(format: Format, &OutputOptions { quality, plays, .. }: &OutputOptions) -> Result<Self, Error> {
        let options = EncodeOptions { quality };
        options.check().map_err(Error::usage)?;
        Ok(Self { format, options, plays: plays.map(Plays::from_count) })
    }

    fn write(self, image: &Image, writer: &mut dyn Write, name: impl fmt::Display) -> Result<(), Error> {
        let written = lasur_media::encode(image, self.format.0, &self.options, &mut *writer);
        written.and_then(|()| Ok(writer.flush()?)).map_err(|error| failure(error, name))
    }

    /// The format in which several frames make one file that plays.
    fn animated(self) -> Option<lasur_media::Format> {
        Some(if self.format == Format::PNG { Format::APNG } else { self.format }.0)
            .filter(|format| format.can_animate())
    }
}

fn failure(error: lasur_media::Error, name: impl fmt::Display) -> Error {
    match error {
        lasur_media::Error::Io(error) => Error::writing(name, &error),
        other => Error::new(ErrorKind::Output, other),
    }
}

impl<'a> Output<'a> {
    /// A file, or a file for each frame if its name has `%d` or `%04d` for the frame's number. Its format and folder
    /// are checked now, and nothing is written yet.
    pub fn file(path: impl AsRef<Path>, options: &OutputOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let names = Names::new(path)?;
        let format = match (options.format, path.extension()) {
            (Some(format), _) => format,
            (None, Some(extension)) => extension.to_string_lossy().parse()?,
            (None, None) if names.is_device() => Format::PNG,
            (None, None) => {
                return Err(Error::usage(format!("`{}` has no extension to tell its format by", path.display()))
                    .with_hint("add one such as `.png`, or give `--format`"));
            }
        };
        Ok(Self { destination: Destination::Files(names), encoding: Encoding::new(format, options)? })
    }

    /// Any writer. Writes are few and large, so it needs no buffer.
    pub fn stream(writer: impl Write + Send + Sync + 'a, options: &OutputOptions) -> Result<Self, Error> {
        let encoding = Encoding::new(options.format.unwrap_or(Format::PNG), options)?;
        Ok(Self { destination: Destination::Stream(Box::new(writer)), encoding })
    }

    /// The format that it is written in.
    pub fn format(&self) -> Format {
        self.encoding.format
    }

    /// Whether saving makes temporary files. If so, stop it with a [`Monitor`](crate::Monitor), which removes them,
    /// before ending the process.
    pub fn has_temporary_files(&self) -> bool {
        matches!(&self.destination, Destination::Files(names) if !names.is_device())
    }

    fn is_sequence(&self) -> bool {
        matches!(&self.destination, Destination::Files(names) if names.is_sequence())
    }

    /// Whether it can take more than one frame: as an animation, as a sequence of files, or raw.
    pub fn holds_frames(&self) -> bool {
        self.is_sequence() || self.format() == Format::RGBA || self.encoding.animated().is_some()
    }

    /// The options that have no effect. These should be shown to the user.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let Encoding { format: Format(format), options, plays } = self.encoding;
        let quality = options.quality.filter(|_| !format.has_quality()).map(|_| match self.format() {
            Format::GIF => "quality has no effect on GIF".into(),
            _ => format!("{format} loses nothing, so quality has no effect"),
        });
        let plays = plays.filter(|_| self.is_sequence() || self.encoding.animated().is_none());
        let plays = plays.map(|_| "the output is not an animation, so it does not loop".into());
        quality.into_iter().chain(plays).map(|message: String| Diagnostic::warning(message)).collect()
    }

    /// An animation repeats as `plays` says, unless the options say otherwise.
    pub(crate) fn open(self, size: Size, frames: Range<u32>, plays: Plays) -> Result<Writer<'a>, Error> {
        let (format, count) = (self.format().0, frames.end - frames.start);
        format.check_size(size).map_err(|error| Error::new(ErrorKind::Output, error))?;
        if count > 1 && !self.holds_frames() {
            return Err(Error::usage(format!("one {format} file cannot hold {count} frames")).with_hint(format!(
                "write a GIF, PNG or WebP, a sequence such as `out-%04d.{}`, or one frame with `--frames 1`",
                format.name()
            )));
        }
        let animated = self.encoding.animated().filter(|_| count > 1 && !self.is_sequence());
        let Self { destination, encoding } = self;
        let (stream, staging): (Stream<'a>, _) = match destination {
            Destination::Stream(stream) => (stream, None),
            Destination::Files(names) => {
                let mut staging = Staging::new(names, frames.start);
                (Box::new(staging.create_next()?), Some(staging))
            }
        };
        let sink = match animated {
            Some(format) => {
                let plays = encoding.plays.unwrap_or(plays);
                let encoder = AnimationEncoder::new(format, size, plays, &encoding.options, stream);
                Sink::Animation(encoder.map_err(|error| Error::new(ErrorKind::Output, error))?.into())
            }
            None => Sink::Stills(Some(stream)),
        };
        Ok(Writer { sink, staging, encoding })
    }
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Output").field("encoding", &self.encoding).finish_non_exhaustive()
    }
}

/// An output that is being written. Dropped before it is finished, it leaves no file behind.
pub(crate) struct Writer<'a> {
    sink: Sink<'a>,
    /// The first file is made before any frame, so that a folder that cannot be written fails early.
    staging: Option<Staging>,
    encoding: Encoding,
}

enum Sink<'a> {
    /// Nothing is open between the files of a sequence.
    Stills(Option<Stream<'a>>),
    Animation(Box<AnimationEncoder<Stream<'a>>>),
}

/// What messages call the place of a frame.
fn name(staging: Option<&Staging>, index: u32) -> String {
    staging.map_or("-".into(), |staging| staging.names().path(index).display().to_string())
}

impl Writer<'_> {
    pub fn write(&mut self, index: u32, image: &Image, delay: Seconds) -> Result<(), Error> {
        let name = name(self.staging.as_ref(), index);
        match (&mut self.sink, &mut self.staging) {
            (Sink::Animation(encoder), _) => encoder.write(image, delay).map_err(|error| failure(error, name)),
            (Sink::Stills(open), Some(staging)) if staging.names().is_sequence() => {
                let mut file = open.take().map_or_else(|| staging.create_next().map(|file| Box::new(file) as _), Ok)?;
                self.encoding.write(image, &mut file, name)
            }
            (Sink::Stills(open), _) => open.iter_mut().try_for_each(|stream| self.encoding.write(image, stream, &name)),
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        let Self { sink, staging, .. } = self;
        match sink {
            Sink::Stills(open) => drop(open),
            Sink::Animation(encoder) => {
                let finished = encoder.finish().and_then(|mut stream| Ok(stream.flush()?));
                finished.map_err(|error| failure(error, name(staging.as_ref(), 0)))?;
            }
        }
        staging.map_or(Ok(()), Staging::commit)
    }
}
