//! Records draws and dispatches.

use lasur_graph::Rect;

use crate::bindings::Bindings;
use crate::mesh::Tables;
use crate::pipelines::{self, Pipeline};
use crate::sheet::{Pool, Shape, Sheet, pieces};
use crate::transfer::Uploads;
use crate::{Error, Gpu};

/// Metal gives up on a few thousand passes that have not been submitted.
const MAX_RECORDED: usize = 256;

/// What a stream keeps on the device besides its layers.
pub(crate) struct Stores {
    pub pool: Pool,
    pub uploads: Uploads,
    pub tables: Tables,
    /// What a loop sets when it spends its budget.
    pub stopped: wgpu::Buffer,
}

impl Stores {
    pub fn new(gpu: &Gpu) -> Self {
        let stopped = gpu.buffer(4, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        Self { pool: Pool::default(), uploads: Uploads::default(), tables: Tables::default(), stopped }
    }

    pub fn end_frame(&mut self) {
        self.uploads.end_frame(&mut self.pool);
        self.pool.end_frame();
        self.tables.end_frame();
    }
}

/// Some triangles that are drawn within a region of a picture.
pub(crate) struct Draw {
    pub pipeline: Pipeline,
    pub bindings: Bindings,
    pub region: Rect,
    pub triangles: u32,
}

impl Draw {
    /// One triangle covers any target.
    pub fn covering(region: Rect, pipeline: Pipeline, bindings: Bindings) -> Self {
        Self { pipeline, bindings, region, triangles: 1 }
    }
}

/// What is drawn into at once.
pub(crate) struct Target {
    pub colour: wgpu::TextureView,
    pub depth: Option<wgpu::TextureView>,
    /// Its pixels, in a picture of this size.
    pub region: Rect,
    pub size: [u32; 2],
    /// Whether what it holds is kept. Otherwise it starts transparent.
    pub is_kept: bool,
}

pub(crate) struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub commands: wgpu::CommandEncoder,
    pub stores: &'a mut Stores,
    pub is_cancelled: &'a dyn Fn() -> bool,
    /// The passes in `commands`.
    pub recorded: usize,
}

impl Recorder<'_> {
    pub fn take(&mut self, shape: Shape) -> Sheet {
        self.stores.pool.take(self.gpu, shape)
    }

    /// Hands the device all that has been recorded.
    pub fn submit(&mut self) -> Result<wgpu::SubmissionIndex, Error> {
        self.recorded = 0;
        let commands =
            std::mem::replace(&mut self.commands, self.gpu.device.create_command_encoder(&Default::default()));
        self.gpu.queue.submit([commands.finish()]).ok_or_else(|| Error::Refused("it was not submitted".into()))
    }

    fn count_pass(&mut self) {
        if self.recorded == MAX_RECORDED {
            // The guard round the whole frame hears of a failure.
            _ = self.submit();
        }
        self.recorded += 1;
    }

    pub fn draw(&mut self, target: &Target, draws: &[Draw]) {
        self.count_pass();
        let (load, store) = (wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), wgpu::StoreOp::Store);
        let ops = wgpu::Operations { load: if target.is_kept { wgpu::LoadOp::Load } else { load }, store };
        let colour =
            wgpu::RenderPassColorAttachment { view: &target.colour, depth_slice: None, resolve_target: None, ops };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard });
        let depth = target.depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        });
        let mut pass = self.commands.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colour)],
            depth_stencil_attachment: depth,
            ..Default::default()
        });
        for Draw { pipeline: Pipeline { work, layout, .. }, bindings, region, triangles } in draws {
            let seen = region.intersect(target.region).moved(target.region.start.map(|start| -start));
            let (pipelines::Work::Draw(pipeline), false) = (work, seen.is_empty()) else { continue };
            let ([left, top], [width, height]) = (seen.start.map(i32::cast_unsigned), seen.sides());
            pass.set_scissor_rect(left, top, width, height);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings.group(self.gpu, layout, target.region.start, target.size), &[]);
            pass.draw(0..3 * triangles, 0..1);
        }
    }

    /// Draws into each tile of a level.
    pub fn fill(&mut self, sheet: &Sheet, level: u32, draws: &[Draw]) {
        for (region, layer) in sheet.tiles(level) {
            let (colour, size) = (sheet.attachment(level, layer), sheet.shape.level_size(level));
            self.draw(&Target { colour, depth: None, region, size, is_kept: false }, draws);
        }
    }

    /// Runs at least this many threads across and down, in groups that are 64 wide.
    pub fn dispatch(&mut self, pipeline: &Pipeline, bindings: &Bindings, [across, down]: [u32; 2]) {
        let pipelines::Work::Compute(work) = &pipeline.work else { unreachable!("it was compiled to compute") };
        self.count_pass();
        let most = self.gpu.limits.max_compute_workgroups_per_dimension;
        let mut pass = self.commands.begin_compute_pass(&Default::default());
        pass.set_pipeline(work);
        for part in pieces(Rect::sized([across, down]), [64 * most.min(65_535), most.min(65_535)]) {
            pass.set_bind_group(0, &bindings.group(self.gpu, &pipeline.layout, part.start, [across, down]), &[]);
            pass.dispatch_workgroups(part.sides()[0].div_ceil(64), part.sides()[1], 1);
        }
    }
}
