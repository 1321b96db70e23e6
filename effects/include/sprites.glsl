// Sprite sheets, in which no cell bleeds into its neighbours.
#include <lasur/fit>

// Where `uv` of a cell lies in a sheet of `size` pixels. `grid` is its columns and rows.
// Cells count from 0 in reading order, whichever way y runs. `cell` is rounded down, and wraps.
vec2 spriteCoordinates(vec2 uv, vec2 grid, float cell, vec2 size) {
    float row = floor((floor(cell) + .5) / grid.x), column = floor(cell) - row * grid.x;
    row -= grid.y * floor((row + .5) / grid.y);
    vec2 margin = .5 * grid / size;
    return (vec2(column, lasur_IsYUp ? grid.y - 1. - row : row) + clamp(uv, margin, 1. - margin)) / grid;
}

// The colour at `uv` of that cell, which is transparent outside it.
vec4 sprite(sampler2D sheet, vec2 uv, vec2 grid, float cell) {
    return textureLod(sheet, spriteCoordinates(uv, grid, cell, vec2(textureSize(sheet, 0))), 0.) * inside(uv);
}

// The same for pixel art: each of the sheet's pixels is a sharp square.
vec4 pixelSprite(sampler2D sheet, vec2 uv, vec2 grid, float cell) {
    vec2 size = vec2(textureSize(sheet, 0));
    return texelFetch(sheet, ivec2(spriteCoordinates(uv, grid, cell, size) * size), 0) * inside(uv);
}
