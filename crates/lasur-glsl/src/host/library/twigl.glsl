const float PI = 3.14159265358979, PI2 = 2. * PI;

vec3 hsv(float hue, float saturation, float value) {
    vec3 pure = clamp(abs(6. * fract(hue + vec3(3, 2, 1) / 3.) - 3.) - 1., 0., 1.);
    return value * mix(vec3(1), pure, saturation);
}

mat2 rotate2D(float angle) {
    vec2 turned = vec2(cos(angle), sin(angle));
    return mat2(turned, -turned.y, turned.x);
}

// Rodrigues' formula.
mat3 rotate3D(float angle, vec3 axis) {
    vec3 unit = normalize(axis), skew = unit * sin(angle);
    float cosine = cos(angle);
    return outerProduct(unit, unit * (1. - cosine))
        + mat3(cosine, skew.z, -skew.y, -skew.z, cosine, skew.x, skew.y, -skew.x, cosine);
}

float fsnoise(vec2 point) { return fract(sin(dot(point, vec2(12.9898, 78.233))) * 43758.5453); }
float fsnoiseDigits(vec2 point) { return fract(sin(dot(point, vec2(.129898, .78233))) * 437.585453); }
