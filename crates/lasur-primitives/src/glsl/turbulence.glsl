// Sums OCTAVES of Perlin's noise, or of its magnitude unless IS_FRACTAL. Without HAS_COLOUR only alpha is made.

// The parts across and down of each lattice point's gradient, with one channel for each of the result's.
uniform sampler2D gradientsAcross, gradientsDown;
// From pixels to the first octave's lattice.
uniform vec2 scale, offset;
// The cells after which the first octave repeats.
uniform vec2 period;

// Adds a lattice point's share, where a gradient's parts are stored from 0 to 1.
vec4 add(vec4 sum, vec2 point, vec2 weights) {
    return sum + weights.x * textureLod(gradientsAcross, point, 0.) + weights.y * textureLod(gradientsDown, point, 0.);
}

vec4 noise(vec2 place, vec2 period) {
    vec2 cell = floor(place), near = place - cell, far = near - 1.;
    vec2 rise = near * near * (3. - 2. * near), fall = 1. - rise;
    vec2 first = (cell - step(period, cell) * period + .5) / 256.;
    vec2 second = (cell + 1. - step(period, cell + 1.) * period + .5) / 256.;
    near *= fall;
    far *= rise;
    vec4 sum = vec4(-.5 * (near.x + far.x) - .5 * (near.y + far.y));
    sum = add(sum, first, vec2(near.x * fall.y, fall.x * near.y));
    sum = add(sum, vec2(second.x, first.y), vec2(far.x * fall.y, rise.x * near.y));
    sum = add(sum, vec2(first.x, second.y), vec2(near.x * rise.y, fall.x * far.y));
    return add(sum, second, vec2(far.x * rise.y, rise.x * far.y));
}

void main() {
    vec2 place = gl_FragCoord.xy * scale + offset;
    vec4 sum = vec4(IS_FRACTAL == 1 ? .5 : 0.);
    for (int octave = 0; octave < OCTAVES; octave++) {
        float detail = float(1 << octave);
        vec4 halved = noise(place * detail, period * detail);
        sum += IS_FRACTAL == 1 ? halved / detail : abs(halved) * (2. / detail);
    }
    result = HAS_COLOUR == 1 ? sum : vec4(0, 0, 0, sum.a);
}
