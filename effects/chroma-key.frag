// Makes a green screen, or any other colour, transparent, and takes its spill off what is left.

#include <lasur/colour>

uniform float amount;    // = 1 [0, 1] Amount
uniform vec3 key;        // = #00d020 Colour of the screen
uniform float tolerance; // = .5 [0, 1] How unlike the screen a colour may be, and still go
uniform float softness;  // = .35 [0, 1] Width of the half-transparent edge
uniform float spill;     // = 1 [0, 1] Spill removal

vec3 chroma(vec3 colour) { return colour - dot(colour, vec3(1. / 3.)); }

// Shadows on the screen count for nearly as much as the rest of it.
float lit(vec3 colour) { return max(colour.r, max(colour.g, colour.b)) + .3; }

void main() {
    vec4 original = texture(u_texture, v_texCoord);
    vec3 colour = unpremultiply(original).rgb;
    float purity = length(chroma(key)), likeness;
    if (purity > .08) {
        // How much of the screen's hue a colour has. It is none from 55 degrees to either side.
        vec3 hue = chroma(key) / purity;
        float excess = max(dot(colour, hue) - .7 * abs(dot(colour, cross(hue, vec3(.57735)))), 0.);
        likeness = excess / lit(colour) * (lit(key) / purity);
        colour = clamp(colour - spill * excess * hue, 0., 1.);
    } else {
        likeness = 1. - 2.5 * distance(colour, key);
    }
    float gone = clamp(1. - tolerance, .02, 1.), kept = max(gone - max(softness, .001), 0.);
    float alpha = original.a * smoothstep(0., 1., (gone - likeness) / (gone - kept));
    gl_FragColor = mix(original, vec4(colour * alpha, alpha), amount);
}
