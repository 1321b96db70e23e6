// Folds the picture up like a map.

#include <lasur/sheet>
#pragma mesh 32 1 detached

uniform float amount;  // = 1 [0, 1] Amount
uniform int panels;    // = 6 [2, 32] Panels
uniform float angle;   // = 45 [0, 90] How far they turn, in degrees
uniform bool vertical; // = false; Fold from top to bottom

attribute vec2 a_texCoord;
attribute vec3 a_triangleCoord;
uniform vec2 u_meshSize;
varying vec2 v_texCoord;
varying vec4 v_light;

void main() {
    // Each column of the mesh is a panel. Those that are left over have no width.
    float count = clamp(float(panels), 1., u_meshSize.x), crease = min(round(a_texCoord.x * u_meshSize.x), count);
    vec2 way = vertical ? vec2(0, 1) : vec2(1, 0), size = sheetSize(u_textureSize);
    float along = crease / count - .5, turn = amount * radians(angle), sunk = mod(crease, 2.);
    vec2 across = (a_texCoord.y - .5) * vec2(-way.y, way.x);
    v_texCoord = .5 + along * way + across;

    float slope = 1. - 2. * mod(a_triangleCoord.x, 2.), depth = sin(turn) * dot(way, size) / count;
    v_light = sheetLight(vec3(slope * sin(turn) * way, cos(turn)));
    // Less light reaches the bottom of a fold.
    v_light.xz -= .22 * sunk * sin(turn) * (1. + v_light.xz);
    gl_Position = sheetPosition(vec3((along * cos(turn) * way + across) * size, -1.6 * sunk * depth), size);
}
