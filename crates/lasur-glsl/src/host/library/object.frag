varying vec3 vNormal, vViewPosition;
varying vec4 vColor;

// A soft light over the viewer's left shoulder, and a faint sheen.
void main() {
    const vec3 LIGHT = normalize(vec3(-.45, .65, .75));
    vec3 eye = normalize(vViewPosition), normal = normalize(gl_FrontFacing ? vNormal : -vNormal);
    float sheen = .12 * pow(max(dot(normal, normalize(LIGHT + eye)), 0.), 40.);
    vec4 paint = texture2D(lasur_Element, lasur_Uv) * vec4(vColor.rgb, 1.) * vColor.a;
    float lit = .66 + .38 * dot(normal, LIGHT);
    gl_FragColor = vec4(mix(paint.rgb * min(lit, 1.), vec3(paint.a), sheen), paint.a);
}
