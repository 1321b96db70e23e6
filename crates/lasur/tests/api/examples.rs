//! Everything in `examples/` against a small picture. A new example fails until it has one.

#[path = "../../examples/pong.rs"]
#[allow(dead_code, reason = "its `main` is not run")]
mod pong;
#[path = "../../examples/ripples.rs"]
#[allow(dead_code, reason = "its `main` is not run")]
mod ripples;

use lasur::*;

use crate::references::*;
use crate::support::*;

/// The shaders that draw no picture of their own, and a filter that shows each.
const FILTERS: &[(&str, &str)] = &[
    ("ripple.frag", "custom(url(ripple.frag), amount .8)"),
    ("sheen.fs", "custom(none mix(url(sheen.fs) overlay), amount .45)"),
    ("swipe.fs", "custom(url(swipe.fs), amount .5)"),
    ("tiles.vs", "custom(url(tiles.vs), 8 5 detached, amount .45, view perspective(160px) rotateX(20deg) scale(.9))"),
    ("wobble.vs", "custom(url(wobble.vs), 20 20, amount .5)"),
];

/// The files that only serve another example, and the reference that shows each.
const PARTS: &[(&str, &str)] = &[
    ("article.css", "examples/grayscale.html"),
    ("toon.frag", "objects/toon"),
    ("toon.vert", "objects/toon"),
    ("top.obj", "objects/toon"),
];

/// What the pointer arrives on.
const HOVERED: &[(&str, &str)] =
    &[("feed.html", "#feed"), ("grayscale.html", "#shaded"), ("map.html", "#map"), ("wobble.html", "#shaded")];

fn entry(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// Text is set in the built-in font, which is the only one that every system has.
fn job(name: &str, folder: &Folder) -> Job {
    let (path, access) =
        (in_repository("examples").join(name), ok(Access::default().with_root(in_repository("examples"))));
    let options = LoadOptions { access, ..Default::default() };
    let text = || std::fs::read_to_string(&path).unwrap();
    if let Some(filter) = entry(FILTERS, name) {
        return Job { filter: styled(&still(filter), &[(name, &text())]), ..Job::new(photo("96x54")) };
    }
    let timing = Timing { time: ok("0.7s".parse()), frames: Some(1), ..Default::default() };
    let source = match ok(Source::open(&path, &options)) {
        Source::Page(page) if page.kind() == PageKind::Html => {
            let page = ok(page.sheet(folder.write("font.css", "* { font-family: 'DejaVu Sans' !important }")));
            let page = entry(HOVERED, name).into_iter().fold(page, Page::hover);
            return Job { scale: Scale::Factor(0.1), timing, ..Job::new(page) };
        }
        Source::Page(_) => Source::Page(ok(Page::read(
            name,
            text().replace("DejaVu Serif", "DejaVu Sans").as_bytes(),
            PageKind::Svg,
            &options,
        ))),
        source => source,
    };
    Job { size: ok("96x".parse()), timing, ..Job::new(source) }
}

#[test]
fn each_example_matches_its_reference_and_warns_of_nothing() {
    let files = std::fs::read_dir(in_repository("examples")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let (folder, mut parts) = (Folder::new(), Vec::new());
    for name in names.filter(|name| !name.starts_with('.')) {
        if let Some(reference) = entry(PARTS, &name) {
            parts.push(in_repository(&format!("crates/lasur/tests/references/{reference}.png")));
            continue;
        }
        let job = job(&name, &folder);
        assert_eq!(warnings(job.clone()), [""; 0], "{name}");
        assert_matches_reference(&format!("examples/{name}"), &render(job));
    }
    parts.iter().for_each(|reference| assert!(reference.exists(), "{reference:?} is missing"));
}

#[test]
fn the_examples_in_rust_match_their_references() {
    for (name, job, size) in [("pong.rs", pong::job(), "96x54"), ("ripples.rs", ripples::job(), "54x54")] {
        let job = lasting(1, Job { size: ok(size.parse()), scale: Scale::Factor(0.15), ..ok(job) });
        assert_matches_reference(&format!("examples/{name}"), &render(job));
    }
}
