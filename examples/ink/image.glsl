// Bands of ink, lit as a wet film.
#iChannel0 buffer-d

float band(vec2 pixel) {
    vec2 start = AT(iChannel0, pixel).xy;
    return 19. * start.y + 6. * start.x;
}

void mainImage(out vec4 colour, vec2 pixel) {
    float here = band(pixel);
    vec2 slope = vec2(band(pixel + vec2(1, 0)), band(pixel + vec2(0, 1))) - here;
    vec3 normal = normalize(vec3(slope * iResolution.y * .012 * cos(3. * here), 1));

    vec3 shares = smoothstep(.1, .9, sin(here + vec3(0, 2.1, 4.2)));
    vec3 ink = mat3(.01, .04, .18, .02, .46, .5, 1., .4, .12) * shares * (.8 + AT(iChannel0, pixel).z);
    float gloss = pow(max(dot(normal, normalize(vec3(-.5, .6, 1.6))), 0.), 40.);
    vec3 lit = (ink + vec3(.01, .015, .04)) * (.4 + .8 * max(dot(normal, vec3(-.5, .6, .6)), 0.)) + .25 * gloss;
    colour = vec4(sqrt(lit * exp(-.7 * dot(PLACE(pixel), PLACE(pixel)))), 1);
}
