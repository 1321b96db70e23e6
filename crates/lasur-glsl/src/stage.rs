//! Telling which stage a shader is for, and what follows for its options.

use crate::context::{Context, Note, Outcome};
use crate::parse::ast::{Ast, ExpressionKind};
use crate::source::Span;
use crate::{Options, Stage};

/// What only a fragment shader writes.
const COLOURS: [&str; 5] = ["gl_FragColor", "gl_FragData", "css_MixColor", "css_BlendColor", "css_ColorMatrix"];

/// The stage of the shader in `file`, which must be the one that `options` ask for.
pub fn find(context: &mut Context, ast: &Ast, options: &Options<'_>, file: &str) -> Outcome<Stage> {
    let wanted = options.stage.or((options.mix || options.vertex.is_some()).then_some(Stage::Fragment));
    // ISF's host writes the position.
    if wanted != Some(Stage::Fragment)
        && crate::host::ISF_VERTEX_FUNCTIONS
            .iter()
            .any(|name| context.mentioned(name).is_some_and(|name| ast.used.contains(&name)))
    {
        return Ok(Stage::Vertex);
    }
    let note = match (wanted, first_use(context, ast, &["gl_Position"])) {
        (None | Some(Stage::Vertex), Some(_)) => return Ok(Stage::Vertex),
        (None | Some(Stage::Fragment), None) => return Ok(Stage::Fragment),
        (Some(Stage::Fragment), position) => {
            Note::error(position, format!("`{file}` is a vertex shader, but a fragment shader is needed here"))
        }
        // After a mistake, `gl_Position` may be in what was skipped.
        (Some(Stage::Vertex), None) if context.error_count() > 0 => return Ok(Stage::Vertex),
        (Some(Stage::Vertex), None) => Note::error(
            first_use(context, ast, &COLOURS),
            format!("a vertex shader is needed here, but `{file}` never writes `gl_Position`"),
        ),
    };
    Err(context.report(note.hint("`custom()` takes the vertex shader or `none` first, then the fragment shader")))
}

fn first_use(context: &Context, ast: &Ast, names: &[&str]) -> Option<Span> {
    let used = |name: &&str| context.mentioned(name).filter(|symbol| ast.used.contains(symbol));
    let symbol = names.iter().find_map(used)?;
    let found = ast.expressions.iter().find(|found| matches!(found.kind, ExpressionKind::Name(name) if name == symbol));
    found.map(|expression| expression.span)
}
