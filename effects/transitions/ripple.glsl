// Rings spread as on water, with the second picture behind them.

uniform vec2 centre; // = vec2(0.5)
uniform float rings; // = 4
uniform float height; // = 0.02

const float WIDTH = .6;

vec4 transition(vec2 uv) {
    vec2 shape = vec2(ratio, 1), outward = (uv - centre) * shape;
    float reach = length(outward) / length(max(centre, 1. - centre) * shape);
    float passed = clamp((progress * (1. + WIDTH) - reach) / WIDTH, 0., 1.);
    float slope = sin(6.2831855 * rings * passed) * 4. * passed * (1. - passed);
    vec2 place = uv + outward / (length(outward) + .05) * slope * height / shape;
    vec4 colour = mix(getFromColor(place), getToColor(place), smoothstep(.2, .8, passed));
    return vec4(min(colour.rgb * (1. + 5. * height * slope), colour.a), colour.a);
}
