// The camera rushes into the first picture, and back out of the second.

uniform vec2 centre; // = vec2(0.5)
uniform float strength; // = 0.6

const int TAPS = 12;

vec4 transition(vec2 uv) {
    float rush = strength * pow(1. - abs(2. * progress - 1.), 2.), share = smoothstep(.4, .6, progress);
    float jitter = fract(dot(gl_FragCoord.xy, vec2(.7548777, .5698403)));
    vec4 sum = vec4(0);
    for (int tap = 0; tap < TAPS; tap++) {
        vec2 place = mix(uv, centre, rush * (.6 + .4 * (float(tap) + jitter) / float(TAPS)));
        if (share < 1.) sum += (1. - share) * getFromColor(place);
        if (share > 0.) sum += share * getToColor(place);
    }
    return sum / float(TAPS);
}
