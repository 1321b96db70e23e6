//! Puts a flat picture in perspective.

use glam::{DMat3, DVec2};
use lasur_graph::{Graph, Node, Rect, SizeError, Texture};
use lasur_ir::{Filter, Wrap};
use lasur_primitives::{Program, crop};

use super::depth::{self, HalfPlane};

/// Up to this many texels to a pixel, one bilinear read is enough.
const MILD: f64 = 1.5;

/// `edges` is the share of the pixel that the picture's box covers, from the distance to each of its sides.
const PLACE: &str = "
    uniform sampler2D picture;
    uniform mat3 back;
    uniform vec2 size;
    vec4 read(vec2 at, vec2 across, vec2 down);
    void main() {
        vec3 point = back * vec3(gl_FragCoord.xy, 1);
        float far = 1. / point.z;
        vec2 at = point.xy * far;
        vec2 across = (back[0].xy - at * back[0].z) * far, down = (back[1].xy - at * back[1].z) * far;
        vec2 pixels = inversesqrt(across * across + down * down);
        vec2 edges = clamp(min(at * pixels, .5) + min((size - at) * pixels, .5), 0., 1.);
        float covered = point.z > 0. ? edges.x * edges.y : 0.;
        result = vec4(0);
        if (covered > 0.) result = read(at, across, down) * covered;
    }";

static SHARP: Program =
    Program::new(&[PLACE, "vec4 read(vec2 at, vec2 across, vec2 down) { return textureLod(picture, at / size, 0.); }"]);

/// Reads along the longer side of a pixel's footprint, from the level that suits the shorter.
static SHRUNK: Program = Program::new(&[
    PLACE,
    "const float MILD = 1.5;
    vec4 read(vec2 at, vec2 across, vec2 down) {
        vec2 along = dot(across, across) > dot(down, down) ? across : down;
        float length = length(along), width = abs(across.x * down.y - across.y * down.x) / length;
        float texels = max(max(width / MILD, length / 8.), 1.), reach = max(length - texels * MILD, 0.);
        float reads = min(ceil(reach / texels) + 1., 8.);
        vec2 stride = along / length * reach / reads;
        vec4 sum = vec4(0);
        for (float index = .5; index < reads; index++)
            sum += textureLod(picture, (at + stride * (index - reads / 2.)) / size, log2(texels));
        return sum / reads;
    }",
]);

/// Of two half-planes that are each other's opposite, exactly one holds each pixel.
static CUT: Program = Program::new(&["
    uniform sampler2D picture;
    uniform vec3 line;
    uniform vec2 corner;
    uniform bool side;
    void main() { result = dot(line, vec3(gl_FragCoord.xy + corner, 1)) > 0. == side ? OWN(picture) : vec4(0); }"]);

static MIRROR: Program = Program::new(&["
    uniform sampler2D picture;
    uniform vec2 size, corner;
    void main() {
        vec2 at = size - abs(mod(gl_FragCoord.xy + corner, 2. * size) - size);
        result = texelFetch(picture, ivec2(at), 0);
    }"]);

pub fn to_floats(rect: Rect) -> kurbo::Rect {
    kurbo::Rect::new(rect.start[0].into(), rect.start[1].into(), rect.end[0].into(), rect.end[1].into())
}

/// The pixels that a rectangle touches by more than a rounding.
pub fn to_pixels(rect: kurbo::Rect) -> Rect {
    let [start, end] =
        [[rect.x0, rect.y0].map(|at| (at + 1e-3).floor()), [rect.x1, rect.y1].map(|at| (at - 1e-3).ceil())];
    Rect { start: start.map(|at| at as i32), end: end.map(|at| at as i32) }.intersect(Rect::EVERYWHERE)
}

/// How far a projection moves, if it does no more than that, and by whole pixels.
fn whole_offset(projection: DMat3) -> Option<[i32; 2]> {
    let by = projection.z_axis.truncate().round();
    let error = (projection - DMat3::from_translation(by)).abs();
    let is_whole = error.x_axis.max(error.y_axis).max_element() < 1e-7 && error.z_axis.max_element() < 1.0 / 512.0;
    is_whole.then_some([by.x as i32, by.y as i32])
}

/// A region of a picture under a projection, with smooth edges, as far as it is within `visible`.
pub fn project(
    graph: &mut Graph,
    node: Node,
    read: Rect,
    projection: DMat3,
    visible: Rect,
) -> Result<Option<Node>, SizeError> {
    if let Some(by) = whole_offset(projection) {
        return Ok(Some(graph.offset(node, by)));
    }
    let outline =
        depth::project(&depth::seen_part(to_floats(read), projection, to_floats(visible.grown([1; 2]))), projection);
    let covered = to_pixels(depth::bounds(&outline)).grown([1; 2]).intersect(visible);
    let corner = |rect: Rect| DVec2::from(rect.start.map(f64::from));
    let back = DMat3::from_translation(-corner(read)) * projection.inverse();
    if read.is_empty() || covered.is_empty() || !back.is_finite() {
        return Ok(None);
    }
    let shrinks = outline.iter().any(|&point| stretch(back, point) > MILD);
    let (program, filter) = if shrinks { (&SHRUNK, Filter::MIPMAP) } else { (&SHARP, Filter::LINEAR) };
    let texture = Texture { node: crop(graph, node, read)?, wrap: [Wrap::Clamp; 2], filter, premultiplied: true };
    let back = (back * DMat3::from_translation(corner(covered))).as_mat3().to_cols_array();
    let call = program.call().texture("picture", texture).floats("back", &back);
    call.floats("size", &read.sides().map(|side| side as f32)).draw_at(graph, covered).map(Some)
}

/// The most that a projection lengthens a step across or down, at a point.
pub fn stretch(projection: DMat3, point: DVec2) -> f64 {
    let mapped = projection * point.extend(1.0);
    let step = |axis: glam::DVec3| ((axis.truncate() - mapped.truncate() / mapped.z * axis.z) / mapped.z).length();
    step(projection.x_axis).max(step(projection.y_axis))
}

/// What of a picture lies in a half-plane, with a hard edge.
pub fn cut(graph: &mut Graph, node: Node, half: HalfPlane, visible: Rect) -> Result<Node, SizeError> {
    let region = graph.extent(node).intersect(visible);
    if region.is_empty() {
        return Ok(node);
    }
    let side = [half.x, half.y] > [0.0; 2];
    let line = (if side { half } else { -half }) / half.truncate().length();
    let call = CUT.call().premultiplied("picture", crop(graph, node, region)?).ints("side", &[side.into()]);
    let call = call.floats("line", &line.as_vec3().to_array()).floats("corner", &region.start.map(|at| at as f32));
    call.draw_at(graph, region)
}

/// A region of a picture, and its mirror images around it as far as `outer`.
pub fn mirror(graph: &mut Graph, node: Node, region: Rect, outer: Rect) -> Result<Node, SizeError> {
    let corner = [0, 1].map(|axis| (outer.start[axis] - region.start[axis]) as f32);
    let call = MIRROR.call().premultiplied("picture", crop(graph, node, region)?).floats("corner", &corner);
    call.floats("size", &region.sides().map(|side| side as f32)).draw_at(graph, outer)
}
