//! An input that can be read only once, shared between the readers of its picture and its sound.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::Error;
use crate::worker::lock;

/// The most that is kept for a reader which has not started, and the furthest that the sound runs ahead.
const BACKLOG: u64 = 16 << 20;

/// Who reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Probe,
    Picture,
    Sound,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Awaited,
    At(u64),
    Gone,
}

pub(crate) struct Pipe {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// Away while somebody waits on it, and after its end.
    input: Option<Box<dyn Read + Send>>,
    end: Option<Result<(), String>>,
    /// Pieces that somebody still needs, with their offsets.
    kept: VecDeque<(u64, Vec<u8>)>,
    length: u64,
    places: [Place; 3],
    is_sound_held: bool,
    is_sound_needed: bool,
}

impl Pipe {
    pub fn new(input: Box<dyn Read + Send>) -> Arc<Self> {
        let places = [Place::Awaited; 3];
        let state = State {
            input: Some(input),
            end: None,
            kept: [].into(),
            length: 0,
            places,
            is_sound_held: false,
            is_sound_needed: false,
        };
        Arc::new(Self { state: Mutex::new(state), changed: Condvar::new() })
    }

    /// Reads from the start.
    pub fn reader(self: &Arc<Self>, role: Role) -> Result<Cursor, Error> {
        let place = &mut lock(&self.state).places[role as usize];
        if *place != Place::Awaited {
            return Err(Error::Usage("a clip on a pipe can be read only once; save it to a file first".into()));
        }
        *place = Place::At(0);
        Ok(Cursor { pipe: self.clone(), role })
    }

    /// Keeps nothing more for this reader, and ends what it reads.
    pub fn dismiss(&self, role: Role) {
        lock(&self.state).places[role as usize] = Place::Gone;
        self.changed.notify_all();
    }

    /// Says whether the picture cannot go on without the sound, which may then run ahead as far as it must.
    pub fn need_sound(&self, is_needed: bool) {
        lock(&self.state).is_sound_needed = is_needed;
        self.changed.notify_all();
    }

    /// Whether the sound can get no further until more of the picture is read.
    pub fn is_sound_held(&self) -> bool {
        lock(&self.state).is_sound_held
    }

    /// Its length, if it has ended well.
    pub fn outcome(&self) -> Option<Result<u64, String>> {
        let state = lock(&self.state);
        state.end.clone().map(|end| end.map(|()| state.length))
    }
}

impl State {
    /// Gives the offset of the first byte that is still needed.
    fn forget_what_is_read(&mut self) -> u64 {
        if matches!(self.places[Role::Picture as usize], Place::At(at) if at > BACKLOG) {
            self.places.iter_mut().filter(|place| **place == Place::Awaited).for_each(|place| *place = Place::Gone);
        }
        let needs = self.places.iter().filter_map(|place| match place {
            Place::Awaited => Some(0),
            Place::At(at) => Some(*at),
            Place::Gone => None,
        });
        let needed = needs.min().unwrap_or(u64::MAX);
        while self.kept.front().is_some_and(|(start, piece)| start + piece.len() as u64 <= needed) {
            self.kept.pop_front();
        }
        needed
    }
}

pub(crate) struct Cursor {
    pipe: Arc<Pipe>,
    role: Role,
}

impl Read for Cursor {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut state = lock(&self.pipe.state);
        while let Place::At(at) = state.places[self.role as usize] {
            let is_held = self.role == Role::Sound
                && !state.is_sound_needed
                && matches!(state.places[Role::Picture as usize], Place::At(picture) if at > picture + BACKLOG);
            if self.role == Role::Sound {
                state.is_sound_held = is_held;
            }
            if at < state.length {
                let (start, piece) = &state.kept[state.kept.partition_point(|piece| piece.0 <= at) - 1];
                let count = (&piece[(at - start) as usize..]).read(into)?;
                state.places[self.role as usize] = Place::At(at + count as u64);
                state.forget_what_is_read();
                self.pipe.changed.notify_all();
                return Ok(count);
            }
            if let Some(end) = &state.end {
                return end.clone().map(|()| 0).map_err(io::Error::other);
            }
            let Some(mut input) = state.input.take_if(|_| !is_held) else {
                state = self.pipe.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(state);
            let outcome = input.read(into);
            state = lock(&self.pipe.state);
            self.pipe.changed.notify_all();
            match outcome {
                Ok(0) => state.end = Some(Ok(())),
                Ok(count) => {
                    state.input = Some(input);
                    state.length += count as u64;
                    if state.places[self.role as usize] != Place::Gone {
                        state.places[self.role as usize] = Place::At(state.length);
                    }
                    if state.forget_what_is_read() < state.length {
                        state.kept.push_back((at, into[..count].to_vec()));
                    }
                    return Ok(count);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => state.input = Some(input),
                Err(error) => state.end = Some(Err(error.to_string())),
            }
        }
        Ok(0)
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        self.pipe.dismiss(self.role);
    }
}
