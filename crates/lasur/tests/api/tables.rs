//! `.cube` colour tables.

use lasur::*;

use crate::support::*;

type Rgb = [f32; 3];

/// The entries of a cube, from a function of each one's place.
fn entries(side: usize, result: impl Fn(Rgb) -> Rgb) -> String {
    let place =
        |index: usize| [index, index / side, index / side / side].map(|step| (step % side) as f32 / (side - 1) as f32);
    (0..side.pow(3)).map(|index| result(place(index))).map(|[r, g, b]| format!("{r} {g} {b}\n")).collect()
}

fn cube(side: usize, result: impl Fn(Rgb) -> Rgb) -> String {
    format!("LUT_3D_SIZE {side}\n{}", entries(side, result))
}

fn colours() -> Image {
    let mut random = fastrand::Rng::with_seed(2);
    drawn(256, 4, |x, y| {
        if y == 0 {
            [x as u8, x as u8, x as u8, 255]
        } else {
            [random.u8(..), random.u8(..), random.u8(..), random.u8(1..)]
        }
    })
}

fn with_table(filter: &str, name: &str, file: impl AsRef<[u8]>) -> Result<Job, Error> {
    let own = "uniform sampler3D table; void main() { vec4 c = texture(u_texture, v_texCoord);
        vec3 side = vec3(textureSize(table, 0));
        gl_FragColor = vec4(texture(table, (c.rgb / c.a * (side - 1.) + .5) / side).rgb * c.a, c.a); }";
    let options = LoadOptions { access: access(&[("own.frag", own)]).with_file(name, file), ..Default::default() };
    let filter = Filter::compile(&format!("custom({filter}, table url({name}))"), &options)?;
    Ok(Job { filter, ..Job::new(colours()) })
}

#[track_caller]
fn assert_grades(filter: &str, table: &str, levels: u8, expected: impl Fn(Rgb) -> Rgb) {
    let (input, output) = (colours(), render(ok(with_table(filter, "a.cube", table))));
    for (before, after) in (0..4).flat_map(|y| row(&input, y).into_iter().zip(row(&output, y))) {
        let result = expected([0, 1, 2].map(|channel| f32::from(before[channel]) / 255.0));
        let [r, g, b] = result.map(|level| (level * 255.0).round() as u8);
        assert_near(after, [r, g, b, before[3]], levels);
    }
}

#[test]
fn an_identity_table_gives_back_the_input() {
    for table in [cube(2, |c| c), cube(17, |c| c), cube(33, |c| c), "LUT_1D_SIZE 2\n0 0 0\n1 1 1".into()] {
        assert_grades("lut", &table, 0, |c| c);
    }
}

#[test]
fn each_form_grades_as_its_formula() {
    let mixed = |[r, g, b]: Rgb| [b, 0.5 * (r + g), 1.0 - g];
    let root: String =
        (0..1024).map(|step| step as f32 / 1023.0).map(|x| format!("{} {x} {}\n", x.sqrt(), 1.0 - x)).collect();
    let curved = |[r, g, b]: Rgb| [r.sqrt(), g, 1.0 - b];
    let identity = cube(3, |c| c);
    let cases: [(String, &dyn Fn(Rgb) -> Rgb); 7] = [
        (cube(5, mixed), &mixed),
        (cube(2, |c| c.map(|x| 3.0 * x - 0.5)), &|c| c.map(|x| 3.0 * x - 0.5)),
        (format!("DOMAIN_MIN 0 -1 .25\nDOMAIN_MAX 2 1 .75\n{identity}"), &|[r, g, b]| {
            [r / 2.0, g / 2.0 + 0.5, 2.0 * b - 0.5]
        }),
        (format!("LUT_3D_INPUT_RANGE 0 4\n{identity}"), &|c| c.map(|x| x / 4.0)),
        (format!("LUT_IN_VIDEO_RANGE\n{identity}"), &|c| c.map(|x| (64.0 + 876.0 * x) / 1023.0)),
        (format!("LUT_1D_SIZE 1024\n{root}"), &curved),
        (format!("LUT_1D_SIZE 1024\nLUT_1D_INPUT_RANGE 0 1\nLUT_3D_SIZE 3\n{root}{}", entries(3, mixed)), &|c| {
            mixed(curved(c))
        }),
    ];
    for (table, expected) in &cases {
        assert_grades("lut", table, 1, expected);
    }
    // A root is too steep at black to be resampled this closely.
    cases[..5].iter().for_each(|(table, expected)| assert_grades("url(own.frag)", table, 2, expected));
    assert_grades("url(own.frag)", "LUT_1D_SIZE 2\n1 0 .5\n0 1 .5", 1, |[r, g, _]| [1.0 - r, g, 0.5]);
}

