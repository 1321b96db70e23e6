// Fits the picture by `cover`. Equal aspect ratios give equal products, so a scale of exactly 1 and no offset.
vec4 lasur_cover(sampler2D picture, vec2 uv) {
    vec2 products = lasur_OutputSize * vec2(textureSize(picture, 0)).yx;
    vec2 scale = min(products / products.yx, 1.);
    return texture(picture, uv * scale + (.5 - .5 * scale));
}

vec4 getFromColor(vec2 uv) { return lasur_cover(from, uv); }
vec4 getToColor(vec2 uv) { return lasur_cover(to, uv); }
