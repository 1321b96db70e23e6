// A photo under slow waves: one smooth texture read.
void mainImage(out vec4 colour, vec2 point) {
    vec2 uv = point / iResolution.xy;
    uv += .02 * sin(uv.yx * vec2(19, 13) + iTime * vec2(2, 3));
    colour = textureLod(iChannel0, uv, 0.);
}
