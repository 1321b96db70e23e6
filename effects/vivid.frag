// A look with more contrast and colour, most of all where there is little.

#include <lasur/grading>

uniform float amount; // = 1 [0, 1] Amount

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    vec3 colour = unpremultiply(original).rgb;
    float chroma = max(colour.r, max(colour.g, colour.b)) - min(colour.r, min(colour.g, colour.b));
    colour = curves(saturation(colour, 1.65 - .65 * chroma), vec3(0), vec3(.335), vec3(.75), vec3(1));
    gl_FragColor = graded(original, colour, amount);
}
