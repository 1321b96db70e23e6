// The look of late sun: golden lights and brown shadows.

#include <lasur/grading>

uniform float amount; // = 1 [0, 1] Amount

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    vec3 colour = saturation(unpremultiply(original).rgb, .9);
    colour = curves(colour, vec3(.07, .035, .02), vec3(.44, .345, .23), vec3(.79, .695, .52), vec3(1, .97, .85));
    gl_FragColor = graded(original, colour, amount);
}
