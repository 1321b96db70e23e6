// The picture turns over like a card, with the next on its back.

uniform float perspective; // = 0.6

vec4 transition(vec2 uv) {
    float angle = 3.1415927 * (smoothstep(0., 1., progress) - step(.5, progress));
    float cosine = cos(angle), sine = sin(angle);
    vec2 point = (uv - .5) * (1. + .6 * perspective * abs(sine));
    float across = point.x / max(cosine - perspective * sine * point.x, 1e-4);
    vec2 place = vec2(across, point.y * (1. + perspective * sine * across)) + .5;
    vec2 inside = clamp(min(place, 1. - place) / fwidth(place) + .5, 0., 1.);
    vec4 colour = progress < .5 ? getFromColor(place) : getToColor(place);
    return vec4(colour.rgb * (.5 + .5 * cosine), colour.a) * inside.x * inside.y;
}
