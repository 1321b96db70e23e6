// Leans an object over, and lets it sway as a top does.

uniform float uTime;
uniform float lean; // = 14 [0, 45] Lean, in degrees

varying vec3 vNormal, vViewPosition, vPosition;

void main() {
    float c = cos(radians(lean)), s = sin(radians(lean)), heading = 3.14159265 * uTime;
    mat3 sway = mat3(cos(heading), 0, -sin(heading), 0, 1, 0, sin(heading), 0, cos(heading));
    mat3 pose = sway * mat3(c, -s, 0, s, c, 0, 0, 0, 1);
    vec4 seen = modelViewMatrix * vec4(pose * position, 1.);
    vPosition = position;
    vNormal = normalMatrix * pose * normal;
    vViewPosition = -seen.xyz;
    gl_Position = projectionMatrix * seen;
}
