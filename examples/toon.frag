// Paints an object in stripes, and lights it in flat bands, as a cartoon does.

uniform vec3 paint;  // = #e8503a Colour
uniform vec3 stripe; // = #ffd98a Colour of the stripes

varying vec3 vNormal, vViewPosition, vPosition;

// A step that is one pixel wide.
float above(float edge, float value) {
    return clamp((value - edge) / max(fwidth(value), 1e-5) + .5, 0., 1.);
}

void main() {
    vec3 normal = normalize(vNormal), eye = normalize(vViewPosition), light = normalize(vec3(-.6, .6, .55));
    vec3 colour = mix(paint, stripe, above(.3, cos(24. * vPosition.y - .2)));
    float lit = dot(normal, light);
    colour *= mix(vec3(.42, .36, .58), vec3(1), .55 * above(-.05, lit) + .45 * above(.45, lit));
    colour = mix(colour, vec3(1), .7 * above(.975, dot(normal, normalize(light + eye))));
    gl_FragColor = vec4(colour, 1.);
}
