//! The built-in textures.

use super::*;

/// The red channel of a square of a texture, and the texture's width.
fn levels(name: &str, side: u32) -> (Vec<f64>, u32) {
    let text = pass(
        &format!("#iChannel0 {name}"),
        "texelFetch(iChannel0, ivec2(p), 0).r, log2(iChannelResolution[0].x) / 255., 0, 1",
    );
    let image = render(shader_job(&text, &format!("{side}x{side}")));
    ((0..side * side).map(|at| image.pixel(at % side, at / side)[0].into()).collect(), 1 << image.pixel(0, 0)[1])
}

/// The standard deviation of the means of squares of 4 x 4, about the middle level.
fn blotchiness(levels: &[f64]) -> f64 {
    let mean = |square: usize| {
        (0..16).map(|at| levels[square / 16 * 256 + square % 16 * 4 + at / 4 * 64 + at % 4]).sum::<f64>() / 16.0
    };
    ((0..256).map(|square| (mean(square) - 127.5).powi(2)).sum::<f64>() / 256.0).sqrt()
}

#[test]
fn noise_has_the_sites_sizes_and_only_blue_noise_lacks_blotches() {
    let white = 15.0..22.0;
    let cases = [
        ("grey-noise-small", 64, &white),
        ("\"Gray Noise Medium\"", 256, &white),
        ("rgba-noise-small", 64, &white),
        ("rgba-noise-medium", 256, &white),
        ("blue-noise", 1024, &(0.0..9.0)),
    ];
    for (name, side, range) in cases {
        let (levels, width) = levels(name, 64);
        assert!(width == side && range.contains(&blotchiness(&levels)), "{name}: {width}, {}", blotchiness(&levels));
    }
}

#[test]
fn the_bayer_matrix_has_each_level_once() {
    let (mut levels, width) = levels("bayer", 8);
    assert_eq!((width, &levels[..4]), (8, &[0.0, 128.0, 32.0, 160.0][..]));
    levels.sort_by(f64::total_cmp);
    assert!(levels.into_iter().eq((0..64).map(|rank| f64::from(4 * rank))));
}

fn offset_holds(lines: &str, rows: u32) -> String {
    pass(lines, &format!("texture(iChannel0, p / 256.).xz == texture(iChannel0, (p + vec2(37, {rows})) / 256.).yw"))
}

#[test]
fn green_is_red_moved_by_the_offset_that_the_shader_has() {
    let white = drawn(64, 64, |_, _| WHITE);
    for rows in [17, 239] {
        assert_eq!(render(shader_job(&offset_holds("#iChannel0 rgba-noise-medium", rows), "64x64")), white);
        assert_eq!(render(shader_job(&offset_holds("", rows), "64x64").set("iChannel0", "noise")), white);
    }
    let export = |input: &str, flips: bool, rows| {
        let input = format!(r#"{{"channel": 0, {input}, "sampler": {{"vflip": "{flips}"}}}}"#);
        let text = format!(r#"{{"renderpass": [{{"inputs": [{input}], "code": {:?}}}]}}"#, offset_holds("", rows));
        render(shader_job(&text, "64x64"))
    };
    let path = r#""id": 30, "src": "/media/a/f735bee5b64ef98879dc618b016ecf7939a5756040c2cde21ccb15e69a6e1cfb.png""#;
    assert_eq!(export(path, false, 17), white);
    assert_eq!(export(r#""id": "Xsf3zn""#, true, 239), white);
    assert_ne!(export(r#""src": "/presets/tex16.png""#, true, 17), white);
}

#[test]
fn noise_in_three_dimensions_repeats_without_a_step() {
    let colour = "distance(texture(iChannel0, vec3(p / 8., -1e-5)), texture(iChannel0, vec3(p / 8., 1e-5))) < .01,
        iChannelResolution[0].z / 255., texture(iChannel0, vec3(p / 8., .3)).g, 1";
    let [grey, rgba] = ["grey", "rgba"]
        .map(|kind| row(&render(shader_job(&pass(&format!("#iChannel0 {kind}-noise-3d"), colour), "9x9")), 4));
    assert_eq!(grey, [[255, 32, 0, 255]; 9]);
    assert!(rgba.iter().all(|pixel| pixel[..2] == [255, 32]) && rgba[0] != rgba[1]);
}
