// Tips the picture back and sends a wave through it. It lies flat at amount 0 and 1.

attribute vec4 a_position;
attribute vec2 a_texCoord;
uniform mat4 u_projectionMatrix;
uniform float amount;
uniform float amplitude; // = 35.0
uniform float tilt; // = 20.0
varying vec2 v_texCoord;

const float PI = 3.14159265;

mat2 turn(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

void main() {
    v_texCoord = a_texCoord;
    float strength = 4. * amount * (1. - amount);
    vec3 p = a_position.xyz;
    p.z = amplitude / 1000. * strength * sin(2. * PI * (1.3 * p.x + p.y - 2. * amount));
    p.yz = turn(radians(tilt) * strength) * p.yz;
    p.xz = turn(radians(tilt) * strength / 2.) * p.xz;
    // The eye is two widths away, and steps back so that the near corner stays in view.
    gl_Position = u_projectionMatrix * vec4(p, 1. - (p.z - .4 * strength) / 2.);
}
