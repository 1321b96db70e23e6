//! Resampling and `object-fit`.

use lasur_graph::{Depth, Image};
use lasur_media::{Fit, resize};

use crate::{BLUE, CLEAR, RED, WHITE, assert_near, noise, on_threads, size};

const FITS: [Fit; 3] = [Fit::Cover, Fit::Contain, Fit::Fill];

#[test]
fn without_scaling_pixels_are_copied() {
    for (depth, fit) in [Depth::Eight, Depth::Sixteen].into_iter().flat_map(|depth| FITS.map(|fit| (depth, fit))) {
        let image = noise(size(600, 7), depth, false);
        assert_eq!(resize(&image, image.size(), fit), image);
    }
    let image = noise(size(8, 4), Depth::Eight, false);
    assert_eq!(resize(&image, size(4, 4), Fit::Cover), Image::from_fn(size(4, 4), |x, y| image.pixel(x + 2, y)));
    let padded = Image::from_fn(size(8, 8), |x, y| if (2..6).contains(&y) { image.pixel(x, y - 2) } else { CLEAR });
    assert_eq!(resize(&image, size(8, 8), Fit::Contain), padded);
}

#[test]
fn each_fit_places_the_picture() {
    let image = Image::from_fn(size(120, 40), |x, _| [RED, WHITE, BLUE][x as usize / 40]);
    let shown = |fit| {
        [(4, 30), (30, 30), (55, 30), (30, 19), (30, 20)].map(|(x, y)| resize(&image, size(60, 60), fit).pixel(x, y))
    };
    assert_eq!(shown(Fit::Cover), [WHITE; 5]);
    assert_eq!(shown(Fit::Contain), [RED, WHITE, BLUE, CLEAR, WHITE]);
    assert_eq!(shown(Fit::Fill), [RED, WHITE, BLUE, WHITE, WHITE]);
}

#[test]
fn edges_get_no_fringe_and_no_hidden_colour() {
    let image = Image::from_fn(size(64, 64), |x, y| if x < 31 && y < 33 { [200, 0, 100, 255] } else { [0, 255, 0, 0] });
    for side in [23, 150] {
        for &[red, green, blue, alpha] in resize(&image, size(side, side), Fit::Fill).bytes().as_chunks().0 {
            assert_near([red, green, blue, 0], if alpha == 0 { CLEAR } else { [200, 0, 100, 0] }, 3);
        }
    }
}

#[test]
fn fine_detail_averages_out() {
    let image = Image::from_fn(size(1500, 30), |x, _| if x % 2 == 0 { RED } else { BLUE });
    let small = resize(&image, size(410, 9), Fit::Fill);
    (3..407).for_each(|x| assert_near(small.pixel(x, 4), [128, 0, 128, 255], 2));
}

#[test]
fn a_sixteen_bit_ramp_stays_straight_across_tiles() {
    let mut ramp = Image::new(size(1000, 1000), Depth::Sixteen);
    for (index, pixel) in bytemuck::cast_slice_mut(ramp.words_mut()).iter_mut().enumerate() {
        *pixel = [(index % 1000 * 20) as u16, (index / 1000 * 20) as u16, 0, 0xffff];
    }
    for side in [370, 1300] {
        let result = resize(&ramp, size(side as u32, side as u32), Fit::Fill);
        let pixels: &[[u16; 4]] = bytemuck::cast_slice(result.words());
        for at in 5..side - 5 {
            let exact = ((at as f64 + 0.5) * 1000.0 / side as f64 - 0.5) * 20.0;
            let [red, green, _, alpha] = pixels[at * side + at];
            assert!(
                [red, green].iter().all(|&level| (f64::from(level) - exact).abs() < 4.0),
                "{red}, {green}: {exact}"
            );
            assert_eq!(alpha, 0xffff);
        }
    }
}

#[test]
fn a_flat_colour_survives_any_shape() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut shapes = vec![[40_000, 1, 1, 1], [1, 40_000, 30, 30], [40_000, 2, 2, 900], [1, 1, 700, 3]];
    shapes.extend((0..100).map(|_| [(); 4].map(|()| random.u32(1..60))));
    for ([from_x, from_y, to_x, to_y], fit) in shapes.into_iter().flat_map(|shape| FITS.map(|fit| (shape, fit))) {
        for colour in [[10, 130, 250, 255], [10, 130, 250, 99]] {
            let result = resize(&Image::from_fn(size(from_x, from_y), |_, _| colour), size(to_x, to_y), fit);
            let pixels = result.bytes().as_chunks().0;
            let is_right = |pixel: &[u8; 4]| *pixel == colour || fit == Fit::Contain && *pixel == CLEAR;
            assert!(
                pixels.contains(&colour) && pixels.iter().all(is_right),
                "{from_x}x{from_y} to {to_x}x{to_y}, {fit:?}"
            );
        }
    }
}

/// The checksums are those of the resampling library's scalar code, so this holds each SIMD path to it.
#[test]
fn the_bytes_are_the_same_on_every_cpu_and_thread_count() {
    for (depth, is_opaque, expected) in [
        (Depth::Eight, true, 1_079_335_279),
        (Depth::Eight, false, 4_052_215_582),
        (Depth::Sixteen, false, 3_023_598_903),
    ] {
        let image = noise(size(701, 533), depth, is_opaque);
        for threads in [1, 3] {
            let results = [size(13, 7), size(301, 290), size(903, 611)]
                .map(|size| on_threads(threads, || resize(&image, size, Fit::Cover)));
            let checksum = results.iter().fold(0, |sum, result| zlib_rs::crc32::crc32(sum, result.bytes()));
            assert_eq!(checksum, expected, "{depth:?} on {threads} threads");
        }
    }
}
