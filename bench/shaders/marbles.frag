// A ray marcher with shadows and occlusion: long divergent loops around a large function.
float box(vec3 p, vec3 halfSize) {
    vec3 outside = abs(p) - halfSize;
    return length(max(outside, 0.)) + min(max(outside.x, max(outside.y, outside.z)), 0.);
}

float scene(vec3 p) {
    vec3 tile = vec3(mod(p.x + 1.5, 3.) - 1.5, p.y, mod(p.z + 1.5, 3.) - 1.5);
    float marble = length(tile - vec3(0, 1.1 + .2 * sin(iTime), 0)) - .5;
    float plinth = box(tile, vec3(.6, .35, .6)) - .05;
    float ring = length(vec2(length(tile.xz) - .8, tile.y - 1.1)) - .06;
    return min(min(marble, ring), min(plinth, p.y));
}

vec3 normalAt(vec3 p) {
    vec2 nudge = vec2(.002, 0);
    return normalize(vec3(scene(p + nudge.xyy), scene(p + nudge.yxy), scene(p + nudge.yyx)) - scene(p));
}

float sunlight(vec3 p, vec3 sun) {
    float light = 1., travelled = .05;
    for (int i = 0; i < 24; i++) {
        float room = scene(p + travelled * sun);
        light = min(light, 10. * room / travelled);
        travelled += clamp(room, .03, .4);
        if (light < .01 || travelled > 4.) break;
    }
    return max(light, 0.);
}

void mainImage(out vec4 colour, vec2 point) {
    vec3 eye = vec3(5. * cos(.2 * iTime), 2.8, 5. * sin(.2 * iTime));
    vec3 ahead = normalize(vec3(0, .8, 0) - eye), right = normalize(cross(ahead, vec3(0, 1, 0)));
    vec3 ray = mat3(right, cross(right, ahead), ahead) * normalize(vec3(2. * point - iResolution.xy, 2. * iResolution.y));

    float travelled = 0.;
    for (int i = 0; i < 80 && travelled < 30.; i++) {
        float room = scene(eye + travelled * ray);
        if (room < .001 * travelled) break;
        travelled += room;
    }

    vec3 sky = vec3(.65, .75, .9) - .5 * ray.y, light = sky;
    if (travelled < 30.) {
        vec3 p = eye + travelled * ray, normal = normalAt(p), sun = normalize(vec3(.6, .7, .3));
        float open = 0.;
        for (float reach = .1; reach < .45; reach += .1) open += .25 * scene(p + reach * normal) / reach;
        vec3 paint = p.y > .5 ? vec3(.8, .25, .12) : vec3(.55, .52, .48);
        float lit = max(dot(normal, sun), 0.) * sunlight(p, sun);
        light = paint * (lit * vec3(1.3, 1.15, .9) + .4 * open * sky);
        light += lit * pow(max(dot(reflect(ray, normal), sun), 0.), 24.);
        light = mix(sky, light, exp(-.004 * travelled * travelled));
    }
    colour = vec4(pow(light, vec3(1. / 2.2)), 1);
}
