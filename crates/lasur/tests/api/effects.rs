//! What holds for every built-in effect, and how `custom(NAME)` finds one.

use lasur::*;

use crate::references::*;
use crate::support::*;

/// The photo, with a green screen in one corner and a clear one in another.
fn subject(width: u32, height: u32) -> Image {
    let photo = photo(&format!("{width}x{height}"));
    drawn(width, height, |x, y| match (4 * x / width, 3 * y / height, photo.pixel(x, y)) {
        (0, 2, _) => [30, 200, 60, 255],
        (3, 0, [r, g, b, _]) => [r, g, b, (765 * y / height) as u8],
        (.., pixel) => pixel,
    })
}

/// On the fastest back end, and within the input's box.
fn boxed(input: &Image, filter: &str) -> Image {
    ok(prepare(Job { bounds: Bounds::Box, ..filtered(input.clone(), filter) }).image())
}

/// The mean difference of premultiplied channels, where `large` has `scale` pixels across for each of `small`'s.
fn distance(small: &Image, large: &Image, scale: u32) -> f32 {
    let channels = |[r, g, b, a]: [u8; 4]| [r, g, b, 255].map(|level| f32::from(level) * f32::from(a) / 255.0);
    let [width, height] = small.size().sides();
    let difference = |(x, y, channel): (u32, u32, usize)| {
        let part = |at: u32| channels(large.pixel(x * scale + at % scale, y * scale + at / scale))[channel];
        ((0..scale * scale).map(part).sum::<f32>() / (scale * scale) as f32 - channels(small.pixel(x, y))[channel])
            .abs()
    };
    let count = 4 * width * height;
    (0..count).map(|at| difference((at / 4 % width, at / 4 / width, at as usize % 4))).sum::<f32>() / count as f32
}

#[test]
fn each_looks_the_same_at_four_times_the_size() {
    for small in [subject(160, 90), subject(80, 120)] {
        let [width, height] = small.size().sides();
        let large = drawn(4 * width, 4 * height, |x, y| small.pixel(x / 4, y / 4));
        for BuiltInEffect { name, .. } in effects() {
            let [small, large] = [&small, &large].map(|input| boxed(input, &format!("custom({name})")));
            assert!(distance(&small, &large, 4) < 3.5, "{name}: {}", distance(&small, &large, 4));
        }
    }
}

#[test]
fn each_shows_and_leaves_its_input_without_a_jump() {
    let input = subject(160, 90);
    for BuiltInEffect { name, .. } in effects() {
        let [least, usual, most] =
            [", amount .002", "", ", amount 1"].map(|amount| boxed(&input, &format!("custom({name}{amount})")));
        let distances = [&least, &usual, &most].map(|output| distance(&input, output, 1));
        assert!(distances[0] < 0.5 && distances[1] > 1.0 && distances[2] > 1.0, "{name}: {distances:?}");
        assert!((0..90).flat_map(|y| row(&most, y)).filter(|pixel| pixel[3] > 0).count() > 2000, "{name}");
    }
}

#[test]
fn none_paints_on_what_is_transparent() {
    let input = drawn(40, 30, |x, _| [255, 6 * x as u8, 255, 0]);
    // A gem is there whatever lies in it.
    for BuiltInEffect { name, .. } in effects().filter(|effect| effect.name != "crystal") {
        let output = boxed(&input, &format!("custom({name})"));
        assert!((0..30).flat_map(|y| row(&output, y)).all(|pixel| pixel[3] == 0), "{name}");
    }
}

