//! The functions that hosts put before a shader. Each file is parsed only for a shader that may use it.

use lasur_diagnostic::SourceText;
use rustc_hash::FxHashMap;

use super::Survey;
use crate::context::{Context, Outcome};
use crate::lexer::lex;
use crate::parse::Parser;
use crate::parse::ast::{Ast, Statement};
use crate::setup::{Drawn, Setup};
use crate::{Dialect, Library, Role, SamplerKind};

/// The dialect that has a file, or `None` for all; the names that it defines; and its text.
const FILES: [(Option<Dialect>, &[&str], &str); 9] = [
    (None, &["gl_DepthRange"], include_str!("library/depth_range.glsl")),
    (Some(Dialect::Shadertoy), &["st_assert"], include_str!("library/assert.glsl")),
    (Some(Dialect::Shadertoy), &KEYS, include_str!("library/keyboard.glsl")),
    (Some(Dialect::GlTransitions), &["_fromR", "_toR"], include_str!("library/transition_ratios.glsl")),
    (
        Some(Dialect::Twigl),
        &["PI", "PI2", "hsv", "rotate2D", "rotate3D", "fsnoise", "fsnoiseDigits"],
        include_str!("library/twigl.glsl"),
    ),
    (Some(Dialect::Twigl), &["snoise2D", "snoise3D", "snoise4D"], include_str!("library/simplex.glsl")),
    (Some(Dialect::Isf), &ISF_FUNCTIONS, include_str!("library/isf.glsl")),
    (Some(Dialect::Isf), &["isf_fragCoord", "vv_fragCoord"], include_str!("library/isf_pixel.glsl")),
    (Some(Dialect::Isf), &ISF_VERTEX_FUNCTIONS, include_str!("library/isf_vertex.glsl")),
];

const KEYS: [&str; 4] = ["isKeyDown", "isKeyPressed", "isKeyReleased", "isKeyToggled"];
pub(super) const ISF_FUNCTIONS: [&str; 6] =
    ["IMG_SIZE", "IMG_PIXEL", "IMG_NORM_PIXEL", "IMG_THIS_PIXEL", "IMG_THIS_NORM_PIXEL", "texture2DRect"];
pub const ISF_VERTEX_FUNCTIONS: [&str; 2] = ["isf_vertShaderInit", "vv_vertShaderInit"];

/// The names and texts that the surveyed shader needs, with those that it has `included`.
pub fn library_for(
    dialect: Dialect,
    role: Role,
    survey: &Survey<'_>,
    setup: &Setup,
    included: &[Library],
) -> Vec<(String, String)> {
    // One that reads a volume needs the host's functions for that, and so comes after them.
    let (late, early): (Vec<_>, _) = included.iter().copied().partition(|library| library.text.contains("sampler3D"));
    let uses = |names: &[&str]| names.iter().any(|name| survey.uses(name));
    let has = |kind: SamplerKind| survey.mentions(kind.type_name()) || setup.wires.iter().any(|wire| wire.kind == kind);
    let (has_cube, has_volume) = (has(SamplerKind::Cube), has(SamplerKind::Volume) || !late.is_empty());
    let has_channels = dialect == Dialect::Shadertoy && uses(&["texture", "textureLod", "textureCube", "texelFetch"]);
    let has_ends = dialect == Dialect::GlTransitions && uses(&["getFromColor", "getToColor"]);
    let for_samplers = [
        (has_ends && role != Role::Filter, include_str!("library/transition_inputs.glsl")),
        (has_ends && role == Role::Filter, include_str!("library/transition_cover.glsl")),
        (has_cube || has_volume || has_channels, include_str!("library/solid.glsl")),
        (has_cube, include_str!("library/cube.glsl")),
        (has_volume, include_str!("library/volume.glsl")),
        (has_channels, include_str!("library/channels.glsl")),
        (setup.drawn == Drawn::Cube || survey.uses("lasur_ray"), include_str!("library/ray.glsl")),
    ];
    let for_names = FILES.map(|(owner, names, text)| (owner.is_none_or(|owner| owner == dialect) && uses(names), text));
    let needed = for_samplers.into_iter().chain(for_names).filter(|&(is_needed, _)| is_needed);
    let structs = (0..4).filter(|number| dialect == Dialect::Shadertoy && survey.uses(&format!("iCh{number}")));
    let texts = needed.map(|(_, text)| text.into()).chain(structs.map(|number| channel_struct(number, setup)));
    let texts = texts.map(|text| ("<host>".into(), text));
    early.into_iter().map(Library::source).chain(texts).chain(late.into_iter().map(Library::source)).collect()
}

/// Shadertoy's `iCh0` and its like, whose type follows the channel's.
fn channel_struct(n: usize, setup: &Setup) -> String {
    let sampler = setup.wire(&format!("iChannel{n}")).map_or(SamplerKind::Flat, |wire| wire.kind).type_name();
    format!(
        "struct lasur_Channel{n} {{ {sampler} sampler; vec3 size; float time; int loaded; }};
        const lasur_Channel{n} iCh{n} = lasur_Channel{n}(iChannel{n}, iChannelResolution[{n}], iChannelTime[{n}], 1);"
    )
}

pub fn parse_library(context: &mut Context, ast: &mut Ast, texts: Vec<(String, String)>) -> Outcome<Vec<Statement>> {
    let mut items = Vec::new();
    for (name, text) in texts {
        let source = SourceText::new(name, text);
        let base = context.sources.add(&source);
        let tokens = lex(context, &source.text, base, &mut Vec::new());
        items.extend(Parser::new(context, ast, &tokens, &FxHashMap::default()).file()?);
    }
    Ok(items)
}
