//! The values that a host computes for each frame.

use chrono::Datelike;
use glam::{DMat4, DVec3};
use lasur_ir::{Filter, Interpolation, Wrap};

use super::camera::{Camera, Matrices};
use crate::{Scalar, Shape};

/// What host values are computed from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame<'a> {
    /// The output's width and height in pixels.
    pub size: [u32; 2],
    /// Seconds.
    pub time: f64,
    /// The frame's number, from 0.
    pub number: u64,
    /// Frames in a second.
    pub fps: f64,
    /// How far a transition has got, from 0 to 1.
    pub progress: f64,
    /// The pointer as Shadertoy's `iMouse` has it, in pixels and the shader's own axes. `None` before any use.
    pub mouse: Option<[f32; 4]>,
    /// What each of [`Shader::samplers`](crate::Shader::samplers) reads. A missing one counts as 0 by 0.
    pub textures: &'a [Bound],
    /// The mesh's columns and rows of tiles.
    pub mesh: [u32; 2],
    /// Where an object is seen from, if one takes the place of that grid.
    pub camera: Option<Camera>,
}

/// The texture that a sampler reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// Its width and height, or those of one face or slice.
    pub size: [u32; 2],
    /// A volume's slices.
    pub slices: Option<u32>,
    /// What lies beyond its top and its last slice.
    pub wrap: Wrap,
    /// Between texels and levels.
    pub filter: Filter,
}

impl Bound {
    /// A clamped picture with a linear filter.
    pub fn flat(size: [u32; 2]) -> Self {
        Self { size, slices: None, wrap: Wrap::Clamp, filter: Filter::LINEAR }
    }
}

impl Frame<'_> {
    /// The frame at time 0 of 30 a second, with no pointer, no textures and a mesh of one tile.
    pub fn first(size: [u32; 2]) -> Self {
        Self {
            size,
            time: 0.0,
            number: 0,
            fps: 30.0,
            progress: 0.0,
            mouse: None,
            textures: &[],
            mesh: [1, 1],
            camera: None,
        }
    }
}

/// A uniform's value that its host would set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HostValue {
    /// Seconds.
    Time,
    /// Seconds from one frame to the next.
    TimeDelta,
    /// The same, but 0 in the first frame.
    TimeSinceFrame,
    /// The frame's number.
    FrameNumber,
    /// Frames in a second.
    FrameRate,
    /// Year, month, day from 1 and seconds of the day, at 2000-01-01 plus the time.
    Date {
        /// January's number.
        first_month: u32,
    },
    /// A transition's progress.
    Progress,
    /// The output's width and height, then 1.
    Resolution,
    /// The output's width over its height, then 1.
    Ratio,
    /// The pointer in pixels.
    Mouse,
    /// The pointer from 0 to 1.
    MouseFraction {
        /// Whether it rests in the middle before any use, and not at 0.
        starts_centred: bool,
    },
    /// The width and height of the sampler of this index, then its slices or 1.
    SamplerSize(usize),
    /// Two zeros, then that width and height.
    SamplerBox(usize),
    /// What the library must know to read that sampler as a cube map or a volume.
    SamplerFacts(usize),
    /// 44,100 sound samples in a second.
    SampleRate,
    /// The loudness of sound, of which there is none.
    Silence,
    /// CSS's orthographic projection, or on an object all that its camera does.
    Projection,
    /// The mesh's left, top, width and height, in the units of `a_position`.
    MeshBox,
    /// A tile's width and height, in the units of `a_position`.
    TileSize,
    /// The mesh's columns and rows.
    MeshSize,
    /// The identity matrix.
    Identity,
    /// How an object has turned.
    Model,
    /// The view matrix times that. As it only turns and moves, its corner serves normals too.
    ModelView,
    /// The view matrix of the other hosts' camera, which faces the mesh.
    CameraView,
    /// That camera's perspective, in which a grid from -1 to 1 fills the box.
    CameraProjection,
    /// That camera's projection times its view, times the model's matrix.
    ModelViewProjection,
    /// Where that camera is.
    CameraPosition,
}

impl HostValue {
    /// Whether it differs between the frames of one job.
    pub fn depends_on_time(self) -> bool {
        matches!(self, Self::Time | Self::TimeSinceFrame | Self::FrameNumber | Self::Date { .. } | Self::Progress)
    }

