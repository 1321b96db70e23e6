//! The sound that goes with a video.

mod analyser;
mod extract;
mod feed;
mod mix;

use lasur_css::Fraction;

use crate::probe::Track;
use crate::process::Children;
use crate::time::{ZERO, milliseconds};
use crate::{Clip, Container, Error};
pub use analyser::Analyser;
use extract::Layout;
pub(crate) use feed::Feed;
pub use mix::{Mix, Music, Part};

/// The sound of a video that is being written. It ends with the last frame.
#[derive(Clone, Debug, Default)]
pub enum Sound {
    /// No track at all.
    #[default]
    None,
    /// All of a clip's tracks, or none if it has none. They are copied if the output takes them and nothing is cut.
    Of {
        /// A video or a sound file.
        clip: Clip,
        /// The time in the clip of the first frame that is written.
        start: Fraction,
        /// The length of all the frames that will be written, if that is known.
        duration: Option<Fraction>,
    },
    /// One stereo track, or none if no part has sound and there is no music.
    Mix(Mix),
}

/// How sound reaches the encoder.
pub(crate) enum Route {
    Silent,
    /// The encoder copies it from the clip's own file, which keeps all that its packets say of padding.
    Direct {
        clip: Clip,
        length: Fraction,
    },
    /// Another ffmpeg takes it out, and it goes down the pipe with the frames.
    Relayed {
        clip: Clip,
        start: Fraction,
        is_copy: bool,
    },
    Mixed(Mix),
}

impl Route {
    /// `may_copy` says whether the output takes a codec.
    pub fn choose(sound: Sound, fps: Fraction, container: Container, may_copy: impl Fn(&str) -> bool) -> Self {
        let (clip, start, duration) = match sound {
            Sound::Of { clip, start, duration } if clip.info().has_sound => (clip, start, duration),
            Sound::Mix(mix) if !mix.is_silent() => return Self::Mixed(mix),
            _ => return Self::Silent,
        };
        let contents = &clip.contents;
        // A codec's own lead-in is shorter than this.
        let earliest = contents.picture.as_ref().map(|picture| picture.timing.origin - milliseconds(50));
        let is_whole = duration.is_none_or(|ours| contents.length.is_some_and(|whole| ours + fps.recip() > whole));
        let suits =
            |track: &Track| may_copy(&track.codec) && track.is_seen && earliest.is_some_and(|time| track.start >= time);
        let is_copy = start == ZERO && is_whole && !contents.is_spliced && contents.tracks.iter().all(suits);
        // The pipe does not carry Opus's lead-in, and browsers want WebM to state it.
        let needs_padding = container == Container::WebM && contents.tracks.iter().any(|track| track.codec == "opus");
        match duration.filter(|_| is_copy) {
            Some(duration) => Self::Direct { clip, length: (duration * fps).ceil() / fps },
            None => Self::Relayed { is_copy: is_copy && clip.format.is_indexed() && !needs_padding, clip, start },
        }
    }

    pub fn is_relayed_copy(&self) -> bool {
        matches!(self, Self::Relayed { is_copy: true, .. })
    }

    /// The channels in each track that must be encoded.
    pub fn channels(&self) -> Vec<u32> {
        self.layouts().iter().map(|layout| layout.channels).collect()
    }

    pub fn languages(&self) -> impl Iterator<Item = &str> {
        let clip = if let Self::Direct { clip, .. } | Self::Relayed { clip, .. } = self { Some(clip) } else { None };
        clip.into_iter().flat_map(|clip| &clip.contents.tracks).map(|track| track.language.as_str())
    }

    pub fn start(self, children: Children) -> Result<Option<Feed>, Error> {
        let layouts = self.layouts();
        match self {
            Self::Silent | Self::Direct { .. } => Ok(None),
            Self::Relayed { clip, start, .. } => Feed::of_clip(&clip, start, layouts, children).map(Some),
            Self::Mixed(mix) => Feed::of_mix(mix, children).map(Some),
        }
    }

    fn layouts(&self) -> Vec<Layout> {
        match self {
            Self::Relayed { clip, is_copy: false, .. } => clip.contents.tracks.iter().map(playable).collect(),
            Self::Mixed(_) => vec![mix::LAYOUT],
            _ => vec![],
        }
    }
}

/// The nearest that every encoder and player takes.
fn playable(track: &Track) -> Layout {
    let channels = match track.channels {
        count @ (1 | 2 | 8) => count,
        3..=7 => 6,
        _ => 2,
    };
    Layout { rate: if track.rate == 44_100 { 44_100 } else { 48_000 }, channels }
}
