//! `lasur list`, and the gallery that is made from it.

use std::path::Path;

use serde_json::Value;

use crate::{Outcome, Place};

const OPENING: &str = "# Effects

<!-- `REWRITE_REFERENCES=1 cargo test gallery` writes this page and its pictures from `lasur list --json`. -->

```sh
lasur render photo.jpg -f 'custom(amber) custom(vignette, amount .6) custom(grain)' -o out.jpg
lasur render card.png --to 'custom(page-curl, angle 20)' --duration 1s -o out.webp
lasur list
```

Each effect is `custom(NAME)`, wherever a [filter](filters.md) goes. Its `amount` runs from 0, which gives back the input
exactly, to 1, so a [transition](motion.md) from `none` brings it in. On a mesh, translucent 16-bit colour comes back
rounded to 16 premultiplied bits. Lengths are shares of the picture, and so an effect looks the same at any resolution.
The ranges are what makes sense, and a value outside them is taken as it is.

The pictures show the defaults. Each effect is a short file or pair in [`effects/`](../effects), and you can
[write your own](custom.md#describing-a-shader) in the same form.
";

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.as_f64().unwrap().to_string(),
        Value::Array(parts) => Vec::from_iter(parts.iter().map(text)).join(" "),
        Value::Bool(boolean) => boolean.to_string(),
        _ => String::new(),
    }
}

fn row(parameter: &Value) -> String {
    let [name, mut default, least, most, label] =
        ["name", "default", "min", "max", "label"].map(|key| text(&parameter[key]));
    let choice = |choice: &Value| format!("{}: {}", text(&choice["value"]), text(&choice["label"]));
    let values = match &text(&parameter["type"])[..] {
        _ if parameter["colour"] == true => {
            let hex = |channel: &Value| format!("{:02x}", (channel.as_f64().unwrap() * 255.0).round() as u8);
            default = format!("#{}", String::from_iter(items(&parameter["default"]).iter().map(hex)));
            "A colour".into()
        }
        "bool" => "`true` or `false`".into(),
        kind if kind.starts_with("sampler") => "A `url()`".into(),
        _ if most.is_empty() => Vec::from_iter(items(&parameter["choices"]).iter().map(choice)).join(", "),
        _ => format!("{least} to {most}"),
    };
    format!("| `{name}` | `{default}` | {values} | {label} |\n")
}

fn section(effect: &Value) -> String {
    let [name, description] = ["name", "description"].map(|key| text(&effect[key]));
    let rows = String::from_iter(items(&effect["parameters"]).iter().map(row));
    format!(
        "\n## {name}\n\n![The effect {name}](pictures/effects/{name}.webp)\n\n{description}\n\n\
         | Parameter | Default | Values | Meaning |\n|---|---|---|---|\n{rows}"
    )
}

#[test]
fn the_page_is_up_to_date() {
    let (place, root) = (Place::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    let listed: Value = serde_json::from_slice(&place.run("list --json").data()).unwrap();
    let effects = items(&listed["effects"]);
    let names = Vec::from_iter(effects.iter().map(|effect| text(&effect["name"])));
    let links = Vec::from_iter(names.iter().map(|name| format!("[{name}](#{name})"))).join(" · ");
    let page = format!("{OPENING}\n{links}\n{}", String::from_iter(effects.iter().map(section)));

    let is_rewriting = std::env::var_os("REWRITE_REFERENCES").is_some();
    for name in names {
        let picture = format!("docs/pictures/effects/{name}");
        // An effect that the photo would not show has a drawing that uses it.
        let source = match root.join(format!("{picture}.svg")).exists() {
            true => format!("{picture}.svg"),
            false => format!("examples/lake.jpg -f 'custom({name})'"),
        };
        if is_rewriting {
            let mut command = place.command(&format!("render {source} --size 400x --quality 80 -o {picture}.webp"));
            Outcome::from(command.current_dir(&root).output().unwrap()).data();
        }
        assert!(root.join(format!("{picture}.webp")).exists(), "`{name}` has no picture; set REWRITE_REFERENCES=1");
    }
    let path = root.join("docs/effects.md");
    if is_rewriting {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "docs/effects.md is old; set REWRITE_REFERENCES=1");
}

#[test]
fn list_and_check_show_what_a_file_says() {
    let place = Place::new();
    let listed = place.run("list").text();
    assert!(listed.contains("  duotone      Prints the picture in two inks.\n               amount 1, shadows #"));
    assert!(listed.contains("\nTransitions:\n  blinds "));

    place.write("a.frag", "// Inks.\nuniform vec3 ink; // = #f80 Ink\nuniform float a; // = 2 [1, 3]\nvoid main() { gl_FragColor = vec4(ink, a); }");
    let shown = "a.frag: plain\n  \"Inks.\"\n  vec3  ink = #ff8800 (colour) \"Ink\"\n  float a = 2 from 1 to 3\n";
    assert_eq!(place.run("check a.frag").text(), shown);
}

#[cfg(feature = "html")]
#[test]
fn sheets_drawings_and_pages_find_an_effect() {
    let (place, filter) = (Place::new(), "filter: custom(duotone, shadows lime, highlights lime)");
    place.write("a.css", format!("img {{ {filter} }}"));
    let svg = "xmlns='http://www.w3.org/2000/svg' width='2' height='1'";
    place.write("a.svg", format!("<svg {svg}><rect width='2' height='1' fill='red' style='{filter}'/></svg>"));
    place.write("a.html", format!("<body style='margin: 0'><div style='height: 1px; background: red; {filter}'>"));
    for source in ["red.png --css a.css", "a.svg", "a.html --size 2x1"] {
        assert_eq!(place.run(&format!("render {source} --format rgba -o -")).data(), [0, 255, 0, 255].repeat(2));
    }
}
