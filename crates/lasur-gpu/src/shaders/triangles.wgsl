// Triangles from the tables `corners` and `vertices`.
//
// `numbers` are the target's width and height, the words in a vertex, and the bits of a bias for the depth.
// `given.size` is that of the mesh's box. A `Fragment` has its varyings, which `carry` fills, and also:
// `position`; `weights`, those of the second corner and of the third; and `starts`, where each corner's words start.

struct Shaded {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

// A word of each corner.
fn of_corners(starts: vec3u, word: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(vertices[starts.x + word], vertices[starts.y + word], vertices[starts.z + word]));
}

@vertex
fn place_corner(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = index % 3u;
    let first = index - corner;
    let starts = vec3u(corners[first], corners[first + 1u], corners[first + 2u]) * u32(given.numbers.z);
    var clip: vec4f;
    var is_finite = true;
    for (var axis = 0u; axis < 4u; axis++) {
        let coordinates = of_corners(starts, axis);
        clip[axis] = coordinates[corner];
        is_finite &= all((bitcast<vec3u>(coordinates) & vec3u(0x7fffffffu)) < vec3u(0x7f800000u));
    }
    // The target shows a part of the box. Its y runs up, and its depth starts at 0.
    let shift = vec2f(given.size - 2 * given.corner - given.numbers.xy);
    let place = (clip.xy * vec2f(given.size) + clip.w * shift) / vec2f(given.numbers.xy);
    let depth = min(clip.z + bitcast<f32>(given.numbers.w) * clip.w, max(clip.z, clip.w));
    var own = carry(starts[corner], starts.z);
    own.position = select(vec4f(0, 0, 0, 1), vec4f(place.x, -place.y, (depth + clip.w) / 2.0, clip.w), is_finite);
    own.weights = vec2f(vec2u(corner) == vec2u(1, 2));
    own.starts = starts;
    return own;
}

// A word in perspective. One that all corners agree on comes out exactly.
fn weighed(at: Fragment, word: u32) -> f32 {
    let values = of_corners(at.starts, word);
    return values.x + dot(values.yz - values.x, at.weights);
}

// A partly covered pixel's centre may lie outside the triangle, where a sliver's depth runs wild.
fn depth_at(at: Fragment) -> f32 {
    let w = of_corners(at.starts, 3u);
    let depths = select(vec3f(-1, 1, 1), of_corners(at.starts, 2u) / w, all(w > vec3f()));
    let nearest = max(min(depths.x, min(depths.y, depths.z)), -1.0);
    return min(max(weighed(at, 2u) / weighed(at, 3u), nearest), min(max(depths.x, max(depths.y, depths.z)), 1.0));
}

// A number from 0 to 1 that is in the order of a depth. CSS's depths are all tiny, and would merge if a half were added.
fn ordered(depth: f32) -> f32 {
    let magnitude = bitcast<u32>(abs(depth)) >> 2u;
    return bitcast<f32>(select(0x20000000u + magnitude, 0x20000000u - magnitude, depth < 0.0));
}
