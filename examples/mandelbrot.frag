// Dives into the Mandelbrot set, as far as 32-bit floats allow, and comes out again.
#include <lasur/colour>
#include <lasur/fit>
#include <lasur/gradients>

uniform vec2 target;  // = vec2(-.77568377, .13646737) [-2, 2] Where it dives
uniform float period; // = 20. [1, 60] Seconds there and back

vec2 times(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

void mainImage(out vec4 result, vec2 point) {
    float depth = .5 - .5 * cos(6.2832 * iTime / period), scale = 1.25 * exp(-9. * depth);
    vec2 c = target + scale * centred(point, iResolution.xy) + scale * scale * vec2(.05, -.087);

    // `slope` is how fast z changes from one pixel to the next, which tells how many pixels away the set is.
    float pixel = 2. * scale / min(iResolution.x, iResolution.y), steps = 0.;
    vec2 z = vec2(0), slope = vec2(0);
    for (; steps < 500. && dot(z, z) < 1e4; steps++) {
        slope = 2. * times(z, slope) + vec2(pixel, 0);
        z = times(z, z) + c;
    }
    float away = steps < 500. ? length(z) * log(length(z)) / length(slope) : 0.;
    float smoothSteps = steps + 3. - log2(log2(max(dot(z, z), 2.)));
    float band = .5 - .5 * cos(1.25 * log2(smoothSteps) + .012 * smoothSteps - 1.5);
    vec3 colour = ramp(band, hexColour(0x0b1035), hexColour(0x1f6f9c), hexColour(0xf7e8c3), hexColour(0xf08a24));
    result = vec4(mix(vec3(.02, .02, .07), colour, sqrt(clamp(away, 0., 1.))), 1);
}
