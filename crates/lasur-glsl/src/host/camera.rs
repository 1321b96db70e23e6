//! The camera that shaders of three.js and its like look through.

use glam::{DMat4, DVec3, DVec4};

/// Where an object is seen from. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// How far the eye has gone round to the right.
    pub yaw: f64,
    /// How far it has risen.
    pub pitch: f64,
    /// How far it is from the object's centre.
    pub distance: f64,
    /// How far the object has turned about its upright axis, anticlockwise from above.
    pub turn: f64,
}

/// How far the camera is from a grid. As a power of two, it projects a flat one exactly.
const GRID_DISTANCE: f64 = 2.0;
/// It sees from this share of its distance to infinity.
const NEAR: f64 = 1.0 / 16.0;
/// One over the tangent of 15 degrees: an object's camera sees twice that across the picture's shorter side.
const FOCAL_LENGTH: f64 = 3.732_050_807_568_877;

/// The matrices of one frame.
pub(super) struct Matrices {
    pub model: DMat4,
    pub view: DMat4,
    pub projection: DMat4,
    pub eye: DVec3,
}

impl Matrices {
    /// Without a camera, the square from -1 to 1 fills the box.
    pub fn new(camera: Option<Camera>, [width, height]: [f64; 2]) -> Self {
        let distance = camera.map_or(GRID_DISTANCE, |camera| camera.distance);
        let [across, up] = match camera {
            Some(_) => [width, height].map(|side| FOCAL_LENGTH * width.min(height) / side),
            None => [distance; 2],
        };
        let depth = [DVec4::new(0.0, 0.0, -1.0, -1.0), DVec4::new(0.0, 0.0, -2.0 * NEAR * distance, 0.0)];
        let angles = camera.map_or([0.0; 3], |camera| [camera.yaw, camera.pitch, camera.turn]);
        let [yaw, pitch, turn] = angles.map(|angle| (angle % 360.0).to_radians());
        let facing = DMat4::from_rotation_x(pitch) * DMat4::from_rotation_y(-yaw);
        Self {
            model: DMat4::from_rotation_y(turn),
            view: DMat4::from_translation(DVec3::Z * -distance) * facing,
            projection: DMat4::from_cols(DVec4::X * across, DVec4::Y * up, depth[0], depth[1]),
            eye: facing.row(2).truncate() * distance,
        }
    }

    pub fn whole(&self) -> DMat4 {
        self.projection * self.view * self.model
    }

    /// The same in CSS's axes, where y runs down and the object is half as large.
    pub fn for_css(&self) -> DMat4 {
        DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0)) * self.whole() * DMat4::from_scale(DVec3::new(2.0, -2.0, 2.0))
    }
}
