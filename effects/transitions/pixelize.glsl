// The picture breaks into blocks, and the next comes out of them.

uniform float blocks; // = 18

vec4 transition(vec2 uv) {
    // Whole steps keep the blocks from crawling.
    float coarse = ceil(24. * min(progress, 1. - progress)) / 12.;
    vec2 side = coarse * coarse / blocks / vec2(ratio, 1);
    vec2 place = coarse > 0. ? (floor((uv - .5) / side) + .5) * side + .5 : uv;
    return mix(getFromColor(place), getToColor(place), smoothstep(.3, .7, progress));
}
