//! Perlin's noise, with the random numbers that the specification prescribes.

use std::array::from_fn;
use std::sync::{Arc, Mutex, PoisonError};

use filtra_types::{Turbulence, TurbulenceType};
use lasur_graph::{Image, Size, Texture};
use lasur_ir::{Filter, Wrap};

use crate::Program;
use crate::canvas::{COSTLY, Canvas, Picture};
use crate::effect::Step;

/// Points along a side of the lattice.
const SIDE: usize = 256;

/// Any further octave would change less than one level.
const MAX_OCTAVES: i32 = 9;

/// How many seeds' lattices are kept. A frame that gets the same ones as the last need not make its noise again.
const KEPT_LATTICES: usize = 32;

const MODULUS: i64 = i32::MAX as i64;

static TURBULENCE: Program = Program::new(&[include_str!("glsl/turbulence.glsl")]);

/// The parts of the gradients across, and down.
type Lattice = [Arc<Image>; 2];

impl Canvas<'_> {
    pub fn turbulence(&mut self, turbulence: &Turbulence, step: &Step) -> Picture {
        let mut frequency = [turbulence.base_frequency_x, turbulence.base_frequency_y];
        if frequency.iter().any(|&frequency| frequency < 0.0) {
            frequency = [0.0; 2];
        }
        let mut period = [1e30; 2];
        for (axis, side) in [step.subregion.width, step.subregion.height].map(f32::trunc).into_iter().enumerate() {
            if turbulence.stitch_tiles && frequency[axis] > 0.0 && side > 0.0 {
                let cells = side * frequency[axis];
                period[axis] = if cells / cells.floor() < cells.ceil() / cells { cells.floor() } else { cells.ceil() };
                frequency[axis] = period[axis] / side;
            }
        }
        let macros = [
            ("OCTAVES", turbulence.num_octaves.clamp(0, MAX_OCTAVES) as usize),
            ("IS_FRACTAL", (turbulence.kind == TurbulenceType::FractalNoise).into()),
            ("HAS_COLOUR", step.wanted.is_some().into()),
        ];
        let [across, down] = lattice(turbulence.seed as i64).map(|image| Texture {
            node: self.graph.image(image),
            wrap: [Wrap::Repeat; 2],
            filter: Filter::NEAREST,
            premultiplied: false,
        });
        let (scale, origin) = (self.mapping.scale, self.mapping.origin);
        let call = (TURBULENCE.variant(&macros).texture("gradientsAcross", across).texture("gradientsDown", down))
            .floats("scale", &[0, 1].map(|axis| frequency[axis] / scale[axis]))
            // Chromium looks half a unit further on.
            .floats("offset", &[0, 1].map(|axis| (0.5 - origin[axis] / scale[axis]) * frequency[axis]))
            .floats("period", &period);
        let noise = self.draw(call.giving_straight(), Some(step.space), COSTLY);
        let noise = self.clip(noise, step.region);
        self.stored(noise)
    }
}

fn lattice(seed: i64) -> Lattice {
    static KEPT: Mutex<Vec<(i64, Lattice)>> = Mutex::new(Vec::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let known = kept.iter().position(|known| known.0 == seed);
    let lattice = known.map_or_else(|| make_lattice(seed), |index| kept.remove(index).1);
    kept.truncate(KEPT_LATTICES - 1);
    kept.insert(0, (seed, lattice.clone()));
    lattice
}

/// Each point has its gradients written out, so that neighbouring pixels read neighbouring texels.
fn make_lattice(seed: i64) -> Lattice {
    let mut state = if seed <= 0 { -(seed % (MODULUS - 1)) + 1 } else { seed.min(MODULUS - 1) };
    let mut random = || {
        state = state * 16807 % MODULUS;
        state as usize
    };
    let gradients: [[[u8; 2]; SIDE]; 4] = from_fn(|_| {
        from_fn(|_| {
            let parts: [f32; 2] = from_fn(|_| (random() % (2 * SIDE)) as f32 - SIDE as f32);
            let length = libm::hypotf(parts[0], parts[1]).max(1.0);
            parts.map(|part| (127.5 * (part / length + 1.0)).round() as u8)
        })
    });
    let mut order: [usize; SIDE] = from_fn(|index| index);
    (1..SIDE).rev().for_each(|index| order.swap(index, random() % SIDE));

    let size = Size::new(SIDE as u32, SIDE as u32).expect("it is small");
    [0, 1].map(|part| {
        let texels = order.map(|index| gradients.each_ref().map(|channel| channel[index][part]));
        Image::from_fn(size, |x, y| texels[(order[x as usize] + y as usize) % SIDE]).into()
    })
}
