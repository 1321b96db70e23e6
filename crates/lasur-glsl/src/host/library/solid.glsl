// Cube maps and volumes are read from 2D atlases, which `adapters/` lays out.
// `lasur_facts` gives a volume's slices, a cube's last level, the wrap mode from 0 to 2, and 1 for a linear filter.

// A cube's atlas has the faces +x, -x, +y, -y, +z and -z one after another, and a power of two for a side.
vec4 lasur_face(sampler2D atlas, vec3 point, vec3 axis, float level, float side) {
    float way = dot(point, axis) < 0. ? -1. : 1.;
    vec2 place = vec2(dot(axis, vec3(-way * point.z, point.x, way * point.x)), axis.y > 0. ? way * point.z : -point.y);
    place = .5 + .5 * clamp(place, 1. / side - 1., 1. - 1. / side);
    return textureLod(atlas, vec2(place.x, (dot(axis, vec3(0, 2, 4)) + .5 - .5 * way + place.y) / 6.), level);
}

vec3 lasur_majorAxis(vec3 direction) {
    vec3 size = abs(direction);
    return size.z >= max(size.x, size.y) ? vec3(0, 0, 1) : size.y >= size.x ? vec3(0, 1, 0) : vec3(1, 0, 0);
}

// Within half a texel of an edge, the face beyond it has a share. At a corner, three faces have a third each.
vec4 lasur_cube(sampler2D atlas, vec3 direction, float level) {
    vec4 facts = lasur_facts(atlas), colour = vec4(0);
    vec3 major = lasur_majorAxis(direction), point = direction / dot(abs(direction), major);
    vec2 minor = vec2(dot(abs(point), major.yzx), dot(abs(point), major.zxy));
    level = clamp(level, 0., facts.y);
    vec2 shares = vec2(1. - fract(level), fract(level));
    for (level = floor(level); shares.x > 0.; level++) {
        float side = float(textureSize(atlas, int(level)).x);
        vec2 beyond = facts.w / 256. * floor(max((minor - 1.) * side * 128. + 128.5, 0.));
        beyond *= 1. - beyond.yx / 1.5;
        vec3 axis = major;
        for (vec3 weights = shares.x * vec3(1. - beyond.x - beyond.y, beyond); weights != vec3(0); axis = axis.yzx) {
            if (weights.x > 0.) colour += weights.x * lasur_face(atlas, point, axis, level, side);
            weights = vec3(weights.yz, 0);
        }
        shares = vec2(shares.y, 0);
    }
    return colour;
}

float lasur_cubeLevel(sampler2D atlas, vec3 direction, vec3 across, vec3 up) {
    vec3 axis = lasur_majorAxis(direction), point = direction / dot(direction, axis);
    across -= point * dot(across, axis);
    up -= point * dot(up, axis);
    float scale = .5 * float(textureSize(atlas, 0).x) / dot(direction, axis);
    return .5 * log2(max(dot(across, across), dot(up, up)) * scale * scale);
}

vec4 lasur_biasedCube(sampler2D atlas, vec3 direction, float bias) {
    return lasur_cube(atlas, direction, lasur_cubeLevel(atlas, direction, dFdx(direction), dFdy(direction)) + bias);
}

// A volume's atlas has the slices one after another. They, and each one's rows, have a border that holds the wrap mode.
ivec3 lasur_volumeSize(sampler2D atlas) {
    vec2 size = vec2(textureSize(atlas, 0));
    float slices = lasur_facts(atlas).x;
    return ivec3(size.x, round(size.y / (slices + 2.)) - 2., slices);
}

vec4 lasur_volume(sampler2D atlas, vec3 point) {
    vec4 facts = lasur_facts(atlas);
    vec2 size = vec2(lasur_volumeSize(atlas).yz), inside = clamp(point.yz, 0., 1.);
    if (facts.z > 0.) inside = facts.z == 1. ? fract(point.yz) : 1. - abs(2. * fract(.5 * point.yz) - 1.);
    float slice = inside.y * size.y + .5, share = facts.w > 0. ? fract(slice) : step(.5, fract(slice));
    vec2 rows = (floor(slice) + vec2(0, 1)) * (size.x + 2.) + 1. + inside.x * size.x;
    rows /= float(textureSize(atlas, 0).y);
    return mix(textureLod(atlas, vec2(point.x, rows.x), 0.), textureLod(atlas, vec2(point.x, rows.y), 0.), share);
}

vec4 lasur_voxel(sampler2D atlas, ivec3 place) {
    ivec3 size = lasur_volumeSize(atlas);
    vec4 colour = texelFetch(atlas, ivec2(place.x, (place.z + 1) * (size.y + 2) + place.y + 1), 0);
    return all(lessThan(uvec3(place), uvec3(size))) ? colour : vec4(0);
}
