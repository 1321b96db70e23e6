//! What frames travel through, to and from a child.
//!
//! On Linux that is a pair of sockets, which moves a frame in half the CPU time of a pipe of any size. Larger buffers
//! than the default are slower, since they leave the cache.

use std::io;
use std::process::Stdio;

pub(crate) use system::{Reader, Writer};

#[cfg(target_os = "linux")]
mod system {
    pub use std::os::fd::OwnedFd as Handle;
    pub use std::os::unix::net::{UnixStream as Reader, UnixStream as Writer};

    pub fn pair() -> std::io::Result<(Reader, Writer)> {
        Reader::pair()
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub use std::io::{PipeReader as Reader, PipeWriter as Writer, pipe as pair};
    pub use std::process::Stdio as Handle;
}

fn theirs(end: impl Into<system::Handle>) -> Stdio {
    Into::<system::Handle>::into(end).into()
}

pub(crate) fn from_child() -> io::Result<(Reader, Stdio)> {
    system::pair().map(|(reader, writer)| (reader, theirs(writer)))
}

pub(crate) fn to_child() -> io::Result<(Stdio, Writer)> {
    system::pair().map(|(reader, writer)| (theirs(reader), writer))
}
