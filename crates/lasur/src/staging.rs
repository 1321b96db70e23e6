//! Writes files under other names, and puts them in their places only once all are whole.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// The path of one file, or the pattern of a numbered sequence.
#[derive(Debug)]
pub(crate) struct Names {
    path: PathBuf,
    /// What comes before the number in a file's name, its digits, and what comes after.
    pattern: Option<(String, usize, String)>,
}

impl Names {
    pub fn new(path: &Path) -> Result<Self, Error> {
        let refuse =
            |cause: String| Error::new(ErrorKind::Output, format!("cannot write `{}`: {cause}", path.display()));
        if path.is_dir() || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            return Err(refuse("it is a folder".into()));
        }
        if let Some(folder) = path.parent().filter(|folder| !Path::new(".").join(folder).is_dir()) {
            return Err(refuse(format!("there is no folder `{}`", folder.display())));
        }
        let pattern = path.file_name().and_then(|name| name.to_str()).and_then(pattern);
        Ok(Self { path: path.into(), pattern })
    }

    /// The same path, as that of one file.
    pub fn literal(self) -> Self {
        Self { pattern: None, ..self }
    }

    pub fn is_sequence(&self) -> bool {
        self.pattern.is_some()
    }

    pub fn is_device(&self) -> bool {
        !self.is_sequence() && is_device(&self.path)
    }

    pub fn path(&self, index: u32) -> PathBuf {
        match &self.pattern {
            Some((before, digits, after)) => self.path.with_file_name(format!("{before}{index:0digits$}{after}")),
            None => self.path.clone(),
        }
    }
}

/// Finds `%d` or `%04d`. Names such as `50%discount.png` and `my%20dog.png` have none.
fn pattern(name: &str) -> Option<(String, usize, String)> {
    name.match_indices('%').find_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        let digits = match digits.as_bytes() {
            [] if !after.starts_with(char::is_alphabetic) => 0,
            [b'0', _, ..] => digits.parse::<u8>().ok()?,
            _ => return None,
        };
        Some((name[..at].into(), digits.into(), after.into()))
    })
}

/// Whether it is something like `/dev/null` or a pipe, which is written where it is.
fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Files that are not in their places yet. Their names follow from their numbers, so any count takes no memory.
pub(crate) struct Staging {
    names: Names,
    token: u64,
    pending: Range<u32>,
}

impl Staging {
    pub fn new(names: Names, first: u32) -> Self {
        Self { names, token: fastrand::u64(..), pending: first..first }
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Where a file is written and where it ends up, which is past any links. A device has neither.
    fn places(&self, index: u32) -> Option<(PathBuf, PathBuf)> {
        let named = Some(self.names.path(index)).filter(|path| !is_device(path));
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let target = std::iter::successors(named, follow).take(MAX_LINKS + 1).last()?;
        let temporary = format!(".lasur-{}-{:016x}-{index}.part", std::process::id(), self.token);
        Some((target.with_file_name(temporary), target))
    }

    /// Where a file lies until it is whole. A device is written where it is.
    pub fn temporary(&self, index: u32) -> Option<PathBuf> {
        self.places(index).map(|(temporary, _)| temporary)
    }

    pub fn create_next(&mut self) -> Result<File, Error> {
        let index = self.pending.end;
        self.pending.end += 1;
        self.create(index).map_err(|error| Error::writing(self.names.path(index).display(), &error))
    }

    fn create(&self, index: u32) -> io::Result<File> {
        // This leaves it as it is, and fails where a plain write would: on a folder or a protected file.
        let existing = File::options().write(true).open(self.names.path(index));
        let Some((temporary, _)) = self.places(index) else {
            let device = existing?;
            return if device.is_terminal() { Err(io::Error::other("it is a terminal")) } else { Ok(device) };
        };
        let permissions = match existing {
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let file = File::create_new(temporary)?;
        if let Some(permissions) = permissions {
            // Some file systems have none to set.
            _ = file.set_permissions(permissions);
        }
        Ok(file)
    }

    pub fn commit(mut self) -> Result<(), Error> {
        for index in self.pending.clone() {
            if let Some((temporary, target)) = self.places(index) {
                fs::rename(temporary, target)
                    .map_err(|error| Error::writing(self.names.path(index).display(), &error))?;
            }
            self.pending.start += 1;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        for (temporary, _) in self.pending.clone().filter_map(|index| self.places(index)) {
            _ = fs::remove_file(temporary);
        }
    }
}
