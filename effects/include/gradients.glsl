// How far along a gradient a point is, from 0 to 1, and the colour there.

// 0 at `start` and before it, and 1 at `end` and beyond.
float linearGradient(vec2 p, vec2 start, vec2 end) {
    return clamp(dot(p - start, (end - start) / dot(end - start, end - start)), 0., 1.);
}

// 0 at the centre, and 1 at `radius` and beyond.
float radialGradient(vec2 p, vec2 centre, float radius) { return min(distance(p, centre) / radius, 1.); }

// The share of a turn from `angle`, which counts radians from +x towards +y.
float conicGradient(vec2 p, vec2 centre, float angle) {
    return fract((atan(p.y - centre.y, p.x - centre.x) - angle) / 6.2831853);
}
float conicGradient(vec2 p, vec2 centre) { return conicGradient(p, centre, 0.); }

// The colour at `t` among three or four that are evenly spaced. They may be `vec3` or `vec4`.
vec4 ramp(float t, vec4 a, vec4 b, vec4 c) { return mix(mix(a, b, clamp(2. * t, 0., 1.)), c, clamp(2. * t - 1., 0., 1.)); }
vec4 ramp(float t, vec4 a, vec4 b, vec4 c, vec4 d) { return mix(ramp(1.5 * t, a, b, c), d, clamp(3. * t - 2., 0., 1.)); }
vec3 ramp(float t, vec3 a, vec3 b, vec3 c) { return ramp(t, a.rgbb, b.rgbb, c.rgbb).rgb; }
vec3 ramp(float t, vec3 a, vec3 b, vec3 c, vec3 d) { return ramp(t, a.rgbb, b.rgbb, c.rgbb, d.rgbb).rgb; }
