// A sampler of shapes. Each is a distance, so they combine by arithmetic and are sharp at any size.
#include <lasur/colour>
#include <lasur/fit>
#include <lasur/gradients>
#include <lasur/shapes>

const vec3 PAPER = vec3(.96, .93, .86), INK = vec3(.1, .13, .24), RED = vec3(.91, .3, .22);
const vec3 GOLD = vec3(.98, .74, .2), TEAL = vec3(.13, .58, .6), BLUE = vec3(.2, .33, .7);

// One of eight tiles, in which `p` runs from -1 to 1.
vec3 tile(int number, vec2 p, float pixel, float sway) {
    const vec2 O = vec2(0);
    switch (number) {
    case 0:
        vec3 sunset = ramp(linearGradient(p, vec2(0, .7), vec2(0, -.7)), GOLD, RED, BLUE);
        float slits = rectangle(vec2(0, mod(p.y, .18)), vec2(0, .09), vec2(1, -.16 * p.y));
        return mix(INK, sunset, fill(subtract(disc(p, O, .7), intersect(slits, p.y)), pixel));
    case 1:
        float box = rectangle(rotate(p, .5 + .3 * sway), O, vec2(.8), .16);
        return mix(mix(GOLD, RED, fill(box, pixel)), INK, stroke(box - .2, .05, pixel));
    case 2:
        vec3 wheel = hsvToRgb(vec3(conicGradient(p, O, sway), .7, .95));
        return mix(mix(PAPER, wheel, fill(ring(p, O, .55, .3), pixel)), INK, fill(polygon(p, O, .28, 6.), pixel));
    case 3:
        vec3 glow = mix(TEAL, INK, radialGradient(p, O, 1.5));
        return mix(glow, GOLD, fill(star(rotate(p, .2 * sway), O, .62, .28, 5.) - .06, pixel));
    case 4:
        vec2 a = vec2(-.65, -.6), b = vec2(-.4 + .2 * sway, .65), c = vec2(.4, -.65), d = vec2(.65, .6);
        vec3 colour = mix(PAPER, TEAL, stroke(unite(segment(p, a, b), segment(p, c, d)), .025, pixel));
        colour = mix(colour, INK, stroke(curve(p, a, b, c, d), .1, pixel));
        return mix(colour, RED, fill(unite(disc(p, b, .09), disc(p, c, .09)), pixel));
    case 5:
        float wave = .22 * sin(4. * p.x + sway), slope = .88 * cos(4. * p.x + sway);
        vec3 sea = mix(mix(BLUE, TEAL, fill(graph(p, wave, slope), pixel)), INK, fill(graph(p, -.5 - wave, -slope), pixel));
        return mix(sea, PAPER, stroke(graph(p, .45 + wave, slope), .05, pixel));
    case 6:
        float drops = smoothUnite(disc(p, vec2(-.27, -.22), .42), disc(p, vec2(.42 + .08 * sway, .38), .27), .5);
        return mix(RED, PAPER, fill(subtract(drops, disc(p, vec2(-.27, -.22), .18)), pixel));
    default:
        float peak = triangle(p, vec2(-.75, -.6), vec2(.35, -.6), vec2(-.2, .6)), sun = disc(p, vec2(.24, .12 + .1 * sway), .48);
        return mix(mix(mix(PAPER, TEAL, fill(peak, pixel)), GOLD, fill(sun, pixel)), INK, fill(intersect(peak, sun), pixel));
    }
}

void mainImage(out vec4 result, vec2 point) {
    vec2 p = (contain(point / iResolution.xy, iResolution.xy, vec2(16, 9)) - .5) * vec2(4.25, 2.39) + vec2(2, 1);
    vec2 cell = clamp(floor(p), vec2(0), vec2(3, 1)), within = 2.16 * (p - cell - .5);
    float pixel = 2.16 * pixelSize(p);
    vec3 colour = tile(int(cell.x - 4. * cell.y) + 4, within, pixel, sin(2. * iTime));
    result = vec4(mix(vec3(.86, .82, .73), colour, fill(rectangle(within, vec2(0), vec2(2), .14), pixel)), 1);
}
