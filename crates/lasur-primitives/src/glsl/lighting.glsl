// LIGHT is one of these kinds. IS_SPECULAR chooses the reflection. Lengths are in pixels.
const int DISTANT = 0, POINT = 1, SPOT = 2;

// The surface's height where alpha is 1, and the exponent of a specular reflection.
uniform float height, shininess;
// The light's colour, times the reflection's constant.
uniform vec3 colour;
// Where the light is, or the direction to a distant one.
uniform vec3 light;
// A spot light's direction, its exponent, and the cosine at the edge of its cone.
uniform vec3 axis;
uniform float focus, cutoff;

float alpha(int across, int down) { return nearby(across, down).a; }

void main() {
    float rising = alpha(1, -1) - alpha(-1, 1), falling = alpha(1, 1) - alpha(-1, -1);
    vec2 slope = vec2(falling + rising, falling - rising);
    slope += 2. * vec2(alpha(1, 0) - alpha(-1, 0), alpha(0, 1) - alpha(0, -1));
    vec3 normal = vec3(slope * (-.25 * height), 1);

    vec3 toLight = LIGHT == DISTANT ? light : normalize(light - vec3(gl_FragCoord.xy, height * alpha(0, 0)));
    float strength = 1.;
    if (LIGHT == SPOT) {
        float cosine = -dot(toLight, axis);
        // The cone's edge is soft.
        strength = pow(cosine, focus) * clamp((cosine - cutoff) * (1. / .016), 0., 1.);
    }
    vec3 halfway = toLight + vec3(0, 0, 1);
    if (IS_SPECULAR == 1) {
        float cosine = dot(normal, halfway) * inversesqrt(dot(normal, normal) * dot(halfway, halfway));
        vec3 lit = colour * (strength * pow(max(cosine, 0.), shininess));
        result = vec4(lit, max(lit.r, max(lit.g, lit.b)));
    } else {
        result = vec4(colour * (strength * dot(normal, toLight) * inversesqrt(dot(normal, normal))), 1);
    }
}
