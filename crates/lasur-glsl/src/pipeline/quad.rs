//! Runs an ISF vertex shader inside its fragment shader.
//!
//! It has only four vertices, whose results change once in a frame. With no rasteriser between the two, a pass with
//! a vertex shader is like any other: it can draw into a float buffer, be fused, or lie on a mesh.

use std::array::from_fn;

use lasur_ir::{Axis, Binding, Builder, Limit, Rate, Type, Value};
use rustc_hash::FxHashMap;

use crate::{Attribute, Input, Shader};

/// The column and the row, from the top, of two triangles' own corners, and then of the two that they share.
const CORNERS: [[u8; 2]; 4] = [[0, 1], [1, 0], [1, 1], [0, 0]];

struct Joined<'a> {
    b: &'a Builder,
    shader: &'a mut Shader,
    values: FxHashMap<Input, Value>,
    /// Where each of the vertex shader's is in the whole.
    uniforms: Vec<usize>,
    samplers: Vec<Binding>,
}

/// One shader from the two. With `is_on_mesh`, the quad lies on a mesh's surface.
pub fn join(vertex: &Shader, mut fragment: Shader, is_on_mesh: bool) -> Result<Shader, String> {
    let uniforms = merge(&mut fragment.uniforms, &vertex.uniforms, |uniform| &uniform.name);
    for (theirs, &place) in vertex.uniforms.iter().zip(&uniforms) {
        let ours = &mut fragment.uniforms[place];
        if ours.shape != theirs.shape {
            return Err(format!(
                "`{}` is a `{}`, but a `{}` in the vertex shader",
                ours.name, ours.shape, theirs.shape
            ));
        }
        ours.is_read |= theirs.is_read;
    }
    let samplers = merge(&mut fragment.samplers, &vertex.samplers, |sampler| &sampler.name);
    vertex
        .samplers
        .iter()
        .zip(&samplers)
        .for_each(|(theirs, &place)| fragment.samplers[place].is_read |= theirs.is_read);
    let samplers = samplers.into_iter().map(binding).collect();

    let b = Builder::new();
    let program = std::mem::replace(&mut fragment.program, Builder::new().finish(Vec::new()));
    let inputs = std::mem::take(&mut fragment.inputs);
    let mut joined = Joined { b: &b, shader: &mut fragment, values: FxHashMap::default(), uniforms, samplers };
    let mut corners = Vec::new();
    for corner in CORNERS {
        let mut outputs = joined.run_vertex(vertex, corner).map_err(|limit| limit.to_string())?;
        outputs.extend(corner.map(|side| b.value(f32::from(side))));
        corners.push(outputs);
    }
    let place = Place::find(&b, &corners, joined.clip_coordinates(is_on_mesh));
    let interpolated = |word: usize| place.interpolate(&b, from_fn(|corner| corners[corner][word]));
    let inputs = inputs.iter().zip(program.inputs()).map(|(&input, declared)| match input {
        Input::Varying { word, flat: true } => corners[3][4 + word],
        Input::Varying { word, flat: false } => interpolated(4 + word),
        Input::TexCoord(axis) => interpolated(corners[0].len() - 2 + axis as usize),
        Input::FrontFacing => b.value(true),
        Input::Depth => b.value(0.5),
        Input::InverseW => b.value(1.0),
        Input::X | Input::Y => joined.position(input, is_on_mesh),
        _ => joined.input(input, declared.ty, declared.rate),
    });
    let inputs = inputs.collect();
    let samplers: Vec<_> = (0..fragment.samplers.len()).map(binding).collect();
    let mut outputs = b.inline(&program, inputs, &samplers, false).map_err(|limit| limit.to_string())?;
    outputs[4] = b.or(outputs[4], b.not(place.is_covered));
    Ok(Shader { program: b.finish(outputs), ..fragment })
}

fn binding(index: usize) -> Binding {
    Binding::Sampler { index: index as u32, mipmapped: true }
}

/// The place in `list` of the namesake of each of `others`, which is added if there is none.
fn merge<T: Clone>(list: &mut Vec<T>, others: &[T], name: fn(&T) -> &String) -> Vec<usize> {
    let known: FxHashMap<_, _> = list.iter().enumerate().map(|(place, item)| (name(item).clone(), place)).collect();
    let place = |item: &T| {
        known.get(name(item)).copied().unwrap_or_else(|| {
            list.push(item.clone());
            list.len() - 1
        })
    };
    others.iter().map(place).collect()
}

