// The picture as a sheet in space, for a mesh in `custom()`. Its longer side is 1, y runs down, and z towards the eye.

// The width and height of a sheet of this many pixels.
vec2 sheetSize(vec2 pixels) { return pixels / max(pixels.x, pixels.y); }

// The `gl_Position` of a point, in perspective. The middle of the sheet at rest is the origin.
vec4 sheetPosition(vec3 point, vec2 size) { return vec4(2. * point.xy / size, -.1 * point.z, 1. - .5 * point.z); }

vec2 lasur_lamp(vec3 normal) {
    const vec3 lamp = vec3(-.44, -.48, .759), halfway = vec3(-.28, -.3, .912);
    float sheen = pow(max(dot(normal, halfway), 0.), 24.) - pow(halfway.z, 24.);
    return vec2(.62 * max(dot(normal, lamp) - lamp.z, -.9), max(sheen, 0.));
}

// What a lamp at the top left adds to a surface: its light and sheen on the front, and on the back. It is 0 at rest.
vec4 sheetLight(vec3 normal) { return vec4(lasur_lamp(normalize(normal)), lasur_lamp(-normalize(normal))); }

// A premultiplied colour in that light. The back has the colour `back`, through whose alpha the picture shows.
vec4 sheetColour(vec4 colour, vec4 light, bool isFront, vec4 back, float gloss) {
    vec2 own = isFront ? light.xy : light.zw;
    vec3 paint = mix(colour.rgb, back.rgb * colour.a, isFront ? 0. : back.a);
    return vec4(mix(min(paint + own.x * paint, colour.a), vec3(colour.a), gloss * own.y), colour.a);
}
