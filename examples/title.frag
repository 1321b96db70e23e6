// A title card. The words are a texture, so the shader can bend, colour and extrude them.
#include <lasur/colour>
#include <lasur/fit>
#include <lasur/gradients>
#pragma map title=text("Hello,\nworld!", bold 280px/1) mipmap

uniform sampler2D title;
uniform vec2 titleSize, resolution;
uniform float time;

void main() {
    vec2 p = centred(gl_FragCoord.xy, resolution);
    float rays = smoothstep(-.1, .1, sin(100.531 * conicGradient(p, vec2(0), .1 * time)));
    vec3 colour = mix(hexColour(0x1c9aa0), hexColour(0x143a5c), radialGradient(p, vec2(0), 2.2)) * (1. + .07 * rays);

    // The words are as large as the frame lets them be.
    vec2 room = vec2(1.6, 1.55) * resolution / min(resolution.x, resolution.y);
    float height = min(room.y, room.x * titleSize.y / titleSize.x);
    p.y -= .06 * p.x + .04 * sin(2.5 * p.x - 2.094 * time);
    for (float depth = 1.; depth > 0.; depth -= 1. / 24.) {
        vec3 side = mix(hexColour(0xe8503a), hexColour(0x5c1638), depth);
        colour = mix(colour, side, stamp(title, p, vec2(.04, -.05) * height * depth, height).a);
    }
    vec4 face = stamp(title, p, vec2(0), height);
    face.rgb *= mix(hexColour(0xfffbe8), hexColour(0xffc94d), linearGradient(p, vec2(0, .4 * height), vec2(0, -.4 * height)));
    gl_FragColor = vec4(over(face, colour), 1);
}
