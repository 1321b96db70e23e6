//! Small pictures that results are held to. `REWRITE_REFERENCES=1 cargo test` writes them anew.

use std::path::{Path, PathBuf};

use lasur::*;

use crate::support::*;

/// A path from the repository's root.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The example photo, at a size such as `80x45`.
pub fn photo(size: &str) -> Image {
    render(Job { size: ok(size.parse()), ..Job::new(ok(Picture::open(in_repository("examples/lake.jpg")))) })
}

/// Holds a result to `tests/references/NAME.png`. The name may have a folder.
#[track_caller]
pub fn assert_matches_reference(name: &str, image: &Image) {
    let path = in_repository(&format!("crates/lasur/tests/references/{name}.png"));
    if std::env::var_os("REWRITE_REFERENCES").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, png(image.clone())).unwrap();
    }
    let file = std::fs::read(&path).unwrap_or_else(|_| panic!("`{name}` has no reference; set REWRITE_REFERENCES=1"));
    let reference = decoded(&file);
    // A failing test shows what it has printed.
    println!("comparing with the reference `{name}`, which REWRITE_REFERENCES=1 writes anew");
    assert_eq!(image.size(), reference.size());
    for y in 0..image.size().height() {
        for (actual, expected) in row(image, y).into_iter().zip(row(&reference, y)) {
            assert_near(actual, expected, 1);
        }
    }
}
