//! Writes an animation a frame at a time.

use std::fmt;
use std::io::Write;

use lasur_graph::{Image, Size};

use super::gif::GifWriter;
use super::pacing::{Clock, Delay, Pacer};
use super::png::Apng;
use super::spool::Spool;
use super::webp::AnimatedWebP;
use super::{EncodeOptions, encode};
use crate::error::Fault;
use crate::{Error, Format, Plays, Seconds};

/// The most seconds that one frame may last.
const LONGEST_FRAME: i128 = 24 * 60 * 60;

/// Takes frames whose delays suit its format.
pub(super) trait Sink: Send {
    fn write(&mut self, image: Image, delay: Delay, writer: &mut dyn Write) -> Result<(), Fault>;

    fn finish(self: Box<Self>, writer: &mut dyn Write) -> Result<(), Fault>;
}

/// Writes a GIF, APNG or WebP, in memory that does not grow with the number of frames.
///
/// The delays add up to the sum of the durations. Frames too brief for browsers are dropped. One frame makes a still.
///
/// ```
/// use lasur_graph::{Image, Size};
/// use lasur_media::{AnimationDecoder, AnimationEncoder, EncodeOptions, Format, Plays, Seconds};
///
/// let size = Size::new(8, 8)?;
/// let mut encoder = AnimationEncoder::new(Format::Gif, size, Plays::Forever, &EncodeOptions::default(), Vec::new())?;
/// for grey in [0, 128, 255] {
///     encoder.write(&Image::from_fn(size, |_, _| [grey, grey, grey, 255]), Seconds::new(1, 30))?;
/// }
/// let decoder = AnimationDecoder::new(encoder.finish()?.into())?;
/// assert_eq!(decoder.delays(), [3, 4, 3].map(|count| Seconds::new(count, 100)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct AnimationEncoder<W> {
    format: Format,
    size: Size,
    plays: Plays,
    options: EncodeOptions,
    /// It waits until it is known whether it is the last.
    latest: Option<(Image, Seconds)>,
    pacer: Pacer<Image>,
    /// Made at the first frame, whose depth it takes.
    sink: Option<Box<dyn Sink>>,
    writer: W,
}

impl<W: Write> AnimationEncoder<W> {
    /// Prepares for pictures of this size. It makes few, large writes, so `writer` needs no buffer.
    pub fn new(format: Format, size: Size, plays: Plays, options: &EncodeOptions, writer: W) -> Result<Self, Error> {
        options.check()?;
        format.check_size(size)?;
        let clock = match format {
            Format::Gif => Clock::Gif,
            Format::Apng => Clock::Apng,
            Format::WebP => Clock::WebP,
            _ => return Err(Fault::new("it cannot hold an animation; GIF, APNG and WebP can").writing(format)),
        };
        let (options, pacer) = (*options, Pacer::new(clock));
        Ok(Self { format, size, plays, options, latest: None, pacer, sink: None, writer })
    }

    /// Adds the next frame, which lasts from no time to a day. In an APNG, all must have the depth of the first.
    pub fn write(&mut self, image: &Image, duration: Seconds) -> Result<(), Error> {
        self.check(image, duration).map_err(|fault| fault.writing(self.format))?;
        let Some((image, duration)) = self.latest.replace((image.clone(), duration)) else { return Ok(()) };
        self.add(image, duration, false).map_err(|fault| fault.writing(self.format))
    }

    /// Completes the file, and gives the writer back. An APNG or a WebP reaches the writer only now.
    pub fn finish(mut self) -> Result<W, Error> {
        let format = self.format;
        let (image, duration) = self.latest.take().ok_or_else(|| Fault::new("there are no frames").writing(format))?;
        if self.sink.is_none() {
            return encode(&image, format, &self.options, &mut self.writer).map(|()| self.writer);
        }
        self.add(image, duration, true).map_err(|fault| fault.writing(format))?;
        let finished = self.sink.map_or(Ok(()), |sink| sink.finish(&mut self.writer));
        finished.map(|()| self.writer).map_err(|fault| fault.writing(format))
    }

    fn check(&self, image: &Image, duration: Seconds) -> Result<(), Fault> {
        Err(Fault::new(if image.size() != self.size {
            format!("a frame is {}, and the animation is {}", image.size(), self.size)
        } else if duration < 0.into() || duration > LONGEST_FRAME.into() {
            format!("a frame lasts from 0 to {LONGEST_FRAME} seconds, not {duration}")
        } else {
            return Ok(());
        }))
    }

    fn add(&mut self, image: Image, duration: Seconds, is_last: bool) -> Result<(), Fault> {
        let (size, plays) = (self.size, self.plays);
        let sink = match &mut self.sink {
            Some(sink) => sink,
            None => self.sink.insert(match self.format {
                Format::Gif => Box::new(GifWriter::new(size, plays)?),
                Format::Apng => Box::new(Spool::new(Apng::new(size, image.depth(), plays))?),
                _ => Box::new(Spool::new(AnimatedWebP::new(size, self.options.webp_quality(), plays))?),
            }),
        };
        self.pacer.add(image, duration, is_last, |image, delay| sink.write(image, delay, &mut self.writer))
    }
}

impl<W> fmt::Debug for AnimationEncoder<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "AnimationEncoder({}, {})", self.format, self.size)
    }
}
