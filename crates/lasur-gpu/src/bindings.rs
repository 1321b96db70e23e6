//! What a shader is given. Its declarations, its layout and its bind group all follow from one list.

use std::fmt::Write;

use lasur_ir::{Filter, Interpolation, Sampler, Texel, Wrap};
use wgpu::{BindingType, BufferBindingType, BufferUsages, ShaderStages, TextureFormat, TextureViewDimension};

use crate::Gpu;
use crate::sheet::{Sheet, View};

/// A binding, in so far as code depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    /// `given`, which has room for this many sheets and fours of words.
    Given {
        sheets: usize,
        fours: usize,
        is_uniform: bool,
    },
    /// `sheet0` and so on, in order. The device's samplers cannot read every one.
    Sheet {
        is_sampled: bool,
    },
    Sampler([Wrap; 2], Filter),
    /// `samples`, which has four for each pixel.
    Samples,
    /// `written`, whose shape is that of the last sheet in `given`.
    Written(TextureFormat),
    /// An array of words of this name.
    Table {
        name: &'static str,
        is_written: bool,
    },
    /// One word of this name, which all invocations share.
    Atomic(&'static str),
}

enum Resource {
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Buffer(wgpu::Buffer),
}

pub(crate) fn sampler_name(wrap: [Wrap; 2], Filter { texels, levels }: Filter) -> String {
    let levels = levels.map_or(String::new(), |levels| format!("_{levels:?}"));
    format!("{:?}_{:?}_{texels:?}{levels}", wrap[0], wrap[1])
}

/// The declarations of some slots, in WGSL.
pub(crate) fn declare(slots: &[Slot]) -> String {
    let (mut text, mut sheet_names) = (String::new(), (0..).map(|index| format!("sheet{index}")));
    for (binding, slot) in slots.iter().enumerate() {
        let declaration = match *slot {
            Slot::Given { sheets, fours, is_uniform } => {
                let tables = format!("sheets: array<Sheet, {sheets}>, words: array<vec4u, {fours}>");
                _ = writeln!(text, "struct Given {{ corner: vec2i, size: vec2i, numbers: vec4i, {tables} }}");
                format!("<{}> given: Given", if is_uniform { "uniform" } else { "storage" })
            }
            Slot::Sheet { .. } => format!(" {}: texture_2d_array<f32>", sheet_names.next().unwrap_or_default()),
            Slot::Sampler(wrap, filter) => format!(" {}: sampler", sampler_name(wrap, filter)),
            Slot::Samples => " samples: texture_multisampled_2d<f32>".into(),
            Slot::Written(format) => {
                format!(" written: texture_storage_2d_array<{}, write>", format!("{format:?}").to_lowercase())
            }
            Slot::Table { name, is_written } => {
                format!("<storage, {}> {name}: array<u32>", if is_written { "read_write" } else { "read" })
            }
            Slot::Atomic(name) => format!("<storage, read_write> {name}: atomic<u32>"),
        };
        _ = writeln!(text, "@group(0) @binding({binding}) var{declaration};");
    }
    text
}

/// The layout of some slots for a draw, or else for a dispatch.
pub(crate) fn lay_out(gpu: &Gpu, slots: &[Slot], is_draw: bool) -> wgpu::BindGroupLayout {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let texture = |filterable, view_dimension, multisampled| BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable },
        view_dimension,
        multisampled,
    };
    let entry = |(slot, binding): (&Slot, u32)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: match slot {
            _ if !is_draw => ShaderStages::COMPUTE,
            Slot::Given { .. } | Slot::Table { .. } => ShaderStages::VERTEX_FRAGMENT,
            _ => ShaderStages::FRAGMENT,
        },
        ty: match *slot {
            Slot::Given { is_uniform: true, .. } => buffer(BufferBindingType::Uniform),
            Slot::Given { .. } => buffer(BufferBindingType::Storage { read_only: true }),
            Slot::Sheet { is_sampled } => texture(is_sampled, TextureViewDimension::D2Array, false),
            Slot::Sampler(..) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Slot::Samples => texture(false, TextureViewDimension::D2, true),
            Slot::Written(format) => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension: TextureViewDimension::D2Array,
            },
            Slot::Table { is_written, .. } => buffer(BufferBindingType::Storage { read_only: !is_written }),
            Slot::Atomic(_) => buffer(BufferBindingType::Storage { read_only: false }),
        },
        count: None,
    };
    let entries = Vec::from_iter(slots.iter().zip(0..).map(entry));
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

