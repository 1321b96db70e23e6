//! Lets one piece of code serve both depths.

use lasur_graph::Image;

/// One channel of a pixel.
pub(crate) trait Sample: bytemuck::Pod + Default + Eq + Into<u32> + Send + Sync {
    /// Full strength.
    const MAX: u32;

    /// The sample with this value, which is at most [`Self::MAX`].
    fn new(value: u32) -> Self;

    fn get(self) -> u32 {
        self.into()
    }

    /// `value / max`, rounded, and at most full strength. `max` is from 1 to 65,535.
    fn from_ratio(value: u32, max: u32) -> Self {
        Self::new((value.min(max) * Self::MAX + max / 2) / max)
    }

    fn pixels(image: &Image) -> &[[Self; 4]] {
        bytemuck::cast_slice(image.words())
    }

    fn pixels_mut(image: &mut Image) -> &mut [[Self; 4]] {
        bytemuck::cast_slice_mut(image.words_mut())
    }
}

impl Sample for u8 {
    const MAX: u32 = 0xff;

    fn new(value: u32) -> Self {
        value as u8
    }
}

impl Sample for u16 {
    const MAX: u32 = 0xffff;

    fn new(value: u32) -> Self {
        value as u16
    }
}

/// Calls a function with the [`Sample`] type of a depth.
macro_rules! at_depth {
    ($depth:expr, $function:ident($($argument:expr),*)) => {
        match $depth {
            lasur_graph::Depth::Eight => $function::<u8>($($argument),*),
            lasur_graph::Depth::Sixteen => $function::<u16>($($argument),*),
        }
    };
}
pub(crate) use at_depth;

/// Pixels in one piece of parallel work: enough to hide the hand-over, and few enough to stay in the cache.
pub(crate) const BLOCK: usize = 1 << 15;

/// Calls `work` on blocks of pixels, in parallel. A picture of one block starts no thread.
pub(crate) fn for_each_block<P: Send>(pixels: &mut [P], work: impl Fn(&mut [P]) + Send + Sync) {
    use rayon::prelude::*;
    if pixels.len() <= BLOCK { work(pixels) } else { pixels.par_chunks_mut(BLOCK).for_each(work) }
}

/// Turns the grey, grey and alpha, or RGB samples at the start of `image` into its RGBA pixels.
pub(crate) fn expand_to_rgba(image: &mut Image, channels: usize) {
    at_depth!(image.depth(), expand(image, channels));
}

fn expand<S: Sample>(image: &mut Image, channels: usize) {
    let (pixels, opaque) = (S::pixels_mut(image), S::new(S::MAX));
    match channels {
        1 => spread(pixels, |[grey]| [grey, grey, grey, opaque]),
        2 => spread(pixels, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => spread(pixels, |[red, green, blue]| [red, green, blue, opaque]),
        _ => {}
    }
}

/// Works from the end. The pixels beyond the packed samples can be written at once, which frees more room.
fn spread<S: Sample, const N: usize>(pixels: &mut [[S; 4]], widen: impl Fn([S; N]) -> [S; 4] + Sync) {
    use rayon::prelude::*;
    let mut left = pixels.len();
    while left > BLOCK {
        let taken = (left * N).div_ceil(4);
        let (packed, free) = pixels[..left].split_at_mut(taken);
        let packed = &packed.as_flattened().as_chunks::<N>().0[taken..left];
        free.par_chunks_mut(BLOCK).zip(packed.par_chunks(BLOCK)).for_each(|(free, packed)| {
            free.iter_mut().zip(packed).for_each(|(pixel, &samples)| *pixel = widen(samples));
        });
        left = taken;
    }
    for index in (0..left).rev() {
        pixels[index] = widen(pixels.as_flattened().as_chunks::<N>().0[index]);
    }
}

/// Divides a pixel's colour by its alpha, all four being out of `max`.
pub(crate) fn unpremultiply<S: Sample>([red, green, blue, alpha]: [u32; 4], max: u32) -> [S; 4] {
    let coverage = S::from_ratio(alpha, max);
    if coverage.get() == 0 {
        return [coverage; 4];
    }
    [S::from_ratio(red, alpha), S::from_ratio(green, alpha), S::from_ratio(blue, alpha), coverage]
}
