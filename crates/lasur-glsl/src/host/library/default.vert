attribute vec4 a_position;

void main() { gl_Position = vec4(2. * a_position.xy, 0., 1.); }
