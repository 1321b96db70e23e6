//! What hosts give a shader on a mesh: attributes, matrices and sizes.
//!
//! CSS's mesh runs from -0.5 to 0.5 with y down. The other hosts' runs from -1 to 1 with y up, so that it fills the
//! box both as it is and through their camera. An object has the same axes, and fits in a ball as wide.

use super::Implicit;
use crate::tree::{Supplied, VertexValue};
use crate::types::{Scalar, Type};
use crate::{Dialect, HostValue, Role};

/// The names that `mix()` adds: its colour, that colour's older name, and its matrix.
pub const MIX_NAMES: [&str; 3] = ["css_MixColor", "css_BlendColor", "css_ColorMatrix"];

/// Each with CSS's name first, if it has one.
const ATTRIBUTES: [(&[&str], VertexValue); 6] = [
    (&["a_position", "position", "aPosition", "aVertexPosition"], VertexValue::Position),
    (&["a_texCoord", "a_meshCoord", "a_texcoord", "uv", "aTexCoord", "aTextureCoord"], VertexValue::TexCoord),
    (&["a_triangleCoord"], VertexValue::TriangleCoord),
    (&["a_normal", "normal", "aNormal", "aVertexNormal"], VertexValue::Normal),
    (&["a_tangent", "tangent", "aTangent"], VertexValue::Tangent),
    (&["a_color", "color", "aColor", "aVertexColor"], VertexValue::Colour),
];

/// The attribute of this name, and the types that it may be declared with.
pub fn attribute(name: &str) -> Option<(VertexValue, &'static [Type])> {
    let &(_, value) = ATTRIBUTES.iter().find(|(names, _)| names.contains(&name))?;
    let types: &[Type] = match value {
        VertexValue::Position => &[Type::VEC4, Type::VEC3, Type::VEC2],
        VertexValue::TexCoord => &[Type::VEC2],
        VertexValue::TriangleCoord | VertexValue::Normal => &[Type::VEC3],
        VertexValue::Colour | VertexValue::Tangent => &[Type::VEC4, Type::VEC3],
        VertexValue::Index => &[Type::INT],
    };
    Some((value, types))
}

pub fn attribute_names() -> impl Iterator<Item = &'static str> {
    ATTRIBUTES.iter().flat_map(|(names, _)| names.iter().copied())
}

/// The type of one of `custom()`'s own uniforms.
pub fn css_uniform_type(name: &str) -> Option<Type> {
    Some(match name {
        "u_projectionMatrix" => Type::MAT4,
        "u_meshBox" | "v_meshBox" => Type::VEC4,
        "u_textureSize" | "s_textureSize" | "s_texureSize" | "u_tileSize" | "u_meshSize" => Type::VEC2,
        "s_texture" | "u_texture" | "u_contentTexture" => Type::SAMPLER_2D,
        _ => return None,
    })
}

/// The value of a uniform that describes the mesh or the camera.
pub(super) fn value(name: &str, dialect: Dialect, role: Role) -> Option<HostValue> {
    let y_up = dialect == Dialect::GlslViewer || role == Role::Surface;
    let is_texture_matrix = || name.contains("Texture") && name.contains("Matrix");
    Some(match (dialect, name) {
        (_, "u_meshBox" | "v_meshBox") => HostValue::MeshBox,
        (_, "u_tileSize") => HostValue::TileSize,
        (_, "u_meshSize") => HostValue::MeshSize,
        (_, "u_projectionMatrix") if y_up => HostValue::CameraProjection,
        (_, "u_projectionMatrix") => HostValue::Projection,
        (_, "projectionMatrix" | "uPMatrix" | "uProjectionMatrix") => HostValue::CameraProjection,
        (_, "viewMatrix" | "u_viewMatrix" | "uViewMatrix") => HostValue::CameraView,
        (_, "modelViewMatrix" | "u_modelViewMatrix" | "uModelViewMatrix" | "uMVMatrix") => HostValue::ModelView,
        (_, "normalMatrix" | "u_normalMatrix" | "uNormalMatrix" | "uNMatrix") => HostValue::ModelView,
        (_, "u_modelViewProjectionMatrix" | "uModelViewProjectionMatrix") => HostValue::ModelViewProjection,
        (_, "modelMatrix" | "u_modelMatrix" | "uModelMatrix") => HostValue::Model,
        (Dialect::Curtains, _) if is_texture_matrix() => HostValue::Identity,
        (_, "cameraPosition") | (Dialect::GlslViewer, "u_camera") => HostValue::CameraPosition,
        _ => return None,
    })
}

const fn supplied(ty: Type, value: VertexValue) -> Implicit {
    Implicit::Supplied(ty, Supplied::Vertex(value))
}

pub(super) const VERTEX: super::names::Names = &[
    (&["gl_Position"], Implicit::Scratch(Type::VEC4)),
    (&["gl_PointSize"], Implicit::Scratch(Type::FLOAT)),
    (&["gl_VertexID"], supplied(Type::INT, VertexValue::Index)),
    (&["gl_InstanceID"], Implicit::Constant(Scalar::Int, 0.0)),
];

pub(super) const THREE_VERTEX: super::names::Names = &[
    (&["position"], supplied(Type::VEC3, VertexValue::Position)),
    (&["normal"], supplied(Type::VEC3, VertexValue::Normal)),
    (&["uv"], supplied(Type::VEC2, VertexValue::TexCoord)),
    (&["tangent"], supplied(Type::VEC4, VertexValue::Tangent)),
    (&["color"], supplied(Type::VEC3, VertexValue::Colour)),
    (&["lasur_Colour"], supplied(Type::VEC4, VertexValue::Colour)),
    (&["modelMatrix", "modelViewMatrix", "projectionMatrix"], Implicit::Uniform(Type::MAT4, None)),
    (&["normalMatrix"], Implicit::Uniform(Type::MAT3, None)),
];

/// What three.js declares in both stages.
pub(super) const THREE: super::names::Names = &[
    (&["viewMatrix"], Implicit::Uniform(Type::MAT4, None)),
    (&["cameraPosition"], Implicit::Uniform(Type::VEC3, None)),
    (&["isOrthographic"], Implicit::Constant(Scalar::Bool, 0.0)),
];
