// `facts[0].x` is 1 for the spectrum. A column that covers several has their mean level, or their widest swing.
void main() {
    ivec2 size = textureSize(pictures[0], 0);
    int column = int(gl_FragCoord.x), columns = int(lasur_OutputSize.x), first = column * size.x / columns;
    int end = max((column + 1) * size.x / columns, first + 1);
    float sum = 0., widest = .5;
    for (int x = first; x < end; x++) {
        float level = texelFetch(pictures[0], ivec2(x, facts[0].x > 0. ? size.y - 1 : 0), 0).r;
        sum += level;
        if (abs(level - .5) > abs(widest - .5)) widest = level;
    }
    gl_FragColor = vec4(vec3(facts[0].x > 0. ? sum / float(end - first) : widest), 1);
}
