// Steps of a photo look, on straight colour from 0 to 1.
#include <lasur/colour>

// 0 is grey, and 1 changes nothing.
vec3 saturation(vec3 colour, float by) { return mix(vec3(luma(colour)), colour, by); }

// A smooth curve for each channel, through what becomes of 0, 1/3, 2/3 and 1.
vec3 curves(vec3 colour, vec3 black, vec3 shadows, vec3 lights, vec3 white) {
    vec3 x = 3. * clamp(colour, 0., 1.), bend = .5 * (black + lights) - shadows;
    vec3 twist = (white - black) / 6. - .5 * (lights - shadows);
    return black + x * (shadows - black + (x - 1.) * (bend + (x - 2.) * twist));
}

// The premultiplied `original`, moved by `amount` towards a straight colour. At 0 it is exactly itself.
vec4 graded(vec4 original, vec3 colour, float amount) {
    return vec4(mix(original.rgb, clamp(colour, 0., 1.) * original.a, amount), original.a);
}
