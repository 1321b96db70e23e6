//! Writes WebP: lossy with libwebp, and lossless with `image-webp`, which needs a fraction of the time and memory.

use std::io::Write;

use image_webp::{ColorType, WebPEncoder};
use lasur_graph::Image;
use rayon::prelude::*;
use webpx::{Encoder, Unstoppable, YuvPlanesRef};

use super::eight_bit_rows;
use crate::error::Fault;

/// libwebp's effort, from 0 to 6. Its usual 4 takes 2.5 times as long on a photograph, to save 4%.
const METHOD: u8 = 2;

pub(super) fn write(image: &Image, quality: u8, writer: &mut dyn Write) -> Result<(), Fault> {
    let (width, height) = (image.size().width(), image.size().height());
    let pixels = eight_bit_rows(image, 0..height as usize);
    if quality == 100 {
        return Ok(WebPEncoder::new(writer).encode(&pixels, width, height, ColorType::Rgba8)?);
    }
    // Given RGBA, libwebp would copy all of it and then convert it on one thread.
    let (pixels, stride) = (pixels.as_chunks().0, width as usize);
    let [luma, blue, red] = to_yuv(pixels, stride);
    let alpha: Option<Vec<u8>> = (!image.is_opaque()).then(|| pixels.iter().map(|pixel| pixel[3]).collect());
    let planes = YuvPlanesRef {
        y: &luma,
        y_stride: stride,
        u: &blue,
        u_stride: stride.div_ceil(2),
        v: &red,
        v_stride: stride.div_ceil(2),
        a: alpha.as_deref(),
        a_stride: stride,
        width,
        height,
    };
    let file = Encoder::new_yuv(planes).quality(quality.into()).method(METHOD).encode_owned(Unstoppable);
    Ok(writer.write_all(&file.map_err(|error| Fault::new(error.error()))?)?)
}

/// The planes of BT.601 in limited range, with colour at half the resolution.
fn to_yuv(pixels: &[[u8; 4]], width: usize) -> [Vec<u8>; 3] {
    let half_width = width.div_ceil(2);
    let mut luma = vec![0; pixels.len()];
    let [mut blue, mut red] = [(); 2].map(|()| vec![0; half_width * (pixels.len() / width).div_ceil(2)]);
    let planes = (luma.par_chunks_mut(2 * width), blue.par_chunks_mut(half_width), red.par_chunks_mut(half_width));
    pixels.par_chunks(2 * width).zip(planes).for_each(|(rows, (luma, blue, red))| {
        for (luma, pixel) in luma.iter_mut().zip(rows) {
            *luma = weigh([0, 1, 2].map(|channel| i32::from(pixel[channel]) * 4), [16_829, 33_039, 6_416], 16);
        }
        let (upper, lower) = (&rows[..width], &rows[rows.len() - width..]);
        for (x, (blue, red)) in blue.iter_mut().zip(red).enumerate() {
            let (left, right) = (2 * x, (2 * x + 1).min(width - 1));
            let colour = sum_of_four([upper[left], upper[right], lower[left], lower[right]]);
            *blue = weigh(colour, [-9_714, -19_070, 28_784], 128);
            *red = weigh(colour, [28_784, -24_103, -4_681], 128);
        }
    });
    [luma, blue, red]
}

/// Four times the mean colour, by alpha, so that a hidden colour does not tint its neighbours.
fn sum_of_four(pixels: [[u8; 4]; 4]) -> [i32; 3] {
    let sum = |term: &dyn Fn([i32; 4]) -> i32| pixels.iter().map(|pixel| term(pixel.map(i32::from))).sum::<i32>();
    match sum(&|pixel| pixel[3]) {
        0 | 1020 => [0, 1, 2].map(|channel| sum(&|pixel| pixel[channel])),
        alpha => [0, 1, 2].map(|channel| 4 * sum(&|pixel| pixel[channel] * pixel[3]) / alpha),
    }
}

/// `colour` is four times too large, and the weights are in 65,536ths.
fn weigh(colour: [i32; 3], weights: [i32; 3], offset: i32) -> u8 {
    let sum = colour[0] * weights[0] + colour[1] * weights[1] + colour[2] * weights[2];
    (((sum + (1 << 17)) >> 18) + offset) as u8
}
