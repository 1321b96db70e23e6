// Waves that bend each other: straight-line code, mostly sines.
void mainImage(out vec4 colour, vec2 point) {
    vec2 p = 4. * (point - .5 * iResolution.xy) / iResolution.y;
    for (float wave = 1.; wave < 6.; wave++) {
        p += .6 / wave * sin(wave * p.yx + iTime + vec2(0, 1.3 * wave));
    }
    vec3 tint = .5 + .5 * cos(length(p) + vec3(0, .8, 1.9));
    colour = vec4(pow(tint, vec3(1.4)), 1);
}
