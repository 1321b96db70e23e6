// The velocity's divergence, and the frame's first step of the pressure.
#iChannel0 buffer-a
#iChannel1 buffer-c

void mainImage(out vec4 result, vec2 pixel) {
    float divergence = .5 * (BESIDE(iChannel0, pixel, 1, 0).x - BESIDE(iChannel0, pixel, -1, 0).x
        + BESIDE(iChannel0, pixel, 0, 1).y - BESIDE(iChannel0, pixel, 0, -1).y);
    vec4 neighbours = vec4(BESIDE(iChannel1, pixel, 1, 0).x, BESIDE(iChannel1, pixel, -1, 0).x,
        BESIDE(iChannel1, pixel, 0, 1).x, BESIDE(iChannel1, pixel, 0, -1).x);
    result = vec4(relaxed(neighbours, divergence), divergence, 0, 0);
}
