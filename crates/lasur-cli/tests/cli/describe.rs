//! `lasur check` and `lasur info`.

use serde_json::{Value, json};

use crate::{Outcome, Place};

fn parsed(outcome: &Outcome) -> (i32, Value) {
    assert_eq!(outcome.stderr, "");
    (outcome.status, serde_json::from_slice(&outcome.stdout).unwrap())
}

#[test]
fn check_lists_dialects_and_parameters() {
    let expected = "\
clock.frag: shadertoy
  int   iFrame = <frame>
  float iTime = <time>
gain.frag: plain
  float     amount = 0.25
  sampler2D s_texture = <input>
";
    assert_eq!(Place::new().run("check clock.frag -f 'sepia(1) custom(url(gain.frag), amount .25)'").text(), expected);
}

#[test]
fn check_goes_on_after_a_mistake_and_gives_it_as_json() {
    let place = Place::new();
    place.write("bad.txt", "void mainImage(out vec4 c, vec2 p) {\n  c = vec4(iTme);\n}");
    let expected = json!({
        "ok": false,
        "shaders": [{
            "name": "gain.frag",
            "stage": "fragment",
            "dialect": "plain",
            "passes": 1,
            "feedback": false,
            "parameters": [
                { "name": "amount", "type": "float", "default": [0.5], "supplied": null, "read": true },
                { "name": "s_texture", "type": "sampler2D", "default": null, "supplied": null, "read": true },
            ],
        }],
        "diagnostics": [{
            "severity": "error",
            "message": "`iTme` is not declared",
            "file": "bad.txt",
            "line": 2,
            "column": 12,
            "hint": "did you mean `iTime`?",
        }],
    });
    assert_eq!(parsed(&place.run("check bad.txt gain.frag --json")), (1, expected));
    assert_eq!(place.run("check red.png").status, 1);
}

#[test]
fn check_compiles_every_rule_of_a_sheet_and_tells_each_mistake_once() {
    let place = Place::new();
    place.write("bad.frag", "void main() { gl_FragColor = missing; }");
    let sound =
        "@filter used { src: url(gain.frag) } @filter spare { src: url(clock.frag) } img { filter: custom(used) }";
    let bad = "@filter a { src: url(bad.frag) } @filter b { src: url(bad.frag) }
        @filter c { src: url(gain.frag); parameters: amont 1 }";
    for (rest, status, places) in [
        (String::new(), 0, &[][..]),
        (bad.into(), 1, &["bad.frag", "sheet.css"]),
        (format!("{bad} img {{ filter: custom(a) }}"), 1, &["bad.frag", "sheet.css"]),
    ] {
        place.write("sheet.css", format!("{sound} {rest}"));
        for line in ["check sheet.css --json", "check --css sheet.css --json"] {
            let (found_status, found) = parsed(&place.run(line));
            let each = |list: &str, key: &str| {
                let mut all =
                    Vec::from_iter(found[list].as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()));
                all.sort_unstable();
                all
            };
            assert_eq!((found_status, &each("diagnostics", "file")[..]), (status, places), "{found}");
            assert_eq!(each("shaders", "name"), ["clock.frag", "gain.frag"]);
        }
    }
}

#[test]
fn info_tells_the_kind_and_the_upright_size() {
    let place = Place::new();
    let photo = include_bytes!("../../../lasur-media/tests/fixtures/orientation-6.jpg");
    let expected =
        "kind: image\nformat: jpeg\nwidth: 20\nheight: 40\nbits: 8\nalpha: false\ncolour space: sRGB\nframes: 1\n";
    assert_eq!(place.feed("info -", photo).text(), expected);
}

#[test]
fn a_shaders_passes_ranges_and_labels_are_told() {
    let place = Place::new();
    let text = r#"/*{ "PASSES": [{ "TARGET": "sum", "PERSISTENT": true }], "INPUTS": [
        { "NAME": "rate", "TYPE": "float", "DEFAULT": 1, "MAX": 2, "MIN": 0, "LABEL": "How fast" },
        { "NAME": "way", "TYPE": "long", "VALUES": [-1, 1], "LABELS": ["Down", "Up"] }] }*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(sum) + rate * float(way); }"#;
    place.write("sum.fs", text);
    let lines = "  float rate = 1 from 0 to 2 \"How fast\"\n  int   way = -1 (-1: Down, 1: Up)\n";
    assert_eq!(place.run("check sum.fs").text(), format!("sum.fs: isf, 2 passes, feedback\n{lines}"));
    let facts = "kind: shader\nstage: fragment\ndialect: isf\npasses: 2\nfeedback: true\ntransition: false\n";
    assert_eq!(place.run("info sum.fs").text(), format!("{facts}{lines}"));
    let (_, found) = parsed(&place.run("info sum.fs --json"));
    let [rate, way] = [0, 1].map(|index| &found["parameters"][index]);
    assert_eq!([&rate["label"], &rate["min"], &rate["max"]], [&json!("How fast"), &json!([0.0]), &json!([2.0])]);
    assert_eq!(way["choices"][1], json!({ "value": 1.0, "label": "Up" }));
}

#[test]
fn info_gives_an_error_as_json() {
    let (status, found) = parsed(&Place::new().run("info - --json"));
    assert_eq!((status, &found["ok"]), (1, &json!(false)));
    assert_eq!(found["diagnostics"][0]["message"], "`<stdin>`: the file is empty");
}

#[test]
fn a_define_is_shown_and_can_be_set() {
    let place = Place::new();
    place.write("a.frag", "#define RED .2\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(RED, iMouse.xy / 10., 1); }");
    assert!(place.run("check a.frag").text().contains("float RED = 0.2 (#define)\n"));
    assert!(place.run("check a.frag --json").text().contains("\"define\": true"));
    let pixels = place.run("render a.frag --size 2x4 --set RED=.4 --mouse 1,0 --format rgba -o -").data();
    assert_eq!(pixels[..4], [102, 51, 102, 255]);
}
