//! Why a clip cannot be read or written.

use std::fmt::Display;
use std::io;

/// Why a clip cannot be read or written. The message is whole.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The call asks for what cannot be, such as H.264 in WebM.
    #[error("{0}")]
    Usage(String),
    /// A program, or a part of it, is not installed or does not start. The message says what to install.
    #[error("{0}")]
    Missing(String),
    /// An input is cut short, damaged, past a limit, or of a kind that is not read.
    #[error("cannot read {name}: {cause}")]
    Input {
        /// The input's path, or the name that it was given.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The encoder or the destination failed, for this cause.
    #[error("cannot write the video: {0}")]
    Output(String),
    /// Whoever read the output has gone.
    #[error("the output pipe was closed")]
    Closed,
    /// The caller's [`Cancel`](crate::Cancel) said to stop.
    #[error("cancelled")]
    Cancelled,
}

pub(crate) const CUT_SHORT: &str = "it is cut short (truncated)";

/// What went wrong, before it is known whether an input or the output is to blame.
#[derive(Debug)]
pub(crate) enum Fault {
    Cause(String),
    Whole(Error),
}

impl Fault {
    pub fn new(cause: impl Display) -> Self {
        Self::Cause(cause.to_string())
    }

    pub fn reading(self, name: &str) -> Error {
        match self {
            Self::Cause(cause) => Error::Input { name: name.into(), cause },
            Self::Whole(error) => error,
        }
    }

    pub fn writing(self) -> Error {
        match self {
            Self::Cause(cause) => Error::Output(cause),
            Self::Whole(error) => error,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Whole(error)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::new(CUT_SHORT) } else { Self::new(error) }
    }
}

impl From<lasur_graph::SizeError> for Fault {
    fn from(error: lasur_graph::SizeError) -> Self {
        Self::new(error)
    }
}
