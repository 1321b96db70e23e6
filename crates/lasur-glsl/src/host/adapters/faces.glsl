// Each of `facts` has a face's column and row in its picture, 1 if it is turned half round, and its side.
vec4 read(sampler2D picture, vec4 cell, vec2 place) {
    vec2 inside = clamp(mix(place, 1. - place, cell.z) * cell.w, .5, cell.w - .5);
    return texture(picture, (cell.xy * cell.w + inside) / vec2(textureSize(picture, 0)));
}

void main() {
    vec2 place = pixel() / lasur_OutputSize.x;
    int face = int(place.y);
    place.y = flipped ? 1. - fract(place.y) : fract(place.y);
    if (flipped && face / 2 == 1) face ^= 1;
#ifdef SIX_PICTURES
#define FACE(n) if (face == n) gl_FragColor = decoded(read(pictures[n], facts[n], place));
    FACE(0) FACE(1) FACE(2) FACE(3) FACE(4) FACE(5)
#else
    gl_FragColor = decoded(read(pictures[0], facts[face], place));
#endif
}