/// A layer would round a faint pixel's colour, so this also shows that they are fused.
#[test]
fn those_that_read_only_their_own_pixel_treat_any_alpha_alike() {
    let opaque = photo("48x27");
    let faint = drawn(48, 27, |x, y| std::array::from_fn(|at| if at == 3 { 3 } else { opaque.pixel(x, y)[at] }));
    let reads_others =
        |effect: &BuiltInEffect| effect.has_mesh || ["bloom", "block-shift", "pixelate"].contains(&effect.name);
    for BuiltInEffect { name, .. } in effects().filter(|effect| !reads_others(effect)) {
        let [opaque, faint] = [&opaque, &faint].map(|input| boxed(input, &format!("custom({name}, amount .8)")));
        println!("{name}");
        for ([r, g, b, _], actual) in (0..27).flat_map(|y| row(&opaque, y).into_iter().zip(row(&faint, y))) {
            assert_near(actual, [r, g, b, 3], 1);
        }
    }
}

#[test]
fn chroma_key_takes_the_screen_and_its_spill() {
    let (skin, yellow) = ([224, 172, 138, 255], [240, 220, 40, 255]);
    let input =
        strip(&[GREEN, [0, 177, 64, 255], [35, 120, 45, 255], skin, yellow, BLUE, BLACK, WHITE, [180, 205, 180, 255]]);
    let keyed = row(&render(filtered(input.clone(), "custom(chroma-key)")), 0);
    assert_eq!(keyed[..8], [CLEAR, CLEAR, CLEAR, skin, yellow, BLUE, BLACK, WHITE]);
    assert!(keyed[8][3] > 240 && keyed[8][1].abs_diff(keyed[8][0]) < 10, "{:?}", keyed[8]);
    for (key, gone) in [("blue", 5), ("black", 6), ("white", 7)] {
        let keyed = row(&render(filtered(input.clone(), &format!("custom(chroma-key, key {key})"))), 0);
        assert_eq!((keyed[gone], keyed[0]), (CLEAR, GREEN), "{key}");
    }
}

#[test]
fn block_shift_moves_with_time_and_the_pointer_and_shows_no_stripes() {
    let ramp = drawn(120, 60, |x, y| [2 * x as u8, 4 * y as u8, 0, 255]);
    let shifted = ["", ", time 1", ", mouse .1 .9"]
        .map(|given| boxed(&ramp, &format!("custom(block-shift, blocks 6, shift .2{given})")));
    assert!(shifted[0] != shifted[1] && shifted[0] != shifted[2]);
    for line in shifted.iter().flat_map(|image| (0..60).map(|y| row(image, y))) {
        assert!(line.chunks(20).all(|block| block.windows(3).all(|run| run[0][0] < run[2][0])));
    }
}

#[test]
fn pixelate_makes_flat_blocks_of_the_mean_colour() {
    let striped = drawn(64, 32, |x, _| [255 * (x % 2) as u8, 0, if x < 32 { 0 } else { 255 }, 255]);
    let output = render(filtered(striped, "custom(pixelate, blocks 4)"));
    for (x, pixel) in row(&output, 5).into_iter().enumerate() {
        assert_near(pixel, [128, 0, if x < 32 { 0 } else { 255 }, 255], 1);
    }
}

#[test]
fn each_matches_its_reference() {
    let photo = subject(80, 45);
    for BuiltInEffect { name, .. } in effects() {
        let job = filtered(photo.clone(), &format!("custom({name})"));
        assert_eq!(warnings(job.clone()), [""; 0]);
        assert_matches_reference(&format!("effects/{name}"), &render(job));
    }
}

#[test]
fn each_gives_back_its_input_at_amount_0() {
    let mut random = fastrand::Rng::with_seed(1);
    let input = drawn(37, 22, |_, _| [random.u8(..), random.u8(..), random.u8(..), random.u8(1..)]);
    for BuiltInEffect { name, .. } in effects() {
        let timing = Timing { time: ok("1.3s".parse()), ..Default::default() };
        let job = Job { timing, ..filtered(input.clone(), &format!("custom({name}, amount 0)")) };
        assert!(render(job) == input, "{name}");
    }
}

