// The constants and small helpers that three.js's `<common>` has, under its names.

const float PI = 3.14159265359, PI2 = 2. * PI, PI_HALF = PI / 2.;
const float RECIPROCAL_PI = 1. / PI, RECIPROCAL_PI2 = 1. / PI2, EPSILON = 1e-6;

float saturate(float x) { return clamp(x, 0., 1.); }
vec2 saturate(vec2 x) { return clamp(x, 0., 1.); }
vec3 saturate(vec3 x) { return clamp(x, 0., 1.); }
vec4 saturate(vec4 x) { return clamp(x, 0., 1.); }
float whiteComplement(float x) { return 1. - clamp(x, 0., 1.); }
vec3 whiteComplement(vec3 x) { return 1. - clamp(x, 0., 1.); }

float pow2(float x) { return x * x; }
vec3 pow2(vec3 x) { return x * x; }
float pow3(float x) { return x * x * x; }
float pow4(float x) { return (x * x) * (x * x); }
float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }
float average(vec3 v) { return (v.x + v.y + v.z) / 3.; }
float luminance(vec3 light) { return dot(light, vec3(.2126, .7152, .0722)); }
float precisionSafeLength(vec3 v) { return length(v); }

// From 0 to 1, and unrelated for any two places.
float rand(vec2 place) {
    uvec2 bits = floatBitsToUint(place);
    uint mixed = bits.x * 0x9e3779b1u;
    mixed = (mixed ^ (mixed >> 15) ^ bits.y) * 0x85ebca77u;
    mixed = (mixed ^ (mixed >> 13)) * 0xc2b2ae3du;
    return float((mixed ^ (mixed >> 16)) >> 8) / 16777216.;
}

vec3 transformDirection(vec3 direction, mat4 by) { return normalize(mat3(by) * direction); }
vec3 inverseTransformDirection(vec3 direction, mat4 by) { return normalize(direction * mat3(by)); }
mat3 transposeMat3(mat3 matrix) { return transpose(matrix); }
bool isPerspectiveMatrix(mat4 projection) { return projection[2].w == -1.; }
vec2 equirectUv(vec3 direction) {
    return .5 + vec2(atan(direction.z, direction.x) / PI2, asin(clamp(direction.y, -1., 1.)) / PI);
}
