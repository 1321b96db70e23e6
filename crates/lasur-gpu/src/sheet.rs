//! A picture on the device. One with a side past the device's limit is cut into tiles, which are layers of one texture.

use std::ops::Range;

use lasur_graph::{Depth, Rect, Texel};
use wgpu::{TextureFormat, TextureUsages};

use crate::Gpu;

/// The side of a tile, unless that would make too many. Tiles at the edges and small levels waste up to one each.
const TILE: u32 = 1024;

/// What fills a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filling {
    Upload,
    Draw,
    Compute,
    /// Triangles, at four samples to a pixel. It is never tiled.
    Samples,
}

/// All that a sheet's memory depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub size: [u32; 2],
    pub format: TextureFormat,
    pub levels: u32,
    pub filling: Filling,
}

pub(crate) fn format_of(texel: impl Into<Texel>) -> TextureFormat {
    match texel.into() {
        Texel::Fixed(Depth::Eight) => TextureFormat::Rgba8Unorm,
        Texel::Fixed(Depth::Sixteen) => TextureFormat::Rgba16Unorm,
        Texel::Float => TextureFormat::Rgba32Float,
    }
}

/// That of one plane of a video's frame.
pub(crate) fn plane_format(depth: Depth) -> TextureFormat {
    if depth == Depth::Eight { TextureFormat::R8Unorm } else { TextureFormat::R16Unorm }
}

impl Shape {
    pub fn new(size: [u32; 2], format: TextureFormat, filling: Filling) -> Self {
        Self { size, format, levels: 1, filling }
    }

    pub fn level_size(self, level: u32) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// The layers that a level has, with tiles of this size.
    fn layers(self, tile: [u32; 2], level: u32) -> Range<u32> {
        let count = |level| (0..2).map(|axis| self.level_size(level)[axis].div_ceil(tile[axis])).product::<u32>();
        let start = (0..level).map(count).sum();
        start..start + count(level)
    }

    pub fn pixel_bytes(self) -> usize {
        self.format.block_copy_size(None).expect("a colour has a size") as usize
    }
}

/// Cuts a region into pieces of at most this size, row by row.
pub(crate) fn pieces(region: Rect, size: [u32; 2]) -> impl Iterator<Item = Rect> {
    let starts = move |axis: usize| (region.start[axis]..region.end[axis]).step_by(size[axis] as usize);
    let piece = move |start| Rect::sized(size).moved(start).intersect(region);
    starts(1).flat_map(move |top| starts(0).map(move |left| piece([left, top])))
}

/// Its clones are the same memory.
#[derive(Clone)]
pub(crate) struct Sheet {
    pub shape: Shape,
    pub texture: wgpu::Texture,
    /// A tile's size, if it has tiles. Each level then has layers of its own, in place of the device's mipmaps.
    tile: Option<[u32; 2]>,
}

/// Some levels of a sheet, as a shader sees them.
pub(crate) struct View {
    pub view: wgpu::TextureView,
    pub size: [u32; 2],
    pub tile: Option<[u32; 2]>,
    pub levels: u32,
}

impl Sheet {
    /// It is transparent at first.
    pub fn new(gpu: &Gpu, shape: Shape) -> Self {
        let wgpu::Limits { max_texture_dimension_2d: longest, max_texture_array_layers: most, .. } = gpu.limits;
        let tile_of = |side: u32| shape.size.map(|own| own.min(side).min(longest));
        let layers_with = |tile| shape.layers(tile, shape.levels - 1).end;
        let tile = shape.size.iter().any(|&side| side > longest).then(|| {
            let mut tiles = (0..).map(|doubled| TILE << doubled).take_while(|&side| side < longest).map(tile_of);
            tiles.find(|&tile| layers_with(tile) <= most).unwrap_or(tile_of(longest))
        });
        let [width, height] = tile.unwrap_or(shape.size);
        let usage = match shape.filling {
            Filling::Upload => TextureUsages::COPY_DST,
            Filling::Draw => TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            Filling::Compute => TextureUsages::STORAGE_BINDING,
            Filling::Samples => TextureUsages::RENDER_ATTACHMENT,
        };
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: tile.map_or(1, layers_with) },
            mip_level_count: if tile.is_some() { 1 } else { shape.levels },
            sample_count: if shape.filling == Filling::Samples { 4 } else { 1 },
            dimension: wgpu::TextureDimension::D2,
            format: shape.format,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self { shape, texture, tile }
    }

    fn texture_view(
        &self,
        dimension: wgpu::TextureViewDimension,
        mips: Range<u32>,
        layers: Range<u32>,
    ) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            base_mip_level: mips.start,
            mip_level_count: Some(mips.len() as u32),
            base_array_layer: layers.start,
            array_layer_count: Some(layers.len() as u32),
            ..Default::default()
        })
    }

    pub fn levels(&self, levels: Range<u32>) -> View {
        let (mips, layers) = match self.tile {
            Some(tile) => {
                (0..1, self.shape.layers(tile, levels.start).start..self.shape.layers(tile, levels.end - 1).end)
            }
            None => (levels.clone(), 0..1),
        };
        let view = self.texture_view(wgpu::TextureViewDimension::D2Array, mips, layers);
        View { view, size: self.shape.level_size(levels.start), tile: self.tile, levels: levels.len() as u32 }
    }

    pub fn view(&self) -> View {
        self.levels(0..self.shape.levels)
    }

    /// The pixels of each tile of a level, and its layer.
    pub fn tiles(&self, level: u32) -> impl Iterator<Item = (Rect, u32)> + use<> {
        let (size, first) =
            (self.shape.level_size(level), self.tile.map_or(0, |tile| self.shape.layers(tile, level).start));
        pieces(Rect::sized(size), self.tile.unwrap_or(size)).zip(first..)
    }

    /// A tile, to draw into.
    pub fn attachment(&self, level: u32, layer: u32) -> wgpu::TextureView {
        let mip = if self.tile.is_some() { 0 } else { level };
        self.texture_view(wgpu::TextureViewDimension::D2, mip..mip + 1, layer..layer + 1)
    }
}

/// Sheets whose pictures are no longer needed. One that a whole frame has had no use for is freed.
#[derive(Default)]
pub(crate) struct Pool {
    older: Vec<Sheet>,
    pub spare: Vec<Sheet>,
}

impl Pool {
    /// A sheet with any contents.
    pub fn take(&mut self, gpu: &Gpu, shape: Shape) -> Sheet {
        let fitting = |sheets: &mut Vec<Sheet>| {
            sheets.iter().position(|sheet| sheet.shape == shape).map(|index| sheets.swap_remove(index))
        };
        fitting(&mut self.spare).or_else(|| fitting(&mut self.older)).unwrap_or_else(|| Sheet::new(gpu, shape))
    }

    pub fn end_frame(&mut self) {
        self.older = std::mem::take(&mut self.spare);
    }
}
