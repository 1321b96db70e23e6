//! Makes each kind of layer, and the output.

use std::sync::Arc;

use lasur_graph::{Making, Packing, Pass, Rect, Size, Store, Work};

use crate::Error;
use crate::bindings::Bindings;
use crate::pipelines::{Code, Mode};
use crate::recorder::{Draw, Recorder};
use crate::sheet::{Filling, Shape, Sheet, format_of};
use crate::transfer::planes;

const COPIES: &str = include_str!("shaders/copies.wgsl");

/// Each pass's layer, while it is needed.
pub(crate) type Textures = [Option<Arc<Sheet>>];

impl Recorder<'_> {
    /// A draw of one of the entry points in `copies.wgsl`.
    fn copying(&self, name: &'static str, mode: Mode, region: Rect, bindings: Bindings) -> Result<Draw, Error> {
        Ok(Draw::covering(region, self.gpu.pipeline(Code::Own(name), mode, &bindings, || Ok(COPIES.into()))?, bindings))
    }

    /// A draw of a sheet as it is, with its first pixel at `origin`.
    fn placing(&self, sheet: &Sheet, origin: [i32; 2], mode: Mode) -> Result<Draw, Error> {
        let mut bindings = Bindings::default();
        bindings.sheet(sheet.view(), origin);
        self.copying("copy", mode, Rect::sized(sheet.shape.size).moved(origin), bindings)
    }

    pub fn stored(&mut self, store: &Store, textures: &Textures) -> Sheet {
        match store {
            Store::Image(image) => self.stores.uploads.image(self.gpu, &mut self.stores.pool, image),
            Store::Layer(pass) => Sheet::clone(textures[*pass].as_ref().expect("a layer is made before it is read")),
        }
    }

    /// Makes a pass's layer.
    pub fn layer(&mut self, making: Making<'_, Sheet>) -> Result<Arc<Sheet>, Error> {
        let Making { pass, layer, textures, spare, recalled, .. } = making;
        self.stores.pool.spare.append(spare);
        let filling = if let Work::Window { .. } = pass.work { Filling::Compute } else { Filling::Draw };
        let (format, levels) = (format_of(layer.layout.texel()), layer.layout.levels());
        let shape = Shape { size: pass.size.sides(), format, levels, filling };
        if let Some(kept) = recalled.as_ref().filter(|kept| kept.shape == shape) {
            return Ok(kept.clone());
        }
        let sheet = self.take(shape);
        match &pass.work {
            Work::Pixels(call, sources) => self.pixels(call, sources, textures, &sheet)?,
            Work::Recall(_) => {
                let kept = recalled.filter(|kept| (kept.shape.size, kept.shape.format) == (shape.size, format));
                let draw = kept.map(|kept| self.placing(&kept, [0; 2], Mode::Fill(format))).transpose()?;
                self.fill(&sheet, 0, draw.as_slice());
            }
            Work::Stack(stores) => {
                let draws = stores.iter().map(|(store, origin)| {
                    let layer = self.stored(store, textures);
                    self.placing(&layer, *origin, Mode::Over(format))
                });
                let draws = draws.collect::<Result<Vec<_>, _>>()?;
                self.fill(&sheet, 0, &draws);
            }
            Work::Window { store, origin, window, edges } => {
                let source = self.stored(store, textures);
                self.window((&source, *origin), *window, *edges, &sheet)?;
            }
        }
        for level in 1..levels {
            let mut bindings = Bindings::default();
            bindings.sheet(sheet.levels(level - 1..level), [0; 2]);
            let draw = self.copying("shrink", Mode::Fill(format), Rect::EVERYWHERE, bindings)?;
            self.fill(&sheet, level, &[draw]);
        }
        Ok(sheet.into())
    }

    /// Makes the sheets of the output, and gives the byte at which each starts.
    pub fn output(
        &mut self,
        pass: &Pass,
        textures: &Textures,
        surplus: [u32; 2],
        packing: Packing,
        size: Size,
    ) -> Result<Vec<(Sheet, usize)>, Error> {
        let Work::Pixels(call, sources) = &pass.work else { unreachable!("the last pass runs a program") };
        let depth = match packing {
            Packing::Rgba(depth) => depth,
            Packing::Yuv(format) => format.depth(),
        };
        let whole = self.take(Shape::new(pass.size.sides(), format_of(depth), Filling::Draw));
        self.pixels(call, sources, textures, &whole)?;
        let mut sheets = Vec::new();
        match packing {
            Packing::Rgba(_) if surplus == [0; 2] => return Ok(vec![(whole, 0)]),
            Packing::Rgba(_) => {
                let sheet = self.take(Shape { size: size.sides(), ..whole.shape });
                let draw =
                    self.placing(&whole, surplus.map(|pixels| -pixels.cast_signed()), Mode::Fill(whole.shape.format))?;
                self.fill(&sheet, 0, &[draw]);
                sheets.push((sheet, 0));
            }
            Packing::Yuv(format) => {
                for (plane, shape, bytes) in planes(format, size, Filling::Draw) {
                    let is_chroma = matches!(plane, 1 | 2);
                    let [across, down] = if is_chroma { format.chroma.steps().map(|step| step as i32) } else { [1; 2] };
                    let (sheet, mut bindings) = (self.take(shape), Bindings::default());
                    bindings.numbers = [across, down, plane as i32, (is_chroma && format.alpha).into()];
                    bindings.words = vec![(depth.full() as f32).to_bits()];
                    bindings.sheet(whole.view(), [0; 2]);
                    let draw = self.copying("split_plane", Mode::Fill(shape.format), Rect::EVERYWHERE, bindings)?;
                    self.fill(&sheet, 0, &[draw]);
                    sheets.push((sheet, bytes.start));
                }
            }
        }
        self.stores.pool.spare.push(whole);
        Ok(sheets)
    }
}
