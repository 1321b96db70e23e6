// A photo lining a tube: mipmapped reads in every direction.
void mainImage(out vec4 colour, vec2 point) {
    vec2 p = (2. * point - iResolution.xy) / iResolution.y + .2 * sin(iTime * vec2(.7, .9));
    float radius = length(p);
    vec2 uv = vec2(abs(atan(p.y, p.x)) / 3.14159, .3 / radius + .2 * iTime);
    colour = texture(iChannel0, uv) * smoothstep(0., .7, radius);
}
