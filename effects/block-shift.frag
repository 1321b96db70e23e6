// Shows the picture through a wall of glass blocks, which drift with time and follow the pointer.

#include <lasur/fit>

uniform float amount; // = 1 [0, 1] Amount
uniform float blocks; // = 12 [1, 64] Blocks across
uniform float shift;  // = .08 [0, .25] How far a block may move, as a share of the picture
uniform float speed;  // = 1 [0, 5] Speed

uniform float time;
uniform vec2 mouse, uSurfaceResolution;
// The input, unless it is given a picture of any shape. `u_texture` is the input too, but is not rounded.
uniform sampler2D s_texture;

void main() {
    if (amount == 0.) {
        gl_FragColor = texture(u_texture, v_texCoord);
        return;
    }
    float across = max(blocks, 1.), reach = amount * shift;
    vec2 count = vec2(across, max(round(across * uSurfaceResolution.y / uSurfaceResolution.x), 1.));
    vec2 block = (floor(v_texCoord * count) + .5) / count - mouse;
    vec2 own = 5. * block + speed * time * vec2(1, .8), other = 3. * block.yx;
    vec2 drift = sin(own) * cos(other) + cos(own) * sin(other);
    // It zooms in by as much as a block may move, so that none runs off the picture and shows stripes.
    vec2 place = mix(vec2(reach), vec2(1. - reach), v_texCoord) + reach * drift;
    gl_FragColor = cover(s_texture, place, uSurfaceResolution);
}
