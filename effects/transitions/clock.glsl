// A hand sweeps round from twelve o'clock.

uniform float softness; // = 0.01

vec4 transition(vec2 uv) {
    vec2 point = (uv - .5) * vec2(ratio, 1);
    float turn = atan(-point.x, -point.y) / 6.2831855 + .5;
    float width = max(softness, 1e-4), edge = progress * (1. + width);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - width, edge, turn));
}
