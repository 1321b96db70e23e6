//! Diffuse and specular lighting of a picture's alpha.

use filtra_types::{Color, DiffuseLighting, LightSource, SpecularLighting};
use lasur_graph::{Rect, SizeError};
use lasur_ir::Wrap;

use crate::Program;
use crate::canvas::{COSTLY, Canvas, Picture};
use crate::effect::Step;
use crate::neighbours::NEARBY;

static LIGHTING: Program = Program::new(&[NEARBY, include_str!("glsl/lighting.glsl")]);

/// Either kind of lighting.
pub(crate) struct Lighting {
    surface_scale: f32,
    constant: f32,
    /// The exponent, if it is specular.
    shininess: Option<f32>,
    colour: Color,
    light: LightSource,
}

impl From<&DiffuseLighting> for Lighting {
    fn from(
        &DiffuseLighting { surface_scale, diffuse_constant, lighting_color, light_source, .. }: &DiffuseLighting,
    ) -> Self {
        Self { surface_scale, constant: diffuse_constant, shininess: None, colour: lighting_color, light: light_source }
    }
}

impl From<&SpecularLighting> for Lighting {
    fn from(specular: &SpecularLighting) -> Self {
        Self {
            surface_scale: specular.surface_scale,
            constant: specular.specular_constant,
            shininess: Some(specular.specular_exponent),
            colour: specular.lighting_color,
            light: specular.light_source,
        }
    }
}

impl Canvas<'_> {
    pub fn light(
        &mut self,
        input: Picture,
        input_region: Rect,
        lighting: &Lighting,
        step: &Step,
    ) -> Result<Picture, SizeError> {
        let (mapping, is_specular) = (self.mapping, lighting.shininess.is_some());
        let depth = (mapping.scale[0] + mapping.scale[1]) / 2.0;
        let place = |x, y, z| {
            let [x, y] = mapping.point([x, y]);
            [x, y, z * depth]
        };
        let exponent = |exponent: f32| [exponent.clamp(1.0, 128.0)];
        let variant = |kind| LIGHTING.variant(&[("LIGHT", kind), ("IS_SPECULAR", is_specular.into())]);
        let call = match lighting.light {
            LightSource::Distant(light) => {
                let [(across_sine, across_cosine), (sine, cosine)] =
                    [light.azimuth, light.elevation].map(|degrees| libm::sincosf(degrees.to_radians()));
                variant(0).floats("light", &[across_cosine * cosine, across_sine * cosine, sine])
            }
            LightSource::Point(light) => variant(1).floats("light", &place(light.x, light.y, light.z)),
            LightSource::Spot(light) => {
                let (from, to) =
                    (place(light.x, light.y, light.z), place(light.points_at_x, light.points_at_y, light.points_at_z));
                let axis = [0, 1, 2].map(|index| to[index] - from[index]);
                let length = axis.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
                let cone =
                    light.limiting_cone_angle.filter(|&angle| angle != 0.0 && angle.abs() <= 90.0).unwrap_or(90.0);
                (variant(2).floats("light", &from).floats("axis", &axis.map(|part| part / length)))
                    .floats("focus", &exponent(light.specular_exponent))
                    .floats("cutoff", &[libm::cosf(cone.to_radians())])
            }
        };
        let [red, green, blue, _] =
            step.space.colour(lighting.colour).map(|channel| channel * lighting.constant.max(0.0));
        let call = (call.floats("colour", &[red, green, blue]).floats("height", &[lighting.surface_scale * depth]))
            .floats("shininess", &exponent(lighting.shininess.unwrap_or(1.0)));
        // The surface goes on level past the edge of what there is.
        let read = step.region.grown([1; 2]).intersect(input_region.union(step.bounds));
        let call = self.nearby(call, input, read, Wrap::Clamp, true)?;
        Ok(self.draw(if is_specular { call } else { call.giving_straight() }, Some(step.space), COSTLY))
    }
}
