// A volume has one level.
ivec3 textureSize(sampler3D volume, int level) { return max(lasur_volumeSize(lasur_atlas(volume)) >> level, 1); }
vec4 texelFetch(sampler3D volume, ivec3 place, int level) { return lasur_voxel(lasur_atlas(volume), place); }
vec4 texelFetchOffset(sampler3D volume, ivec3 place, int level, ivec3 by) { return texelFetch(volume, place + by, 0); }

vec4 texture(sampler3D volume, vec3 point) { return lasur_volume(lasur_atlas(volume), point); }
vec4 texture(sampler3D volume, vec3 point, float bias) { return texture(volume, point); }
vec4 texture3D(sampler3D volume, vec3 point) { return texture(volume, point); }
vec4 texture3D(sampler3D volume, vec3 point, float bias) { return texture(volume, point); }
vec4 texture3DLod(sampler3D volume, vec3 point, float level) { return texture(volume, point); }
vec4 textureLod(sampler3D volume, vec3 point, float level) { return texture(volume, point); }
vec4 textureGrad(sampler3D volume, vec3 point, vec3 across, vec3 up) { return texture(volume, point); }
vec4 textureProj(sampler3D volume, vec4 point) { return texture(volume, point.xyz / point.w); }
vec4 textureProjLod(sampler3D volume, vec4 point, float level) { return textureProj(volume, point); }

vec4 textureOffset(sampler3D volume, vec3 point, ivec3 by) {
    return texture(volume, point + vec3(by) / vec3(textureSize(volume, 0)));
}
vec4 textureLodOffset(sampler3D volume, vec3 point, float level, ivec3 by) { return textureOffset(volume, point, by); }
