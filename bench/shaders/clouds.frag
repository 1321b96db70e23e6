// Noise warped by noise: eighteen octaves of integer hashing.
float hash(ivec2 cell) {
    uint h = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x7f4a7c15u;
    h = (h ^ h >> 15) * 0x2c1b3c6du;
    return float(h >> 8) / 16777216.;
}

float noise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 t = smoothstep(0., 1., fract(p));
    return mix(mix(hash(cell), hash(cell + ivec2(1, 0)), t.x),
               mix(hash(cell + ivec2(0, 1)), hash(cell + 1), t.x), t.y);
}

float octaves(vec2 p) {
    float sum = 0., weight = .5;
    for (int octave = 0; octave < 6; octave++) {
        sum += weight * noise(p);
        p = mat2(1.7, 1.1, -1.1, 1.7) * p + 3.;
        weight *= .5;
    }
    return sum;
}

void mainImage(out vec4 colour, vec2 point) {
    vec2 p = 3. * point / iResolution.y;
    vec2 drift = vec2(octaves(p + .1 * iTime), octaves(p - 7.));
    float density = octaves(p + 1.5 * drift);
    colour = vec4(mix(vec3(.2, .4, .75), vec3(1, .97, .92), smoothstep(.35, .75, density)), 1);
}
