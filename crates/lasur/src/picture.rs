//! An image that is decoded once, when it is first needed.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lasur_diagnostic::Diagnostic;
use lasur_graph::{Depth, Image, Size};
use lasur_media::{Encoded, Info};
use rayon::prelude::*;

use crate::access::Opened;
use crate::error::cause;
use crate::reel::Film;
use crate::source::{Content, open_file};
use crate::{Error, ErrorKind, Fit};

/// An image file, or an [`Image`] in memory. A file is decoded by the first job that needs it, and its clones share
/// the result. An animation is decoded as it is played.
#[derive(Clone)]
pub struct Picture(Arc<Inner>);

struct Inner {
    name: String,
    size: Size,
    info: Option<Info>,
    state: Mutex<State>,
}

#[derive(Clone)]
enum State {
    Encoded(Encoded),
    Decoded(Arc<Image>),
    /// It stays encoded, and each job plays it.
    Animated(Encoded),
}

impl State {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Encoded(one), Self::Encoded(other)) => one == other,
            (Self::Decoded(one), Self::Decoded(other)) => Arc::ptr_eq(one, other),
            (Self::Animated(one), Self::Animated(other)) => one == other,
            _ => false,
        }
    }
}

impl Picture {
    /// Reads an image file and its header. An animation is kept open and read as it is played, so until then it may be
    /// replaced or removed, but not written to.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (name, _, file) = open_file(path.as_ref())?;
        Self::from_opened(&name, Opened::Disk(file))
    }

    /// The same from a reader, such as a slice of bytes, which is read to its end. `name` is for messages.
    pub fn read(name: &str, reader: impl Read) -> Result<Self, Error> {
        Self::from_opened(name, Opened::Stream(Box::new(reader)))
    }

    pub(crate) fn from_opened(name: &str, file: Opened<'_>) -> Result<Self, Error> {
        Self::from_content(name, Content::sniff(name, file)?)
    }

    pub(crate) fn from_content(name: &str, content: Content<Opened<'_>>) -> Result<Self, Error> {
        if let Some(error) = &content.not_an_image {
            return Err(broken(name, error));
        }
        let file = content.into_encoded().map_err(|error| Error::reading(name, cause(&error)))?;
        let info = file.probe().map_err(|error| broken(name, &error))?;
        let state = Mutex::new(if info.frames > 1 { State::Animated(file) } else { State::Encoded(file) });
        Ok(Self(Arc::new(Inner { name: name.into(), size: info.size, info: Some(info), state })))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its size when upright.
    pub fn size(&self) -> Size {
        self.0.size
    }

    /// What its file's header says, if it came from a file.
    pub fn info(&self) -> Option<&Info> {
        self.0.info.as_ref()
    }

    /// What its file holds that a job does not honour.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warnings = self.info().into_iter().flat_map(|info| &info.warnings);
        warnings.map(|warning| Diagnostic::warning(format!("`{}`: {warning}", self.name()))).collect()
    }

    pub(crate) fn depth(&self) -> Depth {
        match (self.info(), &*self.state()) {
            (_, State::Decoded(image)) => image.depth(),
            (info, _) => info.map_or(Depth::Eight, |info| info.depth),
        }
    }

    /// Its frames, if it is animated.
    pub(crate) fn film(&self) -> Result<Option<Arc<Film>>, Error> {
        let State::Animated(file) = self.state().clone() else { return Ok(None) };
        Film::new(self.name(), file).map(|film| Some(film.into()))
    }

    /// Never held while decoding: a thread that waits in the pool takes up other jobs, which may want it too.
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn decode(&self) -> Result<Arc<Image>, Error> {
        let state = self.state().clone();
        match state {
            State::Decoded(image) => Ok(image),
            State::Encoded(file) | State::Animated(file) => {
                file.decode().map(Arc::new).map_err(|error| broken(self.name(), &error))
            }
        }
    }

    fn keep(&self, image: &Arc<Image>) {
        if let state @ State::Encoded(_) = &mut *self.state() {
            *state = State::Decoded(image.clone());
        }
    }
}

pub(crate) fn broken(name: &str, error: &lasur_media::Error) -> Error {
    Error::new(ErrorKind::Input, format!("`{name}`: {error}"))
}

pub(crate) fn fitted(image: &Arc<Image>, size: Size, fit: Fit) -> Arc<Image> {
    if size == image.size() { image.clone() } else { lasur_media::resize(image, size, fit.into()).into() }
}

impl From<Arc<Image>> for Picture {
    fn from(image: Arc<Image>) -> Self {
        let size = image.size();
        Self(Arc::new(Inner { name: "image".into(), size, info: None, state: Mutex::new(State::Decoded(image)) }))
    }
}

impl From<Image> for Picture {
    fn from(image: Image) -> Self {
        Arc::new(image).into()
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Picture({:?}, {})", self.name(), self.size())
    }
}

/// The images that a job needs. Each file is decoded once, and resized once for each size.
#[derive(Default)]
pub(crate) struct Wanted(Vec<Uses>);

/// Pictures with the same content, and each size that is wanted with its place among all the images.
struct Uses {
    pictures: Vec<Picture>,
    sizes: Vec<(usize, Size)>,
}

impl Wanted {
    /// Gives the image's place in the result of [`load`](Self::load).
    pub fn add(&mut self, picture: Picture, size: Size) -> usize {
        let next = self.0.iter().map(|uses| uses.sizes.len()).sum();
        let state = picture.state().clone();
        let Some(uses) = self.0.iter_mut().find(|uses| uses.pictures[0].state().is_same(&state)) else {
            self.0.push(Uses { pictures: vec![picture], sizes: vec![(next, size)] });
            return next;
        };
        uses.pictures.push(picture);
        let known = uses.sizes.iter().find(|known| known.1 == size).map(|known| known.0);
        known.unwrap_or_else(|| {
            uses.sizes.push((next, size));
            next
        })
    }

    /// Decodes and resizes in the ambient pool. What the caller no longer holds is freed as soon as it has been used.
    pub fn load(self, fit: Fit) -> Result<Vec<Arc<Image>>, Error> {
        let load = |Uses { pictures, sizes }| {
            let image = pictures[0].decode()?;
            pictures.into_iter().for_each(|picture| picture.keep(&image));
            Ok(sizes.into_iter().map(|(place, size)| (place, fitted(&image, size, fit))).collect())
        };
        let loaded: Vec<Result<Vec<_>, Error>> = self.0.into_par_iter().map(load).collect();
        let mut images = loaded.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        images.sort_by_key(|&(place, _)| place);
        Ok(images.into_iter().map(|(_, image)| image).collect())
    }
}
