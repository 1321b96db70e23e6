// Velocity: carried along by itself, pushed by the pressure, and dragged by the paddles.
#iChannel0 buffer-a
#iChannel1 buffer-c

void mainImage(out vec4 result, vec2 pixel) {
    vec2 origin = pixel - AT(iChannel0, pixel).xy * STEP * iResolution.y;
    // The mean of four taps makes it a little thick.
    vec2 velocity = .2475 * (BESIDE(iChannel0, origin, .3, .1) + BESIDE(iChannel0, origin, -.1, .3)
        + BESIDE(iChannel0, origin, -.3, -.1) + BESIDE(iChannel0, origin, .1, -.3)).xy;
    velocity -= .5 * vec2(
        BESIDE(iChannel1, pixel, 1, 0).x - BESIDE(iChannel1, pixel, -1, 0).x,
        BESIDE(iChannel1, pixel, 0, 1).x - BESIDE(iChannel1, pixel, 0, -1).x);

    for (int number = 0; number < PADDLES; number++) {
        vec4 stirring = paddle(number, iTime);
        vec2 offset = PLACE(pixel) - stirring.xy;
        float way = number == 1 ? -1. : 1.;
        vec2 wanted = .6 * stirring.zw + 11. * way * vec2(-offset.y, offset.x);
        velocity = mix(velocity, wanted, .12 * nearness(offset, .1));
    }
    vec2 walls = smoothstep(0., 2. * CELL, min(pixel, iResolution.xy - pixel));
    result = vec4(velocity * walls, 0, 0);
}
