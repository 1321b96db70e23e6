// Round lamps in a flat world, and their soft shadows.
// A shadow is the share of the lamp that `p` sees: 1 in full light. Multiply those of several things.

// The brightness of a lamp: 1 at its centre, and a half at `reach`. Beyond, it falls with the square of the distance.
float light(vec2 p, vec2 lamp, float reach) { return reach * reach / (reach * reach + dot(p - lamp, p - lamp)); }

// The share of the lamp that a wall hides. It is negative from behind, where `b` seems to lie before `a`.
float lasur_hidden(vec2 p, vec2 lamp, float lampRadius, vec2 a, vec2 b) {
    // In these axes `p` is at 0, and the lamp at a depth of 1.
    vec2 ray = lamp - p, ahead = ray / max(dot(ray, ray), 1e-20), across = vec2(ray.y, -ray.x) * inversesqrt(dot(ray, ray) + 1e-20);
    vec2 depth = vec2(dot(a - p, ahead), dot(b - p, ahead)), aside = vec2(dot(a - p, across), dot(b - p, across));
    // Only what lies between the two casts a shadow.
    vec2 kept = clamp(depth, 1e-6, 1.);
    float run = depth.y - depth.x;
    vec2 ends = clamp(vec2(0, 1) + (kept - depth) / (abs(run) < 1e-12 ? 1e-12 : run), 0., 1.);
    vec2 before = smoothstep(-1., 1., mix(aside.xx, aside.yy, ends) / (kept * max(lampRadius, 1e-12)));
    return max(depth.x, depth.y) > 1e-6 && min(depth.x, depth.y) < 1. ? before.y - before.x : 0.;
}

// The shadow of a thin wall from `a` to `b`. A larger lamp makes it softer.
float segmentShadow(vec2 p, vec2 lamp, float lampRadius, vec2 a, vec2 b) {
    return 1. - abs(lasur_hidden(p, lamp, lampRadius, a, b));
}

// The shadow of a disc, which is dark inside.
float discShadow(vec2 p, vec2 lamp, float lampRadius, vec2 centre, float radius) {
    vec2 away = centre - p;
    float tangent = dot(away, away) - radius * radius;
    if (tangent <= 0.) return 0.;
    // It hides what the chord between its two tangents hides.
    away /= dot(away, away);
    vec2 middle = p + away * tangent, aside = vec2(-away.y, away.x) * (radius * sqrt(tangent));
    return segmentShadow(p, lamp, lampRadius, middle - aside, middle + aside);
}

// The shadow of a rectangle of this whole width and height, which is dark inside.
float rectangleShadow(vec2 p, vec2 lamp, float lampRadius, vec2 centre, vec2 size) {
    vec2 faces = step(.5 * size, abs(p - centre)), toCorner = mix(-.5 * size, .5 * size, greaterThan(p, centre));
    // At most two sides face `p`, and they meet at the nearest corner.
    vec2 near = centre + toCorner, far = centre - toCorner;
    float upright = lasur_hidden(p, lamp, lampRadius, near, vec2(near.x, far.y));
    float level = lasur_hidden(p, lamp, lampRadius, near, vec2(far.x, near.y));
    return max(max(faces.x, faces.y) - dot(faces, abs(vec2(upright, level))), 0.);
}
