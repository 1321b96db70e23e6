// The look of black-and-white film behind an orange filter, with dark skies.

#include <lasur/grading>

uniform float amount; // = 1 [0, 1] Amount

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    float grey = dot(unpremultiply(original).rgb, vec3(.5, .45, .05));
    vec3 colour = curves(vec3(grey), vec3(.015, .015, .02), vec3(.32, .32, .33), vec3(.77, .765, .755), vec3(1, 1, .98));
    gl_FragColor = graded(original, colour, amount);
}
