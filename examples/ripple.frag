// Rings that spread from a point, as if the picture lay under water.

uniform sampler2D u_texture;
uniform vec2 u_textureSize;
uniform float amount; // = 1.0
uniform vec2 centre;  // = vec2(0.5, 0.5)
uniform float time;
varying vec2 v_texCoord;

void main() {
    vec2 aspect = u_textureSize / u_textureSize.y;
    vec2 away = (v_texCoord - centre) * aspect;
    float radius = length(away);
    float slope = amount * sin(70. * radius - 4. * time) * radius * exp(-5. * radius);
    vec4 colour = texture2D(u_texture, v_texCoord + .2 * slope * away / max(radius, 1e-6) / aspect);
    gl_FragColor = vec4(colour.rgb * (1. + 2. * slope), colour.a);
}
