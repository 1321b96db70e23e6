// A loop that neighbouring pixels leave at different times.
void mainImage(out vec4 colour, vec2 point) {
    vec2 c = vec2(-.745, .186) + (2. * point - iResolution.xy) / iResolution.y * (.4 + .1 * sin(iTime));
    vec2 z = vec2(0);
    int steps = 0;
    while (steps < 200 && dot(z, z) < 256.) {
        z = vec2(z.x * z.x - z.y * z.y, 2. * z.x * z.y) + c;
        steps++;
    }
    float escape = float(steps) - log2(log2(max(dot(z, z), 2.)));
    colour = vec4(steps == 200 ? vec3(0) : .5 + .5 * cos(.17 * escape + vec3(3, 3.6, 4.2)), 1);
}
