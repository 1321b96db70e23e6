// The look of a feature film: teal shadows under orange lights.

#include <lasur/grading>

uniform float amount; // = 1 [0, 1] Amount

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    vec3 colour = unpremultiply(original).rgb;
    // Greens and purples fall towards the line from teal to orange.
    colour.g = mix(colour.g, .5 * (colour.r + colour.b), .4);
    colour = curves(colour, vec3(0, .035, .055), vec3(.26, .35, .37), vec3(.78, .69, .6), vec3(1, .97, .9));
    gl_FragColor = graded(original, colour, amount);
}
