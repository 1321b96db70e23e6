uniform sampler2D pictures[6];
uniform bool reversed, flipped, srgb;
uniform vec4 facts[6];

// The pixel as its reader counts it.
vec2 pixel() { return vec2(gl_FragCoord.x, reversed ? lasur_OutputSize.y - gl_FragCoord.y : gl_FragCoord.y); }

vec4 decoded(vec4 colour) {
    vec3 light = mix(pow((colour.rgb + .055) / 1.055, vec3(2.4)), colour.rgb / 12.92, lessThan(colour.rgb, vec3(.04045)));
    return srgb ? vec4(light, colour.a) : colour;
}
