// A cool, airy look, with quiet colours and blue shadows.

#include <lasur/grading>

uniform float amount; // = 1 [0, 1] Amount

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    vec3 colour = saturation(unpremultiply(original).rgb, .68);
    colour = curves(colour, vec3(.01, .06, .1), vec3(.29, .4, .47), vec3(.67, .75, .79), vec3(.96, 1, 1));
    gl_FragColor = graded(original, colour, amount);
}
