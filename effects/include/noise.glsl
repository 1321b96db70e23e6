// Random numbers and noise. They are made of integers, so a GPU gives the same.

// 32 bits that look random, and differ for each `n`.
uint scramble(uint n) {
    n = (n ^ n >> 16) * 0x6a09e667u;
    n = (n ^ n >> 15) * 0xbb67ae85u;
    return n ^ n >> 16;
}

// A point's key is a sum over its axes, so those of a cell's other corners are one addition away.
const uvec3 lasur_STRIDES = uvec3(0x9e3779b1u, 0x3c6ef373u, 0xa54ff53bu);

uint lasur_key(vec3 cell) {
    uvec3 parts = uvec3(ivec3(cell)) * lasur_STRIDES;
    return parts.x + (parts.y + (parts.z + 0x510e527fu));
}

uint lasur_bits(vec3 p) {
    uvec3 parts = uvec3(ivec3(fract(p) * 8192.)) * uvec3(0x9b05688du, 0x1f83d9abu, 0x5be0cd19u);
    return scramble(lasur_key(floor(p)) + parts.x + parts.y + parts.z);
}

float lasur_unit(uint bits) { return float(int(bits >> 8)) / 16777216.; }

// A random number from 0 to 1 for each point, which may be a `float`, `vec2` or `vec3`. Points count in steps of 1/8192.
float hash(vec3 p) { return lasur_unit(lasur_bits(p)); }
float hash(vec2 p) { return hash(vec3(p, 0)); }
float hash(float p) { return hash(vec3(p, 0, 0)); }

// Two or three such numbers.
vec3 hash3(vec3 p) {
    uint bits = lasur_bits(p);
    return vec3(lasur_unit(bits), lasur_unit(scramble(bits + 1u)), lasur_unit(scramble(bits + 2u)));
}
vec3 hash3(vec2 p) { return hash3(vec3(p, 0)); }
vec3 hash3(float p) { return hash3(vec3(p, 0, 0)); }
vec2 hash2(vec3 p) { return hash3(p).xy; }
vec2 hash2(vec2 p) { return hash3(p).xy; }
vec2 hash2(float p) { return hash3(p).xy; }

vec3 lasur_ease(vec3 t) { return t * t * t * (10. + t * (6. * t - 15.)); }

uvec4 lasur_corners(uint key) {
    uvec4 keys = key + uvec4(0u, lasur_STRIDES.x, lasur_STRIDES.y, lasur_STRIDES.x + lasur_STRIDES.y);
    return uvec4(scramble(keys.x), scramble(keys.y), scramble(keys.z), scramble(keys.w));
}

float lasur_between(vec4 corners, vec3 t) { return mix(mix(corners.x, corners.y, t.x), mix(corners.z, corners.w, t.x), t.y); }

float lasur_values(uint key, vec3 within) {
    return lasur_between(vec4(ivec4(lasur_corners(key) >> 8)), lasur_ease(within)) / 16777216.;
}

// Smooth noise from 0 to 1, which passes through `hash` at each whole point. `p` may be a `float`, `vec2` or `vec3`.
float valueNoise(vec2 p) { return lasur_values(lasur_key(vec3(floor(p), 0)), vec3(fract(p), 0)); }
float valueNoise(float p) { return mix(hash(floor(p)), hash(floor(p) + 1.), lasur_ease(vec3(fract(p))).x); }
float valueNoise(vec3 p) {
    uint key = lasur_key(floor(p));
    return mix(lasur_values(key, fract(p)), lasur_values(key + lasur_STRIDES.z, fract(p)), lasur_ease(fract(p)).z);
}

// Each corner's slopes along x, y and z are three parts of its bits.
float lasur_slopes(uint key, vec3 within) {
    uvec4 bits = lasur_corners(key);
    vec4 heights = vec4(ivec4(bits)) * (within.x - vec4(0, 1, 0, 1)) + vec4(ivec4(bits << 10)) * (within.y - vec4(0, 0, 1, 1));
    if (within.z != 0.) heights += vec4(ivec4(bits << 20)) * within.z;
    return lasur_between(heights, lasur_ease(within)) * (1.5 / 2147483648.);
}

// Rounder noise from about -1 to 1, which is 0 at each whole point. `p` may be a `vec2` or a `vec3`.
float gradientNoise(vec2 p) { return lasur_slopes(lasur_key(vec3(floor(p), 0)), vec3(fract(p), 0)); }
float gradientNoise(vec3 p) {
    uint key = lasur_key(floor(p));
    vec3 within = fract(p);
    return mix(lasur_slopes(key, within), lasur_slopes(key + lasur_STRIDES.z, within - vec3(0, 0, 1)), lasur_ease(within).z);
}

// Layers of gradient noise, each twice as fine and half as strong as the last. It stays from about -1 to 1.
float fractalNoise(vec2 p, int octaves) {
    float sum = 0., strength = .6;
    for (int octave = 0; octave < octaves; octave++, strength *= .5, p = 2. * p + 17.31) sum += strength * gradientNoise(p);
    return sum;
}
float fractalNoise(vec3 p, int octaves) {
    float sum = 0., strength = .6;
    for (int octave = 0; octave < octaves; octave++, strength *= .5, p = 2. * p + 17.31) sum += strength * gradientNoise(p);
    return sum;
}
