//! Calls and constructors.

use smallvec::SmallVec;

use super::declarations::glsl_spelling;
use super::{Checker, check_all};
use crate::Dialect;
use crate::builtins::{self, Build, Builtin, Lookup};
use crate::context::{Note, Outcome, Reported};
use crate::parse::ast::{self, Dimension, Name};
use crate::source::Span;
use crate::tree::{Direction, ExpressionId, FunctionId, Kind};
use crate::types::{Scalar, Type};

type Arguments = SmallVec<[ExpressionId; 4]>;

/// How many overloads a hint lists.
const CANDIDATES_SHOWN: usize = 8;

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        name: Name,
        dimensions: &[Dimension],
        arguments: &[ast::ExpressionId],
        span: Span,
    ) -> Outcome<ExpressionId> {
        let arguments: Outcome<Arguments> = check_all(arguments, |&argument| self.expression(argument));
        let (ty, builtin) = (self.find_type(name), builtins::find(self.text(name)));
        let has_own = dimensions.is_empty() && self.functions.contains_key(&name.symbol);
        if ty.is_none() && !has_own && (builtin.is_none() || !dimensions.is_empty()) {
            return if dimensions.is_empty() {
                self.unknown(name, |this| this.unknown_function(name))
            } else {
                self.named_type(name).and(Err(Reported))
            };
        }
        let arguments = arguments?;
        let given: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| self.module[argument].ty).collect();
        let own = has_own.then(|| self.best_own(name, &given)).flatten();
        // The shader's own struct hides a library's function.
        let own = own.filter(|&(_, function)| ty.is_none() || !self.module[function].is_hosts);
        let built_in = builtin
            .and_then(|builtin| best_built_in(builtin, &given).map(|(distance, types)| (distance, builtin, types)));
        match (own, built_in, ty) {
            (Some((distance, function)), built_in, _) if built_in.as_ref().is_none_or(|other| distance <= other.0) => {
                self.call_own(function, arguments, span)
            }
            (.., Some(ty)) => {
                let mut lengths = given.first().map(|&first| self.lengths(first)).unwrap_or_default();
                lengths.insert(0, given.len() as u32);
                let ty = self.array_type(ty?, dimensions, &lengths)?;
                self.construct(ty, arguments, span)
            }
            (_, Some((_, builtin, types)), _) => self.call_built_in(builtin, &types, arguments, span),
            _ => match (
                builtin.map(|builtin| builtin.build),
                given.first().and_then(|first| first.unsupported_sampler()),
            ) {
                (Some(Build::Texture(lookup)), Some(sampler)) => {
                    Ok(self.add(Kind::UnsupportedRead(sampler), unsupported_result(lookup, sampler), span))
                }
                _ if self.failed_names.contains(&name.symbol) && has_own => Err(Reported),
                _ => self.fail(self.no_overload(name, builtin, &given)),
            },
        }
    }

    fn best_own(&self, name: Name, given: &[Type]) -> Option<(u32, FunctionId)> {
        let distance = |&id: &FunctionId| {
            let signature = Some(&self.module[id].signature).filter(|signature| signature.len() == given.len())?;
            let each = given.iter().zip(signature).map(|(given, &(direction, wanted))| {
                given.distance_to(wanted).filter(|&distance| distance == 0 || direction == Direction::In)
            });
            Some((each.sum::<Option<u32>>()?, id))
        };
        self.functions[&name.symbol].iter().filter_map(distance).min_by_key(|&(distance, _)| distance)
    }

    fn call_own(&mut self, function: FunctionId, mut arguments: Arguments, span: Span) -> Outcome<ExpressionId> {
        for (at, argument) in arguments.iter_mut().enumerate() {
            match self.module[function].signature[at] {
                (Direction::In, ty) => *argument = self.convert(*argument, ty)?,
                _ => self.target(*argument)?,
            }
        }
        if let Some(body) = &mut self.body {
            body.calls.push((function, span));
        }
        Ok(self.add(Kind::Call(function, arguments), self.module[function].result, span))
    }

    /// `types` are the result and the parameters.
    fn call_built_in(
        &mut self,
        builtin: &'static Builtin,
        types: &[Type],
        arguments: Arguments,
        span: Span,
    ) -> Outcome<ExpressionId> {
        let arguments: Arguments =
            check_all(arguments.into_iter().zip(&types[1..]), |(argument, &ty)| self.convert(argument, ty))?;
        if let Build::Derivative(_) = builtin.build {
            self.refuse_in_vertex_shader(span, "derivatives")?;
        }
        if let Build::SplitWhole = builtin.build {
            self.target(arguments[1])?;
        }
        Ok(self.add(Kind::Builtin(builtin, arguments), types[0], span))
    }

    fn unknown_function(&self, name: Name) -> Note {
        let text = self.text(name);
        let note = Note::error(name.span, format!("there is no function `{text}`"));
        let defines_it = |item: &ast::Statement| matches!(item, ast::Statement::Function(function) if function.name.symbol == name.symbol);
        if self.items.iter().any(defines_it) {
            return Note::error(name.span, format!("`{text}` is called before it is declared"))
                .hint("move its definition above this point");
        }
        if crate::host::ISF_VERTEX_FUNCTIONS.contains(&text) {
            return note.hint("name only the ISF shader's `.fs` file, which finds this one beside it");
        }
        if let Some(spelling) = glsl_spelling(text) {
            return note.hint(format!("GLSL ES has `{spelling}`"));
        }
        if let Some(library) = self.context.libraries.iter().find(|library| library.defines(text)) {
            return note.hint(format!("define it above this point, or add `#include <lasur/{}>`", library.name));
        }
        let own = self.functions.keys().map(|&name| self.context.text(name));
        note.hint("define it above this point")
            .suggest(text, own.chain(self.type_names()).chain(builtins::names().map(|name| name as &str)))
    }

    fn no_overload(&self, name: Name, builtin: Option<&Builtin>, given: &[Type]) -> Note {
        let text = self.text(name);
        let list = |types: &mut dyn Iterator<Item = String>| types.take(32).collect::<Vec<_>>().join(", ");
        let note = Note::error(
            name.span,
            format!("no `{text}` takes ({})", list(&mut given.iter().map(|&ty| self.type_name(ty)))),
        );
        if let (Some(Build::Texture(_)), [Type::SAMPLER_2D, Type::VEC3, ..]) =
            (builtin.map(|builtin| builtin.build), given)
            && !text.contains("Proj")
        {
            return note.hint("a `vec3` reads a `samplerCube` or a `sampler3D`");
        }
        let own = self.functions.get(&name.symbol).into_iter().flatten();
        // The library's forms of a texture function would hide GLSL's.
        let is_shown = |&&id: &&FunctionId| {
            let first = self.module[id].signature.first().map(|(_, ty)| ty);
            !self.module[id].is_hosts
                || builtin.is_none()
                || (first == given.first() && first != Some(&Type::SAMPLER_2D))
        };
        let own = own.filter(is_shown).map(|&id| {
            let spell = |&(direction, ty): &(Direction, Type)| {
                ["", "out ", "inout "][direction as usize].to_owned() + &self.type_name(ty)
            };
            list(&mut self.module[id].signature.iter().map(spell))
        });
        let overloads = builtin.into_iter().flat_map(|builtin| builtin.overloads);
        let built_in = overloads.map(|overload| list(&mut overload[1..].iter().map(ToString::to_string)));
        let candidates: Vec<_> =
            own.chain(built_in).take(CANDIDATES_SHOWN).map(|parameters| format!("{text}({parameters})")).collect();
        let takes_solid = |&id: &FunctionId| {
            let mut pairs = self.module[id].signature.iter().zip(given);
            !self.module[id].is_hosts
                && pairs.any(|(&(_, wanted), &given)| {
                    given == Type::SAMPLER_2D && [Type::SAMPLER_CUBE, Type::SAMPLER_3D].contains(&wanted)
                })
        };
        match &candidates[..] {
            _ if self.dialect == Dialect::Shadertoy
                && self.functions.get(&name.symbol).is_some_and(|all| all.iter().any(takes_solid)) =>
            {
                note.hint("declare the channel's type, as in `uniform samplerCube iChannel0;`")
            }
            [] => note.hint("a `sampler2D` is read with `texture`"),
            [only] => note.hint(format!("there is only {only}")),
            _ => note.hint(format!("there are:\n{}", candidates.join("\n"))),
        }
    }

    /// The types of the members or elements of `ty`, of which `count` are given.
    pub(super) fn part_types(&mut self, ty: Type, count: usize, span: Span) -> Outcome<Vec<Type>> {
        let types = &self.module.types;
        let needed = match (types.as_struct(ty), types.elements(ty)) {
            (Some(found), _) if found.members.len() == count => {
                return Ok(found.members.iter().map(|member| member.ty).collect());
            }
            (_, Some((element, length))) if length as usize == count => return Ok(vec![element; count]),
            (Some(found), _) => found.members.len(),
            (_, Some((_, length))) => length as usize,
            _ => return self.fail(Note::error(span, format!("a `{}` cannot be made from parts", self.type_name(ty)))),
        };
        self.fail(Note::error(span, format!("`{}` needs {needed} values, not {count}", self.type_name(ty))))
    }

    pub(super) fn construct(&mut self, ty: Type, arguments: Arguments, span: Span) -> Outcome<ExpressionId> {
        let Some(shape) = ty.shape() else {
            let parts = self.part_types(ty, arguments.len(), span)?;
            let arguments =
                check_all(arguments.into_iter().zip(parts), |(argument, part)| self.convert(argument, part))?;
            return Ok(self.add(Kind::Construct(arguments), ty, span));
        };
        let (needed, mut given) = (shape.components(), 0);
        for &argument in &arguments {
            let Some(part) = self.module[argument].ty.shape() else {
                let found = self.type_name(self.module[argument].ty);
                return self
                    .fail(Note::error(self.blame(argument), format!("`{shape}` cannot be made from `{found}`")));
            };
            if given >= needed {
                let note = Note::error(self.blame(argument), format!("too many arguments for `{shape}`"));
                return self.fail(note.hint("those before this one already fill it"));
            }
            let fills = arguments.len() == 1 && (part.is_scalar() || (part.is_matrix() && shape.is_matrix()));
            given += if fills { needed } else { part.components() };
        }
        if given < needed {
            let note = Note::error(span, format!("`{shape}` needs {needed} components, but gets {given}"));
            return self.fail(note.hint("give them all, or a single number"));
        }
        Ok(self.add(Kind::Construct(arguments), ty, span))
    }
}

/// The overload that needs the least conversion: how much, then its result and parameter types.
fn best_built_in(builtin: &Builtin, given: &[Type]) -> Option<(u32, SmallVec<[Type; 6]>)> {
    let candidates = builtin.overloads.iter().filter_map(|overload| builtins::instantiate(overload, given));
    let distance = |types: &[Type]| {
        given.iter().zip(&types[1..]).map(|(given, &wanted)| given.distance_to(wanted)).sum::<Option<u32>>()
    };
    candidates.filter_map(|types| Some((distance(&types)?, types))).min_by_key(|&(distance, _)| distance)
}

/// What reading `sampler` would give, so that a function which does so can be checked, and left uncalled.
fn unsupported_result(lookup: Lookup, sampler: &str) -> Type {
    match sampler.as_bytes()[0] {
        _ if lookup == Lookup::Size => {
            Type::vector(Scalar::Int, if sampler.contains("3D") || sampler.contains("Array") { 3 } else { 2 })
        }
        _ if sampler.ends_with("Shadow") => Type::FLOAT,
        b'i' => Type::vector(Scalar::Int, 4),
        b'u' => Type::vector(Scalar::Uint, 4),
        _ => Type::VEC4,
    }
}
