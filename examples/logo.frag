// A logo that is different for each seed: petals of coloured glaze, laid over one another.
#include <lasur/colour>
#include <lasur/fit>
#include <lasur/noise>
#include <lasur/shapes>
#pragma map name=text("lasur", 220px) mipmap

uniform sampler2D name;
uniform vec2 nameSize, resolution;
uniform float time;
uniform float seed; // = 1. [0, 100] Which logo it is

void main() {
    vec2 p = (contain(gl_FragCoord.xy / resolution, resolution, vec2(16, 9)) - .5) * vec2(32. / 9., 2);
    vec3 look = hash3(floor(seed)), shape = hash3(floor(seed) + .5), colour = vec3(.98, .97, .94);
    float petals = 5. + floor(4. * look.x), pixel = pixelSize(p);

    for (float petal = 0.; petal < petals; petal++) {
        float share = petal / petals;
        vec2 q = rotate(p - vec2(-.8, 0), 6.2832 * share + .3 * time) - vec2(.08 + .1 * shape.x, .24);
        // A petal is where two discs overlap.
        vec2 apart = rotate(vec2(.14 + .14 * shape.y, 0), .8 * shape.z - .4);
        float radius = length(vec2(length(apart), .36)), d = intersect(disc(q, apart, radius), disc(q, -apart, radius));
        vec3 glaze = hsvToRgb(vec3(look.y + (.1 + .08 * look.z) * sin(6.2832 * share + .4), .58, .95));
        colour *= mix(vec3(1), glaze, fill(d, pixel));
    }
    float aspect = nameSize.x / nameSize.y, height = min(.72, 1.6 / aspect);
    colour = mix(colour, vec3(.12, .13, .2), stamp(name, p, vec2(-.08 + .5 * height * aspect, 0), height).a);
    gl_FragColor = vec4(colour, 1);
}
