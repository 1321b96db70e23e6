// Grades the picture with a `.cube` colour table, as in `custom(lut, table url(look.cube))`.

#include <lasur/grading>
#include <lasur/table>

uniform float amount;    // = 1 [0, 1] Amount
uniform sampler3D table; // = url(dusk.cube) shaped; Colour table

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    gl_FragColor = graded(original, lookUp(table, unpremultiply(original).rgb), amount);
}
