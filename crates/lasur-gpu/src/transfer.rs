//! Moves pictures to the device and back.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use lasur_graph::{Image, Rect, Yuv, YuvFormat};
use rayon::prelude::*;

use crate::Gpu;
use crate::sheet::{Filling, Pool, Shape, Sheet, format_of, pieces, plane_format};

/// The most that goes through one buffer, which is below any device's limit.
const BAND_BYTES: usize = 64 << 20;

/// The least that one thread copies.
const SHARE_BYTES: usize = 1 << 20;

/// Some rows of a tile, and where they are in the texture and among the bytes of the whole picture.
struct Band<'a> {
    place: wgpu::TexelCopyTextureInfo<'a>,
    extent: wgpu::Extent3d,
    first_byte: usize,
}

fn bands(sheet: &Sheet) -> impl Iterator<Item = Band<'_>> {
    let (pixel, width) = (sheet.shape.pixel_bytes(), sheet.shape.size[0] as usize);
    sheet.tiles(0).flat_map(move |(tile, z)| {
        let rows = (BAND_BYTES / (tile.sides()[0] as usize * pixel)) as u32;
        pieces(tile, [tile.sides()[0], rows]).map(move |band: Rect| Band {
            place: wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: (band.start[1] - tile.start[1]).cast_unsigned(), z },
                ..sheet.texture.as_image_copy()
            },
            extent: wgpu::Extent3d { width: band.sides()[0], height: band.sides()[1], depth_or_array_layers: 1 },
            first_byte: (band.start[1] as usize * width + band.start[0] as usize) * pixel,
        })
    })
}

/// Each plane that a video's frame has: its number, its shape, and its bytes among the frame's.
pub(crate) fn planes(
    format: YuvFormat,
    size: lasur_graph::Size,
    filling: Filling,
) -> impl Iterator<Item = (usize, Shape, Range<usize>)> {
    (0..3 + usize::from(format.alpha)).map(move |plane| {
        let sides = format.plane_sides(size, plane).map(|side| side as u32);
        (plane, Shape::new(sides, plane_format(format.depth()), filling), format.plane_bytes(size, plane))
    })
}

struct Upload {
    /// It keeps its address from being that of another picture.
    _picture: Arc<dyn Send + Sync>,
    planes: Vec<Sheet>,
}

/// The decoded pictures that are on the device, by their address. Each stays until a frame does without it.
#[derive(Default)]
pub(crate) struct Uploads {
    older: HashMap<usize, Upload>,
    used: HashMap<usize, Upload>,
}

impl Uploads {
    pub fn image(&mut self, gpu: &Gpu, pool: &mut Pool, image: &Arc<Image>) -> Sheet {
        let shape = Shape::new(image.size().sides(), format_of(image.depth()), Filling::Upload);
        self.find(image, || vec![upload(gpu, pool.take(gpu, shape), image.bytes())]).remove(0)
    }

    pub fn planes(&mut self, gpu: &Gpu, pool: &mut Pool, frame: &Arc<Yuv>) -> Vec<Sheet> {
        let plane = |(_, shape, bytes)| upload(gpu, pool.take(gpu, shape), &frame.bytes()[bytes as Range<_>]);
        self.find(frame, || planes(frame.format(), frame.size(), Filling::Upload).map(plane).collect())
    }

    fn find<T: Send + Sync + 'static>(&mut self, picture: &Arc<T>, upload: impl FnOnce() -> Vec<Sheet>) -> Vec<Sheet> {
        let address = Arc::as_ptr(picture).addr();
        let fetch =
            || self.older.remove(&address).unwrap_or_else(|| Upload { _picture: picture.clone(), planes: upload() });
        self.used.entry(address).or_insert_with(fetch).planes.clone()
    }

    /// Uploads come before all of a frame's passes, so only now may others take their memory.
    pub fn end_frame(&mut self, pool: &mut Pool) {
        let unused = std::mem::replace(&mut self.older, std::mem::take(&mut self.used));
        pool.spare.extend(unused.into_values().flat_map(|upload| upload.planes));
    }
}

fn upload(gpu: &Gpu, sheet: Sheet, bytes: &[u8]) -> Sheet {
    let bytes_per_row = Some(sheet.shape.size[0] * sheet.shape.pixel_bytes() as u32);
    for Band { place, extent, first_byte } in bands(&sheet) {
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        gpu.queue.write_texture(place, &bytes[first_byte..], layout, extent);
    }
    sheet
}

/// Buffers that the host can map, and that no frame is using.
#[derive(Default)]
pub(crate) struct Staging(pub Vec<wgpu::Buffer>);

impl Staging {
    pub fn take(&mut self, gpu: &Gpu, size: u64) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        match self.0.iter().position(|buffer| buffer.size() == size) {
            Some(index) => self.0.swap_remove(index),
            None => gpu.buffer(size, usage),
        }
    }

    /// Has a sheet read back, to lie in the output from this byte on.
    pub fn download(
        &mut self,
        gpu: &Gpu,
        commands: &mut wgpu::CommandEncoder,
        sheet: &Sheet,
        start: usize,
    ) -> Vec<Download> {
        let (pixel, width) = (sheet.shape.pixel_bytes(), sheet.shape.size[0] as usize);
        let download = |Band { place, extent, first_byte }| {
            let (line, rows) = (extent.width as usize * pixel, extent.height as usize);
            let padded = line.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
            let buffer = self.take(gpu, (padded * rows) as u64);
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded as u32), rows_per_image: None };
            commands.copy_texture_to_buffer(place, wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, extent);
            Download { buffer, start: start + first_byte, line, strides: [padded, width * pixel] }
        };
        bands(sheet).map(download).collect()
    }
}

/// Rows on their way back.
pub(crate) struct Download {
    pub buffer: wgpu::Buffer,
    start: usize,
    /// The bytes in a row.
    line: usize,
    /// From one row to the next, in the buffer and in the output.
    strides: [usize; 2],
}

impl Download {
    /// One core copies more slowly than the bus delivers, so all help.
    pub fn copy(&self, mapped: &[u8], output: &mut [u8]) {
        let rows = output[self.start..].par_chunks_mut(self.strides[1]).zip(mapped.par_chunks(self.strides[0]));
        rows.with_min_len(SHARE_BYTES / self.line + 1)
            .for_each(|(to, from)| to[..self.line].copy_from_slice(&from[..self.line]));
    }
}
