ivec2 textureSize(samplerCube cube, int level) { return textureSize(lasur_atlas(cube), level).xx; }
vec4 texture(samplerCube cube, vec3 way, float bias) { return lasur_biasedCube(lasur_atlas(cube), way, bias); }
vec4 texture(samplerCube cube, vec3 way) { return texture(cube, way, 0.); }
vec4 textureLod(samplerCube cube, vec3 way, float level) { return lasur_cube(lasur_atlas(cube), way, level); }
vec4 textureGrad(samplerCube cube, vec3 way, vec3 across, vec3 up) {
    return textureLod(cube, way, lasur_cubeLevel(lasur_atlas(cube), way, across, up));
}

vec4 textureCube(samplerCube cube, vec3 way) { return texture(cube, way); }
vec4 textureCube(samplerCube cube, vec3 way, float bias) { return texture(cube, way, bias); }
vec4 textureCubeLod(samplerCube cube, vec3 way, float level) { return textureLod(cube, way, level); }
vec4 textureCubeLodEXT(samplerCube cube, vec3 way, float level) { return textureLod(cube, way, level); }
vec4 textureCubeGradEXT(samplerCube cube, vec3 way, vec3 across, vec3 up) { return textureGrad(cube, way, across, up); }
