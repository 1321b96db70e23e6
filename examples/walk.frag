// A robot walks through the hills. Time chooses its cell in a sprite sheet.
#include <lasur/colour>
#include <lasur/gradients>
#include <lasur/noise>
#include <lasur/shapes>
#include <lasur/sprites>
#iChannel0 walker.svg

uniform float pace; // = 10. [0, 30] Cells in a second

void mainImage(out vec4 result, vec2 point) {
    vec2 p = centred(point, iResolution.xy);
    float pixel = pixelSize(p), cell = pace * iTime, travelled = .058 * cell;

    vec3 colour = ramp(linearGradient(p, vec2(0, -.1), vec2(0, 1.1)), hexColour(0xffd08a), hexColour(0xf0856e), hexColour(0x5a4b94));
    colour = mix(colour, vec3(1, .96, .82), fill(disc(p, vec2(.85, .3), .3), pixel));
    // The nearer a ridge is, the darker it is and the faster it passes.
    for (float ridge = 1.; ridge < 4.; ridge++) {
        float x = p.x + .08 * ridge * ridge * travelled;
        float height = .3 - .22 * ridge + (.42 - .08 * ridge) * fractalNoise(vec2(.9 * x, 7.3 * ridge), 3);
        colour = mix(colour, mix(hexColour(0xf0947c), hexColour(0x7a5599), ridge / 3. + .4 * (p.y - height)), fill(graph(p, height), pixel));
    }
    vec2 stones = vec2(p.x + travelled, p.y) * vec2(4, 12);
    float stone = disc(fract(stones), .3 + .4 * hash2(floor(stones)), .45 * hash(floor(stones).yx) - .2);
    vec3 ground = hexColour(0xd98d76) * (1. - .18 * fill(intersect(stone, p.y * 12. + 7.9), 8. * pixel));
    ground *= 1. - .35 * fill(disc((p - vec2(-.4, -.7)) * vec2(1, 7), vec2(0), .3), .15);
    colour = mix(colour, ground, fill(p.y + .6, pixel));

    vec4 robot = sprite(iChannel0, (p - vec2(-.8, -.78)) / vec2(.86, 1.15), vec2(4, 2), cell);
    result = vec4(over(premultiply(robot), colour), 1);
}
