//! Gives the frames of an animation one at a time.

use std::fmt;

use lasur_graph::Image;

use super::canvas::Canvas;
use super::{Encoded, Frames, Header, Info, as_played, describe, format_of, gif, png, webp};
use crate::error::Fault;
use crate::{Error, InputFormat, Plays, Seconds};

/// Iterates over the frames of a GIF, APNG or WebP, each whole, upright and in sRGB. Any still picture is one frame.
///
/// It gives [`Info::frames`] pictures, or ends with an error. To rewind, make another from a clone of the file.
pub struct AnimationDecoder {
    file: Encoded,
    info: Info,
    delays: Vec<Seconds>,
    plays: Plays,
    /// `None` for a still picture.
    player: Option<Player>,
    left: u32,
}

impl AnimationDecoder {
    /// Reads the file's structure, and none of its pixels.
    pub fn new(file: Encoded) -> Result<Self, Error> {
        let format = format_of(&file.0)?;
        Self::open(file, format).map_err(|fault| fault.reading(format))
    }

    fn open(file: Encoded, format: InputFormat) -> Result<Self, Fault> {
        let (info, mut timeline) = describe(&file.0, format)?;
        timeline.fault.map_or(Ok(()), Err)?;
        timeline.delays.resize(info.frames as usize, as_played(0.into()));
        let player = match format {
            _ if info.frames == 1 => None,
            InputFormat::Gif => Some(Player::new(gif::open(&file.0)?)),
            InputFormat::Png => Some(Player::new(png::open(&file.0)?)),
            InputFormat::WebP => Some(Player::new(webp::open(&file.0)?)),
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
            Some(player) => self
                .file
                .0
                .check_unchanged()
                .and_then(|()| player.advance())
                .map_err(|fault| fault.reading(self.info.format)),
            None => self.file.decode(),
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
