// `facts[0].x` is 1 to keep only red.
void main() {
    vec4 colour = decoded(texelFetch(pictures[0], ivec2(pixel()), 0));
    gl_FragColor = facts[0].x > 0. ? vec4(colour.r, 0, 0, 1) : colour;
}
