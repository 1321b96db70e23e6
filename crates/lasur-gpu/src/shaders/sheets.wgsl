// Reading a picture that may be cut into tiles, and covering a target.

struct Sheet {
    // Where its first pixel lies in the pass.
    origin: vec2i,
    size: vec2i,
    tile: vec2i,
    levels: i32,
    padding: i32,
}

fn level_size(sheet: Sheet, level: i32) -> vec2i {
    return max(sheet.size >> vec2u(u32(level)), vec2i(1));
}

fn lies_in(place: vec2i, size: vec2i) -> bool {
    return all(vec2u(place) < vec2u(size));
}

// The place in its tile, and the layer, of a pixel of the first level.
fn locate(sheet: Sheet, place: vec2i) -> vec3i {
    if all(sheet.tile == sheet.size) {
        return vec3i(place, 0);
    }
    let tile = place / sheet.tile;
    return vec3i(place - tile * sheet.tile, tile.y * ((sheet.size.x - 1) / sheet.tile.x + 1) + tile.x);
}

// The pixel at a place in the sheet, or zeros outside it.
fn load(pixels: texture_2d_array<f32>, sheet: Sheet, place: vec2i) -> vec4f {
    let at = locate(sheet, clamp(place, vec2i(0), sheet.size - 1));
    return select(vec4f(), textureLoad(pixels, at.xy, at.z, 0), lies_in(place, sheet.size));
}

// A pixel that any level has.
fn texel(pixels: texture_2d_array<f32>, sheet: Sheet, place: vec2i, level: i32) -> vec4f {
    if all(sheet.tile == sheet.size) {
        return textureLoad(pixels, place, 0, level);
    }
    var before = 0;
    for (var larger = 0; larger < level; larger++) {
        let tiles = (level_size(sheet, larger) - 1) / sheet.tile + 1;
        before += tiles.x * tiles.y;
    }
    let at = locate(Sheet(vec2i(), level_size(sheet, level), sheet.tile, 1, 0), place);
    return textureLoad(pixels, at.xy, before + at.z, 0);
}

// Between four pixels of a level: the top left, the bottom right, and the other two corners of their rectangle.
fn between(pixels: texture_2d_array<f32>, sheet: Sheet, first: vec2i, last: vec2i, share: vec2f, level: i32) -> vec4f {
    let upper = mix(texel(pixels, sheet, first, level), texel(pixels, sheet, vec2i(last.x, first.y), level), share.x);
    let lower = mix(texel(pixels, sheet, vec2i(first.x, last.y), level), texel(pixels, sheet, last, level), share.x);
    return mix(upper, lower, share.y);
}

// The pixel of the picture that a fragment is.
fn pixel_at(position: vec4f) -> vec2i {
    return vec2i(position.xy) + given.corner;
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}
