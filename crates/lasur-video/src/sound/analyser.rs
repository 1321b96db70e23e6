//! A sound as the texture that Shadertoy makes of it, with the defaults of WebAudio's `AnalyserNode`.

use std::collections::VecDeque;
use std::f64::consts::TAU;
use std::sync::Arc;

use lasur_css::Fraction;
use lasur_graph::{Image, Size};
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlannerScalar};

use super::extract::{Layout, Samples};
use crate::error::Fault;
use crate::process::Children;
use crate::time::ZERO;
use crate::worker::Worker;
use crate::{Cancel, Clip, Error};

const LAYOUT: Layout = Layout { rate: 44_100, channels: 2 };
const WINDOW: usize = 2048;
const WIDTH: usize = 512;
/// The levels that are black and white.
const DECIBELS: [f32; 2] = [-100.0, -30.0];
/// A browser keeps this much of the last spectrum, each time that it draws.
const SMOOTHING: f32 = 0.8;
/// The samples from one drawing to the next, at 60 to the second.
const HOP: usize = 735;
/// After this many drawings, the loudest spectrum has faded to black.
const DRAWINGS: usize = 48;
/// The samples that one texture depends on.
const SPAN: usize = WINDOW + (DRAWINGS - 1) * HOP;
const BLOCK: usize = 8192;

/// Turns a clip's sound into textures. It is fastest when time runs forwards.
pub struct Analyser {
    clip: Clip,
    cancel: Cancel,
    blocks: Worker<Vec<f32>>,
    /// The latest samples, in mono.
    recent: VecDeque<f32>,
    /// The number of the first of them.
    first: i128,
    window: Vec<f32>,
    fft: Arc<dyn Fft<f32>>,
}

impl Analyser {
    /// Starts decoding the clip's main track.
    pub fn open(clip: &Clip, cancel: &Cancel) -> Result<Self, Error> {
        if !clip.info().has_sound {
            return Err(Fault::new("it has no sound").reading(clip.name()));
        }
        let blackman = |angle: f64| (0.42 - 0.5 * libm::cos(angle) + 0.08 * libm::cos(2.0 * angle)) as f32;
        Ok(Self {
            clip: clip.clone(),
            cancel: cancel.clone(),
            blocks: decode(clip, cancel)?,
            recent: VecDeque::new(),
            first: 0,
            window: (0..WINDOW).map(|at| blackman(TAU * at as f64 / WINDOW as f64)).collect(),
            // Without SIMD, every CPU gives the same bytes.
            fft: FftPlannerScalar::new().plan_fft_forward(WINDOW),
        })
    }

    /// The 512x2 grey picture at a time: the waveform above, and below it the spectrum up to 11 kHz.
    ///
    /// It depends on nothing but the time. Before and after the sound there is silence.
    pub fn at(&mut self, time: Fraction) -> Result<Image, Error> {
        let samples = self.samples_before(LAYOUT.samples(time))?;
        let (mut spectrum, mut bins) = ([0.0; WIDTH], Vec::with_capacity(WINDOW));
        let mut scratch = vec![Complex32::ZERO; self.fft.get_inplace_scratch_len()];
        for heard in samples.windows(WINDOW).step_by(HOP) {
            bins.clear();
            bins.extend(heard.iter().zip(&self.window).map(|(sample, weight)| Complex32::from(sample * weight)));
            self.fft.process_with_scratch(&mut bins, &mut scratch);
            for (level, bin) in spectrum.iter_mut().zip(&bins) {
                *level = SMOOTHING * *level + (1.0 - SMOOTHING) * bin.norm_sqr().sqrt() / WINDOW as f32;
            }
        }
        let [black, white] = DECIBELS;
        Ok(Image::from_fn(Size::new(WIDTH as u32, 2).expect("it is small"), |x, y| {
            let grey = match y {
                0 => 128.0 * (1.0 + samples[SPAN - WINDOW + x as usize]),
                _ => 255.0 * (20.0 * libm::log10f(spectrum[x as usize]) - black) / (white - black),
            } as u8;
            [grey, grey, grey, 255]
        }))
    }

    fn samples_before(&mut self, end: i128) -> Result<Vec<f32>, Error> {
        let start = end - SPAN as i128;
        if start.max(0) < self.first {
            (self.blocks, self.first) = (decode(&self.clip, &self.cancel)?, 0);
            self.recent.clear();
        }
        while self.first + (self.recent.len() as i128) < end {
            let Some(block) = self.blocks.next()? else { break };
            self.recent.extend(block);
            let stale = self.recent.len().saturating_sub(2 * SPAN);
            self.recent.drain(..stale);
            self.first += stale as i128;
        }
        let sample = |at: i128| usize::try_from(at - self.first).ok().and_then(|at| self.recent.get(at));
        Ok((start..end).map(|at| sample(at).copied().unwrap_or(0.0)).collect())
    }
}

/// Always from the start, since a decoder that has sought gives slightly other samples.
fn decode(clip: &Clip, cancel: &Cancel) -> Result<Worker<Vec<f32>>, Error> {
    let clip = clip.clone();
    Worker::start(2, Children::default(), cancel, move |children, results| {
        let (mut samples, mut block) = (Samples::start(&clip, ZERO, LAYOUT, children)?, vec![0.0; 2 * BLOCK]);
        while let count @ 1.. = samples.read(&mut block)? {
            results.send(block[..count].chunks(2).map(|pair| pair.iter().sum::<f32>() / 2.0).collect())?;
        }
        Ok(())
    })
}
