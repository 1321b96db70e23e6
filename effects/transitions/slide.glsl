// The second picture pushes the first out.

uniform vec2 direction; // = vec2(-1, 0)

vec4 transition(vec2 uv) {
    vec2 place = uv - smoothstep(0., 1., progress) * sign(direction);
    bool isFirst = place == clamp(place, 0., 1.) && progress < 1.;
    return isFirst ? getFromColor(place) : getToColor(fract(place));
}
