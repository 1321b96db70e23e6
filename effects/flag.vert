// Flies the picture in the wind, from a pole on its left.

#include <lasur/sheet>
#pragma mesh 80 48

uniform float amount; // = 1 [0, 1] Amount
uniform float wind;   // = .5 [0, 1] Height of the waves
uniform float waves;  // = 2.2 [.5, 5] Waves along the cloth
uniform float speed;  // = .5 [0, 3] Cycles in a second

uniform float time;
attribute vec2 a_position;
varying vec4 v_light;

vec3 cloth(vec2 at, vec2 size) {
    float along = at.x + .5, free = amount * (1. - exp(-3. * along)), turn = 6.2831853 * speed * time;
    float swell = 6.2831853 * waves * along - 3. * at.y - turn, ripple = 1.9 * swell + 7. * at.y - .1 * turn + 1.;
    float depth = wind * size.x * free * (.085 * sin(swell) + .022 * along * sin(ripple));
    // Waves take up cloth, and its free end droops.
    vec2 drawn = vec2(-.1 * along * wind, 0) * amount * size.x + vec2(0, (.03 * along - .015) * free * size.y + .4 * depth);
    return vec3(at * size + drawn, depth - .3 * amount);
}

void main() {
    vec2 size = sheetSize(u_textureSize);
    vec3 p = cloth(a_position, size);
    v_light = sheetLight(cross(cloth(a_position + vec2(.004, 0), size) - p, cloth(a_position + vec2(0, .004), size) - p));
    gl_Position = sheetPosition(p, size);
}
