uniform sampler2D picture;
// Where the picture's corner lies, and one over its sides.
uniform vec2 corner, texel;

vec4 nearby(int across, int down) {
    return textureLod(picture, (gl_FragCoord.xy - corner + vec2(across, down)) * texel, 0.);
}
