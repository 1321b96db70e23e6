// Mountains over a lake at dusk. lake.jpg is this shader at 1280x720.

float hash(vec2 cell) {
    vec3 q = fract(cell.xyx * vec3(.1379, .1171, .0913));
    q += dot(q, q.zxy + 27.3);
    return fract((q.x + q.y) * q.z);
}

float noise(vec2 p) {
    vec2 cell = floor(p), t = smoothstep(0., 1., p - cell);
    return mix(mix(hash(cell), hash(cell + vec2(1, 0)), t.x), mix(hash(cell + vec2(0, 1)), hash(cell + 1.), t.x), t.y);
}

float octaves(vec2 p) {
    float sum = 0., weight = .5;
    for (int octave = 0; octave < 8; octave++) {
        sum += weight * noise(p);
        p = 2.03 * p + 11.;
        weight *= .5;
    }
    return sum;
}

const vec2 SUN = vec2(.33, .235);

vec3 sky(vec2 p) {
    vec3 light = mix(vec3(1, .62, .33), vec3(.13, .3, .58), smoothstep(0., .62, p.y));
    float toSun = distance(p, SUN);
    light += vec3(1, .6, .25) * .55 * exp(-5. * toSun) + vec3(1, .9, .7) * smoothstep(.034, .03, toSun);
    float cloud = smoothstep(.5, .78, octaves(vec2(p.x, 1) / (p.y + .12) * vec2(1.1, 2.6) + .03 * iTime));
    return mix(light, mix(vec3(1, .72, .55), vec3(.55, .42, .55), smoothstep(0., .9, toSun)), .8 * cloud);
}

// Everything above the shore, which is at y = 0.
vec3 land(vec2 p) {
    vec3 light = sky(p);
    for (float ridge = 0.; ridge < 5.; ridge++) {
        float valley = .45 + .9 * abs(p.x - SUN.x);
        float crest = (.44 - .085 * ridge) * valley * (.25 + octaves(vec2((2.2 + .6 * ridge) * p.x, 7. * ridge)));
        if (ridge == 4.) crest += .016 * noise(vec2(260. * p.x, 0));
        vec3 rock = mix(vec3(.52, .38, .5), vec3(.03, .07, .11), ridge / 4.) * (.85 + .3 * octaves(vec2(22, 14) * p));
        vec3 mist = vec3(.95, .6, .45) * (1. - .2 * ridge);
        rock = mix(rock, mist, .5 * smoothstep(0., .2, crest - p.y) + .35 * exp(-4. * distance(p, SUN)));
        light = mix(light, rock, smoothstep(-1., 1., (crest - p.y) * iResolution.y));
    }
    return light;
}

void mainImage(out vec4 colour, vec2 point) {
    vec2 p = (point - vec2(.5, .36) * iResolution.xy) / iResolution.y;
    float depth = max(-p.y, 0.);
    float swell = octaves(vec2(2. * p.x, 7) / (depth + .06) + .4 * iTime) - .5;
    vec3 light = land(vec2(p.x, abs(p.y)) + swell * depth * vec2(.04, .16));
    if (depth > 0.) light = mix(light, vec3(.04, .13, .22), .2 + .9 * depth);
    colour = vec4(light, 1);
}
