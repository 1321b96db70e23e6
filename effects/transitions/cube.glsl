// The pictures are two faces of a turning cube, which stands on a shiny floor.

uniform float perspective; // = 0.7
uniform float retreat; // = 0.3
uniform float reflection; // = 0.3

// Where the ray through a point meets the face that is turned by an angle. The cube's side is 1.
vec2 onFace(vec2 point, float angle, float eye, float centre) {
    vec2 normal = vec2(sin(angle), cos(angle)), ray = vec2(point.x, -eye);
    float along = (.5 - centre * normal.y) / min(dot(ray, normal), -1e-4);
    return vec2(dot(vec2(0, centre) + along * ray, vec2(normal.y, -normal.x)), along * point.y) + .5;
}

vec4 face(vec2 point, float angle, bool isFirst) {
    float eye = 1. / max(perspective, .01);
    float centre = eye + .5 + (.21 + retreat * eye) * sin(3.1415927 * smoothstep(0., 1., progress));
    vec2 place = onFace(point, angle, eye, centre), pixel = fwidth(place);
    float sides = clamp(min(place.x, 1. - place.x) / pixel.x + .5, 0., 1.);
    float top = clamp((1. - abs(place.y)) / pixel.y + .5, 0., 1.);
    float mirrored = reflection * pow(max(1. + 3. * place.y, 0.), 2.);
    float seen = sides * top * mix(mirrored, 1., clamp(place.y / pixel.y + .5, 0., 1.));
    if (seen <= 0. || centre * cos(angle) <= .5) return vec4(0);
    place.y = abs(place.y);
    vec4 colour = isFirst ? getFromColor(place) : getToColor(place);
    return vec4(colour.rgb * (.4 + .6 * cos(angle)), colour.a) * seen;
}

vec4 transition(vec2 uv) {
    float angle = 1.5707964 * smoothstep(0., 1., progress);
    return face(uv - .5, -angle, true) + face(uv - .5, 1.5707964 - angle, false);
}
