// The surface of `wobble.vert`.

#include <lasur/sheet>

uniform float gloss; // = .3 [0, 1] Gloss

varying vec4 v_light;

void main() {
    gl_FragColor = sheetColour(texture(u_texture, v_texCoord), v_light, gl_FrontFacing, vec4(0), gloss);
}
