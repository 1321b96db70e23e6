// Peels the picture back from a corner, like a page.

#include <lasur/sheet>
#pragma mesh 100 100

uniform float amount; // = 1 [0, 1] Amount
uniform float reach;  // = .32 [0, 1] How far the curl goes; at 1 the page leaves its box
uniform float angle;  // = 35 [-180, 180] Where it starts, in degrees clockwise from the right
uniform float radius; // = .06 [.02, .2] Radius of the curl, as a share of the longer side

attribute vec2 a_position;
varying vec2 v_texCoord;
varying vec4 v_light;
// The place on the page that hangs over this one, the distance beyond the start of the curl, and the sheet's facing.
varying vec4 v_curl;

// The flap does not come all the way round, and so rises from the page.
const float MOST = 2.95;

void main() {
    vec2 size = sheetSize(u_textureSize), way = vec2(cos(radians(angle)), sin(radians(angle)));
    // The mesh is laid so that the flap is drawn last, and the page shows through it where it is transparent.
    vec2 mirror = 2. * step(0., way) - 1., at = a_position * mirror;
    v_texCoord = at + .5;

    float bend = max(radius, .005) * (.5 + .5 * amount), extent = dot(abs(way), size);
    float beyond = dot(at * size, way) - .5 * extent + amount * reach * (extent + 1.3 * bend);
    float curled = max(beyond, 0.), turn = min(curled / bend, MOST), flap = curled - turn * bend;
    vec2 profile = bend * vec2(sin(turn), 1. - cos(turn)) + flap * vec2(cos(MOST), sin(MOST));
    v_light = sheetLight(vec3(-sin(turn) * way, cos(turn)));
    // The page below throws light on the flap.
    v_light.z += .1;
    v_curl = vec4(v_texCoord + (3.1416 * bend - 2. * beyond) * way / size, beyond / bend, mirror.x * mirror.y);
    gl_Position = sheetPosition(vec3(at * size + (profile.x - curled) * way, profile.y), size);
}
