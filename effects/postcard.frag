// The look of an old print: faded blacks, cream whites and a green cast.

#include <lasur/grading>

uniform float amount; // = 1 [0, 1] Amount

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    vec3 colour = saturation(unpremultiply(original).rgb, .74);
    colour = curves(colour, vec3(.15, .12, .17), vec3(.37, .4, .36), vec3(.75, .71, .58), vec3(.97, .92, .79));
    gl_FragColor = graded(original, colour, amount);
}
