// An edge crosses the picture.

uniform vec2 direction; // = vec2(1, 0)
uniform float softness; // = 0.05

vec4 transition(vec2 uv) {
    vec2 way = direction * vec2(ratio, 1);
    float along = dot(uv - .5, way) / max(abs(way.x) + abs(way.y), 1e-6) + .5;
    float width = max(softness, 1e-3), edge = progress * (1. + width);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - width, edge, along));
}
