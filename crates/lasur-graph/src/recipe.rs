//! The code of a pass: loading, colour functions, shaders, compositing and packing, as one program.

use std::sync::Arc;

use by_address::ByAddress;
use lasur_css::ColourKind;
use lasur_glsl::{Alpha, Input};
use lasur_ir::{Binding, Builder, Depth, Limit, Program, Rate, Sampler, Type, Value};

use crate::colour::{Colour, map_rgb};
use crate::{Fragment, css};

/// How a pass stores its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    /// Straight, with no colour hidden under transparent pixels.
    Output(Depth),
    /// Straight, for shaders that may use the four channels as data.
    Straight(Depth),
    Premultiplied(Depth),
}

/// What a shader's sampler gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Unbound,
    /// The pixel as the stage before left it, unrounded.
    Own {
        premultiplied: bool,
    },
    /// The recipe's sampler of this index.
    Layer(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    Load(Depth),
    Colour(ColourKind),
    Draw { fragment: ByAddress<Arc<Fragment>>, alpha: Alpha, readings: Vec<Reading> },
    Over { opaque: bool },
}

/// All that a pass's code depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub(crate) stages: Vec<Stage>,
    pub(crate) samplers: Vec<Sampler>,
    pub(crate) encoding: Encoding,
}

/// The pixel's centre from the top left corner, and the picture's size.
struct Place {
    x: Value,
    y: Value,
    size: [Value; 2],
}

impl Recipe {
    /// How its program samples each texture.
    pub fn samplers(&self) -> &[Sampler] {
        &self.samplers
    }

    /// The depth that it stores.
    pub fn depth(&self) -> Depth {
        let (Encoding::Output(depth) | Encoding::Straight(depth) | Encoding::Premultiplied(depth)) = self.encoding;
        depth
    }

    /// Its program, whose outputs are a pixel's words. Its one column input and its one row input are the pixel's centre.
    pub fn program(&self) -> Result<Program, Limit> {
        let builder = Builder::new();
        let b = &builder;
        let uniform = || b.input(Type::Float, Rate::FRAME);
        let (x, y) = (b.input(Type::Float, Rate::COLUMN), b.input(Type::Float, Rate::ROW));
        let place = Place { x, y, size: [uniform(), uniform()] };
        let mut colour = Colour::Premultiplied([b.value(0.0); 4]);
        for stage in &self.stages {
            colour = match stage {
                Stage::Load(depth) => {
                    let words: Vec<_> = (0..depth.words()).map(|_| b.input(Type::Int, Rate::PIXEL)).collect();
                    Colour::Straight(depth.unpack(b, &words))
                }
                Stage::Colour(kind) => css::apply(b, *kind, uniform(), colour),
                Stage::Draw { fragment, alpha, readings } => {
                    self.draw(b, &place, fragment, *alpha, readings, colour)?
                }
                Stage::Over { opaque } => {
                    let composite = colour.over(b, Colour::Straight(std::array::from_fn(|_| uniform())));
                    let [red, green, blue, _] = composite.premultiplied(b);
                    if *opaque { Colour::Straight([red, green, blue, b.value(1.0)]) } else { composite }
                }
            };
        }
        let words = match self.encoding {
            Encoding::Premultiplied(depth) => depth.pack(b, colour.premultiplied(b)),
            Encoding::Straight(depth) => depth.pack(b, colour.straight(b)),
            Encoding::Output(depth) => {
                let channels = colour.straight(b);
                let shows = depth.is_above_zero(b, channels[3]);
                depth.pack(b, channels).into_iter().map(|word| b.select(shows, word, 0)).collect()
            }
        };
        Ok(builder.finish(words))
    }

    fn draw(
        &self,
        b: &Builder,
        place: &Place,
        fragment: &Fragment,
        alpha: Alpha,
        readings: &[Reading],
        before: Colour,
    ) -> Result<Colour, Limit> {
        let inputs = fragment.inputs.iter().zip(fragment.program.inputs()).map(|(input, declared)| match input {
            Input::X => place.x,
            Input::Y if fragment.y_up => b.sub(place.size[1], place.y),
            Input::Y => place.y,
            _ => b.input(declared.ty, Rate::FRAME),
        });
        let inputs = inputs.collect();
        let bindings = readings.iter().map(|&reading| match reading {
            Reading::Unbound => {
                Binding::Colour { colour: [0.0, 0.0, 0.0, 1.0].map(|bits| b.value(bits)), size: [b.value(1); 2] }
            }
            Reading::Own { premultiplied } => Binding::Colour {
                colour: if premultiplied { before.premultiplied(b) } else { before.straight(b) },
                size: place.size.map(|side| b.to_int(side)),
            },
            Reading::Layer(index) => {
                Binding::Sampler { index, mipmapped: self.samplers[index as usize].filter.levels.is_some() }
            }
        });
        let outputs = b.inline(&fragment.program, inputs, &bindings.collect::<Vec<_>>(), fragment.y_up)?;
        // As a framebuffer does. It also stops a NaN here.
        let stored = |channel| b.saturate(b.select(outputs[4], 0.0, channel));
        let channels = [outputs[0], outputs[1], outputs[2], outputs[3]];
        Ok(match alpha {
            Alpha::Premultiplied => Colour::Premultiplied(channels.map(stored)),
            Alpha::Straight => Colour::Straight(channels.map(stored)),
            Alpha::Opaque => Colour::Straight(map_rgb([channels[0], channels[1], channels[2], b.value(1.0)], stored)),
        })
    }
}
