// A band of warm light, for mix(). The element's pixels are never read here.

uniform float amount;
varying vec2 v_texCoord;

void main() {
    float band = 1. - smoothstep(0., .3, abs(v_texCoord.x + .4 * v_texCoord.y - 1.4 * amount));
    css_MixColor = vec4(1, .8, .4, band);
}
