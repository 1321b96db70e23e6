// Makes the bright parts glow.

#include <lasur/colour>

uniform float amount;    // = 1 [0, 1] Amount
uniform float threshold; // = .6 [0, 1] Brightness from which a part glows
uniform float strength;  // = 2.6 [0, 8] Strength
uniform float radius;    // = .06 [.02, .2] Reach, as a share of the longer side
uniform float halo;      // = 0 [0, 1] Glow over what is transparent

uniform vec2 u_resolution;
uniform sampler2D u_tex0; // = mipmap
// The lights; a tight blur across and down; a wide one across and down; their sum.
uniform sampler2D u_buffer0; // 160x160
uniform sampler2D u_buffer1; // 160x160
uniform sampler2D u_buffer2; // 160x160
uniform sampler2D u_buffer3; // 64x64
uniform sampler2D u_buffer4; // 64x64
uniform sampler2D u_buffer5; // 160x160
const float FINE = 160., COARSE = 64.;

vec3 read(sampler2D source, vec2 place, float cells) {
    return textureLod(source, clamp(place, .5 / cells, 1. - .5 / cells), 0.).rgb;
}

vec3 lights(vec2 offset) {
    float level = log2(min(u_resolution.x, u_resolution.y) / (2. * FINE));
    vec4 colour = textureLod(u_tex0, v_texcoord + offset / FINE, level);
    vec3 straight = unpremultiply(colour).rgb;
    float brightness = mix(luma(straight), max(straight.r, max(straight.g, straight.b)), .65);
    // Squared, as in linear light, a glow keeps its hue.
    return colour.rgb * straight * smoothstep(0., .5, brightness - threshold + .1);
}

vec4 blur(sampler2D source, vec2 way, float cells, float reach) {
    float longer = max(u_resolution.x, u_resolution.y);
    float steps = clamp(2.5 * reach * cells * longer / dot(way, u_resolution), 1., cells);
    vec4 sum = vec4(read(source, v_texcoord, cells), 1);
    for (float along = 1.; along < steps; along++) {
        // It is close to a Gaussian, but comes to an end smoothly.
        float fall = 1. - along * along / (steps * steps);
        vec2 offset = way * (along / cells);
        sum += fall * fall * fall * vec4(read(source, v_texcoord - offset, cells) + read(source, v_texcoord + offset, cells), 2);
    }
    return sum / sum.a;
}

void main() {
#if defined(BUFFER_0)
    vec3 sum = lights(vec2(-.25)) + lights(vec2(.25)) + lights(vec2(-.25, .25)) + lights(vec2(.25, -.25));
    gl_FragColor = vec4(.25 * sum, 1);
#elif defined(BUFFER_1)
    gl_FragColor = blur(u_buffer0, vec2(1, 0), FINE, .25 * radius);
#elif defined(BUFFER_2)
    gl_FragColor = blur(u_buffer1, vec2(0, 1), FINE, .25 * radius);
#elif defined(BUFFER_3)
    gl_FragColor = blur(u_buffer2, vec2(1, 0), COARSE, radius);
#elif defined(BUFFER_4)
    gl_FragColor = blur(u_buffer3, vec2(0, 1), COARSE, radius);
#elif defined(BUFFER_5)
    // As an eye adapts, a picture that is bright all over glows less, and is not washed out.
    float glare = 1.;
    for (int spot = 0; spot < 36; spot++) glare += .35 * luma(read(u_buffer4, (vec2(spot % 6, spot / 6) + .5) / 6., COARSE));
    vec3 sum = .5 * read(u_buffer2, v_texcoord, FINE) + .8 * read(u_buffer4, v_texcoord, COARSE);
    gl_FragColor = vec4(amount * (1. - exp(-strength / glare * sum)), 1);
#else
    vec4 colour = texture(u_tex0, v_texcoord);
    vec3 glow = read(u_buffer5, v_texcoord, FINE);
    vec4 around = halo * (1. - colour.a) * vec4(glow, max(glow.r, max(glow.g, glow.b)));
    gl_FragColor = vec4(colour.rgb + glow * (colour.a - colour.rgb), colour.a) + around;
#endif
}
