// The middle of the picture is +z, as that of a cross is.
void main() {
    vec2 place = pixel() / lasur_OutputSize.x;
    vec3 ray = lasur_ray(floor(place.y), fract(place));
    vec2 angles = vec2(atan(ray.x, ray.z) / 2., atan(flipped ? ray.y : -ray.y, length(ray.xz)));
    gl_FragColor = decoded(texture(pictures[0], .5 + angles / radians(180.)));
}
