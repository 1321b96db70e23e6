//! The primitives that take pixels from elsewhere: morphology, convolution, displacement and tiling.

use filtra_types::{ConvolveMatrix, DisplacementMap, EdgeMode, Morphology, MorphologyOperator};
use lasur_graph::{Rect, SizeError, Texture, Window};
use lasur_ir::{Filter, Wrap};

use crate::canvas::{COSTLY, Canvas, Picture};
use crate::effect::Step;
use crate::{Call, Error, Mapping, Program};

/// The most weights in a kernel.
pub(crate) const MAX_WEIGHTS: u64 = 1024;

/// The greatest radius of a morphology in pixels, as in Chromium.
const MAX_RADIUS: f32 = 256.0;

pub(crate) const NEARBY: &str = include_str!("glsl/nearby.glsl");

static CONVOLVE: Program = Program::new(&[NEARBY, include_str!("glsl/convolve.glsl")]);

static DISPLACE: Program = Program::new(&["
    uniform sampler2D picture, map;
    uniform vec2 corner, scale;
    void main() {
        vec4 c = SHOWN(map);
        vec2 from = gl_FragCoord.xy - corner + scale * (vec2(c[ACROSS], c[DOWN]) - .5);
        result = texelFetch(picture, ivec2(floor(from)), 0);
    }"]);

static TILE: Program = Program::new(&["
    uniform sampler2D picture;
    // The picture is the part of the cell that has any pixels.
    uniform ivec2 cellCorner, cellSize, inset;
    void main() { result = texelFetch(picture, (HERE - cellCorner) % cellSize - inset, 0); }"]);

pub(crate) fn radii(morphology: &Morphology, mapping: Mapping) -> [i32; 2] {
    mapping
        .lengths([morphology.radius_x, morphology.radius_y])
        .map(|radius| radius.clamp(0.0, MAX_RADIUS).round() as i32)
}

pub(crate) fn kernel_reach(kernel: &ConvolveMatrix) -> [i32; 2] {
    [kernel.order_x, kernel.order_y].map(|order| u64::from(order.saturating_sub(1)).min(MAX_WEIGHTS) as i32)
}

pub(crate) fn displacement_reach(map: &DisplacementMap, mapping: Mapping) -> [i32; 2] {
    mapping.lengths([map.scale; 2]).map(|length| (length.abs() / 2.0 + 1.0).min(1e8) as i32)
}

impl Canvas<'_> {
    /// Gives a program that starts with [`NEARBY`] a region of a picture.
    pub fn nearby(
        &mut self,
        call: Call,
        input: Picture,
        region: Rect,
        wrap: Wrap,
        premultiplied: bool,
    ) -> Result<Call, SizeError> {
        let node = self.crop(input, region)?;
        let call = call.texture("picture", Texture { node, wrap: [wrap; 2], filter: Filter::NEAREST, premultiplied });
        Ok(call
            .floats("corner", &region.start.map(|at| at as f32))
            .floats("texel", &region.sides().map(|side| 1.0 / side as f32)))
    }

    pub fn morphology(&mut self, input: Picture, morphology: &Morphology) -> Picture {
        let window = match (radii(morphology, self.mapping).map(i32::cast_unsigned), morphology.operator) {
            ([0, 0], _) => return input,
            (radii, MorphologyOperator::Erode) => Window::Least(radii),
            (radii, MorphologyOperator::Dilate) => Window::Greatest(radii),
        };
        Picture { node: self.graph.window(input.node, window), weight: 1, ..input }
    }

    pub fn convolve(&mut self, input: Picture, kernel: &ConvolveMatrix, step: &Step) -> Result<Picture, Error> {
        let order = [kernel.order_x, kernel.order_y];
        let count = u64::from(order[0]) * u64::from(order[1]);
        let target = [(kernel.target_x, order[0]), (kernel.target_y, order[1])].map(|(target, order)| {
            target.map_or(Some(order / 2), |target| u32::try_from(target).ok()).filter(|&target| target < order)
        });
        let ([Some(across), Some(down)], true) = (target, kernel.kernel.len() as u64 == count) else {
            return Ok(self.transparent());
        };
        if count > MAX_WEIGHTS {
            return Err(Error::Kernel(order[0], order[1]));
        }
        let sum: f32 = kernel.kernel.iter().sum();
        let divisor = [kernel.divisor.unwrap_or(0.0), sum].into_iter().find(|&divisor| divisor != 0.0).unwrap_or(1.0);
        let weights = Vec::from_iter(kernel.kernel.iter().rev().map(|weight| [weight / divisor]));

        let (reach, extent) = (kernel_reach(kernel), self.graph.extent(input.node));
        let is_local = kernel.edge_mode != EdgeMode::Wrap && (kernel.bias <= 0.0 || kernel.preserve_alpha);
        let region = if is_local { step.region.intersect(extent.grown(reach)) } else { step.region };
        if region.is_empty() {
            return Ok(self.transparent());
        }
        let around = region.grown(reach);
        let (read, wrap) = match kernel.edge_mode {
            EdgeMode::None => (around, Wrap::Clamp),
            EdgeMode::Duplicate => (around.intersect(step.bounds), Wrap::Clamp),
            EdgeMode::Mirror => (around.intersect(step.bounds), Wrap::Mirror),
            EdgeMode::Wrap => (step.bounds.intersect(Rect::of(self.size)), Wrap::Repeat),
        };
        let macros = [
            ("COLUMNS", order[0] as usize),
            ("ROWS", order[1] as usize),
            ("KEEPS_ALPHA", kernel.preserve_alpha.into()),
        ];
        let call = CONVOLVE.variant(&macros).array("weights", &weights).floats("bias", &[kernel.bias]);
        let call = call.ints("target", &[across, down].map(u32::cast_signed));
        let call = self.nearby(call, input, read, wrap, !kernel.preserve_alpha)?;
        let drawn =
            self.draw(if kernel.preserve_alpha { call.giving_straight() } else { call }, Some(step.space), COSTLY);
        Ok(self.clip(drawn, region))
    }

    pub fn displace(
        &mut self,
        input: Picture,
        map: Picture,
        how: &DisplacementMap,
        step: &Step,
    ) -> Result<Picture, SizeError> {
        let reach = displacement_reach(how, self.mapping);
        let read = step.region.grown(reach).intersect(self.graph.extent(input.node)).intersect(Rect::of(self.size));
        if read.is_empty() {
            return Ok(self.transparent());
        }
        let call = (DISPLACE.variant(&[("ACROSS", how.x_channel as usize), ("DOWN", how.y_channel as usize)]))
            .premultiplied("picture", self.crop(input, read)?)
            .straight("map", map.node)
            .floats("corner", &read.start.map(|at| at as f32))
            .floats("scale", &self.mapping.lengths([how.scale; 2]));
        let drawn = self.draw(call, input.space, map.weight + 4);
        Ok(self.clip(drawn, read.grown(reach)))
    }

    pub fn tile(&mut self, input: Picture, cell: Rect) -> Result<Picture, SizeError> {
        let read = cell.intersect(self.graph.extent(input.node)).intersect(Rect::of(self.size));
        if read.is_empty() {
            return Ok(self.transparent());
        }
        let sides = cell.sides().map(u32::cast_signed);
        let call = (TILE.call().premultiplied("picture", self.crop(input, read)?))
            // That of a copy above and left of every pixel, so that no remainder is negative.
            .ints("cellCorner", &[0, 1].map(|axis| cell.start[axis].rem_euclid(sides[axis]) - sides[axis]))
            .ints("cellSize", &sides)
            .ints("inset", &[0, 1].map(|axis| read.start[axis] - cell.start[axis]));
        Ok(self.draw(call, input.space, 2))
    }
}
