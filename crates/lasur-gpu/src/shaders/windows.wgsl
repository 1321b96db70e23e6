// Windows along one axis, at a cost for each pixel that does not depend on their width.
//
// `numbers` are the axis, how far a window reaches to each side, and the stretch of a line that one thread writes.

// A thread's share, in the pass: its line, and the positions from `start` up to `end` along it.
struct Stretch {
    line: i32,
    start: i32,
    end: i32,
}

fn along(pair: vec2i) -> i32 {
    return select(pair.y, pair.x, given.numbers.x == 0);
}

fn place_of(line: i32, position: i32) -> vec2i {
    return select(vec2i(line, position), vec2i(position, line), given.numbers.x == 0);
}

fn stretch_of(thread: vec3u) -> Stretch {
    let sheet = given.sheets[2];
    let index = vec2i(thread.xy) + given.corner;
    let start = along(sheet.origin) + index.y * given.numbers.z;
    let end = min(start + given.numbers.z, along(sheet.origin + sheet.size));
    return Stretch(along(sheet.origin.yx) + index.x, start, select(start, end, index.x < given.size.x));
}

fn read(line: i32, position: i32) -> vec4f {
    return load(sheet0, given.sheets[0], place_of(line, position) - given.sheets[0].origin);
}

fn put(line: i32, position: i32, colour: vec4f) {
    let at = locate(given.sheets[2], place_of(line, position) - given.sheets[2].origin);
    textureStore(written, at.xy, at.z, colour);
}

// Sums of 64 bits.
struct Wide {
    low: vec4u,
    high: vec4i,
}

fn plus(a: Wide, b: Wide) -> Wide {
    let low = a.low + b.low;
    return Wide(low, a.high + b.high + vec4i(low < a.low));
}

// A pixel in whole 65535ths. `words[0].z` says that the edges repeat, and `words[0].w` that only alpha counts.
fn level_at(line: i32, position: i32) -> vec4i {
    let sheet = given.sheets[0];
    let place = place_of(line, position) - sheet.origin;
    let colour = load(sheet0, sheet, select(place, clamp(place, vec2i(0), sheet.size - 1), given.words[0].z == 1u));
    return vec4i(round(colour * 65535.0)) * select(vec4i(1), vec4i(0, 0, 0, 1), given.words[0].w == 1u);
}

// Three boxes in a row, of the widths in `words[0].xy`, are three running sums of one difference of six pixels.
@compute @workgroup_size(64)
fn blur(@builtin(global_invocation_id) thread: vec3u) {
    let own = stretch_of(thread);
    if own.start == own.end {
        return;
    }
    let reach = given.numbers.y;
    let width = i32(given.words[0].x);
    let last_width = i32(given.words[0].y);
    // The sums are of what each pixel has more than those before the source, so they can start at zero there.
    let base = level_at(own.line, along(given.sheets[0].origin) - 1);
    let first = max(own.start - reach, along(given.sheets[0].origin));
    var sums: array<Wide, 3>;
    for (var newest = min(first, own.start + reach); newest < own.end + reach; newest++) {
        let difference = bend(own.line, newest, width, first, base) - bend(own.line, newest - last_width, width, first, base);
        sums[0] = plus(sums[0], Wide(vec4u(difference), difference >> vec4u(31u)));
        sums[1] = plus(sums[1], sums[0]);
        sums[2] = plus(sums[2], sums[1]);
        if newest - reach >= own.start {
            let sum = vec4f(vec4i(sums[2].low)) + vec4f(sums[2].high + vec4i(sums[2].low >> vec4u(31u))) * 4294967296.0;
            put(own.line, newest - reach, (vec4f(base) + sum / (f32(width) * f32(width) * f32(last_width))) / 65535.0);
        }
    }
}

fn excess(line: i32, position: i32, first: i32, base: vec4i) -> vec4i {
    return select(vec4i(), level_at(line, position) - base, position >= first);
}

fn bend(line: i32, position: i32, width: i32, first: i32, base: vec4i) -> vec4i {
    let middle = excess(line, position - width, first, base);
    return excess(line, position, first, base) - 2 * middle + excess(line, position - 2 * width, first, base);
}

// The least if `words[0].x` is 1, and else the greatest.
fn extreme(a: vec4f, b: vec4f) -> vec4f {
    return select(max(a, b), min(a, b), given.words[0].x == 1u);
}

// A stretch is as long as a window, so all of its windows hold one pivot. This gives each its part up to the pivot.
@compute @workgroup_size(64)
fn extremes_backwards(@builtin(global_invocation_id) thread: vec3u) {
    let own = stretch_of(thread);
    let reach = given.numbers.y;
    let source = vec2i(along(given.sheets[0].origin), along(given.sheets[0].origin + given.sheets[0].size));
    // Beyond the source, one transparent pixel stands for all.
    var found = read(own.line, own.start + reach);
    for (var position = min(own.start + reach, source.y); position >= max(own.end - reach, source.x); position--) {
        found = extreme(found, read(own.line, position));
    }
    for (var position = own.end - 1; position >= own.start; position--) {
        found = extreme(found, read(own.line, position - reach));
        put(own.line, position, found);
    }
}

// Adds the part after the pivot to what `sheet1` has.
@compute @workgroup_size(64)
fn extremes_forwards(@builtin(global_invocation_id) thread: vec3u) {
    let own = stretch_of(thread);
    var found = vec4f(f32(given.words[0].x));
    for (var position = own.start; position < own.end; position++) {
        found = extreme(found, read(own.line, position + given.numbers.y));
        let before = load(sheet1, given.sheets[1], place_of(own.line, position) - given.sheets[1].origin);
        put(own.line, position, extreme(found, before));
    }
}
