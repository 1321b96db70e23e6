// Darkens the corners, as a fast lens does.

uniform float amount;   // = 1 [0, 1] Amount
uniform float size;     // = .35 [0, 1] Clear middle, as a share of the way to the corners
uniform float softness; // = .9 [0, 1.5] Width of the fall-off
uniform vec2 centre;    // = vec2(.5) [0, 1] Centre
uniform vec3 tint;      // = #000 Colour of the corners

void main() {
    vec4 colour = texture(u_texture, v_texCoord);
    vec2 away = v_texCoord - centre;
    float shade = smoothstep(0., 1., (sqrt(2. * dot(away, away)) - size) / max(softness, .005));
    gl_FragColor = vec4(mix(colour.rgb, tint * colour.a, amount * shade), colour.a);
}
