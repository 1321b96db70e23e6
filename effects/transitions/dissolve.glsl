// The second picture seeps through in patches, like ink through paper.

uniform float patches; // = 4
uniform float softness; // = 0.15

float hash(ivec2 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x85ebca77u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return float(bits >> 8) / 16777216.;
}

float noise(vec2 point) {
    ivec2 cell = ivec2(floor(point));
    vec2 share = smoothstep(0., 1., fract(point));
    float below = mix(hash(cell), hash(cell + ivec2(1, 0)), share.x);
    return mix(below, mix(hash(cell + ivec2(0, 1)), hash(cell + 1), share.x), share.y);
}

vec4 transition(vec2 uv) {
    vec2 point = uv * vec2(ratio, 1) * patches + 7.;
    float sum = 0., weight = .533;
    for (int octave = 0; octave < 4; octave++) {
        sum += weight * noise(point);
        point = mat2(1.6, 1.2, -1.2, 1.6) * point;
        weight *= .5;
    }
    // Sums crowd round a half, and would all give way at once.
    float level = smoothstep(.15, .85, sum), width = max(softness, 1e-3), edge = progress * (1. + width);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - width, edge, level));
}
