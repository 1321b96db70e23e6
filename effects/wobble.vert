// Tips the picture back and sends a wave through it.

#pragma mesh 40 40

uniform float amount;    // = 1 [0, 1] Amount
uniform float amplitude; // = 35 [0, 100] Height of the wave, in thousandths of the picture

attribute vec4 a_position;
uniform mat4 u_projectionMatrix;

void main() {
    vec3 p = a_position.xyz;
    p.z = amount * (amplitude / 1000. * sin(8. * p.x + 6. * p.y - 4. * amount) + .3 * p.y);
    gl_Position = u_projectionMatrix * vec4(p, 1. - (p.z - .3 * amount) / 2.);
}
