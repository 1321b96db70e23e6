//! A built-in fragment shader, and one use of it.

use std::sync::{Arc, Mutex, PoisonError};

use lasur_css::Blend;
use lasur_diagnostic::SourceText;
use lasur_glsl::{Alpha, Dialect, NoIncludes, Options, Role};
use lasur_graph::{Draw, Graph, Node, Optimised, Rect, Shading, Size, SizeError, Texture};
use lasur_ir::{Filter, Wrap};

/// What every program starts with.
const PRELUDE: &str = "#version 300 es
out vec4 result;
#define HERE ivec2(gl_FragCoord.xy)
#define OWN(picture) texelFetch(picture, HERE, 0)
// A straight colour, with none hidden under a transparent pixel.
#define SHOWN(picture) (OWN(picture).a > 0. ? OWN(picture) : vec4(0))
";

/// Past this many variants of one program, all are forgotten.
const MAX_VARIANTS: usize = 64;

/// The values of the macros that choose a variant.
type Macros = Vec<(&'static str, usize)>;

/// GLSL ES 3.00 that writes `result`, with y down. It is compiled when it is first used. `OWN(sampler)` reads a
/// picture at the pixel that is drawn, which needs no layer.
#[derive(Debug)]
pub struct Program {
    parts: &'static [&'static str],
    variants: Mutex<Vec<(Macros, Arc<Compiled>)>>,
}

#[derive(Debug)]
struct Compiled {
    code: Arc<Optimised>,
    uniforms: Vec<String>,
    samplers: Vec<String>,
}

impl Program {
    /// A program of these texts, one after another.
    pub const fn new(parts: &'static [&'static str]) -> Self {
        Self { parts, variants: Mutex::new(Vec::new()) }
    }

    fn compile(&self, macros: &[(&str, usize)]) -> Compiled {
        let macros: String = macros.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let text = SourceText::new("<built-in>", [PRELUDE, &macros, &self.parts.join("\n")].concat());
        let options = Options { dialect: Some(Dialect::Plain), role: Role::Filter, ..Options::default() };
        let shader = lasur_glsl::compile(text, &options, &mut NoIncludes).unwrap_or_else(|error| panic!("{error}"));
        assert!(!shader.y_up, "its names are no host's");
        Compiled {
            code: Optimised::new(&shader).expect("a built-in shader is small").into(),
            uniforms: shader.uniforms.into_iter().map(|uniform| uniform.name).collect(),
            samplers: shader.samplers.into_iter().map(|sampler| sampler.name).collect(),
        }
    }

    /// Starts a use of it. Its output is premultiplied.
    pub fn call(&self) -> Call {
        self.variant(&[])
    }

    /// The same with some macros defined.
    pub fn variant(&self, macros: &[(&'static str, usize)]) -> Call {
        let mut variants = self.variants.lock().unwrap_or_else(PoisonError::into_inner);
        let known = variants.iter().find(|variant| variant.0 == macros).map(|variant| variant.1.clone());
        let program = known.unwrap_or_else(|| {
            if variants.len() == MAX_VARIANTS {
                variants.clear();
            }
            let program = Arc::new(self.compile(macros));
            variants.push((macros.to_vec(), program.clone()));
            program
        });
        let shading = Shading {
            shader: program.code.clone(),
            uniforms: vec![Vec::new(); program.uniforms.len()],
            textures: vec![None; program.samplers.len()],
        };
        Call { program, shading, alpha: Alpha::Premultiplied }
    }
}

/// A [`Program`] while it is given its values. A name that it does not declare is a panic.
#[derive(Debug)]
#[must_use]
pub struct Call {
    program: Arc<Compiled>,
    shading: Shading,
    alpha: Alpha,
}

fn index_of(names: &[String], name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| panic!("`{name}` is not declared"))
}

impl Call {
    /// Sets a uniform of floats.
    pub fn floats(self, name: &str, values: &[f32]) -> Self {
        self.words(name, values.iter().map(|value| value.to_bits()).collect())
    }

    /// Sets the elements of an array of floats or of vectors.
    pub fn array<const N: usize>(mut self, name: &str, elements: &[[f32; N]]) -> Self {
        let first = index_of(&self.program.uniforms, &format!("{name}[0]"));
        for (words, element) in self.shading.uniforms[first..].iter_mut().zip(elements) {
            *words = element.map(f32::to_bits).into();
        }
        self
    }

    /// Sets a uniform of integers or booleans.
    pub fn ints(self, name: &str, values: &[i32]) -> Self {
        self.words(name, values.iter().map(|value| value.cast_unsigned()).collect())
    }

    fn words(mut self, name: &str, words: Vec<u32>) -> Self {
        self.shading.uniforms[index_of(&self.program.uniforms, name)] = words;
        self
    }

    /// Gives a sampler a picture's box.
    pub fn texture(mut self, name: &str, texture: Texture) -> Self {
        self.shading.textures[index_of(&self.program.samplers, name)] = Some(texture);
        self
    }

    /// The same, for whole texels that are premultiplied.
    pub fn premultiplied(self, name: &str, node: Node) -> Self {
        self.texture(name, Texture { node, wrap: [Wrap::Clamp; 2], filter: Filter::NEAREST, premultiplied: true })
    }

    /// The same, for whole texels with straight alpha.
    pub fn straight(self, name: &str, node: Node) -> Self {
        self.texture(name, Texture { node, wrap: [Wrap::Clamp; 2], filter: Filter::NEAREST, premultiplied: false })
    }

    /// Says that its output has straight alpha.
    pub fn giving_straight(self) -> Self {
        Self { alpha: Alpha::Straight, ..self }
    }

    /// Runs it over a box.
    pub fn draw(self, graph: &mut Graph, size: Size) -> Node {
        let mix = (Blend::ATOP.mode, Blend::ATOP.operator);
        let depth = self.shading.textures.iter().flatten().map(|texture| graph.depth(texture.node)).max();
        let draw = Draw { fragment: self.shading, mesh: None, size, alpha: self.alpha, mix, input: None };
        graph.draw_at_depth(draw, depth.unwrap_or_default())
    }

    /// Runs it over a region, from whose corner `gl_FragCoord` counts.
    pub fn draw_at(self, graph: &mut Graph, region: Rect) -> Result<Node, SizeError> {
        let drawn = self.draw(graph, region.size()?);
        Ok(graph.offset(drawn, region.start))
    }
}

/// A picture, moved so that a region of it is its box. What lies outside that stays.
pub fn crop(graph: &mut Graph, node: Node, region: Rect) -> Result<Node, SizeError> {
    let moved = if region.start == [0; 2] { node } else { graph.offset(node, region.start.map(|at| -at)) };
    Ok(graph.reframe(moved, region.size()?))
}