#[test]
fn each_describes_itself() {
    for BuiltInEffect { name, description, parameters, .. } in effects() {
        assert!(description.ends_with('.'), "{name}");
        let Parameter { name: first, minimum, maximum, .. } = &parameters[0];
        assert_eq!((&first[..], minimum, maximum), ("amount", &Some(vec![0.0]), &Some(vec![1.0])), "{name}");
        for given in parameters {
            let is_number = matches!(given.value, Some(ParameterValue::Numbers(_)));
            let has_control = given.maximum.is_some() || given.is_colour || !given.choices.is_empty();
            assert!(given.label.is_some() && given.value.is_some() && has_control == is_number, "{name}: {given:?}");
        }
    }
}

#[test]
fn each_is_the_same_as_its_files() {
    let options =
        LoadOptions { access: ok(Access::default().with_root(in_repository("effects"))), ..Default::default() };
    let photo = photo("32x18");
    for BuiltInEffect { name, .. } in effects() {
        let files = ["vert", "frag"].map(|extension| format!("{name}.{extension}"));
        let files = files.iter().filter(|file| in_repository("effects").join(file).exists());
        let urls: String = files.map(|file| format!("url({file}) ")).collect();
        let filter = ok(Filter::compile(&format!("custom({urls})"), &options));
        let by_name = filtered(photo.clone(), &format!("custom({name})"));
        assert!(ok(prepare(Job { filter, ..by_name.clone() }).image()) == ok(prepare(by_name).image()), "{name}");
    }
}

#[test]
fn a_rule_comes_first_and_an_unknown_name_gets_the_closest() {
    let sheet = Some(ok(StyleSheet::parse("a.css", "@filter vignette { src: url(a) } @filter glaze { src: url(a) }")));
    let files = [("a", "void main() { gl_FragColor = vec4(0, 1, 0, 1); }")];
    let named = |filter| try_styled(&Style { sheet: sheet.clone(), ..still(filter) }, &files);
    assert_eq!(pixel(Job { filter: ok(named("custom(vignette)")), ..Job::new(flat(RED)) }), GREEN);
    for (filter, hint) in
        [("custom(wobbel)", "`wobble`?"), ("custom(glace)", "`glaze`?"), ("custom(x)", "are glaze, v")]
    {
        let error = named(filter).unwrap_err();
        assert!(error.diagnostics()[0].hint.as_ref().unwrap().contains(hint), "{error}");
        assert_eq!(error.diagnostics()[0].location.as_ref().unwrap().text(), filter);
    }
    assert!("custom(VIGNETTE)".parse::<Filter>().is_ok());
}

#[test]
fn a_transition_moves_the_amount() {
    let halfway = |from, to| {
        let timing = Timing { time: ok("1s".parse()), duration: Some(ok("2s".parse())), ..Default::default() };
        let job = Job { filter: styled(&moving(from, to), &[]), timing, bounds: Bounds::Box, ..Job::new(flag_of(24)) };
        render(lasting(1, job))
    };
    let half = render(Job { bounds: Bounds::Box, ..filtered(flag_of(24), "custom(wobble, amount .5)") });
    assert!(halfway("none", "custom(wobble)") == half);
    assert!(halfway("custom(wobble, amount 0)", "custom(Wobble, attached)") == half);
}

fn flag_of(side: u32) -> Image {
    drawn(side, side, |_, y| if y < side / 2 { RED } else { BLUE })
}

