//! The functions that hosts put before a shader. Each file is parsed only for a shader that uses it.

use lasur_diagnostic::SourceText;
use rustc_hash::FxHashMap;

use super::Survey;
use crate::Dialect;
use crate::context::{Context, Outcome};
use crate::lexer::lex;
use crate::parse::Parser;
use crate::parse::ast::{Ast, Statement};

/// The dialect that has a file, or `None` for all; the names that it defines; and its text.
const FILES: [(Option<Dialect>, &[&str], &str); 7] = [
    (None, &["gl_DepthRange"], include_str!("library/depth_range.glsl")),
    (Some(Dialect::Shadertoy), &["st_assert"], include_str!("library/assert.glsl")),
    (Some(Dialect::Shadertoy), &["iCh0", "iCh1", "iCh2", "iCh3"], include_str!("library/shadertoy.glsl")),
    (Some(Dialect::GlTransitions), &["getFromColor", "getToColor"], include_str!("library/transition_inputs.glsl")),
    (Some(Dialect::GlTransitions), &["_fromR", "_toR"], include_str!("library/transition_ratios.glsl")),
    (
        Some(Dialect::Twigl),
        &["PI", "PI2", "hsv", "rotate2D", "rotate3D", "fsnoise", "fsnoiseDigits"],
        include_str!("library/twigl.glsl"),
    ),
    (Some(Dialect::Twigl), &["snoise2D", "snoise3D", "snoise4D"], include_str!("library/simplex.glsl")),
];

/// The texts that the surveyed shader needs.
pub fn library_for(dialect: Dialect, survey: &Survey<'_>) -> Vec<&'static str> {
    FILES
        .into_iter()
        .filter(|(owner, names, _)| {
            owner.is_none_or(|owner| owner == dialect) && names.iter().any(|name| survey.uses(name))
        })
        .map(|(.., text)| text)
        .collect()
}

pub fn parse_library(context: &mut Context, ast: &mut Ast, texts: &[&str]) -> Outcome<Vec<Statement>> {
    let mut items = Vec::new();
    for text in texts {
        let base = context.sources.add(&SourceText::new("<host>", *text));
        let tokens = lex(context, text, base, &mut Vec::new());
        items.extend(Parser::new(context, ast, &tokens, &FxHashMap::default()).file()?);
    }
    Ok(items)
}
