//! Interpolation of matrices by their parts, as CSS Transforms 2 defines it.

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};

use crate::interpolate::discrete;

/// The factors of a matrix, from left to right.
struct Parts {
    perspective: DVec4,
    translation: DVec3,
    rotation: DQuat,
    /// xy, xz and yz.
    skew: DVec3,
    scale: DVec3,
}

/// A matrix that has no inverse has no parts, and changes over half way.
pub fn interpolate(from: DMat4, to: DMat4, progress: f64) -> DMat4 {
    let (Some(start), Some(end)) = (decompose(from), decompose(to)) else { return discrete(from, to, progress) };
    let skew = start.skew.lerp(end.skew, progress);
    let perspective = start.perspective.lerp(end.perspective, progress);
    DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::Z, perspective).transpose()
        * DMat4::from_rotation_translation(
            start.rotation.slerp(end.rotation, progress),
            start.translation.lerp(end.translation, progress),
        )
        * DMat4::from_mat3(DMat3::from_cols(DVec3::X, DVec3::new(skew.x, 1.0, 0.0), DVec3::new(skew.y, skew.z, 1.0)))
        * DMat4::from_scale(start.scale.lerp(end.scale, progress))
}

fn decompose(matrix: DMat4) -> Option<Parts> {
    let matrix = matrix / matrix.w_axis.w;
    let linear = DMat3::from_mat4(matrix);
    let determinant = linear.determinant();
    if !determinant.is_normal() || !matrix.is_finite() {
        return None;
    }
    let translation = matrix.w_axis.truncate();
    let perspective = DMat4::from_mat3_translation(linear, translation).inverse().transpose() * matrix.row(3);

    // A mirror image in the plane flips one axis, so that it stays in the plane. Any other flips all three.
    let is_flat = matrix.z_axis == DVec4::Z && matrix.row(2) == DVec4::Z && matrix.row(3) == DVec4::W;
    let signs = match (determinant < 0.0, is_flat) {
        (false, _) => DVec3::ONE,
        (true, true) if linear.x_axis.x < linear.y_axis.y => DVec3::new(-1.0, 1.0, 1.0),
        (true, true) => DVec3::new(1.0, -1.0, 1.0),
        (true, false) => DVec3::NEG_ONE,
    };
    let x = linear.x_axis.try_normalize()? * signs.x;
    let y = linear.y_axis.reject_from_normalized(x).try_normalize()? * signs.y;
    let axes = DMat3::from_cols(x, y, x.cross(y));
    let triangle = axes.transpose() * linear;
    let scale = DVec3::new(triangle.x_axis.x, triangle.y_axis.y, triangle.z_axis.z);
    let skew = DVec3::new(triangle.y_axis.x / scale.y, triangle.z_axis.x / scale.z, triangle.z_axis.y / scale.z);
    Some(Parts { perspective, translation, rotation: DQuat::from_mat3(&axes), skew, scale })
}
