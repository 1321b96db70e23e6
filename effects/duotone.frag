// Prints the picture in two inks.

#include <lasur/grading>

uniform float amount;    // = 1 [0, 1] Amount
uniform vec3 shadows;    // = #0b1560 Ink for the shadows
uniform vec3 highlights; // = #8cffd4 Ink for the highlights
uniform float contrast;  // = .7 [0, 1] Contrast

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    float level = luma(unpremultiply(original).rgb);
    level = mix(level, smoothstep(-.05, .88, level), contrast);
    gl_FragColor = graded(original, mix(shadows, highlights, level), amount);
}
