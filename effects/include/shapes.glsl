// Shapes as signed distances, which are negative inside, and their antialiased fill and stroke.

// The side of one pixel, in the units of `p`.
float pixelSize(vec2 p) { return .70710678 * length(vec4(dFdx(p), dFdy(p))); }

float lasur_slope(float d) { return length(vec2(dFdx(d), dFdy(d))); }

// How much of the pixel a shape covers, from 0 to 1. A larger `pixel` blurs the edge.
float fill(float d, float pixel) { return clamp(.5 - d / max(pixel, 1e-20), 0., 1.); }
float fill(float d) { return fill(d, lasur_slope(d)); }

// How much of the pixel a line along the shape's edge covers. Give `pixel` for a curve under 3 pixels wide.
float stroke(float d, float width, float pixel) { return fill(d - .5 * width, pixel) - fill(d + .5 * width, pixel); }
float stroke(float d, float width) { return stroke(d, width, lasur_slope(d)); }

// A disc.
float disc(vec2 p, vec2 centre, float radius) { return distance(p, centre) - radius; }

// A band of this width along a circle.
float ring(vec2 p, vec2 centre, float radius, float width) { return abs(distance(p, centre) - radius) - .5 * width; }

// A rectangle of this whole width and height, with its corners rounded by `radius`.
float rectangle(vec2 p, vec2 centre, vec2 size, float radius) {
    radius = clamp(radius, 0., .5 * min(size.x, size.y));
    vec2 beyond = abs(p - centre) - (.5 * size - radius);
    float deepest = max(beyond.x, beyond.y);
    return (min(beyond.x, beyond.y) > 0. ? length(beyond) : deepest) - radius;
}
float rectangle(vec2 p, vec2 centre, vec2 size) { return rectangle(p, centre, size, 0.); }

// How far from `a` to `b` the point nearest to `p` lies.
float lasur_along(vec2 p, vec2 a, vec2 b) { return clamp(dot(p - a, b - a) / max(dot(b - a, b - a), 1e-30), 0., 1.); }

// A straight line from `a` to `b`. It has no inside: stroke it, or subtract half a width.
float segment(vec2 p, vec2 a, vec2 b) { return distance(p, mix(a, b, lasur_along(p, a, b))); }

// Adds a side to the polygon `d`, which starts as 1e9. After the last side, `d` is its signed distance.
float polygonSide(float d, vec2 p, vec2 a, vec2 b) {
    bool isCrossed = (a.y > p.y) != (b.y > p.y) && ((p.x - a.x) * (b.y - a.y) < (p.y - a.y) * (b.x - a.x)) == (b.y > a.y);
    float nearest = max(min(abs(d), segment(p, a, b)), 1e-30);
    return (d < 0.) != isCrossed ? -nearest : nearest;
}

// A triangle, with its corners in any order.
float triangle(vec2 p, vec2 a, vec2 b, vec2 c) {
    return polygonSide(polygonSide(polygonSide(1e9, p, a, b), p, b, c), p, c, a);
}

// A star whose tips lie at `radius`, one of them towards +y, and whose notches lie at `inner`.
float star(vec2 p, vec2 centre, float radius, float inner, float tips) {
    p -= centre;
    float between = 6.2831853 / tips, turn = round(atan(p.x, p.y) / between) * between;
    vec2 axis = vec2(sin(turn), cos(turn)), folded = vec2(abs(p.x * axis.y - p.y * axis.x), dot(p, axis));
    vec2 tip = vec2(0, radius), notch = inner * vec2(sin(.5 * between), cos(.5 * between));
    float d = segment(folded, tip, notch);
    return (folded.y - radius) * notch.x < folded.x * (notch.y - radius) ? -d : d;
}

// A regular polygon whose corners lie at `radius`, one of them towards +y.
float polygon(vec2 p, vec2 centre, float radius, float sides) {
    return star(p, centre, radius, radius * cos(3.14159265 / sides), sides);
}

// A quadratic Bézier curve. Like a segment, it has no inside.
float curve(vec2 p, vec2 a, vec2 control, vec2 b) {
    vec2 k0 = a - p, k1 = 2. * (control - a), k2 = a - 2. * control + b;
    // The distance is least at a root of this cubic. From each end, Newton's method nears one and never passes it.
    vec4 cubic = vec4(dot(k0, k1), dot(k1, k1) + 2. * dot(k0, k2), 3. * dot(k1, k2), 2. * dot(k2, k2));
    float bend = clamp(-cubic.z / max(3. * cubic.w, 1e-30), 0., 1.);
    vec2 t = vec2(0, 1);
    for (int pass = 0; pass < 7; pass++) {
        vec2 slope = max(cubic.y + t * (2. * cubic.z + t * (3. * cubic.w)), 1e-20);
        t = clamp(t - (cubic.x + t * (cubic.y + t * (cubic.z + t * cubic.w))) / slope, vec2(0, bend), vec2(bend, 1));
    }
    vec2 x = k0.x + t * (k1.x + t * k2.x), y = k0.y + t * (k1.y + t * k2.y), squares = x * x + y * y;
    return sqrt(min(squares.x, squares.y));
}

// The squared distance from the origin to k0 + k1 t + k2 t^2 + k3 t^3 between two times: Newton's method from the chord.
float lasur_piece(vec2 k0, vec2 k1, vec2 k2, vec2 k3, float first, float last) {
    vec2 start = k0 + first * (k1 + first * (k2 + first * k3)), end = k0 + last * (k1 + last * (k2 + last * k3));
    float t = mix(first, last, lasur_along(vec2(0), start, end)), least = min(dot(start, start), dot(end, end));
    for (int pass = 0; pass < 4; pass++) {
        vec2 here = k0 + t * (k1 + t * (k2 + t * k3)), heading = k1 + t * (2. * k2 + t * (3. * k3));
        float pace = dot(heading, heading), rate = pace + dot(here, 2. * k2 + t * (6. * k3));
        least = min(least, dot(here, here));
        t = clamp(t - dot(here, heading) / max(rate, .25 * pace + 1e-30), first, last);
    }
    return least;
}

// A cubic Bézier curve.
float curve(vec2 p, vec2 a, vec2 controlA, vec2 controlB, vec2 b) {
    vec2 k1 = 3. * (controlA - a), k2 = 3. * (a - 2. * controlA + controlB), k3 = b - a + 3. * (controlA - controlB);
    float least = 1e38;
    for (int at = 0; at < 8; at++) least = min(least, lasur_piece(a - p, k1, k2, k3, float(at) / 8., float(at + 1) / 8.));
    return sqrt(least);
}

// The graph of a function whose `value` at `p.x` is given. Inside is where `p.y` is less. It is exact near the graph.
float graph(vec2 p, float value, float slope) { return (p.y - value) * inversesqrt(1. + slope * slope); }
float graph(vec2 p, float value) {
    vec2 run = vec2(dFdx(p.x), dFdy(p.x));
    return graph(p, value, dot(vec2(dFdx(value), dFdy(value)), run) / max(dot(run, run), 1e-30));
}

// What is in either shape.
float unite(float a, float b) { return min(a, b); }

// What is in both.
float intersect(float a, float b) { return max(a, b); }

// What is in `a` and not in `b`.
float subtract(float a, float b) { return max(a, -b); }

// Both shapes, melted together where they are nearer than `reach`.
float smoothUnite(float a, float b, float reach) {
    float overlap = max(reach - abs(a - b), 0.);
    return min(a, b) - overlap * overlap / max(4. * reach, 1e-20);
}
