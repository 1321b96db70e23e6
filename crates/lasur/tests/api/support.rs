//! What the tests share.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lasur::*;

#[path = "../../../lasur-cpu/tests/cpu/tolerance.rs"]
mod tolerance;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const CLEAR: [u8; 4] = [0; 4];

/// Those of the CPU, the fastest first.
pub static RENDERERS: LazyLock<Vec<Renderer>> = LazyLock::new(|| {
    let choices = [Isa::Avx512, Isa::Avx2, Isa::Neon].map(|isa| (Backend::Jit, Some(isa)));
    let start = |(backend, isa)| Renderer::new(&RendererOptions { backend, isa, threads: Some(2) }).ok();
    choices.into_iter().chain([(Backend::Portable, None)]).filter_map(start).collect()
});

pub static GPU: LazyLock<Option<Renderer>> = LazyLock::new(|| {
    let options = RendererOptions { backend: Backend::Gpu, isa: None, threads: Some(2) };
    tolerance::is_gpu_wanted().then(|| ok(Renderer::new(&options)))
});

#[track_caller]
pub fn ok<T>(outcome: Result<T, Error>) -> T {
    match outcome {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
pub fn prepare(job: Job) -> Render {
    ok(RENDERERS[0].prepare(job))
}

#[track_caller]
pub fn frames_on(renderer: &Renderer, job: Job) -> Vec<Image> {
    let mut frames = Vec::new();
    ok(ok(renderer.prepare(job)).for_each(|_, image| {
        frames.push(image.clone());
        Ok(())
    }));
    frames
}

/// For a job whose pixels a GPU may draw otherwise.
#[track_caller]
pub fn cpu_frames(job: Job) -> Vec<Image> {
    let mut results = RENDERERS.iter().map(|renderer| frames_on(renderer, job.clone()));
    let first = results.next().expect("the portable back end runs anywhere");
    assert!(results.all(|other| other == first), "the back ends differ");
    first
}

#[track_caller]
pub fn frames(job: Job) -> Vec<Image> {
    let frames = cpu_frames(job.clone());
    if let Some(gpu) = &*GPU {
        let own = frames_on(gpu, job);
        assert_eq!(own.len(), frames.len());
        for (own, expected) in own.iter().zip(&frames) {
            tolerance::assert_within_tolerance(own, expected);
        }
    }
    frames
}

#[track_caller]
pub fn render(job: Job) -> Image {
    frames(job).remove(0)
}

#[track_caller]
pub fn pixel(job: Job) -> [u8; 4] {
    render(job).pixel(0, 0)
}

pub fn row(image: &Image, y: u32) -> Vec<[u8; 4]> {
    (0..image.size().width()).map(|x| image.pixel(x, y)).collect()
}

pub fn column(image: &Image, x: u32) -> Vec<[u8; 4]> {
    (0..image.size().height()).map(|y| image.pixel(x, y)).collect()
}

#[track_caller]
pub fn refusal(job: Job) -> Error {
    RENDERERS[0].prepare(job).expect_err("the job is refused")
}

/// The first message, without its place or hint.
pub fn message(error: &Error) -> &str {
    &error.diagnostics()[0].message
}

pub fn warnings(job: Job) -> Vec<String> {
    prepare(job).warnings().iter().map(|warning| warning.message.clone()).collect()
}

#[track_caller]
pub fn assert_near(actual: [u8; 4], expected: [u8; 4], levels: u8) {
    assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= levels), "{actual:?} is not {expected:?}");
}

pub fn drawn(width: u32, height: u32, pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Image {
    Image::from_fn(Size::new(width, height).unwrap(), pixel)
}

pub fn flat(colour: [u8; 4]) -> Image {
    drawn(16, 16, |_, _| colour)
}

/// One row of pixels.
pub fn strip(colours: &[[u8; 4]]) -> Image {
    drawn(colours.len() as u32, 1, |x, _| colours[x as usize])
}

/// Red above blue.
pub fn flag() -> Image {
    drawn(2, 2, |_, y| if y == 0 { RED } else { BLUE })
}

#[track_caller]
pub fn shader(text: &str) -> Shader {
    ok(Shader::compile("test.frag", text, &LoadOptions::default()))
}

#[track_caller]
pub fn shader_job(text: &str, size: &str) -> Job {
    Job { size: ok(size.parse()), ..Job::new(shader(text)) }
}

#[track_caller]
pub fn filtered(source: impl Into<Source>, filter: &str) -> Job {
    Job { filter: ok(filter.parse()), ..Job::new(source) }
}

/// A filter in which `a.frag` is `text`.
pub fn custom(filter: &str, text: &str) -> Result<Filter, Error> {
    let access = Access::default().with_file("a.frag", text).with_file("green.png", png(flat(GREEN)));
    Filter::compile(filter, &LoadOptions { access, ..Default::default() })
}

pub fn still(filter: &str) -> Style {
    Style { filter: Some(filter.into()), ..Default::default() }
}

/// A transition at an even pace.
pub fn moving(from: &str, to: &str) -> Style {
    Style { to: Some(to.into()), easing: Some(ok("linear".parse())), ..still(from) }
}

/// Allows these names and texts.
pub fn access(files: &[(&str, &str)]) -> Access {
    files.iter().fold(Access::default(), |access, (name, text)| access.with_file(name, text))
}

pub fn try_styled(style: &Style, files: &[(&str, &str)]) -> Result<Filter, Error> {
    Filter::styled(style, &LoadOptions { access: access(files), ..Default::default() })
}

#[track_caller]
pub fn styled(style: &Style, files: &[(&str, &str)]) -> Filter {
    ok(try_styled(style, files))
}

pub fn over(background: &str, job: Job) -> Job {
    Job { background: Some(Background::Colour(ok(background.parse()))), ..job }
}

pub fn lasting(frames: u32, job: Job) -> Job {
    Job { timing: Timing { frames: Some(frames), ..job.timing }, ..job }
}

pub fn encoded(job: Job, format: Format) -> Vec<u8> {
    let mut file = Vec::new();
    ok(prepare(job).save(ok(Output::stream(&mut file, &OutputOptions { format: Some(format), ..Default::default() }))));
    file
}

pub fn png(image: Image) -> Vec<u8> {
    encoded(Job::new(image), Format::PNG)
}

pub fn decoded(file: &[u8]) -> Image {
    render(Job::new(ok(Picture::read("file", file))))
}

pub fn fixture(name: &str) -> Picture {
    ok(Picture::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../lasur-media/tests/fixtures").join(name)))
}

/// A folder that is removed after the test.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
