//! Gives the frames of an animation one at a time.

use std::fmt;
use std::sync::Arc;

use lasur_graph::Image;

use super::canvas::Canvas;
use super::{Frames, Header, Info, as_played, decode, describe, gif, png, webp};
use crate::error::Fault;
use crate::sniff::sniff;
use crate::{Error, InputFormat, Plays, Seconds};

/// Iterates over the frames of a GIF, APNG or WebP, each whole, upright and in sRGB. Any still picture is one frame.
///
/// It gives [`Info::frames`] pictures, or ends with an error. To rewind, make another from the same bytes.
pub struct AnimationDecoder {
    file: Arc<[u8]>,
    info: Info,
    delays: Vec<Seconds>,
    plays: Plays,
    /// `None` for a still picture.
    player: Option<Player>,
    left: u32,
}

impl AnimationDecoder {
    /// Reads the file's structure, and none of its pixels.
    pub fn new(file: Arc<[u8]>) -> Result<Self, Error> {
        let format = sniff(&file)?;
        Self::open(file, format).map_err(|fault| fault.reading(format))
    }

    fn open(file: Arc<[u8]>, format: InputFormat) -> Result<Self, Fault> {
        let (info, mut timeline) = describe(&file, format)?;
        timeline.fault.map_or(Ok(()), Err)?;
        timeline.delays.resize(info.frames as usize, as_played(0.into()));
        let player = match format {
            _ if info.frames == 1 => None,
            InputFormat::Gif => Some(Player::new(gif::open(file.clone())?)),
            InputFormat::Png => Some(Player::new(png::open(file.clone())?)),
            InputFormat::WebP => Some(Player::new(webp::open(file.clone())?)),
            InputFormat::Jpeg | InputFormat::Tiff | InputFormat::Bmp => None,
        };
        Ok(Self { file, left: info.frames, info, delays: timeline.delays, plays: timeline.plays, player })
    }

    /// What the file holds.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// How long each frame is shown. As in browsers, no delay, or one of 10 ms or less, is 100 ms.
    pub fn delays(&self) -> &[Seconds] {
        &self.delays
    }

    /// How often it plays.
    pub fn plays(&self) -> Plays {
        self.plays
    }
}

impl Iterator for AnimationDecoder {
    type Item = Result<Image, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let frame = match &mut self.player {
            Some(player) => player.advance().map_err(|fault| fault.reading(self.info.format)),
            None => decode(&self.file),
        };
        Some(frame.inspect_err(|_| self.left = 0))
    }
}

impl fmt::Debug for AnimationDecoder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("AnimationDecoder").field("info", &self.info).finish_non_exhaustive()
    }
}

struct Player {
    header: Header,
    frames: Box<dyn Frames>,
    canvas: Canvas,
}

impl Player {
    fn new((header, frames): (Header, impl Frames + 'static)) -> Self {
        Self { canvas: Canvas::new(header.size, header.depth), header, frames: Box::new(frames) }
    }

    fn advance(&mut self) -> Result<Image, Fault> {
        let mut pixels = Image::new(self.header.size, self.header.depth);
        let patch = self.frames.read_patch(&mut pixels)?;
        let mut image = self.canvas.show(patch, &pixels);
        drop(pixels);
        self.header.colour.convert_to_srgb(&mut image)?;
        Ok(self.header.orientation.apply(image))
    }
}
