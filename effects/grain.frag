// Film grain, which is strongest in the middle tones and changes with time.

#include <lasur/colour>
#include <lasur/noise>

uniform float amount;   // = 1 [0, 1] Amount
uniform float strength; // = .4 [0, 1] Strength
uniform float size;     // = 1.1 [.5, 8] Size of a grain, in thousandths of the longer side
uniform float rate;     // = 24 [0, 60] New patterns in a second

uniform float time;

// Rows and columns are scrambled apart, which leaves one multiplication for each corner.
float specks(vec2 place, uint seed) {
    uvec2 cell = uvec2(ivec2(floor(place))) + uvec2(scramble(seed), scramble(~seed));
    uvec2 columns = uvec2(scramble(cell.x), scramble(cell.x + 1u)), rows = uvec2(scramble(cell.y), scramble(cell.y + 1u));
    vec4 corners = vec4(ivec4((columns.xyxy ^ rows.xxyy) * 0x2c1b3c6du));
    // The squares of the weights add up to 1, so the grain is as strong between corners as at them and shows no grid.
    vec2 after = sin(1.5707963 * fract(place)), before = cos(1.5707963 * fract(place));
    vec2 pair = before.x * corners.xz + after.x * corners.yw;
    return dot(pair, vec2(before.y, after.y) / 2147483648.);
}

void main() {
    vec4 colour = texture(u_texture, v_texCoord);
    float pixels = max(size, .01) / 1000. * max(u_textureSize.x, u_textureSize.y);
    vec2 place = v_texCoord * u_textureSize / pixels;
    uint seed = 2u * uint(int(time * rate + .001));
    float noise = specks(place, seed) + .8 * specks(1.618 * place + .3, seed + 1u);
    // Grains that are smaller than a pixel average out.
    float depth = amount * strength * .11 * pow(min(pixels, 1.), .7), level = luma(unpremultiply(colour).rgb);
    float change = depth * noise * (.25 + 3. * level * (1. - level));
    gl_FragColor = vec4(clamp(colour.rgb + change * colour.a, 0., colour.a), colour.a);
}
