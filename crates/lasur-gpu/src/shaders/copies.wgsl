// Passes that only move the pixels of `sheet0`.

@fragment
fn copy(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return load(sheet0, given.sheets[0], pixel_at(position) - given.sheets[0].origin);
}

// The next mipmap level, which reads this one bilinearly.
@fragment
fn shrink(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let sheet = given.sheets[0];
    let pixel = pixel_at(position);
    // Only what an odd side adds is a fraction, so a long picture loses no precision.
    let further = (vec2f(pixel) + 0.5) * vec2f(sheet.size - 2 * given.size) / vec2f(given.size) + 0.5;
    let first = 2 * pixel + vec2i(floor(further));
    return between(sheet0, sheet, min(first, sheet.size - 1), min(first + 1, sheet.size - 1), fract(further), 0);
}

// The channel `numbers.z` as a plane, with a sample for `numbers.xy` pixels. If `numbers.w` is 1 they have alpha, and a
// transparent one has no say unless all are. The edge repeats where a side was made even.
@fragment
fn split_plane(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let sheet = given.sheets[0];
    let full = bitcast<f32>(given.words[0].x);
    var sum = vec2f();
    for (var corner = 0; corner < 4; corner++) {
        let place = pixel_at(position) * given.numbers.xy + vec2i(corner & 1, corner >> 1u) * (given.numbers.xy - 1);
        let samples = round(load(sheet0, sheet, min(place, sheet.size - 1)) * full);
        sum += vec2f(samples[given.numbers.z], 1.0) * select(1.0, samples.a + 1.0 / 1024.0, given.numbers.w == 1);
    }
    return vec4f(floor(sum.x / sum.y + 0.5) / full);
}