#[derive(Default)]
pub(crate) struct Bindings {
    /// What a shader of our own needs besides.
    pub numbers: [i32; 4],
    /// A program's frame inputs.
    pub words: Vec<u32>,
    /// As `Sheet` in `sheets.wgsl`.
    sheets: Vec<[i32; 8]>,
    bound: Vec<(Slot, Resource)>,
}

impl Bindings {
    fn add_view(&mut self, slot: Slot, View { view, size, tile, levels }: View, origin: [i32; 2]) -> usize {
        let [size, tile] = [size, tile.unwrap_or(size)].map(|sides| sides.map(u32::cast_signed));
        self.sheets.push([origin[0], origin[1], size[0], size[1], tile[0], tile[1], levels.cast_signed(), 0]);
        self.bound.push((slot, Resource::View(view)));
        self.sheets.len() - 1
    }

    /// Adds a sheet whose first pixel lies at `origin`, and gives its number.
    pub fn sheet(&mut self, view: View, origin: [i32; 2]) -> usize {
        self.add_view(Slot::Sheet { is_sampled: false }, view, origin)
    }

    /// Adds a sheet to be sampled, and tells whether one of the device's own samplers can do that.
    pub fn sampled(&mut self, gpu: &Gpu, view: View, Sampler { texel, wrap, filter, .. }: Sampler) -> bool {
        let filters = texel != Texel::Float || gpu.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
        let (is_sampled, slot) = (filters && view.tile.is_none(), Slot::Sampler(wrap, filter));
        self.add_view(Slot::Sheet { is_sampled }, view, [0; 2]);
        if is_sampled && self.bound.iter().all(|(other, _)| *other != slot) {
            self.bound
                .push((slot, Resource::Sampler(gpu.pipelines.sampler((wrap, filter), || sampler(gpu, wrap, filter)))));
        }
        is_sampled
    }

    pub fn samples(&mut self, sheet: &Sheet) {
        self.bound.push((Slot::Samples, Resource::View(sheet.attachment(0, 0))));
    }

    pub fn written(&mut self, sheet: &Sheet, origin: [i32; 2]) {
        self.add_view(Slot::Written(sheet.shape.format), sheet.view(), origin);
    }

    pub fn buffer(&mut self, slot: Slot, buffer: &wgpu::Buffer) {
        self.bound.push((slot, Resource::Buffer(buffer.clone())));
    }

    /// The sheets and the fours of words that `given` has room for, and whether that fits a uniform buffer.
    fn room(&self, gpu: &Gpu) -> (usize, usize, bool) {
        let (sheets, fours) = (self.sheets.len().max(1), self.words.len().div_ceil(4).max(1));
        (sheets, fours, 32 * (1 + sheets as u64) + 16 * fours as u64 <= gpu.limits.max_uniform_buffer_binding_size)
    }

    pub fn slots(&self, gpu: &Gpu) -> Vec<Slot> {
        let (sheets, fours, is_uniform) = self.room(gpu);
        [Slot::Given { sheets, fours, is_uniform }]
            .into_iter()
            .chain(self.bound.iter().map(|(slot, _)| *slot))
            .collect()
    }

    /// Binds them for a target whose first pixel is at `corner` of a picture of this size.
    pub fn group(
        &self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        corner: [i32; 2],
        size: [u32; 2],
    ) -> wgpu::BindGroup {
        let (sheets, fours, is_uniform) = self.room(gpu);
        let mut words = [&corner, &size.map(u32::cast_signed), &self.numbers[..], self.sheets.as_flattened()].concat();
        words.resize(8 * (1 + sheets), 0);
        words.extend_from_slice(bytemuck::cast_slice(&self.words));
        words.resize(8 * (1 + sheets) + 4 * fours, 0);
        let usage = if is_uniform { BufferUsages::UNIFORM } else { BufferUsages::STORAGE };
        let given = gpu.filled_buffer(bytemuck::cast_slice(&words), usage);
        let others = self.bound.iter().map(|(_, resource)| match resource {
            Resource::View(view) => wgpu::BindingResource::TextureView(view),
            Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            Resource::Buffer(buffer) => buffer.as_entire_binding(),
        });
        let resources = [given.as_entire_binding()].into_iter().chain(others);
        let entries =
            Vec::from_iter(resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }));
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

fn sampler(gpu: &Gpu, wrap: [Wrap; 2], Filter { texels, levels }: Filter) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    let filter = if texels == Interpolation::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: match levels {
            Some(Interpolation::Linear) => wgpu::MipmapFilterMode::Linear,
            _ => wgpu::MipmapFilterMode::Nearest,
        },
        ..Default::default()
    })
}
