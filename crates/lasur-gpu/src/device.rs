//! An open device, and turning all that can go wrong on it into errors.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wgpu::{BufferUsages, ErrorFilter};

use crate::adapter::{NEEDED, choose};
use crate::pipelines::Pipelines;
use crate::wgsl::Budget;
use crate::{Adapter, Error};

/// How long a wait goes on before it looks whether it is cancelled.
const PATIENCE: Duration = Duration::from_millis(20);

/// An open device, and the pipelines that it has compiled. Many threads may share it.
pub struct Gpu {
    adapter: Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) limits: wgpu::Limits,
    pub(crate) budget: Budget,
    pub(crate) pipelines: Pipelines,
    /// What ended the device's life.
    failure: Arc<OnceLock<Error>>,
}

impl Gpu {
    /// Opens the best adapter that has `name` in its description. An empty name fits any.
    pub fn open(name: &str) -> Result<Self, Error> {
        let (adapter, found) = choose(name)?;
        let limits = found.limits();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: NEEDED | found.features() & wgpu::Features::FLOAT32_FILTERABLE,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let opened = pollster::block_on(found.request_device(&descriptor));
        let (device, queue) = opened.map_err(|cause| Error::Unfit(format!("cannot open {adapter}: {cause}")))?;
        let failure = Arc::new(OnceLock::new());
        let [lost, stray] = [(); 2].map(|()| Arc::clone(&failure));
        device.set_device_lost_callback(move |_, cause| {
            _ = lost.set(Error::Lost(if cause.is_empty() { "its driver gave no cause".into() } else { cause }));
        });
        // By default, that would panic.
        device.on_uncaptured_error(Arc::new(move |error| _ = stray.set(error.into())));
        let budget = if adapter.is_software { Budget::SOFTWARE } else { Budget::HARDWARE };
        Ok(Self { adapter, device, queue, limits, budget, pipelines: Pipelines::default(), failure })
    }

    /// Takes the device to have no texture with a longer side, which is even, so that small pictures are tiled too.
    #[must_use]
    pub fn with_longest_side(mut self, side: u32) -> Self {
        self.limits.max_texture_dimension_2d = self.limits.max_texture_dimension_2d.min(side);
        self
    }

    /// What it runs on.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// How many pipelines it holds. Changing a value or a size adds none.
    pub fn compiled(&self) -> usize {
        self.pipelines.count()
    }

    /// A buffer of so many zero bytes.
    pub(crate) fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub(crate) fn filled_buffer(&self, words: &[u32], usage: BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(size_of_val(words) as u64, usage | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
        buffer
    }

    /// Fails if the device is lost. That explains any other error, so it comes first.
    fn check(&self) -> Result<(), Error> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Runs `work`, and gives the cause of anything that the device objected to on this thread meanwhile.
    pub(crate) fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.check()?;
        let kinds = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = kinds.map(|kind| self.device.push_error_scope(kind));
        // wgpu panics when it polls or maps on a device that is lost.
        let outcome = lasur_diagnostic::catch_panic(work).unwrap_or_else(|cause| Err(Error::Refused(cause)));
        // What could not be allocated is invalid from then on, so memory is asked about first.
        let errors = Vec::from_iter(scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())));
        self.check()?;
        errors.into_iter().next().map_or(outcome, |error| Err(error.into()))
    }

    /// Waits for a submission, and until `is_done`, which its callbacks bring about.
    pub(crate) fn wait(
        &self,
        submission: &wgpu::SubmissionIndex,
        is_done: impl Fn() -> bool,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        while !is_cancelled() {
            let wait = wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: Some(PATIENCE) };
            let has_run = self.guard(|| match self.device.poll(wait) {
                Ok(_) => Ok(true),
                Err(wgpu::PollError::Timeout) => Ok(false),
                Err(other) => Err(Error::Refused(other.to_string())),
            })?;
            if has_run && is_done() {
                return Ok(());
            }
            // Another thread's poll may be running the callbacks.
            std::thread::yield_now();
        }
        Err(Error::Cancelled)
    }
}
