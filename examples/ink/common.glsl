// Ink on water, stirred by three paddles. Lengths are in picture heights, so it looks much the same at any size.

const float STEP = 1. / 60.;
const int PADDLES = 3;

// The solver's cell, in pixels.
#define CELL max(1., floor(iResolution.y / 90.))

#define AT(channel, pixel) texture(channel, (pixel) / iResolution.xy)
#define BESIDE(channel, pixel, x, y) AT(channel, (pixel) + CELL * vec2(x, y))
#define PLACE(pixel) (((pixel) - .5 * iResolution.xy) / iResolution.y)

// A paddle's place, and then its velocity.
vec4 paddle(int number, float time) {
    vec2 rate = vec2(.9, 1.9) + vec2(.17, -.31) * float(number), reach = vec2(.62, .33);
    vec2 phase = rate * time + vec2(2.1, 2.6) * float(number) + vec2(.4, 0);
    return vec4(reach * sin(phase), reach * rate * cos(phase));
}

float nearness(vec2 offset, float radius) {
    return exp(-dot(offset, offset) / (radius * radius));
}

// One step towards the pressure that keeps the water from piling up.
float relaxed(vec4 neighbours, float divergence) {
    return .2495 * (dot(neighbours, vec4(1)) - divergence);
}
