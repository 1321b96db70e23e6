// Breaks the picture into shards, which fly apart from a point.

#include <lasur/noise>
#include <lasur/sheet>
#pragma mesh 40 40 detached

uniform float amount; // = 1 [0, 1] Amount
uniform int pieces;   // = 11 [2, 40] Pieces along the longer side
uniform int shape;    // = 0 [Shards, Tiles] Their shape
uniform vec2 centre;  // = vec2(.5) [0, 1] Where it is struck
uniform float spread; // = .3 [0, 2] How far the pieces fly
uniform float spin;   // = 1 [0, 8] How far they turn
uniform float fade;   // = 0 [0, 1] How far they fade; at 1 nothing is left

attribute vec2 a_texCoord;
attribute vec3 a_triangleCoord;
uniform vec2 u_meshSize;
varying vec2 v_texCoord;
varying vec4 v_light;
varying float v_opacity;

vec3 turned(vec3 p, vec3 axis, float angle) {
    return p + sin(angle) * cross(axis, p) + (1. - cos(angle)) * cross(axis, cross(axis, p));
}

void main() {
    vec2 size = sheetSize(u_textureSize), count = clamp(round(float(pieces) * size), vec2(1), u_meshSize);
    // The tiles of the mesh that are left over have no area.
    gl_Position = vec4(0, 0, 0, 1);
    if (any(greaterThanEqual(a_triangleCoord.xy, count))) return;

    vec2 point = round(a_texCoord * u_meshSize), isInside = step(.5, point) * step(point, count - .5);
    bool isShard = shape == 0;
    v_texCoord = (point + (isShard ? .62 * (hash2(point) - .5) * isInside : vec2(0))) / count;

    float side = isShard ? (a_triangleCoord.z < 3.5 ? 1. : -1.) : 0.;
    vec2 middle = (a_triangleCoord.xy + .5 + side * vec2(1, -1) / 6.) / count, away = (middle - centre) * size;
    vec3 luck = hash3(vec3(a_triangleCoord.xy, side + 2.)) - .5, axis = normalize(hash3(luck + 7.) - .499);
    // The crack runs outwards, so the far pieces start later.
    float flight = max(amount - .55 * min(length(away), 1.), 0.) / (1. - .55 * min(length(away), 1.));
    float angle = spin * flight * flight * (1. + luck.z) * (1.3 - length(away)) + .25 * flight * min(spin, 1.);
    vec3 moved = spread * flight * vec3(away * (1. + .3 * luck.z) + .1 * luck.xy, .9 * luck.x * luck.y);

    vec3 arm = vec3((v_texCoord - middle) * size, 0), p = vec3((v_texCoord - .5) * size, -.35 * amount * amount);
    gl_Position = sheetPosition(p + (turned(arm, axis, angle) - arm) + moved, size);
    // Each piece lies over those that are drawn before it, so none cuts through another or hides it with a clear part.
    float order = a_triangleCoord.y * u_meshSize.x + a_triangleCoord.x + .5 - .25 * side;
    gl_Position.z = -gl_Position.w * order / (u_meshSize.x * u_meshSize.y);
    v_light = sheetLight(turned(vec3(0, 0, 1), axis, angle));
    v_opacity = 1. - fade * smoothstep(.3, 1., flight);
}
