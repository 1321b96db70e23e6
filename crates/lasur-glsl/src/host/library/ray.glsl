// The direction of a place, from 0 to 1, on one of a cube map's faces.
vec3 lasur_ray(float face, vec2 place) {
    vec2 point = 2. * place - 1.;
    float way = 1. - 2. * mod(face, 2.);
    vec3 along = face < 2. ? vec3(way, -point.y, -way * point.x) : vec3(point.x, way, way * point.y);
    return normalize(face < 4. ? along : vec3(way * point.x, -point.y, way));
}
