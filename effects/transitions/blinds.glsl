// Slats turn over, one after another.

uniform float slats; // = 10
uniform float stagger; // = 0.5
uniform bool upright; // = true

vec4 transition(vec2 uv) {
    float across = (upright ? uv.x : 1. - uv.y) * slats;
    float own = clamp(progress * (1. + stagger) - stagger * floor(across) / slats, 0., 1.);
    float pixel = fwidth(across), edge = smoothstep(0., 1., own) * (1. + pixel);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - pixel, edge, fract(across)));
}
