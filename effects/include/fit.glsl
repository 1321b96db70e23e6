// Coordinates: centring, turning, and fitting a picture into a frame.

// A position in pixels, as a point that is 0 in the middle and runs from -1 to 1 along the shorter side.
vec2 centred(vec2 pixel, vec2 size) { return (2. * pixel - size) / min(size.x, size.y); }

// The matrix that turns +x towards +y by `angle` radians.
mat2 rotation(float angle) {
    float cosine = cos(angle), sine = sin(angle);
    return mat2(cosine, sine, -sine, cosine);
}

// `p` turned so, round the origin or round `centre`.
vec2 rotate(vec2 p, float angle) { return rotation(angle) * p; }
vec2 rotate(vec2 p, vec2 centre, float angle) { return centre + rotation(angle) * (p - centre); }

// 1 where `uv` is from 0 to 1 on both axes, and 0 elsewhere.
float inside(vec2 uv) { return step(0., uv.x) * step(uv.x, 1.) * (step(0., uv.y) * step(uv.y, 1.)); }

// Where `uv` of a frame lies in a picture that fills it, as with `object-fit: cover`. Both sizes are in any units.
vec2 cover(vec2 uv, vec2 frame, vec2 picture) {
    vec2 scale = frame / picture;
    return .5 + (uv - .5) * (scale / max(scale.x, scale.y));
}

// The same for `object-fit: contain`. In the bars, the result is not `inside`.
vec2 contain(vec2 uv, vec2 frame, vec2 picture) {
    vec2 scale = frame / picture;
    return .5 + (uv - .5) * (scale / min(scale.x, scale.y));
}

// The colour of a picture that covers the frame, or is contained in it between transparent bars.
vec4 cover(sampler2D picture, vec2 uv, vec2 frame) {
    return texture(picture, cover(uv, frame, vec2(textureSize(picture, 0))));
}
vec4 contain(sampler2D picture, vec2 uv, vec2 frame) {
    uv = contain(uv, frame, vec2(textureSize(picture, 0)));
    return texture(picture, uv) * inside(uv);
}

// The colour of a picture that is drawn in its own shape, this high, round `centre`. It is transparent elsewhere.
vec4 stamp(sampler2D picture, vec2 p, vec2 centre, float height) {
    vec2 size = vec2(textureSize(picture, 0)), uv = .5 + (p - centre) / (size * (height / size.y));
    return texture(picture, uv) * inside(uv);
}
