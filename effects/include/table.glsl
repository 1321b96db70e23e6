// Reading a colour table.

// A shaped table may have its curves, and the range of its results, in slices after its cube.
vec3 lasur_knot(sampler3D table, float knot) {
    float side = float(textureSize(table, 0).x), row = floor((knot + .5) / side), slice = floor((row + .5) / side);
    return texelFetch(table, ivec3(knot - row * side, row - slice * side, side + slice), 0).rgb;
}

vec3 lasur_curve(sampler3D table, float level) {
    float knot = min(floor(4080. * level), 4079.);
    return mix(lasur_knot(table, knot), lasur_knot(table, knot + 1.), 4080. * level - knot);
}

// What a colour table makes of a colour. It is read from the four corners of a tetrahedron, so greys stay grey.
vec3 lookUp(sampler3D table, vec3 colour) {
    ivec3 size = textureSize(table, 0);
    vec2 range = vec2(0, 1);
    colour = clamp(colour, 0., 1.);
    if (size.z > size.x) {
        range = round(255. * lasur_knot(table, 4081.).xy);
        colour = vec3(lasur_curve(table, colour.r).r, lasur_curve(table, colour.g).g, lasur_curve(table, colour.b).b);
    }
    vec3 last = vec3(min(size, size.x) - 1), cell = min(floor(colour * last), last - 1.), within = colour * last - cell;
    float most = max(within.r, max(within.g, within.b)), least = min(within.r, min(within.g, within.b));
    float middle = within.r + within.g + within.b - most - least;
    // A tie gives no weight to the corner that it leaves in doubt.
    colour = (1. - most) * texelFetch(table, ivec3(cell), 0).rgb
        + (most - middle) * texelFetch(table, ivec3(cell + step(most, within)), 0).rgb
        + (middle - least) * texelFetch(table, ivec3(cell + 1. - step(within, vec3(least))), 0).rgb
        + least * texelFetch(table, ivec3(cell + 1.), 0).rgb;
    return colour * range.y - range.x;
}
