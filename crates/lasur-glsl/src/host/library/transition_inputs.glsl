// The host has fitted both pictures to the output, so a read at the pixel's own position needs no layer.
vec4 getFromColor(vec2 uv) { return texture(from, uv); }
vec4 getToColor(vec2 uv) { return texture(to, uv); }
