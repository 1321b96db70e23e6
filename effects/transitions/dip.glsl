// Fades out to a colour, and in again.

uniform vec3 colour; // = vec3(0)

vec4 transition(vec2 uv) {
    vec4 picture = progress < .5 ? getFromColor(uv) : getToColor(uv);
    return mix(vec4(colour, 1), picture, smoothstep(.05, 1., abs(2. * progress - 1.)));
}
