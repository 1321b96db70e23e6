//! The threads and the machine code that jobs share.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use lasur_cpu::Engine;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Backend, Error, ErrorKind, Isa, Job, Render, prepare};

const MAX_THREADS: usize = 1024;

/// Code is generated on the pool's threads, and a shader may nest deeply. Only what is used takes memory.
const STACK_BYTES: usize = 8 << 20;

/// What a [`Renderer`] runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RendererOptions {
    /// What computes pixels.
    pub backend: Backend,
    /// The instruction set, or `None` for the fastest that this CPU has.
    pub isa: Option<Isa>,
    /// How many threads, or `None` for one on each core that the process may use. A number bounds ffmpeg too.
    pub threads: Option<usize>,
}

/// Owns the threads, and keeps the machine code of what it has rendered. Make one, and share it or its clones.
#[derive(Clone)]
pub struct Renderer {
    pub(crate) pool: Arc<ThreadPool>,
    pub(crate) engine: Arc<Engine>,
    /// The threads that were asked for, which bound those of ffmpeg too.
    pub(crate) thread_limit: Option<usize>,
}

impl Renderer {
    /// Starts the threads. Asking for a back end or an instruction set that cannot run here is an error.
    pub fn new(options: &RendererOptions) -> Result<Self, Error> {
        let engine = Engine::new(choose_backend(options)?);
        let threads = match options.threads {
            None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            Some(threads @ 1..=MAX_THREADS) => threads,
            Some(threads) => return Err(Error::usage(format!("threads run from 1 to {MAX_THREADS}, not {threads}"))),
        };
        let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|cause| Error::new(ErrorKind::Backend, format!("cannot start threads: {cause}")))?;
        Ok(Self { pool: Arc::new(pool), engine: Arc::new(engine), thread_limit: options.threads })
    }

    /// Checks a job, gives its shaders their values, decodes and resizes its pictures, and finds its bounds.
    pub fn prepare(&self, job: Job) -> Result<Render, Error> {
        prepare::prepare(self, job)
    }

    /// The instruction set that it generates code for, or `None` if it uses the portable evaluator.
    pub fn isa(&self) -> Option<Isa> {
        let lasur_cpu::Backend::Jit(used, _) = self.engine.backend() else { return None };
        <Isa as strum::VariantArray>::VARIANTS.iter().copied().find(|&isa| generator(isa) == Some(used))
    }

    /// How many compiled programs it holds. Another frame, size or parameter value adds none.
    pub fn programs(&self) -> usize {
        self.engine.compiled()
    }

    /// How many threads it has.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Renderer").field("isa", &self.isa()).field("threads", &self.threads()).finish()
    }
}

fn generator(isa: Isa) -> Option<lasur_cpu::Isa> {
    match isa {
        Isa::Avx512 => Some(lasur_cpu::Isa::Avx512),
        Isa::Avx2 => Some(lasur_cpu::Isa::Avx2),
        Isa::Neon => None,
    }
}

fn choose_backend(options: &RendererOptions) -> Result<lasur_cpu::Backend, Error> {
    let missing = |message: String| Error::new(ErrorKind::Backend, message);
    let chosen = match (options.backend, options.isa) {
        (Backend::Gpu, _) => Err(missing("rendering on a GPU is not supported".into())),
        (Backend::Portable, None) => Ok(lasur_cpu::Backend::Portable),
        (Backend::Portable, Some(_)) => return Err(Error::usage("the portable back end takes no instruction set")),
        (_, Some(isa)) => generator(isa)
            .ok_or_else(|| missing(format!("there is no code generator for {isa}")))
            .and_then(|isa| Ok(lasur_cpu::Backend::jit(isa)?)),
        (Backend::Cpu, None) => Ok(lasur_cpu::Backend::available().next().unwrap_or(lasur_cpu::Backend::Portable)),
        (Backend::Jit, None) => {
            let [fastest, others @ ..] = lasur_cpu::Isa::ALL;
            let retry = |found: Result<_, _>, isa| found.or_else(|_| lasur_cpu::Backend::jit(isa));
            others.into_iter().fold(lasur_cpu::Backend::jit(fastest), retry).map_err(Error::from)
        }
    };
    chosen.map_err(|error| error.with_hint("the default back end, `cpu`, runs anywhere"))
}
