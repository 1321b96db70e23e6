// Bends a picture by moving the point at which it is read.
#include <lasur/fit>
#iChannel0 lake.jpg mirror

uniform float amount; // = .04 [0, .1] Height of the waves
uniform float waves;  // = 3. [0, 8] Waves across the picture

void mainImage(out vec4 result, vec2 point) {
    vec2 uv = point / iResolution.xy;
    uv += amount * sin(6.2832 * (waves * uv.yx + iTime / vec2(4, 2)));
    result = cover(iChannel0, uv, iResolution.xy);
}
