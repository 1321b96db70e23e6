//! Cube maps and 3D textures.

use super::*;

/// A face's colour, with its column and row from the top left.
fn texel(face: u32, x: u32, y: u32) -> [u8; 4] {
    [40 * face as u8, 60 * x as u8, 60 * y as u8, 255]
}

/// Looks at the centre of each texel of six faces of 4 x 4, side by side, by OpenGL's table.
const UNFOLD: &str = "uniform samplerCube sky; void main() {
    float s = mod(gl_FragCoord.x, 4.) / 2. - 1., t = 1. - gl_FragCoord.y / 2.;
    vec3 rays[] = {vec3(1, -t, -s), vec3(-1, -t, s), vec3(s, 1, t), vec3(s, -1, -t), vec3(s, -t, 1), vec3(-s, -t, -1)};
    gl_FragColor = textureCube(sky, 3. * rays[int(gl_FragCoord.x) / 4]);
}";

fn unfolded() -> Image {
    drawn(24, 4, |x, y| texel(x / 4, x % 4, y))
}

#[test]
fn a_cube_map_is_read_from_every_layout() {
    let layouts: [&[&[u8]]; 6] = [
        &[b"012345"],
        &[b"0", b"1", b"2", b"3", b"4", b"5"],
        &[b"012", b"345"],
        &[b"01", b"23", b"45"],
        &[b".2..", b"1405", b".3.."],
        &[b".2.", b"140", b".3.", b".v."],
    ];
    for cells in layouts {
        let picture = drawn(4 * cells[0].len() as u32, 4 * cells.len() as u32, |x, y| {
            match cells[y as usize / 4][x as usize / 4] {
                b'.' => WHITE,
                b'v' => texel(5, 3 - x % 4, 3 - y % 4),
                face => texel(u32::from(face - b'0'), x % 4, y % 4),
            }
        });
        assert_eq!(render(shader_job(UNFOLD, "24x4").set("sky", picture)), unfolded(), "{cells:?}");
    }
    let error = refusal(shader_job(UNFOLD, "24x4").set("sky", drawn(16, 9, |_, _| RED)));
    assert_eq!(message(&error), "`sky` is a cube map, which `image`, of 16x9, does not hold");
}

#[test]
fn six_files_are_found_by_a_pattern_or_by_their_numbers() {
    let wired =
        UNFOLD.replace("uniform samplerCube sky;", "#iChannel0 \"file://sky_{}.png\"\n").replace("sky,", "iChannel0,");
    let imported = UNFOLD.replace("uniform samplerCube sky;", r#"/*{"IMPORTED": {"sky": {"TYPE": "cube", "PATH": ["b.png", "b_1.png", "b_2.png", "b_3.png", "b_4.png", "b_5.png"]}}}*/"#);
    let project = Project::new(&[("a.frag", UNFOLD), ("wired.frag", &wired), ("a.fs", &imported)]);
    for (face, name) in (0..).zip(["posx", "negx", "posy", "negy", "posz", "negz"]) {
        let file = png(drawn(4, 4, |x, y| texel(face, x, y)));
        project.0.write(&format!("sky_{name}.png"), &file);
        project.0.write(&format!("b_{face}.png").replace("_0", ""), &file);
    }
    let job = |name| project.job(name, "24x4");
    for job in
        [job("a.frag").set("sky", "sky_{}.png"), job("a.frag").set("sky", "b.png"), job("wired.frag"), job("a.fs")]
    {
        assert_eq!(render(job), unfolded());
    }
    // There y runs down, but the cube stays as it is.
    let plain = UNFOLD.replace("1. - gl_FragCoord.y / 2.", "gl_FragCoord.y / 2. - 1.");
    project.0.write("plain.frag", plain);
    assert_eq!(render(project.filtered(unfolded(), "custom(url(plain.frag), sky url(b.png))")), unfolded());
}

#[test]
fn a_panorama_has_the_sky_on_top_and_the_front_in_the_middle() {
    let panorama = drawn(64, 32, |x, y| {
        [if y < 8 { 255 } else { 0 }, if (24..40).contains(&x) { 255 } else { 0 }, if x >= 40 { 255 } else { 0 }, 255]
    });
    let look = |ray| {
        pixel(
            shader_job(&pass("", &format!("texture(iChannel0, vec3({ray}))")), "1x1")
                .set("iChannel0", panorama.clone()),
        )
    };
    assert_eq!(["-.4, 1, 0", "0, 0, 1", "1, 0, 0", "-1, 0, 0"].map(look), [RED, GREEN, BLUE, BLACK]);
}

#[test]
fn no_seam_shows_at_any_level() {
    // Each row crosses an edge, the last at a corner.
    let text = "uniform samplerCube sky; uniform float level; void main() {
        float step = (gl_FragCoord.x - 1.) * 1e-3;
        vec3 rays[] = {vec3(1. + step, .3, 1), vec3(-1, -1. - step, -.6), vec3(.1, 1. + step, -1), vec3(1. + step, -1, 1. - step)};
        gl_FragColor = textureLod(sky, rays[int(gl_FragCoord.y)], level);
    }";
    for level in [0.0, 0.5, 1.0, 2.0, 9.0] {
        let image = render(shader_job(text, "2x4").set("sky", unfolded()).set("sky", "mipmap").set("level", level));
        (0..4).for_each(|y| assert_near(image.pixel(0, y), image.pixel(1, y), 1));
    }
    let sharp = render(shader_job(text, "2x4").set("sky", unfolded()).set("sky", "nearest").set("level", 0));
    assert_eq!(row(&sharp, 3), [texel(4, 3, 1), texel(0, 0, 1)]);
}

