use super::*;
use crate::references::*;

fn pixels(image: &Image) -> impl Iterator<Item = [u8; 4]> {
    (0..image.size().height()).flat_map(move |y| row(image, y))
}

#[test]
fn a_picture_is_wrapped_round_each_built_in_object() {
    for name in Mesh::names() {
        let job = Job { mesh: Some(built_in(name)), ..Job::new(photo("80x60")) };
        assert_eq!(warnings(job.clone()), [""; 0]);
        assert_matches_reference(&format!("objects/{name}"), &render(job));
    }
    let cube = render(on(built_in("cube"), Job::new(flag())));
    assert!(cube.pixel(32, 16)[0] > 200 && cube.pixel(32, 48)[2] > 200);
}

#[test]
fn the_example_matches_its_reference() {
    let options = LoadOptions { access: Access::local(), ..Default::default() };
    let source = ok(Source::open(in_repository("examples/toon.frag"), &options));
    let mesh = Some(ok(Mesh::find(in_repository("examples/top.obj"), &options)));
    let job = Job { mesh, size: ok("80x80".parse()), ..Job::new(source) }.set("lean", 20);
    assert_matches_reference("objects/toon", &render(job));
}

#[test]
fn a_closed_object_has_a_soft_outline_and_no_seams() {
    for name in ["cube", "sphere", "gem", "torus"] {
        let job =
            Job { orbit: ok("37,-24".parse()), size: ok("200x150".parse()), ..on(built_in(name), showing(FACING)) };
        let picture = render(job);
        assert!(pixels(&picture).all(|pixel| pixel == CLEAR || pixel[..3] == GREEN[..3]), "{name}");
        assert!([64, 128, 191].iter().all(|&alpha| pixels(&picture).filter(|pixel| pixel[3] == alpha).count() > 20));
        for line in (0..150).map(|y| row(&picture, y)).filter(|_| name != "torus") {
            let solid = line.chunk_by(|one, next| (one[3] == 255) == (next[3] == 255)).filter(|run| run[0][3] == 255);
            assert!(solid.count() <= 1, "{name}");
        }
    }
}

#[test]
fn a_sphere_is_round_at_any_size() {
    for size in ["300x100", "100x300"] {
        let picture = render(Job { size: ok(size.parse()), ..on(built_in("sphere"), showing(FACING)) });
        let radius = 50.0 / 15.0_f64.to_radians().tan() / 15.0_f64.sqrt();
        assert_eq!(picture.size().to_string(), size);
        assert!((area(&picture) / (std::f64::consts::PI * radius * radius) - 1.0).abs() < 0.003);
    }
}

#[test]
fn the_camera_orbits_and_the_object_spins() {
    let middle = |orbit: &str, colour: &str| {
        render(Job { orbit: ok(orbit.parse()), ..on(built_in("cube"), showing(colour)) }).pixel(32, 32)
    };
    assert_eq!(["0,0", ".25turn,0", "0,90"].map(|orbit| middle(orbit, "vWorldNormal")), [BLUE, RED, GREEN]);
    assert_eq!(["90,0", "0,-90"].map(|orbit| middle(orbit, "vNormal")), [BLUE; 2]);
    assert_eq!(middle("90,0", "cameraPosition / 4."), RED);
    assert_eq!(middle("0,0,.2", FACING), RED);

    let job = Job { spin: Some(ok("2s".parse())), ..on(built_in("cube"), showing("step(.57, vPosition)")) };
    let turn = frames(Job { timing: Timing { fps: Some(ok("2".parse())), ..Default::default() }, ..job });
    assert_eq!(Vec::from_iter(turn.iter().map(|frame| frame.pixel(32, 32))), [BLUE, BLACK, BLACK, RED]);
}

#[test]
fn an_orbit_prints_as_it_parses() {
    for text in ["30,20", "-12.5,0.1,7.25"] {
        assert_eq!(ok(text.parse::<Orbit>()).to_string(), text);
    }
    assert_eq!(ok("calc(1turn / 4), 100grad".parse::<Orbit>()), Orbit { yaw: 90.0, pitch: 90.0, distance: 4.0 });
    assert!(["", "30", "1,2,3,4", "1px,2", "nan,0", "0,0,0"].iter().all(|text| text.parse::<Orbit>().is_err()));
}

