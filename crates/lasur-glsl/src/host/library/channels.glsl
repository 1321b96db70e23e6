// Code from Shadertoy does not declare its channels. One that is read in three dimensions is whatever it is given.
vec4 texture(sampler2D channel, vec3 point, float bias) {
    return lasur_facts(channel).x > 0. ? lasur_volume(channel, point) : lasur_biasedCube(channel, point, bias);
}

vec4 textureLod(sampler2D channel, vec3 point, float level) {
    return lasur_facts(channel).x > 0. ? lasur_volume(channel, point) : lasur_cube(channel, point, level);
}

vec4 texture(sampler2D channel, vec3 point) { return texture(channel, point, 0.); }
vec4 textureCube(sampler2D channel, vec3 way) { return texture(channel, way); }
vec4 textureCube(sampler2D channel, vec3 way, float bias) { return texture(channel, way, bias); }
vec4 texelFetch(sampler2D channel, ivec3 place, int level) { return lasur_voxel(channel, place); }
