// The second picture opens in a growing circle.

uniform vec2 centre; // = vec2(0.5)
uniform float softness; // = 0.05

vec4 transition(vec2 uv) {
    vec2 shape = vec2(ratio, 1);
    float reach = length((uv - centre) * shape) / length(max(centre, 1. - centre) * shape);
    float width = max(softness, 1e-3), edge = progress * (1. + width);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - width, edge, reach));
}
