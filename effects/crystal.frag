// A turning gem, with the picture and sparkles seeming to lie inside it.
//
// Nothing is in there. Each brightness of the picture is a layer at a depth of its own, which slides under the
// surface as the view slants, and the lightest layer wins.

#pragma mesh gem spin 8s fade
#include <lasur/noise>

uniform float amount;  // = 1 [0, 1] Amount
uniform float depth;   // = .5 [0, 1] Depth of the brightest layer
uniform float sparkle; // = 1 [0, 2] Sparkles
uniform float fire;    // = 1 [0, 2] Flashes and rainbows
uniform vec3 tint;     // = #a36bff Colour of the stone

uniform mat3 normalMatrix;
varying vec3 vNormal, vTangent, vBitangent, vViewPosition, vPosition;

const int LAYERS = 9;
const float CELLS = 6.;

// Three lamps and a glow from above.
vec3 studio(vec3 ray) {
    return mix(tint, vec3(1), .3) * 60. * pow(smoothstep(.88, 1., dot(ray, normalize(vec3(-.55, .75, .4)))), 3.)
        + vec3(.35, .65, 1) * 6. * smoothstep(.8, 1., dot(ray, normalize(vec3(.9, -.35, -.1))))
        + vec3(1, .35, .7) * 3. * smoothstep(.8, 1., dot(ray, normalize(vec3(-.7, -.7, 0))))
        + tint * (.3 + smoothstep(0., 1., ray.y));
}

// The speck in the cell round `at`, as a ray through that point sees it. It flashes into a star as the ray turns.
float speck(vec3 at, vec3 ray, vec3 right, float pixel) {
    vec3 random = hash3(floor(at)), away = fract(at) - .35 - .3 * random;
    vec2 miss = vec2(dot(away, right), dot(away, cross(ray, right)));
    float flash = pow(.5 + .5 * sin(40. * random.x + 14. * dot(ray, random - .5)), 6.);
    float size = .008 + .028 * pow(fract(random.y * 19.), 5.), spread = size * size + pixel * pixel;
    float core = spread / (spread + dot(miss, miss)), arms = spread / (spread + 9. * min(miss.x * miss.x, miss.y * miss.y));
    float reach = max(1. - length(miss) / .35, 0.);
    return size * size / spread * reach * (core * core * (2. + 22. * flash) + 90. * size * flash * arms * reach * reach);
}

// Slabs that each catch the light at an angle of their own, and each colour a little apart.
vec3 slabs(float across, float angle) {
    vec3 phase = 2.4 * floor(across) + angle + vec3(0, .22, .44) * fire;
    return .56 + .44 * mix(sin(phase - 2.4), sin(phase), min(fract(across) / max(fwidth(across), 1e-5), 1.));
}

void main() {
    vec3 eye = normalize(vViewPosition), normal = normalize(vNormal) * (gl_FrontFacing ? 1. : -1.);
    vec3 bent = refract(-eye, normal, 1. / 1.3);
    vec2 slant = vec2(dot(bent, normalize(vTangent)), dot(bent, normalize(vBitangent))) / -dot(bent, normal);
    vec3 ray = bent * normalMatrix, right = normalize(cross(bent, vec3(0, 1, 0))) * normalMatrix;
    float pixel = .6 * CELLS * min(length(dFdx(vPosition)), length(dFdy(vPosition)));

    vec3 picture = vec3(0);
    float specks = 0.;
    for (int layer = 0; layer < LAYERS; layer++) {
        float level = float(layer) / float(LAYERS - 1);
        vec2 uv = vUv + slant * .5 * depth * (.3 + .7 * level);
        vec3 colour = texture(u_texture, abs(mod(uv + 1., 2.) - 1.)).rgb;
        picture = max(picture, colour * (1. - smoothstep(.05, .4, abs(dot(colour, vec3(.3, .55, .15)) - level))));
        vec3 at = vPosition * CELLS + ray * (.3 + .5 * float(layer));
        specks = max(specks, speck(at, ray, right, pixel) * (1. - level * level));
    }

    // The far facets are the shards that three sets of slabs cut out.
    vec3 far = vPosition + .9 * ray;
    vec3 caught = slabs(dot(far, vec3(3.1, 1.3, .5)), 6. * bent.x + 4. * ray.z)
        * slabs(dot(far, vec3(-1.9, 1.5, 2.5)), 7. * bent.y + 4. * ray.x)
        * slabs(dot(far, vec3(-1.1, 1.3, -3)), 5. * (bent.x - bent.y));

    vec3 stone = tint * tint, inside = picture * picture * mix(stone, vec3(1), .4) * .8 + .05 * stone;
    inside = inside * mix(vec3(1.6), .25 + 8. * caught, min(fire, 1.)) + fire * caught * (.6 * stone + 4.5 * caught * caught * mix(stone, vec3(1), .3));
    float fresnel = .025 + pow(1. - max(dot(eye, normal), 0.), 5.);
    vec3 light = max(inside, sparkle * specks * mix(tint, vec3(1), .7)) + fresnel * studio(reflect(-eye, normal));
    gl_FragColor = vec4(sqrt(1. - exp(-1.2 * light)), 1.);
}
