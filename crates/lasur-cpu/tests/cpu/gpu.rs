//! Runs plans on a GPU, and tests what only that does.

use std::sync::{Arc, LazyLock};

use lasur_diagnostic::SourceText;
use lasur_glsl::{Input, NoIncludes, Options, compile};
use lasur_gpu::{Gpu, Stream};
use lasur_graph::{Depth, Graph, Image, Optimised, Packing, Plan, Rect, Size, Texture};
use lasur_ir::{Builder, Compound, Filter, Interpolation, Rate, Type, Wrap};

use crate::buffers::{draw, shader};
use crate::generator::{Features, program};
use crate::harness::render;
use crate::tolerance::is_gpu_wanted;

/// The device as it is, and as if it were so small that most pictures must be tiled.
static GPUS: LazyLock<Vec<Arc<Gpu>>> = LazyLock::new(|| {
    let open =
        |side| Gpu::open(&std::env::var("LASUR_GPU").unwrap_or_default()).unwrap().with_longest_side(side).into();
    [u32::MAX, 32].into_iter().filter(|_| is_gpu_wanted()).map(open).collect()
});

pub fn streams() -> impl Iterator<Item = Stream> {
    GPUS.iter().map(|gpu| Stream::new(gpu.clone()).unwrap())
}

pub fn run(stream: &mut Stream, plan: Plan, form: Option<(Packing, Size)>, output: &mut [u8]) {
    let frame = stream.submit(plan, form, &|| false).unwrap();
    stream.fetch(frame, output, &|| false).unwrap();
}

#[test]
fn random_control_flow_gives_the_same_integers() {
    let mut template =
        compile(SourceText::new("test", "void main() {}"), &Options::default(), &mut NoIncludes).unwrap();
    let count = std::env::var("LASUR_SEEDS").map_or(60, |count| count.parse::<u64>().unwrap().min(300));
    for seed in 0..count {
        let b = Builder::new();
        let [x, y] = [Rate::COLUMN, Rate::ROW].map(|rate| b.input(Type::Float, rate));
        let [width, height] = [(); 2].map(|()| b.input(Type::Float, Rate::FRAME));
        let noise = b.imul(b.iadd(b.imul(b.to_int(y), 977), b.to_int(x)), 0x9e37_79b9_u32);
        // Its products are exact, whether or not a device fuses them with sums.
        let power_of_two = b.to_float(b.shl(1, b.to_int(x)));
        let inputs = vec![power_of_two, y, width, b.to_int(height), b.ushr(noise, b.to_int(x))];
        let outputs = b.inline(&program(seed, Features::default()), inputs, &[], false).unwrap();
        // The sign of a zero is the device's own.
        let words = outputs.into_iter().map(|word| b.select(b.iequal(word, 1_u32 << 31), 0, word));
        let hash = words.fold(b.value(0), |hash, word| b.imul(b.xor(hash, word), 0x0100_0193));
        let channel = |shift: u32| b.div(b.op(Compound::FromUint, &[b.and(b.ushr(hash, shift), 255)]), 255.0);
        let outputs = vec![channel(24), channel(12), channel(0), b.value(1.0), b.value(false)];
        (template.program, template.inputs) =
            (b.finish(outputs), vec![Input::X, Input::Y, Input::Width, Input::Height]);

        let (mut graph, size) = (Graph::new(), Size::new(7, 5).unwrap());
        let node = graph.draw(draw(&Optimised::new(&template).unwrap().into(), size, &[]));
        println!("seed {seed}");
        assert!(render(&graph, node, Rect::of(size), Depth::Eight).is_opaque());
    }
}

#[test]
fn each_sampler_reads_a_tiled_picture_as_a_whole_one() {
    use Interpolation::{Linear, Nearest};
    let (size, smooth) =
        (Size::new(53, 41).unwrap(), |x: u32, y: u32| [(2 * x) as u8, (3 * y) as u8, (x + y) as u8, 255]);
    let reads = [
        "texture2D(a, gl_FragCoord.xy / vec2(20.3, 16.7) - .71)",
        "texture2D(a, gl_FragCoord.xy / vec2(53, 41), 2.)",
        "textureLod(a, gl_FragCoord.xy / vec2(40.3, 30.7) - .2, 1.3)",
        "textureLod(a, gl_FragCoord.xy / vec2(53, 41), 9.)",
        "textureGrad(a, gl_FragCoord.xy / vec2(53, 41), vec2(4. / 101., 0), vec2(0))",
        "textureOffset(a, gl_FragCoord.xy / vec2(101, 75), ivec2(-3, 5))",
        "texelFetch(a, p * 2 - 3, 0) + texelFetch(a, p - 3, 1)",
    ];
    let wraps = [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror].into_iter().cycle();
    let filters = [Filter::NEAREST, Filter::LINEAR, Filter::MIPMAP, Filter { texels: Linear, levels: Some(Nearest) }];
    for ((read, filter), wrap) in reads.iter().flat_map(|read| filters.map(|filter| (read, filter))).zip(wraps) {
        let mut graph = Graph::new();
        let picture = graph.image(Image::from_fn(Size::new(101, 75).unwrap(), smooth).into());
        let mut drawn = draw(&shader(read), size, &[]);
        drawn.fragment.textures = vec![Some(Texture { node: picture, wrap: [wrap; 2], filter, premultiplied: true })];
        let node = graph.draw(drawn);
        println!("{read} with {filter:?} and {wrap:?}");
        assert_eq!(render(&graph, node, Rect::of(size), Depth::Eight).pixel(20, 20)[3], 255);
    }
}

#[test]
fn frames_in_flight_keep_their_own_pictures() {
    let size = Size::new(70, 40).unwrap();
    let numbered = |seed| Arc::new(Image::from_fn(size, |x, y| [x as u8, y as u8, seed, 200]));
    for mut stream in streams() {
        let pictures = Vec::from_iter((0..6).map(numbered));
        let submit = |picture: &Arc<Image>| {
            let mut graph = Graph::new();
            let node = graph.image(picture.clone());
            stream
                .submit(
                    graph.plan(node, Rect::of(size), Depth::Eight).unwrap(),
                    Some((Depth::Eight.into(), size)),
                    &|| false,
                )
                .unwrap()
        };
        for (frame, picture) in Vec::from_iter(pictures.iter().map(submit)).into_iter().zip(&pictures) {
            let mut image = Image::new(size, Depth::Eight);
            stream.fetch(frame, image.bytes_mut(), &|| false).unwrap();
            assert!(image == **picture);
        }
    }
}