impl Joined<'_> {
    fn input(&mut self, input: Input, ty: Type, rate: Rate) -> Value {
        *self.values.entry(input).or_insert_with(|| {
            self.shader.inputs.push(input);
            self.b.input(ty, rate)
        })
    }

    fn position(&mut self, input: Input, is_on_mesh: bool) -> Value {
        let rate = if input == Input::X { Rate::COLUMN } else { Rate::ROW };
        self.input(input, Type::Float, if is_on_mesh { Rate::PIXEL } else { rate })
    }

    /// From -1 to 1, with y running down as a vertex shader's outputs have it.
    fn clip_coordinates(&mut self, is_on_mesh: bool) -> [Value; 2] {
        let b = self.b;
        [(Axis::X, Input::X, Input::Width, 1.0), (Axis::Y, Input::Y, Input::Height, -1.0)].map(
            |(axis, position, side, way)| {
                if is_on_mesh {
                    return b.sub(b.mul(self.input(Input::TexCoord(axis), Type::Float, Rate::PIXEL), 2.0), 1.0);
                }
                let fraction = b.div(self.position(position, false), self.input(side, Type::Float, Rate::FRAME));
                b.sub(b.mul(fraction, 2.0 * way), way)
            },
        )
    }

    fn run_vertex(&mut self, vertex: &Shader, [column, row]: [u8; 2]) -> Result<Vec<Value>, Limit> {
        let b = self.b;
        let inputs = vertex.inputs.iter().zip(vertex.program.inputs()).map(|(&input, declared)| match input {
            Input::Attribute(Attribute::Column) => b.value(f32::from(column)),
            Input::Attribute(Attribute::Row) => b.value(f32::from(row)),
            Input::Attribute(Attribute::Index) => b.value(i32::from(column + 2 * (1 - row))),
            Input::MeshColumns | Input::MeshRows => b.value(1.0),
            Input::Uniform { index, component } => {
                self.input(Input::Uniform { index: self.uniforms[index], component }, declared.ty, declared.rate)
            }
            _ => self.input(input, declared.ty, declared.rate),
        });
        b.inline(&vertex.program, inputs.collect(), &self.samplers, false)
    }
}

/// Where a pixel is in the quad.
struct Place {
    is_covered: Value,
    is_in_second: Value,
    /// Those of its triangle's own corner, and of the last corner.
    weights: [Value; 2],
}

impl Place {
    /// Works in homogeneous coordinates, which gives perspective and leaves out what is behind the eye.
    fn find(b: &Builder, corners: &[Vec<Value>], [x, y]: [Value; 2]) -> Self {
        let point = |corner: usize| [0, 1, 3].map(|word| corners[corner][word]);
        let cross = |p: [Value; 3], q: [Value; 3]| -> [Value; 3] {
            from_fn(|at| b.sub(b.mul(p[(at + 1) % 3], q[(at + 2) % 3]), b.mul(p[(at + 2) % 3], q[(at + 1) % 3])))
        };
        let distance = |edge: [Value; 3]| b.add(b.mul(edge[0], x), b.add(b.mul(edge[1], y), edge[2]));
        // Both triangles take one value for the diagonal, so no pixel falls between them.
        let diagonal = cross(point(2), point(3));
        let across = distance(diagonal);
        let [first, second] = [0, 1].map(|own| {
            let area = b.dot(&diagonal, &point(own));
            let distances = [across, distance(cross(point(3), point(own))), distance(cross(point(own), point(2)))];
            let is_inside = distances.map(|distance| b.less_equal(0.0, b.mul(distance, area)));
            (is_inside.into_iter().fold(b.less(0.0, b.abs(area)), |all, one| b.and(all, one)), distances)
        });
        let distances: [Value; 3] = from_fn(|at| b.select(second.0, second.1[at], first.1[at]));
        let whole = b.add(b.add(distances[0], distances[1]), distances[2]);
        Self {
            is_covered: b.or(first.0, second.0),
            is_in_second: second.0,
            weights: [0, 2].map(|at| b.div(distances[at], whole)),
        }
    }

    /// A value that is the same at all corners stays exact.
    fn interpolate(&self, b: &Builder, values: [Value; 4]) -> Value {
        let [first, second, last] = [0, 1, 3].map(|corner| b.sub(values[corner], values[2]));
        let own = b.select(self.is_in_second, second, first);
        b.fma(own, self.weights[0], b.fma(last, self.weights[1], values[2]))
    }
}