#[test]
fn a_translucent_object_shows_its_far_side_from_any_angle() {
    let glass = "void main() { gl_FragColor = gl_FrontFacing ? vec4(0, .6, 0, .6) : vec4(1, 0, 0, 1); }";
    for orbit in ["20,10", "200,-40"] {
        let picture = render(Job { orbit: ok(orbit.parse()), ..on(built_in("gem"), Job::new(shader(glass))) });
        pixels(&picture).filter(|pixel| pixel[3] == 255).for_each(|pixel| assert_near(pixel, [102, 153, 0, 255], 1));
    }
    let cut = "void main() { if (gl_FrontFacing) discard; gl_FragColor = vec4(1, 0, 0, 1); }";
    assert_eq!(render(on(built_in("cube"), Job::new(shader(cut)))).pixel(32, 32), RED);
}

#[test]
fn derivatives_stay_within_a_face() {
    let job = |colour| Job { orbit: Orbit::default(), ..on(built_in("gem"), showing(colour)) };
    let flat = render(job("abs(normalize(cross(dFdx(vPosition), dFdy(vPosition))))"));
    pixels(&flat).zip(pixels(&render(job("abs(vWorldNormal)")))).for_each(|(own, given)| assert_near(own, given, 2));
}

#[test]
fn each_dialect_sees_the_same_object() {
    let three = "void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1); }";
    let files = [
        ("three", three),
        (
            "css",
            "attribute vec4 a_position; uniform mat4 u_projectionMatrix; void main() { gl_Position = u_projectionMatrix * a_position; }",
        ),
        (
            "viewer",
            "attribute vec4 a_position; uniform mat4 u_modelViewProjectionMatrix; void main() { gl_Position = u_modelViewProjectionMatrix * a_position; }",
        ),
        (
            "curtains",
            "attribute vec3 aVertexPosition; uniform mat4 uPMatrix, uMVMatrix; void main() { gl_Position = uPMatrix * uMVMatrix * vec4(aVertexPosition, 1); }",
        ),
        ("plain", "void main() { gl_FragColor = texture2D(u_texture, v_texCoord); }"),
        ("toy", "void mainImage(out vec4 c, vec2 p) { c = textureLod(iChannel0, p / iResolution.xy, 0.); }"),
    ];
    let [first, others @ ..] = files.map(|(name, _)| {
        let job = Job { filter: styled(&still(&format!("custom(url({name}))")), &files), ..Job::new(flag()) };
        render(Job { orbit: Orbit::default(), ..on(built_in("gem"), job) })
    });
    for other in others {
        pixels(&first).zip(pixels(&other)).for_each(|(first, other)| assert_near(first, other, 1));
    }
}

#[test]
fn the_mesh_goes_to_the_shader_that_asks_for_it() {
    let files = [
        ("flat", "void main() { gl_FragColor = vec4(texture2D(u_texture, v_texCoord).gbr, 1); }"),
        ("solid", "varying vec3 v_normal; void main() { gl_FragColor = vec4(v_normal, 1); }"),
        ("own", "#pragma mesh cube\nvoid main() { gl_FragColor = vec4(1); }"),
    ];
    let with = |filter| Job { filter: styled(&still(filter), &files), ..Job::new(flat(RED)) };
    let picture = render(on(built_in("cube"), with("custom(url(solid)) custom(url(flat))")));
    assert_eq!([picture.pixel(0, 0), picture.pixel(32, 32)], [BLACK, GREEN]);
    assert!(refusal(with("custom(url(solid))")).to_string().contains("--mesh"));
    assert!(prepare(with("custom(url(own))")).has_object() && !prepare(with("custom(url(flat))")).has_object());
    let idle = Job { orbit: ok("1,2".parse()), spin: Some(ok("1".parse())), ..with("custom(url(flat))") };
    assert_eq!((warnings(idle.clone()).len(), prepare(idle).frames()), (2, 0..1));
}

#[test]
fn a_source_has_a_vertex_shader_of_its_own() {
    let vertex = "attribute vec3 a_position; uniform float scale; varying float height;
        void main() { height = a_position.y; gl_Position = vec4(scale * a_position, 1); }";
    let fragment = "varying float height; void main() { gl_FragColor = vec4(height > 0., 0, height < 0., 1); }";
    let folder = Folder::new();
    let paths = [folder.write("a.vert", vertex), folder.write("a.frag", fragment)];
    let options = LoadOptions { access: Access::local(), ..Default::default() };
    for pair in [
        Shader::compile_pair(("v", vertex), ("f", fragment), &options),
        Shader::open_pair(&paths[0], &paths[1], &options),
        Shader::open(&paths[1], &options),
    ] {
        let job = Job { size: ok("4x4".parse()), ..Job::new(ok(pair)) }.set("scale", 0.5);
        assert_eq!(column(&render(job.clone()), 1), [CLEAR, RED, BLUE, CLEAR]);
        let round = render(on(built_in("sphere"), job));
        assert_eq!([round.pixel(32, 18), round.pixel(18, 18)], [RED, CLEAR]);
    }
}
