//! Where frames go, and in what format.

use std::fmt;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use lasur_diagnostic::Diagnostic;
use lasur_graph::{Image, Size};
use lasur_media::EncodeOptions;

use crate::staging::{Names, Staging};
use crate::{Error, ErrorKind, Format};

/// How frames are encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OutputOptions {
    /// By default, what a path's extension names, and PNG for a stream or a device.
    pub format: Option<Format>,
    /// From 1 to 100, for JPEG (default 85) and WebP (default 80; 100 is lossless).
    pub quality: Option<u8>,
}

/// Where [`Render::save`](crate::Render::save) puts frames.
///
/// ```
/// use lasur::{Format, Image, Job, Output, OutputOptions, Renderer, Size};
///
/// let clear = Image::from_fn(Size::new(4, 4)?, |_, _| [0; 4]);
/// let render = Renderer::new(&Default::default())?.prepare(Job::new(clear))?;
/// let mut file = Vec::new();
/// render.save(Output::stream(&mut file, &OutputOptions { format: Some(Format::JPEG), quality: Some(90) })?)?;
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
}

impl Encoding {
    fn new(format: Format, quality: Option<u8>) -> Result<Self, Error> {
        let options = EncodeOptions { quality };
        options.check().map_err(Error::usage)?;
        Ok(Self { format, options })
    }

    fn write(self, image: &Image, writer: &mut dyn Write, name: impl fmt::Display) -> Result<(), Error> {
        let written = lasur_media::encode(image, self.format.0, &self.options, &mut *writer);
        written.and_then(|()| Ok(writer.flush()?)).map_err(|error| match error {
            lasur_media::Error::Io(error) => Error::writing(name, &error),
            other => Error::new(ErrorKind::Output, other),
        })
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
        Ok(Self { destination: Destination::Files(names), encoding: Encoding::new(format, options.quality)? })
    }

    /// Any writer. Writes are few and large, so it needs no buffer.
    pub fn stream(writer: impl Write + Send + Sync + 'a, options: &OutputOptions) -> Result<Self, Error> {
        let encoding = Encoding::new(options.format.unwrap_or(Format::PNG), options.quality)?;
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

    /// The options that have no effect. These should be shown to the user.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let Encoding { format: Format(format), options } = self.encoding;
        let unused = options.quality.filter(|_| !format.has_quality());
        Vec::from_iter(unused.map(|_| Diagnostic::warning(format!("{format} loses nothing, so quality has no effect"))))
    }

    pub(crate) fn open(self, size: Size, frames: Range<u32>) -> Result<Writer<'a>, Error> {
        let Self { destination, encoding } = self;
        let format = encoding.format.0;
        format.check_size(size).map_err(|error| Error::new(ErrorKind::Output, error))?;
        let is_sequence = matches!(&destination, Destination::Files(names) if names.is_sequence());
        if frames.len() > 1 && !is_sequence && encoding.format != Format::RGBA {
            return Err(Error::usage(format!("one {format} file cannot hold {} frames", frames.len())).with_hint(
                format!("write a sequence such as `out-%04d.{}`, or raw frames with `--format rgba`", format.name()),
            ));
        }
        let sink = match destination {
            Destination::Stream(stream) => Sink::Stream(stream),
            Destination::Files(names) => {
                let mut staging = Staging::new(names, frames.start);
                Sink::Files { file: Some(staging.create_next()?), staging }
            }
        };
        Ok(Writer { sink, encoding })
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
    encoding: Encoding,
}

enum Sink<'a> {
    Stream(Stream<'a>),
    /// The first file is made before any frame, so that a folder that cannot be written fails early.
    Files {
        file: Option<File>,
        staging: Staging,
    },
}

impl Writer<'_> {
    pub fn write(&mut self, index: u32, image: &Image) -> Result<(), Error> {
        match &mut self.sink {
            Sink::Stream(stream) => self.encoding.write(image, stream, "-"),
            Sink::Files { file, staging } => {
                let mut open = file.take().map_or_else(|| staging.create_next(), Ok)?;
                self.encoding.write(image, &mut open, staging.names().path(index).display())?;
                *file = (!staging.names().is_sequence()).then_some(open);
                Ok(())
            }
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        let Sink::Files { file, staging } = self.sink else { return Ok(()) };
        drop(file);
        staging.commit()
    }
}
