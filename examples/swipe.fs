// Grey turns to colour from the bottom up, behind a line of light.

uniform sampler2D s_texture;
uniform float amount;
varying vec2 v_texCoord;

const float GLOW = .2;

void main() {
    vec4 colour = texture2D(s_texture, v_texCoord);
    vec3 grey = vec3(dot(colour.rgb, vec3(.2126, .7152, .0722)));
    float behind = amount * (1. + GLOW + .01) - .01 - (1. - v_texCoord.y);
    float reached = smoothstep(-.01, 0., behind);
    float light = reached * (1. - smoothstep(-GLOW, GLOW, behind)) * 1.6;
    // Colour is premultiplied, so white is the pixel's alpha.
    gl_FragColor = vec4(mix(mix(grey, colour.rgb, reached), vec3(colour.a), light), colour.a);
}
