//! Why an image cannot be read or written.

use lasur_graph::{Size, SizeError};

use crate::{Format, InputFormat};

const READ: &str = "PNG, JPEG, WebP, GIF, TIFF and BMP are read";

/// Why an image cannot be read or written. The message is whole without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no bytes.
    #[error("the file is empty")]
    Empty,
    /// The content is of no kind that is known.
    #[error("this is not an image of a known kind; {READ}")]
    Unknown,
    /// The content is of a known kind that is not read, such as "an AVIF image".
    #[error("this looks like {0}; {READ}")]
    Unsupported(&'static str),
    /// The file is cut short, damaged, past a limit, or uses a part of its format that is not read.
    #[error("cannot read this {format}: {cause}")]
    Decode {
        /// What the file is.
        format: InputFormat,
        /// What is wrong with it.
        cause: String,
    },
    /// The picture has a side that the format cannot hold.
    #[error("{format} holds at most {limit} pixels a side, and this picture is {size}; PNG has room for it")]
    TooLargeForFormat {
        /// The format asked for.
        format: Format,
        /// The picture's size.
        size: Size,
        /// The format's longest side.
        limit: u32,
    },
    /// The quality is out of range.
    #[error("quality runs from 1 to 100, not {0}")]
    Quality(u8),
    /// The encoder gave up.
    #[error("cannot write {format}: {cause}")]
    Encode {
        /// The format asked for.
        format: Format,
        /// The encoder's reason.
        cause: String,
    },
    /// The writer failed, or the start of a file cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What went wrong in a codec, before the format is named.
#[derive(Debug)]
pub(crate) enum Fault {
    Io(std::io::Error),
    Other(String),
}

impl Fault {
    pub fn new(cause: impl ToString) -> Self {
        Self::Other(cause.to_string().trim().trim_matches('"').trim_end_matches('.').to_owned())
    }

    pub fn cut_short() -> Self {
        Self::Io(std::io::ErrorKind::UnexpectedEof.into())
    }

    pub fn changed() -> Self {
        Self::new("the file has changed since it was opened")
    }

    pub fn cause(self) -> String {
        match self {
            Self::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => "the file is cut short".into(),
            Self::Io(error) => error.to_string(),
            Self::Other(cause) => cause,
        }
    }

    pub fn reading(self, format: InputFormat) -> Error {
        Error::Decode { format, cause: self.cause() }
    }

    pub fn writing(self, format: Format) -> Error {
        match self {
            Self::Io(error) => Error::Io(error),
            Self::Other(cause) => Error::Encode { format, cause },
        }
    }
}

/// Converts the codecs' errors, keeping their I/O errors apart.
macro_rules! faults {
    ($($error:ty $(: $io:path)?),* $(,)?) => {$(
        impl From<$error> for Fault {
            fn from(error: $error) -> Self {
                match error {
                    $($io(error) => Self::Io(error),)?
                    other => Self::new(other),
                }
            }
        }
    )*};
}

faults! {
    SizeError,
    gif::DecodingError: gif::DecodingError::Io,
    gif::EncodingError: gif::EncodingError::Io,
    image::ImageError: image::ImageError::IoError,
    image_webp::DecodingError: image_webp::DecodingError::IoError,
    image_webp::EncodingError: image_webp::EncodingError::IoError,
    libjpeg_turbo_rs::JpegError,
    png::DecodingError: png::DecodingError::IoError,
    tiff::TiffError: tiff::TiffError::IoError,
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}
