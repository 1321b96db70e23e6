//! HTML pages. How they look beside a browser is tested in `bench/test_pages.py`.

mod files;
mod layout;
mod limits;
mod motion;
mod shaders;
mod view;

use lasur::*;

use crate::support::*;

const RESET: &str = "<!doctype html><style>body { margin: 0 } div { width: 20px; height: 20px }</style>";

fn read(bytes: &[u8], access: Access) -> Page {
    ok(Page::read("page.html", bytes, PageKind::Html, &LoadOptions { access, ..Default::default() }))
}

/// A page in which a `div` is a square of 20 pixels, and which may read some files.
fn page_with(markup: &str, files: &[(&str, &str)]) -> Page {
    read(format!("{RESET}{markup}").as_bytes(), access(files))
}

fn page(markup: &str) -> Page {
    page_with(markup, &[])
}

fn job(page: Page) -> Job {
    Job { size: ok("60x40".parse()), ..Job::new(page) }
}

fn at(time: &str, job: Job) -> Job {
    Job { timing: Timing { time: ok(time.parse()), frames: Some(1), ..job.timing }, ..job }
}

fn during(duration: &str, fps: &str, job: Job) -> Job {
    Job { timing: Timing { duration: Some(ok(duration.parse())), fps: Some(ok(fps.parse())), ..job.timing }, ..job }
}

fn count(image: &Image, is_counted: impl Fn([u8; 4]) -> bool) -> usize {
    (0..image.size().height()).flat_map(|y| row(image, y)).filter(|&pixel| is_counted(pixel)).count()
}