#[test]
fn comments_describe_a_shader_and_its_uniforms() {
    let described = shader(
        "#version 300 es\n// Does this,\n// and that.\n//\n// By nobody.
        uniform float blocks; // = 12 [1, 64] Blocks across
        uniform vec2 at = vec2(2); // [0 1, 4 5]
        uniform vec3 ink;  // = #f80 Ink
        uniform vec4 paper /* = vec4(1) [colour] */, glowColor;
        uniform int mode; // = 1 [soft, hard, 7: neon] Mode
        uniform bool on; // = true; Switch
        uniform float weights[2]; // = float[2](1., 2.) [0, 3] Weights
        uniform sampler2D map; // A map
        void main() { gl_FragColor = vec4(1); }",
    );
    assert_eq!(described.description(), Some("Does this, and that."));
    let line = |Parameter { name, value, label, minimum, maximum, choices, is_colour, .. }| {
        let [minimum, maximum] = [minimum, maximum].map(Option::unwrap_or_default);
        let (value, label) = (value.map(|value| value.to_string()).unwrap_or_default(), label.unwrap_or_default());
        format!("{name}={value} {minimum:?}{maximum:?}{choices:?} {is_colour} {label}")
    };
    assert_eq!(
        Vec::from_iter(described.parameters().into_iter().map(line)),
        [
            "blocks=12 [1.0][64.0][] false Blocks across",
            "at=2 2 [0.0, 1.0][4.0, 5.0][] false ",
            "ink=1 0.53333336 0 [][][] true Ink",
            "paper=1 1 1 1 [][][] true ",
            "glowColor= [][][] true ",
            r#"mode=1 [][][(0.0, "soft"), (1.0, "hard"), (7.0, "neon")] false Mode"#,
            "on=true [][][] false Switch",
            "weights[0]=1 [0.0][3.0][] false Weights",
            "weights[1]=2 [0.0][3.0][] false Weights",
            "map= [][][] false A map",
        ]
    );
    assert_eq!(shader("/**\n * In a block. */ void main() {}").description(), Some("In a block."));
    assert_eq!(shader("void main() {} // No description.").description(), None);
    let isf = shader(r#"/*{"DESCRIPTION": "Flat.", "INPUTS": [{"NAME": "a", "TYPE": "color"}]}*/ void main() {}"#);
    assert_eq!(isf.description(), Some("Flat."));
    assert!(isf.parameters().iter().any(|given| given.name == "a" && given.is_colour));
}

#[test]
fn a_file_states_its_mesh_and_custom_overrides_any_part() {
    let vertex = "#pragma mesh 8 6 detached // tiles\nattribute vec2 a_position; attribute vec3 a_triangleCoord;
        uniform vec2 u_meshSize; varying vec3 shade;
        void main() { shade = vec3(u_meshSize, a_triangleCoord.x) / 255.; gl_Position = vec4(2. * a_position, 0, 1); }";
    let files = [("v", vertex), ("f", "varying vec3 shade; void main() { gl_FragColor = vec4(shade, 1); }")];
    let with = |mesh: &str| try_styled(&still(&format!("custom(url(v) url(f){mesh})")), &files);
    for (mesh, columns, rows) in [("", 8, 6), (", 3 2", 3, 2), (", detached", 8, 6)] {
        assert_eq!(pixel(Job { filter: ok(with(mesh)), ..Job::new(flat(RED)) }), [columns, rows, 0, 255]);
    }
    assert_eq!(message(&with(", 2 attached").unwrap_err()), "`v` needs a `detached` mesh");
    let error = Shader::compile("a.vert", &format!("\n{}", vertex.replace("8 6", "8 0")), &Default::default());
    assert_eq!(error.unwrap_err().diagnostics()[0].location.as_ref().unwrap().line(), 2);
}

#[test]
fn a_filter_tells_the_parameters_of_each_function() {
    let filter: Filter = ok("custom(wobble, amount .25) blur(1px) custom(vignette, tint red)".parse());
    let [wobble, vignette] = &filter.parameters()[..] else { panic!("there are two") };
    assert_eq!((&wobble.name[..], wobble.location.text()), ("wobble", "custom(wobble, amount .25)"));
    assert_eq!(wobble.parameters[0].value, Some(ParameterValue::Numbers(vec![0.25])));
    let tint = vignette.parameters.iter().find(|given| given.name == "tint").unwrap();
    assert_eq!((&tint.value, tint.is_colour), (&Some(ParameterValue::Numbers(vec![1.0, 0.0, 0.0])), true));
    assert!(vignette.parameters.iter().all(|given| given.type_name != "sampler2D"));
}
