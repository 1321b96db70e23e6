//! Frames of video, in and out, against the formulas of ITU-T H.273.

use std::sync::Arc;

use lasur_cpu::{Backend, Cancel, Control, Engine};
use lasur_graph::{
    Chroma, Depth, Graph, Image, Node, Packing, Primaries, Rect, Size, Transfer, Yuv, YuvFormat, YuvMatrix,
};

use crate::gpu;
use crate::harness::{assert_near, render};

fn frame(size: Size, format: YuvFormat, mut sample: impl FnMut(usize, [usize; 2]) -> u16) -> Arc<Yuv> {
    let mut bytes = Vec::new();
    for plane in 0..4 {
        let [width, height] = format.plane_sides(size, plane);
        for index in 0..width * height {
            bytes.extend(&sample(plane, [index % width, index / width]).to_le_bytes()[..format.depth().words()]);
        }
    }
    let mut frame = Yuv::new(size, format);
    frame.bytes_mut().copy_from_slice(&bytes);
    frame.into()
}

fn encode(graph: &Graph, node: Node, format: YuvFormat) -> Vec<u8> {
    let run = |backend| {
        let (mut frame, cancel) = (Yuv::new(graph.size(node), format), Cancel::default());
        let plan = graph.plan(node, Rect::of(frame.size()), Packing::Yuv(format)).unwrap();
        Engine::new(backend).run_yuv(plan, &mut frame, None, Control { cancel: &cancel, advance: &|_| {} }).unwrap();
        frame.bytes().to_vec()
    };
    let same = |first, other| if first == other { first } else { panic!("back ends differ") };
    let (bytes, size) = (Backend::available().map(run).reduce(same).unwrap(), graph.size(node));
    for mut stream in gpu::streams() {
        let (mut own, plan) = (vec![0; bytes.len()], graph.plan(node, Rect::of(size), Packing::Yuv(format)).unwrap());
        gpu::run(&mut stream, plan, Some((Packing::Yuv(format), size)), &mut own);
        let sample = |bytes: &[u8]| bytes.iter().rfold(0, |sum, &byte| 256 * sum + i32::from(byte));
        let mut pairs = own.chunks(format.depth().words()).zip(bytes.chunks(format.depth().words()));
        assert!(pairs.all(|(gpu, cpu)| (sample(gpu) - sample(cpu)).abs() <= 1), "the GPU differs for {format:?}");
    }
    bytes
}

fn decode(format: YuvFormat, samples: [u16; 3]) -> [f64; 4] {
    let (mut graph, size) = (Graph::new(), Size::new(2, 2).unwrap());
    let node = graph.yuv(frame(size, format, |plane, _| samples[plane]));
    render(&graph, node, Rect::of(size), Depth::Eight).pixel(1, 1).map(f64::from)
}

#[test]
fn each_matrix_range_and_depth_gives_the_same_green() {
    let (usual, size) = (YuvFormat::BT709, Size::new(2, 2).unwrap());
    let bt601 = YuvFormat { matrix: YuvMatrix::Bt601, ..usual };
    for (format, samples) in [
        (usual, [150, 83, 63]),
        (bt601, [133, 90, 68]),
        (YuvFormat { full_range: true, ..bt601 }, [136, 85, 59]),
        (YuvFormat { bits: 10, ..usual }, [599, 330, 253]),
        (YuvFormat { bits: 10, matrix: YuvMatrix::Bt2020, ..usual }, [578, 345, 251]),
    ] {
        assert_near(decode(format, samples), [40.0, 200.0, 60.0, 255.0], 1.0, format);
        let mut graph = Graph::new();
        let green = graph.image(Image::from_fn(size, |_, _| [40, 200, 60, 255]).into());
        assert_eq!(encode(&graph, green, format), frame(size, format, |plane, _| samples[plane]).bytes(), "{format:?}");
    }
}

#[test]
fn samples_pass_through_unchanged_in_every_layout_and_at_odd_sizes() {
    let mut rng = fastrand::Rng::with_seed(5);
    for case in 0..48 {
        let chroma = [Chroma::Quarter, Chroma::Half, Chroma::Full][case % 3];
        let format = YuvFormat { chroma, bits: [8, 10][case / 3 % 2], alpha: case / 6 % 2 == 1, ..YuvFormat::BT709 };
        let size = Size::new(rng.u32(1..70), rng.u32(1..21)).unwrap();
        // Within the gamut, since what lies outside it is clamped.
        let input = frame(size, format, |plane, _| {
            rng.u16([70..180, 110..146, 110..146, 0..255][plane].clone()) << (format.bits - 8)
        });
        let mut graph = Graph::new();
        let node = graph.yuv(input.clone());
        assert_eq!(encode(&graph, node, format), input.bytes(), "{size} {format:?}");
    }
}

#[test]
fn a_moved_frame_keeps_its_chroma_in_place_and_is_transparent_around() {
    let (mut graph, size) = (Graph::new(), Size::new(6, 4).unwrap());
    let node =
        graph.yuv(frame(size, YuvFormat::BT709, |plane, [x, y]| [120, 100 + 20 * x, 100 + 30 * y][plane] as u16));
    let moved = graph.offset(node, [3, 1]);
    let still = render(&graph, node, Rect::of(size), Depth::Eight);
    let seen = render(&graph, moved, Rect { start: [4, 0], end: [11, 6] }, Depth::Eight);
    let inside = |x, y| x < 5 && (1..5).contains(&y);
    assert_eq!(seen, Image::from_fn(seen.size(), |x, y| if inside(x, y) { still.pixel(x + 1, y - 1) } else { [0; 4] }));
}

#[test]
fn transparent_pixels_lend_no_chroma_and_lie_on_black_without_alpha() {
    let mut graph = Graph::new();
    let pixel = |x, y| if x + y == 0 { [40, 200, 60, 255] } else { [255, 0, 255, 0] };
    let node = graph.image(Image::from_fn(Size::new(2, 2).unwrap(), pixel).into());
    assert_eq!(encode(&graph, node, YuvFormat { alpha: true, ..YuvFormat::BT709 })[4..], [83, 63, 255, 0, 0, 0]);
    assert_eq!(encode(&graph, node, YuvFormat::BT709), [150, 16, 16, 16, 117, 112]);
}

#[test]
fn wide_gamuts_and_high_ranges_come_into_srgb() {
    let wide = YuvFormat { bits: 10, matrix: YuvMatrix::Bt2020, primaries: Primaries::Bt2020, ..YuvFormat::BT709 };
    // sRGB's pure red is (0.627, 0.069, 0.016) in BT.2020's linear light.
    assert_near(decode(wide, [431, 355, 752]), [255.0, 0.0, 0.0, 255.0], 6.0, "red");
    // Paper white is 75% in HLG and 58% in PQ. The peak of 1000 nits is 100% and 75%.
    let pq = Transfer::Pq { peak: None };
    for (transfer, luma, expected) in
        [(Transfer::Hlg, 721, 191.0), (pq, 573, 191.0), (Transfer::Hlg, 940, 255.0), (pq, 723, 255.0), (pq, 64, 0.0)]
    {
        let grey = decode(YuvFormat { transfer, ..wide }, [luma, 512, 512]);
        assert_near(grey, [expected, expected, expected, 255.0], 1.0, (transfer, luma));
    }
}
