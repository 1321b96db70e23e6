// Turns each tile of a detached mesh about its own centre, one diagonal after another.

attribute vec4 a_position;
attribute vec3 a_triangleCoord;
uniform mat4 u_projectionMatrix;
uniform vec2 u_tileSize;
uniform mat4 view;
uniform float amount;

void main() {
    vec2 centre = (a_triangleCoord.xy + .5) * u_tileSize - .5;
    float angle = 3.14159 * smoothstep(0., 1., 2. * amount + .5 * (centre.x + centre.y) - .5);
    vec2 arm = (a_position.xy - centre) * (1. - .15 * sin(angle));
    gl_Position = u_projectionMatrix * view * vec4(centre + arm * vec2(cos(angle), 1), 400. * arm.x * sin(angle), 1);
}
