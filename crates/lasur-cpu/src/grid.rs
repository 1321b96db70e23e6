//! The driver for a grid of pixels. It runs each stage of a program at its rate, in bands of rows on all threads.

use std::cell::RefCell;
use std::ops::Range;

use lasur_ir::{Axis, Call, GATHER_SLACK, OverBudget, Plane, Program, Sampler, lower};
use rayon::prelude::*;

use crate::backend::Compiled;
use crate::{Backend, Control, Error, Texture};

/// Rows that one thread takes at a time: no more than any back end has lanes, and a multiple of any group's rows.
const BAND: usize = 8;

/// A picture is cut into upright strips whose column table has at most this many words, to stay in the cache.
const COLUMN_TABLE: usize = 1 << 17;
const STRIP_WIDTHS: Range<usize> = 64..8192;

/// A program that is ready to run over a grid. Its column and row inputs get the pixel's centre.
pub struct GridProgram {
    frame: Compiled,
    columns: Compiled,
    rows: Compiled,
    pixels: Compiled,
    /// Whether quads at an odd edge need their helper pixels.
    has_quads: bool,
}

/// What a program is run on.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    /// Width and height.
    pub size: [usize; 2],
    /// The frame inputs.
    pub uniforms: &'a [u32],
    /// The pixel inputs: all of one pixel's, then the next pixel's, with no gap between rows.
    pub source: &'a [u32],
    /// What each sampler reads.
    pub textures: &'a [&'a Texture],
}

/// Where outputs go: all of one pixel's, then the next pixel's.
pub struct Target<'a> {
    /// From the first pixel on.
    pub words: &'a mut [u32],
    /// Words from one row to the next.
    pub stride: usize,
}

/// A thread's buffers, which last from frame to frame.
#[derive(Default)]
struct Workspace {
    scratch: Vec<u32>,
    row_table: Vec<u32>,
    /// Groups that do not lie in the pictures as kernels want them go through these.
    inputs: Vec<u32>,
    outputs: Vec<u32>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

impl GridProgram {
    /// Lowers and compiles a program.
    pub fn new(program: &Program, samplers: &[Sampler], backend: Backend) -> Result<Self, Error> {
        let stages = lower(program, samplers)?;
        let kernels = [&stages.columns, &stages.rows, &stages.pixels];
        Ok(Self {
            // It runs too seldom to repay compiling.
            frame: Backend::Portable.compile(&stages.frame)?,
            columns: backend.for_one_row().compile(&stages.columns)?,
            rows: backend.for_one_row().compile(&stages.rows)?,
            pixels: backend.compile(&stages.pixels)?,
            has_quads: kernels.iter().any(|kernel| kernel.has_quads(Axis::X) || kernel.has_quads(Axis::Y)),
        })
    }

    /// Computes every pixel.
    pub fn run(&self, grid: Grid<'_>, target: Target<'_>, control: Control<'_>) -> Result<(), Error> {
        self.try_run(grid, target, control).map_err(|stopped| control.cancel.explain(stopped))
    }

