// The mean of each pixel's samples, whose first pixel lies at `numbers.xy`.

@fragment
fn resolve(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = pixel_at(position) - given.numbers.xy;
    let pair = textureLoad(samples, place, 0) + textureLoad(samples, place, 1);
    return (pair + textureLoad(samples, place, 2) + textureLoad(samples, place, 3)) / 4.0;
}
