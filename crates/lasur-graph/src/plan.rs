//! Fuses a graph into passes. A new pass starts only where a shader samples a picture.

use std::collections::HashMap;
use std::sync::Arc;

use by_address::ByAddress;
use lasur_glsl::Input;
use lasur_ir::{Depth, MAX_TEXTURE_SIDE, Sampler, TextureLayout, Wrap};

use crate::fragment::Reads;
use crate::graph::Operation;
use crate::recipe::{Encoding, Reading, Stage};
use crate::{Draw, Graph, Image, Node, Recipe, Size, Texture, css};

/// Why a graph cannot be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// A picture is too long or too large for a shader to sample.
    #[error("a picture of {0} is too large for a shader to sample: a side may have {MAX_TEXTURE_SIDE} pixels")]
    TextureTooLarge(Size),
}

/// A picture that is kept in memory for shaders to sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    /// Its size, depth and levels.
    pub layout: TextureLayout,
    /// What its borders show.
    pub wrap: [Wrap; 2],
}

/// One sweep over a picture's pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pass {
    /// Its code.
    pub recipe: Recipe,
    /// Its size.
    pub size: Size,
    /// The frame inputs of the recipe's program.
    pub uniforms: Vec<u32>,
    /// The image whose words are the program's pixel inputs.
    pub source: Option<ByAddress<Arc<Image>>>,
    /// For each of the recipe's samplers, the earlier pass whose layer it reads.
    pub textures: Vec<usize>,
    /// What it makes, unless that is the output.
    pub layer: Option<Layer>,
}

/// Passes in the order that they run. The last makes the output.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The passes.
    pub passes: Vec<Pass>,
}

impl Graph {
    /// The passes that make `output`, with straight alpha at `depth`.
    pub fn plan(&self, output: Node, depth: Depth) -> Result<Plan, PlanError> {
        // Outputs first, with a list for a stack: a chain of filters may be long.
        let mut wanted = vec![(output, Encoding::Output(depth), None)];
        let mut known = HashMap::new();
        let mut passes = Vec::new();
        while let Some(&(node, encoding, layer)) = wanted.get(passes.len()) {
            let mut request = |texture: Texture| {
                let (size, depth) = (self.size(texture.node), self.depth(texture.node));
                let layout = TextureLayout::new(size.sides(), depth, texture.filter.levels.is_some());
                let layer = Layer { layout: layout.ok_or(PlanError::TextureTooLarge(size))?, wrap: texture.wrap };
                let encoding =
                    if texture.premultiplied { Encoding::Premultiplied(depth) } else { Encoding::Straight(depth) };
                Ok(*known.entry((texture.node, encoding, layer.layout, layer.wrap)).or_insert_with(|| {
                    wanted.push((texture.node, encoding, Some(layer)));
                    wanted.len() - 1
                }))
            };
            passes.push((node, self.fuse(node, encoding, layer, &mut request)?));
        }
        // A node comes after all that it reads. Going by its index also keeps a layer's life short.
        let mut order: Vec<_> = (0..passes.len()).collect();
        order.sort_by_key(|&index| passes[index].0.index());
        let mut places = vec![0; passes.len()];
        order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
        passes.sort_by_key(|(node, _)| node.index());
        let renumber =
            |(_, pass): (_, Pass)| Pass { textures: pass.textures.iter().map(|&old| places[old]).collect(), ..pass };
        Ok(Plan { passes: passes.into_iter().map(renumber).collect() })
    }

    /// The pass that ends at `last`, and reaches back as far as each pixel depends only on the same pixel before.
    fn fuse(
        &self,
        last: Node,
        encoding: Encoding,
        layer: Option<Layer>,
        request: &mut impl FnMut(Texture) -> Result<usize, PlanError>,
    ) -> Result<Pass, PlanError> {
        let size = self.size(last);
        let recipe = Recipe { stages: Vec::new(), samplers: Vec::new(), encoding };
        let mut pass = Pass { recipe, size, uniforms: Vec::new(), source: None, textures: Vec::new(), layer };
        let mut steps = Vec::new();
        let mut next = Some(last);
        while let Some(node) = next.take() {
            steps.push(match &self.entry(node).operation {
                Operation::Image(image) => {
                    pass.source = Some(ByAddress(image.clone()));
                    (Stage::Load(image.depth()), Vec::new())
                }
                Operation::Colour(input, function) => {
                    next = Some(*input);
                    (Stage::Colour(function.kind), vec![css::amount(*function).to_bits()])
                }
                Operation::Over(input, colour) => {
                    next = Some(*input);
                    (Stage::Over { opaque: colour[3] >= 1.0 }, colour.map(f32::to_bits).to_vec())
                }
                Operation::Draw(draw) => {
                    let samplers = 0..draw.fragment.reads.len();
                    let readings = samplers.map(|sampler| self.reading(draw, sampler, &mut pass, request));
                    let readings = readings.collect::<Result<Vec<_>, _>>()?;
                    next = draw.input.filter(|_| readings.iter().any(|reading| matches!(reading, Reading::Own { .. })));
                    let stage = Stage::Draw { fragment: ByAddress(draw.fragment.clone()), alpha: draw.alpha, readings };
                    (stage, draw.words().collect())
                }
            });
        }
        pass.uniforms.extend(size.sides().map(|side| (side as f32).to_bits()));
        for (stage, uniforms) in steps.into_iter().rev() {
            pass.recipe.stages.push(stage);
            pass.uniforms.extend(uniforms);
        }
        Ok(pass)
    }

    fn reading(
        &self,
        draw: &Draw,
        sampler: usize,
        pass: &mut Pass,
        request: &mut impl FnMut(Texture) -> Result<usize, PlanError>,
    ) -> Result<Reading, PlanError> {
        let Some(texture) = draw.textures.get(sampler).copied().flatten() else { return Ok(Reading::Unbound) };
        let is_input = Some(texture.node) == draw.input && self.size(texture.node) == draw.size;
        let own_position = match &draw.fragment.reads[sampler] {
            Reads::Nowhere => true,
            Reads::OwnPosition(sides) => sides.iter().all(|&(input, axis)| {
                draw.word(draw.fragment.inputs[input]) == Some((draw.size.sides()[axis as usize] as f32).to_bits())
            }),
            Reads::Anywhere => false,
        };
        if is_input && own_position {
            return Ok(Reading::Own { premultiplied: texture.premultiplied });
        }
        pass.textures.push(request(texture)?);
        pass.recipe.samplers.push(Sampler {
            depth: self.depth(texture.node),
            wrap: texture.wrap,
            filter: texture.filter,
            opaque: self.is_opaque(texture.node),
            y_up: draw.fragment.y_up,
        });
        Ok(Reading::Layer(pass.textures.len() as u32 - 1))
    }
}

impl Draw {
    /// An input's bits, if they are the same for the whole frame.
    fn word(&self, input: Input) -> Option<u32> {
        match input {
            Input::X | Input::Y => None,
            Input::Width => Some((self.size.width() as f32).to_bits()),
            Input::Height => Some((self.size.height() as f32).to_bits()),
            Input::Uniform { index, component } => {
                Some(self.uniforms.get(index).and_then(|words| words.get(component)).copied().unwrap_or(0))
            }
        }
    }

    /// The shader's frame inputs.
    fn words(&self) -> impl Iterator<Item = u32> {
        self.fragment.inputs.iter().filter_map(|&input| self.word(input))
    }
}
