//! Tests of SVG drawings and filters. Every picture is rendered on every back end, and must be the same on all.

#![cfg(feature = "svg")]

mod drawings;
mod files;
mod limits;
mod linked;
mod primitives;
mod styles;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../api/support.rs"]
mod support;

use lasur::*;
use support::*;

fn read(text: impl AsRef<[u8]>, access: Access) -> Result<Page, Error> {
    Page::read("a.svg", text.as_ref(), PageKind::Svg, &LoadOptions { access, ..Default::default() })
}

/// A file of 40 x 40 pixels.
fn file(body: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'>{body}</svg>")
}

#[track_caller]
fn drawing(body: &str) -> Job {
    Job::new(ok(read(file(body), Access::default())))
}

#[track_caller]
fn sized(size: &str, job: Job) -> Job {
    Job { size: ok(size.parse()), ..job }
}

/// The left, top, right and bottom of what is not transparent.
fn painted(image: &Image) -> [u32; 4] {
    let places = (0..image.size().height()).flat_map(|y| (0..image.size().width()).map(move |x| (x, y)));
    let widen = |[left, top, right, bottom]: [u32; 4], (x, y): (u32, u32)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    };
    places.filter(|&(x, y)| image.pixel(x, y)[3] > 0).fold([u32::MAX, u32::MAX, 0, 0], widen)
}
