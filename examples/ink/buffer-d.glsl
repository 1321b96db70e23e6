// Where the ink here lay at first, and the water's speed. The ink drifts back, or it would be stirred to grey.
#iChannel0 buffer-a
#iChannel1 buffer-d

void mainImage(out vec4 result, vec2 pixel) {
    vec2 velocity = AT(iChannel0, pixel).xy;
    vec2 carried = AT(iChannel1, pixel - velocity * STEP * iResolution.y).xy;
    result = vec4(mix(carried, PLACE(pixel), iFrame == 0 ? 1. : .008), length(velocity), 0);
}