#[test]
fn a_cube_that_is_seen_small_takes_a_coarser_level() {
    let checks = drawn(96, 16, |x, y| if (x + y) % 2 == 0 { WHITE } else { BLACK });
    let text = pass("", "texture(iChannel0, vec3((p - .37) / 1.7 - 1., 1))");
    let image = render(shader_job(&text, "6x6").set("iChannel0", checks));
    (0..36).for_each(|at| assert_near(image.pixel(at % 6, at / 6), [128, 128, 128, 255], 1));
}

fn voxel([x, y, z]: [u32; 3]) -> [u8; 4] {
    [60 * x as u8, 60 * y as u8, 60 * z as u8, 255]
}

fn volume(colour: &str) -> Job {
    shader_job(&format!("uniform sampler3D lut; void main() {{ gl_FragColor = vec4({colour}); }}"), "1x1")
}

#[test]
fn a_volume_is_read_from_every_layout() {
    let project = Project::new(&[("", ""); 0]);
    let header = [*b"BIN\n", [4, 0, 0, 0], [4, 0, 0, 0], [4, 0, 0, 0], [3, 0, 0, 0]];
    let texels = (0..64).flat_map(|at| voxel([at % 4, at / 4 % 4, at / 16])[..3].to_vec());
    let file: Vec<_> = header.into_iter().flatten().chain(texels).collect();
    project.0.write("a.bin", &file);
    project.0.write("short.bin", &file[..100]);
    let tiles =
        |columns: u32| drawn(4 * columns, 16 / columns, |x, y| voxel([x % 4, y % 4, y / 4 * columns + x / 4])).into();
    let job = |colour| Job { access: project.1.access.clone(), ..volume(colour) };
    for value in [tiles(1), tiles(2), tiles(4), Value::from("a.bin")] {
        assert_eq!(pixel(job("texelFetch(lut, ivec3(1, 2, 3), 0)").set("lut", value.clone())), voxel([1, 2, 3]));
        assert_eq!(pixel(job("texture(lut, vec3(.25, .5, .75))").set("lut", value.clone())), [30, 90, 150, 255]);
        assert_eq!(pixel(job("vec3(textureSize(lut, 0)) / 255., 1").set("lut", value)), [4, 4, 4, 255]);
    }
    assert_eq!(
        message(&refusal(job("1").set("lut", "short.bin"))),
        "cannot read `short.bin`: it is too short for a 3D texture of 4x4x4"
    );
}

#[test]
fn a_volume_wraps_and_filters_in_all_three_axes() {
    let slices = drawn(4, 16, |x, y| voxel([x, y % 4, y / 4]));
    let cases = [
        ("clamp", 1.0, 180),
        ("repeat", 1.0, 90),
        ("repeat", -0.125, 180),
        ("mirror", 1.375, 120),
        ("nearest", 0.49, 60),
        ("nearest", 1.0, 180),
    ];
    for (keyword, at, level) in cases {
        let job = volume(&format!("texture(lut, vec3({at}))")).set("lut", slices.clone()).set("lut", keyword);
        assert_eq!(pixel(job), [level, level, level, 255], "{keyword} at {at}");
    }
    assert_eq!(pixel(volume("texelFetch(lut, ivec3(0, 4, 0), 0)").set("lut", slices)), CLEAR);
}

#[test]
fn a_channel_with_no_type_is_what_it_is_given() {
    let job = shader_job(&pass("", "textureLod(iChannel0, vec3(.125, .375, .625), 0.).rgb, 1"), "1x1");
    assert_eq!(pixel(job.clone().set("iChannel0", drawn(16, 4, |x, y| voxel([x % 4, y, x / 4])))), voxel([0, 1, 2]));
    assert_eq!(pixel(job.set("iChannel0", unfolded()))[0], 160);
    let error =
        Shader::compile("a.frag", &pass("#iChannel0 bayer", "texture(iChannel0, vec3(1))"), &Default::default())
            .unwrap_err();
    assert_eq!(
        (message(&error), place(&error)),
        ("`iChannel0` is a `sampler2D`, and is read with a `vec2`", ("a.frag", 3))
    );
}