    fn try_run(&self, grid: Grid<'_>, target: Target<'_>, control: Control<'_>) -> Result<(), OverBudget> {
        let [width, height] = grid.size;
        let parameters = grid.textures.iter().flat_map(|texture| texture.layout().parameters());
        let inputs: Vec<_> = grid.uniforms.iter().copied().chain(parameters).collect();
        let mut buffers = vec![Plane::default()];
        buffers.extend(grid.textures.iter().map(|texture| texture.plane()));

        let mut table = Vec::new();
        let slack = [0; GATHER_SLACK];
        buffers[0].words = &slack;
        let early = Frame { program: self, grid, table: &inputs, buffers: &buffers, control };
        WORKSPACE.with_borrow_mut(|workspace| early.tabulate(&self.frame, &[], &mut table, &mut workspace.scratch))?;
        let frame_table: Vec<_> = table.iter().copied().step_by(self.frame.lanes).chain(slack).collect();
        buffers[0].words = &frame_table;
        let frame = Frame { program: self, grid, table: &frame_table, buffers: &buffers, control };

        let fitting = COLUMN_TABLE / self.columns.outputs.max(1);
        let strip_width = fitting.clamp(STRIP_WIDTHS.start, STRIP_WIDTHS.end).next_multiple_of(STRIP_WIDTHS.start);
        for left in (0..width).step_by(strip_width) {
            let strip = left..width.min(left + strip_width);
            let centres = frame.centres(strip.clone(), width);
            WORKSPACE.with_borrow_mut(|workspace| {
                frame.tabulate(&self.columns, &centres, &mut table, &mut workspace.scratch)
            })?;
            let bands = target.words.par_chunks_mut(BAND * target.stride).take(height.div_ceil(BAND));
            bands.enumerate().with_max_len(1).try_for_each(|(band, words)| {
                let rows = band * BAND..height.min((band + 1) * BAND);
                let share = (strip.len() * rows.len()) as f64 / (width * height) as f64;
                let target = Target { words, stride: target.stride };
                WORKSPACE.with_borrow_mut(|workspace| frame.band(strip.clone(), rows, &table, target, workspace))?;
                (control.advance)(share);
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// One run, once its frame table is known.
struct Frame<'a> {
    program: &'a GridProgram,
    grid: Grid<'a>,
    table: &'a [u32],
    buffers: &'a [Plane<'a>],
    control: Control<'a>,
}

impl Frame<'_> {
    fn call<'c>(&'c self, groups: usize, planes: &'c [Plane<'c>], output: Target<'c>) -> Call<'c> {
        Call {
            groups,
            frame: self.table,
            rows: &[],
            columns: &[],
            planes,
            buffers: self.buffers,
            output: output.words,
            output_stride: output.stride,
            budget: self.control.cancel.budget(),
        }
    }

    /// The position whose pixel a lane computes. Spare lanes repeat the last, since a shader may never end elsewhere.
    fn position(&self, lane: usize, side: usize) -> usize {
        if self.program.has_quads { lane.min((side - 1) & !1 | lane & 1) } else { lane.min(side - 1) }
    }

    /// The centres of some pixels along a side, for a whole number of groups.
    fn centres(&self, range: Range<usize>, side: usize) -> Vec<u32> {
        let lanes = range.start..range.start + range.len().next_multiple_of(self.program.pixels.lanes);
        lanes.map(|lane| (self.position(lane, side) as f32 + 0.5).to_bits()).collect()
    }

    /// Runs a stage whose lanes are one row, with `centres` as its input.
    fn tabulate(
        &self,
        stage: &Compiled,
        centres: &[u32],
        table: &mut Vec<u32>,
        scratch: &mut Vec<u32>,
    ) -> Result<(), OverBudget> {
        let groups = (centres.len() / stage.lanes).max(1);
        table.resize(groups * stage.lanes * stage.outputs, 0);
        stage
            .run(self.call(groups, &[Plane { words: centres, stride: 0 }], Target { words: table, stride: 0 }), scratch)
    }

    fn band(
        &self,
        strip: Range<usize>,
        rows: Range<usize>,
        column_table: &[u32],
        target: Target<'_>,
        workspace: &mut Workspace,
    ) -> Result<(), OverBudget> {
        let (pixels, [width, height]) = (&self.program.pixels, self.grid.size);
        let Workspace { scratch, row_table, inputs, outputs } = workspace;
        self.tabulate(&self.program.rows, &self.centres(rows.clone(), height), row_table, scratch)?;
        let planes = self.grid.source.len() / (width * height);
        for top in rows.clone().step_by(pixels.rows) {
            if self.control.cancel.is_cancelled() {
                return Err(OverBudget);
            }
            let words = &mut target.words[(top - rows.start) * target.stride..];
            let mut run = |columns: &Range<usize>, planes: &[Plane<'_>], output: Target<'_>| {
                let call = Call {
                    rows: row_table.get(top - rows.start..).unwrap_or_default(),
                    columns: &column_table[(columns.start - strip.start) * self.program.columns.outputs..],
                    ..self.call(columns.len().div_ceil(pixels.lanes), planes, output)
                };
                pixels.run(call, scratch)
            };

            let in_place = planes <= 1 && pixels.outputs == 1 && top + pixels.rows <= height;
            let whole = strip.start..strip.start + if in_place { strip.len() / pixels.lanes * pixels.lanes } else { 0 };
            if !whole.is_empty() {
                let source = Plane { words: &self.grid.source[(top * width + whole.start) * planes..], stride: width };
                run(&whole, &[source], Target { words: &mut words[whole.start..], stride: target.stride })?;
            }
            let rest = whole.end..strip.end;
            if rest.is_empty() {
                continue;
            }
            let padded = rest.len().next_multiple_of(pixels.lanes);
            self.split_planes(rest.start..rest.start + padded, top, planes, inputs);
            let planes: Vec<_> =
                inputs.chunks(padded * pixels.rows).map(|words| Plane { words, stride: padded }).collect();
            outputs.resize(padded * pixels.outputs * pixels.rows, 0);
            run(&rest, &planes, Target { words: outputs, stride: padded * pixels.outputs })?;
            for (row, blocks) in outputs.chunks(padded * pixels.outputs).enumerate().take(height - top) {
                let line = &mut words[row * target.stride..][rest.start * pixels.outputs..rest.end * pixels.outputs];
                join_slots(pixels, blocks, line);
            }
        }
        Ok(())
    }

    /// Copies a group's rows of the source into a plane for each word of a pixel. Past an edge, the edge repeats.
    fn split_planes(&self, columns: Range<usize>, top: usize, planes: usize, inputs: &mut Vec<u32>) {
        let [width, height] = self.grid.size;
        inputs.clear();
        for plane in 0..planes {
            for y in top..top + self.program.pixels.rows {
                let line = &self.grid.source[self.position(y, height).min(height - 1) * width * planes + plane..];
                inputs.extend(columns.clone().map(|x| line[self.position(x, width).min(width - 1) * planes]));
            }
        }
    }
}

/// Copies a row of a kernel's output blocks into pixels.
fn join_slots(kernel: &Compiled, blocks: &[u32], line: &mut [u32]) {
    let block = kernel.lanes * kernel.outputs;
    for (pixels, block) in line.chunks_mut(block).zip(blocks.chunks(block)) {
        for (slot, words) in block.chunks(kernel.lanes).enumerate() {
            pixels[slot..].iter_mut().step_by(kernel.outputs).zip(words).for_each(|(to, &word)| *to = word);
        }
    }
}
