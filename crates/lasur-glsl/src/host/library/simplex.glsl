// Simplex noise, hashed and with gradients as in McEwan, Sheets, Gustavson and Richardson's method, which twigl uses.
// Each function skews the point to a lattice cell, ranks its coordinates to find the simplex, and sums the corners.

float lasur_wrap(float n) { return n - 289. * floor(n / 289.); }
float lasur_shuffle(float n) { return lasur_wrap((34. * n + 1.) * n); }
float lasur_hash(vec2 cell) { return lasur_shuffle(lasur_shuffle(lasur_wrap(cell.y)) + lasur_wrap(cell.x)); }
float lasur_hash(vec3 cell) { return lasur_shuffle(lasur_hash(cell.yz) + lasur_wrap(cell.x)); }
float lasur_hash(vec4 cell) { return lasur_shuffle(lasur_hash(cell.yzw) + lasur_wrap(cell.x)); }

// One corner's share. The last factor nearly normalises the gradient.
float lasur_share(float reach, float distanceSquared, float slope, float gradientSquared) {
    return pow(max(reach - distanceSquared, 0.), 4.) * slope * (1.79284291 - .85373472 * gradientSquared);
}

float lasur_corner(vec2 cell, vec2 inside, vec2 corner) {
    vec2 away = inside - corner + .21132487 * (corner.x + corner.y);
    float around = 2. * fract(lasur_hash(cell + corner) / 41.) - 1.;
    vec2 gradient = vec2(around - floor(around + .5), abs(around) - .5);
    return lasur_share(.5, dot(away, away), dot(gradient, away), dot(gradient, gradient));
}

float lasur_corner(vec3 cell, vec3 inside, vec3 corner) {
    vec3 away = inside - corner + dot(corner, vec3(1. / 6.));
    float hash = lasur_hash(cell + corner);
    vec2 flattened = (2. * mod(vec2(floor(hash / 7.), hash), 7.) + .5) / 7. - 1.;
    float height = 1. - abs(flattened.x) - abs(flattened.y);
    vec3 gradient = vec3(flattened - step(height, 0.) * sign(flattened), height);
    return lasur_share(.6, dot(away, away), dot(gradient, away), dot(gradient, gradient));
}

float lasur_corner(vec4 cell, vec4 inside, vec4 corner) {
    vec4 away = inside - corner + dot(corner, vec4(.1381966));
    vec3 flattened = mod(floor(lasur_hash(cell + corner) / vec3(42, 7, 1)), 7.) / 7. - 1.;
    float height = 1.5 + dot(flattened, vec3(1));
    vec4 gradient = vec4(flattened + float(height < 0.), height);
    return lasur_share(.6, dot(away, away), dot(gradient, away), dot(gradient, gradient));
}

float snoise2D(vec2 point) {
    vec2 cell = floor(point + dot(point, vec2(.3660254)));
    vec2 inside = point - cell + dot(cell, vec2(.21132487));
    float across = float(inside.x > inside.y);
    return 130. * (lasur_corner(cell, inside, vec2(0))
        + lasur_corner(cell, inside, vec2(across, 1. - across))
        + lasur_corner(cell, inside, vec2(1)));
}

float snoise3D(vec3 point) {
    vec3 cell = floor(point + dot(point, vec3(1. / 3.)));
    vec3 inside = point - cell + dot(cell, vec3(1. / 6.));
    vec3 wins = step(inside.yzz, inside.xxy);
    vec3 rank = vec3(wins.x + wins.y, 1. - wins.x + wins.z, 2. - wins.y - wins.z);
    return 42. * (lasur_corner(cell, inside, vec3(0))
        + lasur_corner(cell, inside, step(2., rank))
        + lasur_corner(cell, inside, step(1., rank))
        + lasur_corner(cell, inside, vec3(1)));
}

float snoise4D(vec4 point) {
    vec4 cell = floor(point + dot(point, vec4(.30901699)));
    vec4 inside = point - cell + dot(cell, vec4(.1381966));
    vec3 first = step(inside.yzw, inside.xxx), rest = step(inside.zww, inside.yyz);
    vec4 rank = vec4(dot(first, vec3(1)), 1. - first) + vec4(0, rest.x + rest.y, 1. - rest.x + rest.z, 2. - rest.y - rest.z);
    return 49. * (lasur_corner(cell, inside, vec4(0))
        + lasur_corner(cell, inside, step(3., rank))
        + lasur_corner(cell, inside, step(2., rank))
        + lasur_corner(cell, inside, step(1., rank))
        + lasur_corner(cell, inside, vec4(1)));
}
