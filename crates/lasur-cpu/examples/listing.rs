//! Prints the pixel kernel of a source shader for each instruction set: its name, its pixels, and its bytes in hex.

use std::error::Error;
use std::sync::Arc;

use lasur_css::{BlendMode, CompositeOperator};
use lasur_diagnostic::SourceText;
use lasur_glsl::{NoIncludes, Options, compile};
use lasur_graph::{Depth, Draw, Graph, Image, Optimised, Rect, Shading, Size, Texture, Work};
use lasur_ir::{Filter, Wrap, lower};
use lasur_jit::{Isa, Tuning, generate};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a shader")?;
    let text = SourceText::new(&path, std::fs::read_to_string(&path)?);
    let shader = compile(text, &Options::default(), &mut NoIncludes).map_err(|mistakes| mistakes.to_string())?;

    let (mut graph, size) = (Graph::new(), Size::new(64, 64)?);
    let picture = graph.image(Image::from_fn(Size::new(8, 8)?, |_, _| [255; 4]).into());
    let texture = Texture { node: picture, wrap: [Wrap::Repeat; 2], filter: Filter::MIPMAP, premultiplied: false };
    let textures = shader.samplers.iter().map(|sampler| sampler.is_read.then_some(texture)).collect();
    let fragment = Shading { shader: Arc::new(Optimised::new(&shader)?), uniforms: Vec::new(), textures };
    let mix = (BlendMode::Normal, CompositeOperator::SourceOver);
    let drawn = graph.draw(Draw { fragment, mesh: None, size, alpha: shader.alpha, mix, input: None });

    let plan = graph.plan(drawn, Rect::of(size), Depth::Eight)?;
    let Some(Work::Pixels(call, _)) = plan.passes.last().map(|pass| &pass.work) else { return Err("no pass".into()) };
    let kernel = lower(&call.recipe.program()?, call.recipe.samplers())?.pixels;
    for isa in Isa::ALL {
        let code = generate(&kernel, isa, Tuning::default())?;
        let bytes = String::from_iter(code.bytes().iter().map(|byte| format!("{byte:02x}")));
        println!("{isa:?} {} {bytes}", code.group_size());
    }
    Ok(())
}
