//! Reading animations that other encoders made.

use gif::{DisposalMethod, Repeat};
use lasur_graph::Image;
use lasur_media::{AnimationDecoder, Plays, Seconds, decode};
use png::{BlendOp, DisposeOp};

use crate::{BLUE, CLEAR, RED, WHITE, fixture, frames_of, make, open, size};

/// A GIF of one row of four pixels. Each frame is a left edge, indices into red, blue, white and clear, and a disposal.
fn gif(repeat: Repeat, frames: &[(u16, &[u8], DisposalMethod)]) -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), 4, 1, &[255, 0, 0, 0, 0, 255, 255, 255, 255, 9, 9, 9]).unwrap();
    encoder.set_repeat(repeat).unwrap();
    for (&(left, indices, dispose), delay) in frames.iter().zip(0..) {
        let (width, buffer, transparent) = (indices.len() as u16, indices.into(), Some(3));
        let frame = gif::Frame { left, width, height: 1, buffer, dispose, delay, transparent, ..Default::default() };
        encoder.write_frame(&frame).unwrap();
    }
    encoder.into_inner().unwrap()
}

fn rows(file: &[u8]) -> Vec<Vec<[u8; 4]>> {
    frames_of(file).iter().map(|frame| frame.bytes().as_chunks().0.to_vec()).collect()
}

#[test]
fn a_gif_is_composited_as_browsers_do() {
    use DisposalMethod::{Background, Keep, Previous};
    let frames: [(_, &[u8], _); 5] =
        [(0, &[0; 4], Keep), (1, &[1, 3], Previous), (2, &[2], Background), (3, &[1, 1, 1], Keep), (9, &[2], Keep)];
    let last = [RED, RED, CLEAR, BLUE];
    let expected = [[RED; 4], [RED, BLUE, RED, RED], [RED, RED, WHITE, RED], last, last];
    assert_eq!(rows(&gif(Repeat::Infinite, &frames)), expected);
}

#[test]
fn a_gif_counts_repeats_and_its_shortest_delays_are_stretched() {
    let frames = [(0, &[0_u8][..], DisposalMethod::Keep); 4];
    for (repeat, plays) in [(Repeat::Finite(0), 1), (Repeat::Finite(2), 3), (Repeat::Infinite, 0)] {
        let decoder = open(&gif(repeat, &frames));
        assert_eq!(decoder.plays(), Plays::from_count(plays));
        assert_eq!(decoder.delays(), [10, 10, 2, 3].map(|count| Seconds::new(count, 100)));
    }
}

#[test]
fn a_gif_may_lack_its_trailer_but_not_part_of_a_frame() {
    let file = gif(Repeat::Infinite, &[(0, &[0], DisposalMethod::Keep), (1, &[1], DisposalMethod::Keep)]);
    assert_eq!(rows(&file[..file.len() - 1]), rows(&file));
    let read = AnimationDecoder::new(file[..file.len() - 3].into()).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    assert_eq!(read.unwrap_err().to_string(), "cannot read this GIF: the file is cut short");
}

#[test]
fn an_apng_blends_and_disposes_and_its_poster_is_no_frame() {
    let faint = [0, 0, 255, 51];
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(4, 7).unwrap();
    encoder.set_sep_def_img(true).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data([WHITE; 2].as_flattened()).unwrap();
    writer.set_frame_delay(1001, 30_000).unwrap();
    for (pixels, blend, dispose) in [
        ([RED, CLEAR], BlendOp::Source, DisposeOp::None),
        ([faint, faint], BlendOp::Over, DisposeOp::Previous),
        ([CLEAR, BLUE], BlendOp::Over, DisposeOp::Background),
        ([CLEAR, faint], BlendOp::Over, DisposeOp::None),
    ] {
        writer.set_blend_op(blend).and(writer.set_dispose_op(dispose)).unwrap();
        writer.write_image_data(pixels.as_flattened()).unwrap();
    }
    writer.finish().unwrap();
    assert_eq!(rows(&file), [[RED, CLEAR], [[204, 0, 51, 255], faint], [RED, BLUE], [CLEAR, faint]]);
    let decoder = open(&file);
    assert_eq!((decoder.delays(), decoder.plays().count()), (&[Seconds::new(1001, 30_000); 4][..], 7));
}

#[test]
fn every_frame_is_made_upright_and_srgb() {
    let frames = [[200, 90, 40, 255], [40, 90, 200, 255]]
        .map(|colour| Image::from_fn(size(3, 2), |x, _| if x == 0 { colour } else { WHITE }));
    let (p3, exif) = (make::png_chunk(b"cICP", &[12, 13, 0, 1]), make::png_chunk(b"eXIf", &make::exif(6)));
    let mut file = make::animated(&frames, lasur_media::Format::Apng, Seconds::new(1, 10));
    file.splice(33..33, [&p3[..], &exif].concat());
    assert_eq!(frames_of(&file), frames.map(|frame| decode(&make::png(&frame, &[&p3, &exif])).unwrap()));
}

#[test]
fn a_decoder_moves_between_threads_and_starts_with_the_still_picture() {
    for name in ["animated.gif", "animated.png", "animated.webp", "poster.png", "inset.webp", "rgb.jpg"] {
        let decoder = open(&fixture(name));
        let counts = [decoder.info().frames as usize, decoder.delays().len()];
        let frames: Vec<_> = std::thread::spawn(|| decoder.map(Result::unwrap).collect()).join().unwrap();
        assert_eq!(([frames.len(); 2], &frames[0]), (counts, &decode(&fixture(name)).unwrap()), "{name}");
    }
}

#[test]
fn an_interlaced_frame_may_be_narrower_than_the_picture() {
    let expected = Image::from_fn(size(20, 20), |x, y| match (x, y) {
        (3..14, 4..13) => [x as u8 - 3, y as u8 - 4, 9, 255],
        _ => RED,
    });
    assert_eq!(frames_of(&fixture("interlaced-patch.png"))[1], expected);
}
