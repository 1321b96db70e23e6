// The nearest of nine moving seeds, with a border as wide as a pixel: nested loops, branches and a derivative.
vec2 scatter(vec2 cell) {
    vec3 q = fract(cell.xyx * vec3(.1379, .1171, .0913));
    q += dot(q, q.zxy + 27.3);
    return fract((q.xy + q.yz) * q.zx);
}

void mainImage(out vec4 colour, vec2 point) {
    vec2 p = 9. * point / iResolution.y;
    float nearest = 9., second = 9.;
    vec2 owner;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 cell = floor(p) + vec2(x, y);
            float gap = distance(p, cell + .5 + .35 * sin(iTime + 6.28 * scatter(cell)));
            if (gap < nearest) {
                second = nearest;
                nearest = gap;
                owner = cell;
            } else if (gap < second) {
                second = gap;
            }
        }
    }
    float border = smoothstep(0., 4. * fwidth(p.x), second - nearest);
    colour = vec4(border * (1.1 - .5 * nearest) * (.6 + .4 * cos(4. * scatter(owner).x + vec3(0, 1, 2))), 1);
}
