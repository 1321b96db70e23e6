// Tips the picture back and sends a wave through it.

#include <lasur/fit>
#include <lasur/sheet>
#pragma mesh 48 48

uniform float amount;    // = 1 [0, 1] Amount
uniform float amplitude; // = 30 [0, 100] Height of the wave, in thousandths of the longer side
uniform float tilt;      // = 20 [-45, 45] Tilt, in degrees
uniform float speed;     // = 0 [0, 3] Waves in a second, beyond the one that the amount sends
uniform bool settle;     // = false; Peak at amount 0.5, and lie flat again at 1

uniform float time;
attribute vec2 a_position;
varying vec4 v_light;

float strength() { return settle ? 4. * amount * (1. - amount) : amount; }

vec3 tipped(vec3 p) {
    p.yz = rotate(p.yz, radians(tilt) * strength());
    p.xz = rotate(p.xz, .4 * radians(tilt) * strength());
    return vec3(rotate(p.xy, -.1 * radians(tilt) * strength()), p.z);
}

void main() {
    vec2 size = sheetSize(u_textureSize), rest = a_position * size, wave = vec2(11, 7);
    float phase = dot(wave, rest) - 6.2831853 * (amount + speed * time), height = strength() * amplitude / 1000.;
    v_light = sheetLight(tipped(vec3(-height * cos(phase) * wave, 1)) + vec3(.1, .25, 0) * strength());
    // It steps back, so that its near corner stays in view.
    gl_Position = sheetPosition(tipped(vec3(rest, height * sin(phase))) - vec3(0, 0, .36 * strength()), size);
}
