// Three lamps circle among pillars, and cast shadows that soften with distance.
#include <lasur/colour>
#include <lasur/fit>
#include <lasur/lights>
#include <lasur/noise>
#include <lasur/shapes>

uniform float lampRadius; // = .06 [0, .2] Size of the lamps

const vec3 PILLARS[5] = vec3[](vec3(0, 0, .26), vec3(-1.15, .5, .09), vec3(1.3, -.35, .12), vec3(-.58, .06, .09), vec3(.58, .06, .09));
const vec4 CRATES[2] = vec4[](vec4(-1.1, -.5, .24, .24), vec4(1.2, .42, .12, .26));
const vec3 TINTS[3] = vec3[](vec3(1, .42, .1), vec3(.08, .5, 1), vec3(.9, .1, .45));

void mainImage(out vec4 result, vec2 point) {
    vec2 p = centred(point, iResolution.xy);
    float solid = 1e9;
    for (int i = 0; i < 5; i++) solid = unite(solid, disc(p, PILLARS[i].xy, PILLARS[i].z));
    for (int i = 0; i < 2; i++) solid = unite(solid, rectangle(p, CRATES[i].xy, CRATES[i].zw));

    vec2 tiles = 5. * rotate(p, .7854);
    float joint = stroke(rectangle(fract(tiles), vec2(.5), vec2(1)), .04, pixelSize(tiles));
    float ground = (.8 + .2 * hash(floor(tiles)) + .15 * fractalNoise(14. * p, 3)) * (1. - .35 * joint);

    // Light adds up only as linear values.
    vec3 floorLight = vec3(.004, .005, .012), topLight = floorLight, bulbs = vec3(0);
    for (int number = 0; number < 3; number++) {
        vec2 lamp = vec2(1, .62) * rotate(vec2(1, 0), .5 + 2.0944 * (float(number) + iTime / 4.));
        float seen = 1.;
        for (int i = 0; i < 5; i++) seen *= discShadow(p, lamp, lampRadius, PILLARS[i].xy, PILLARS[i].z);
        for (int i = 0; i < 2; i++) seen *= rectangleShadow(p, lamp, lampRadius, CRATES[i].xy, CRATES[i].zw);
        vec3 shine = TINTS[number] * light(p, lamp, .28);
        floorLight += 1.8 * seen * shine;
        topLight += .1 * shine;
        bulbs += (TINTS[number] + .3) * 12. * pow(light(p, lamp, .7 * lampRadius + .001), 3.);
    }
    vec3 linear = mix(ground * floorLight, topLight * (1. + 4. * stroke(solid, .024)), fill(solid - .004)) + bulbs;
    result = vec4(toSrgb(1. - exp(-linear * linear / (linear + .08))), 1);
}
