// `facts[0]` has the width, the height, the slices, and 1 if it repeats.
void main() {
    ivec3 size = ivec3(facts[0]);
    ivec2 at = ivec2(pixel());
    ivec3 voxel = ivec3(at.x, at.y % (size.y + 2) - 1, at.y / (size.y + 2) - 1);
    voxel = facts[0].w > 0. ? (voxel + size) % size : clamp(voxel, ivec3(0), size - 1);
    int columns = textureSize(pictures[0], 0).x / size.x;
    ivec2 tile = ivec2(voxel.z % columns, voxel.z / columns);
    gl_FragColor = decoded(texelFetch(pictures[0], tile * size.xy + voxel.xy, 0));
}