    /// The words of a uniform of type `shape` in `frame`.
    pub fn words(self, shape: Shape, frame: &Frame<'_>) -> Vec<u32> {
        let [width, height] = frame.size.map(f64::from);
        let mouse = frame.mouse.unwrap_or_default().map(f64::from);
        let texture = |index: usize| frame.textures.get(index).copied().unwrap_or(Bound::flat([0; 2]));
        let (camera, order) = (|| Matrices::new(frame.camera, [width, height]), usize::from(shape.rows));
        // Adding zero takes the sign off a zero.
        let corner =
            |matrix: DMat4| Vec::from_iter((0..order * order).map(|at| matrix.col(at / order)[at % order] + 0.0));
        let numbers: &[f64] = match self {
            Self::Time => &[frame.time],
            Self::TimeSinceFrame if frame.number == 0 => &[],
            Self::TimeDelta | Self::TimeSinceFrame => &[1.0 / frame.fps],
            Self::FrameNumber => &[frame.number as f64],
            Self::FrameRate => &[frame.fps],
            Self::Date { first_month } => &date(frame.time, first_month),
            Self::Progress => &[frame.progress],
            Self::Resolution => &[width, height, 1.0],
            Self::Ratio => &[width / height, 1.0],
            Self::Mouse => &mouse,
            Self::MouseFraction { starts_centred: true } if frame.mouse.is_none() => &[0.5, 0.5],
            Self::MouseFraction { .. } => &[mouse[0] / width, mouse[1] / height],
            Self::SamplerSize(index) => {
                let Bound { size: [width, height], slices, .. } = texture(index);
                &[width, height, slices.unwrap_or(1)].map(f64::from)
            }
            Self::SamplerBox(index) => &[0, 0, texture(index).size[0], texture(index).size[1]].map(f64::from),
            Self::SamplerFacts(index) => {
                let Bound { size: [side, _], slices, wrap, filter } = texture(index);
                let last_level = filter.levels.and(side.checked_ilog2()).unwrap_or(0);
                &[slices.unwrap_or(0), last_level, wrap as u32, (filter.texels == Interpolation::Linear).into()]
                    .map(f64::from)
            }
            Self::SampleRate => &[44_100.0],
            Self::Silence => &[],
            Self::Projection if frame.camera.is_some() => &corner(camera().for_css()),
            Self::Projection => &corner(DMat4::from_scale(DVec3::new(2.0, 2.0, -0.0001))),
            Self::MeshBox => &[-0.5, -0.5, 1.0, 1.0],
            Self::TileSize => &frame.mesh.map(|tiles| 1.0 / f64::from(tiles)),
            Self::MeshSize => &frame.mesh.map(f64::from),
            Self::Identity => &corner(DMat4::IDENTITY),
            Self::Model => &corner(camera().model),
            Self::CameraView => &corner(camera().view),
            Self::ModelView => &corner(camera().view * camera().model),
            Self::CameraProjection => &corner(camera().projection),
            Self::ModelViewProjection => &corner(camera().whole()),
            Self::CameraPosition => &camera().eye.to_array(),
        };
        (0..shape.components()).map(|at| shape.scalar.word(numbers.get(at).copied().unwrap_or(0.0))).collect()
    }

    /// Whether a uniform of this type can be meant to hold it.
    pub(super) fn fits(self, shape: Shape) -> bool {
        let rows = match self {
            Self::Identity | Self::Model | Self::ModelView => return shape.is_matrix() && shape.rows == shape.columns,
            Self::Projection | Self::CameraView | Self::CameraProjection | Self::ModelViewProjection => {
                return shape.components() == 16;
            }
            Self::TileSize | Self::MeshSize => 2..=2,
            Self::CameraPosition => 3..=3,
            Self::Date { .. } | Self::MeshBox | Self::SamplerBox(_) | Self::SamplerFacts(_) => 4..=4,
            Self::Resolution | Self::Mouse | Self::MouseFraction { .. } | Self::SamplerSize(_) => 2..=4,
            Self::Ratio => 1..=2,
            _ => 1..=1,
        };
        shape.scalar != Scalar::Bool && !shape.is_matrix() && rows.contains(&shape.rows)
    }
}

fn date(time: f64, first_month: u32) -> [f64; 4] {
    const DAY: f64 = 86_400.0;
    let start = chrono::NaiveDate::from_ymd_opt(2000, 1, 1).unwrap_or_default();
    let passed = chrono::TimeDelta::try_days(time.div_euclid(DAY) as i64);
    let day = passed.and_then(|passed| start.checked_add_signed(passed)).unwrap_or(start);
    [day.year().into(), (day.month0() + first_month).into(), day.day().into(), time.rem_euclid(DAY)]
}
