// A fast pan from one picture to the other, with motion blur.

uniform vec2 direction; // = vec2(-1, 0)
uniform float blur; // = 0.25

const int TAPS = 16;

vec4 transition(vec2 uv) {
    float travelled = smoothstep(0., 1., smoothstep(0., 1., progress));
    float smear = blur * 4. * travelled * (1. - travelled);
    // Each row and column takes its taps at other moments, so that they do not show as ghosts.
    float jitter = fract(dot(gl_FragCoord.xy, vec2(.7548777, .5698403)));
    vec4 sum = vec4(0);
    for (int tap = 0; tap < TAPS; tap++) {
        float moved = clamp(travelled + smear * ((float(tap) + jitter) / float(TAPS) - .5), 0., 1.);
        vec2 place = uv - moved * sign(direction);
        sum += place == clamp(place, 0., 1.) && progress < 1. ? getFromColor(place) : getToColor(fract(place));
    }
    return sum / float(TAPS);
}
