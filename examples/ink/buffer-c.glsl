// The frame's second step of the pressure.
#iChannel0 buffer-b

void mainImage(out vec4 result, vec2 pixel) {
    vec4 neighbours = vec4(BESIDE(iChannel0, pixel, 1, 0).x, BESIDE(iChannel0, pixel, -1, 0).x,
        BESIDE(iChannel0, pixel, 0, 1).x, BESIDE(iChannel0, pixel, 0, -1).x);
    result = vec4(relaxed(neighbours, AT(iChannel0, pixel).y), 0, 0, 0);
}
