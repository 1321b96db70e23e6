//! Shaders with several passes, and the textures that their hosts supply.

mod buffers;
mod folders;
mod isf;
mod shadertoy;
mod solids;
mod stock;

use lasur::*;

use crate::support::*;

/// A folder of shaders, with `flag.png` and `green.png`, that may all be read.
struct Project(Folder, LoadOptions);

impl Project {
    fn new<T: AsRef<str>>(files: &[(&str, T)]) -> Self {
        let folder = Folder::new();
        files.iter().for_each(|(name, text)| _ = folder.write(name, text.as_ref()));
        folder.write("flag.png", png(flag()));
        folder.write("green.png", png(flat(GREEN)));
        let access = ok(Access::default().with_root(folder.path("")));
        Self(folder, LoadOptions { access, ..Default::default() })
    }

    fn open(&self, name: &str) -> Result<Shader, Error> {
        Shader::open(self.0.path(name), &self.1)
    }

    #[track_caller]
    fn job(&self, name: &str, size: &str) -> Job {
        Job { size: ok(size.parse()), access: self.1.access.clone(), ..Job::new(ok(self.open(name))) }
    }

    #[track_caller]
    fn filtered(&self, source: Image, filter: &str) -> Job {
        Job { filter: ok(Filter::compile(filter, &self.1)), ..Job::new(source) }
    }
}

/// A Shadertoy pass that starts with `lines`, and has this colour. `at(n)` reads a channel at the pixel.
fn pass(lines: &str, colour: &str) -> String {
    let at = "#define at(n) texture(iChannel##n, p / iResolution.xy)";
    format!("{lines}\n{at}\nvoid mainImage(out vec4 c, vec2 p) {{ c = vec4({colour}); }}")
}

/// The first pixel of each of the first frames.
#[track_caller]
fn firsts(count: u32, job: Job) -> Vec<[u8; 4]> {
    frames(lasting(count, job)).iter().map(|image| image.pixel(0, 0)).collect()
}

#[track_caller]
fn reds(count: u32, job: Job) -> Vec<u8> {
    firsts(count, job).iter().map(|pixel| pixel[0]).collect()
}

/// The first mistake's file, without its folder, and line.
fn place(error: &Error) -> (&str, usize) {
    let mistake = error.diagnostics().iter().find(|found| found.severity == Severity::Error);
    let location = mistake.and_then(|mistake| mistake.location.as_ref()).expect("it has a place");
    (location.file().rsplit(['/', '\\']).next().unwrap(), location.line())
}

/// Each parameter as `name = value`.
fn listed(shader: &Shader) -> Vec<String> {
    let line = |Parameter { name, value, .. }| format!("{name} = {}", value.map(|v| v.to_string()).unwrap_or_default());
    shader.parameters().into_iter().map(line).collect()
}
