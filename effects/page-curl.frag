// The surface of `page-curl.vert`.

#include <lasur/sheet>

uniform float amount; // = 1
uniform vec4 back;    // = #fffdf8e0 Colour of the back, whose alpha hides the picture
uniform float gloss;  // = .35 [0, 1] Gloss
uniform float shadow; // = .5 [0, 1] Shadow of the flap

uniform sampler2D u_texture; // = mipmap
varying vec4 v_light, v_curl;

void main() {
    bool isFront = gl_FrontFacing == v_curl.w > 0.;
    vec4 colour = sheetColour(textureLod(u_texture, v_texCoord, 0.), v_light, isFront, back, gloss);
    // The shadow is the flap's outline, and grows softer as the flap rises.
    vec2 size = sheetSize(u_textureSize), beyond = (abs(v_curl.xy - .5) - .5) * size + .03;
    float outside = length(max(beyond, 0.)) + min(max(beyond.x, beyond.y), 0.) - .045;
    float covered = smoothstep(-1., 1., -outside / (.045 + .012 * max(-v_curl.z, 0.)));
    float shade = isFront ? shadow * covered * smoothstep(0., .4, amount) : 0.;
    float blur = log2(.05 * u_textureSize.x / size.x);
    if (shade > 0.) colour.rgb *= 1. - shade * textureLod(u_texture, v_curl.xy, blur).a;
    gl_FragColor = colour;
}
