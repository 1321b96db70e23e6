// Turns the picture grey from the top down, along a line of light. From amount 1 to 0, colour rises through it.

#include <lasur/colour>

uniform float amount; // = .5 [0, 1] Amount
uniform float angle;  // = 0 [-180, 180] Where colour heads, in degrees clockwise from up
uniform float glow;   // = .2 [.01, 1] Width of the light
uniform vec4 light;   // = #fff8e8e6 Colour of the light

void main() {
    vec4 colour = texture(u_texture, v_texCoord);
    vec2 way = vec2(sin(radians(angle)), -cos(radians(angle))) * u_textureSize;
    float along = .5 + dot(v_texCoord - .5, way / (abs(way.x) + abs(way.y)));
    // The line starts and ends outside the picture, with all of its light.
    float edge = .006, width = max(glow, edge), behind = mix(1. + width, -edge, amount) - along;
    float reached = clamp(1. + behind / edge, 0., 1.), shine = clamp(1. - behind / width, 0., 1.);
    vec3 swiped = mix(colour.rgb, vec3(luma(colour.rgb)), 1. - reached);
    gl_FragColor = vec4(mix(swiped, light.rgb * colour.a, light.a * reached * shine * shine * shine), colour.a);
}
