// The surface of `shatter.vert`.

#include <lasur/sheet>

uniform vec4 back;   // = #1c223099 Colour of the back, whose alpha hides the picture
uniform float gloss; // = .55 [0, 1] Gloss

varying vec4 v_light;
varying float v_opacity;

void main() {
    gl_FragColor = v_opacity * sheetColour(texture(u_texture, v_texCoord), v_light, gl_FrontFacing, back, gloss);
}