#[test]
fn a_file_as_people_save_it_gives_the_same() {
    let clean = cube(3, |[r, g, b]| [g, b * b, r]);
    let noted =
        format!("# Made by hand\nTITLE \"No. #1\"\n\n  {}", clean.replace('\n', " # an entry\r\n").replace(' ', "\t"));
    let wide = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let expected = render(ok(with_table("lut", "a.cube", &clean)));
    for (name, file) in [
        ("a.CUBE", format!("\u{feff}{noted}").into_bytes()),
        ("a.cube", clean.to_lowercase().replace('\n', "\r").into_bytes()),
        ("a.txt", wide(&noted)),
    ] {
        assert!(render(ok(with_table("lut", name, file))) == expected, "{name}");
    }
}

#[test]
fn a_broken_table_is_an_error_that_names_the_line() {
    let whole = cube(2, |c| c);
    for (table, line, expected) in [
        (whole.replace("1 1 0", "1 1"), 5, "expected 3 numbers"),
        (whole.replace("1 1 0", "1 0,5 0"), 5, "expected 3 numbers"),
        (whole.replace("1 1 0", "nan 1 0"), 5, "expected 3 numbers"),
        (whole.replace("1 1 1\n", "\n"), 8, "the table ends after 7 of its 8 entries"),
        (format!("{whole}0 0 0"), 10, "the table has more than the 8 entries that its size gives"),
        ("# none\n0 0 0".into(), 2, "the table's size is missing"),
        (String::new(), 1, "the table's size is missing"),
        ("\nLUT_3D_SIZE 100000".into(), 2, "`LUT_3D_SIZE` takes a whole number from 2 to the limit of 144"),
        ("LUT_1D_SIZE 1".into(), 1, "`LUT_1D_SIZE` takes a whole number from 2 to the limit of 65536"),
        (format!("LUT_3D_SIZE 2\n{whole}"), 2, "`LUT_3D_SIZE` may come only once, and before the entries"),
        (format!("\nDOMAIN_MAX 1 0 1\n{whole}"), 2, "`DOMAIN_MAX` must be above `DOMAIN_MIN`"),
        (format!("LUT_3D_INPUT_RANGE 1 1\n{whole}"), 1, "a range must end above its start"),
        (format!("DOMAIN_MX 1 1 1\n{whole}"), 1, "this is neither three numbers nor a keyword of a `.cube` file"),
    ] {
        let error = with_table("lut", "a.cube", table).unwrap_err();
        let place = error.diagnostics()[0].location.as_ref().unwrap();
        assert_eq!((message(&error), place.file(), place.line()), (expected, "a.cube", line));
    }
}

#[test]
fn an_entry_past_the_range_is_refused() {
    let error =
        with_table("lut", "a.cube", cube(2, |c| c.map(|x| 1023.0 * x))).and_then(|job| RENDERERS[0].prepare(job));
    let error = error.unwrap_err();
    assert_eq!(message(&error), "this entry is past the limit of ±16");
    assert_eq!(error.diagnostics()[0].location.as_ref().unwrap().line(), 3);
}
