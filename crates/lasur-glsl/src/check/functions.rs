//! Declaring and defining functions.

use super::{Body, Checker, check_all};
use crate::context::{Note, Outcome};
use crate::limits::MAX_OVERLOADS;
use crate::parse::ast::{self, Name, Parameter, Storage};
use crate::tree::{Definition, Direction, Function, FunctionId, Home, Statement};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn function(&mut self, function: &ast::Function) {
        let name = function.name;
        let result =
            self.base_type(&function.result).and_then(|base| self.array_type(base, &function.result.dimensions, &[]));
        let signature: Vec<_> = function.parameters.iter().map(|parameter| self.parameter(parameter)).collect();
        let id = signature
            .iter()
            .copied()
            .collect::<Outcome<_>>()
            .and_then(|whole| self.declare_function(name, result?, whole));
        if id.is_err() {
            self.failed_names.insert(name.symbol);
        }
        let Some(statements) = &function.body else { return };

        self.body = Some(Body { result, returns: 0, calls: Vec::new(), may_break: false, may_continue: false });
        let (parameters, body) = self.scoped(|this| {
            let parameters = check_all(function.parameters.iter().zip(signature), |(parameter, checked)| {
                let variable = checked.map(|(_, ty)| {
                    let home = Home::Private { is_read_only: parameter.qualifiers.is_const };
                    this.new_variable(parameter.name.unwrap_or(name), ty, home)
                });
                parameter.name.inspect(|&name| this.bring_into_scope(name, variable));
                variable
            });
            (parameters, this.block(statements))
        });
        let (Some(Body { returns, calls, .. }), Ok(id), Ok(parameters)) = (self.body.take(), id, parameters) else {
            return;
        };
        if self.module[id].definition.is_some() && !self.context.is_full() {
            let note =
                Note::error(name.span, format!("`{}` is already defined with these parameters", self.text(name)));
            self.context.report(note.hint(format!("the first is at {}", self.line_of(self.module[id].name))));
            return;
        }
        let returns_early = returns > usize::from(matches!(body.last(), Some(Statement::Return(_))));
        self.module[id].name = name;
        self.module[id].definition = Some(Definition { parameters, body, returns_early, calls });
    }

    fn parameter(
        &mut self,
        Parameter { qualifiers, specifier, name, dimensions }: &Parameter,
    ) -> Outcome<(Direction, Type)> {
        let (base, name) = (self.base_type(specifier)?, name.unwrap_or(specifier.name));
        let direction = match qualifiers.storage {
            Storage::None | Storage::In => Direction::In,
            Storage::Out => Direction::Out,
            Storage::InOut => Direction::InOut,
            _ => return self.fail(Note::error(name.span, "a parameter can only be `in`, `out` or `inout`")),
        };
        Ok((direction, self.variable_type(base, name, [dimensions, &specifier.dimensions], &[])?))
    }

    /// Finds the function that has this name and these parameter types, or adds it.
    fn declare_function(&mut self, name: Name, result: Type, signature: Vec<(Direction, Type)>) -> Outcome<FunctionId> {
        let (module, overloads) = (&mut self.module, self.functions.entry(name.symbol).or_default());
        let is_same =
            |id: FunctionId| module[id].signature.iter().map(|(_, ty)| ty).eq(signature.iter().map(|(_, ty)| ty));
        overloads.retain(|&id| !(module[id].is_hosts && is_same(id)));
        match overloads.iter().copied().find(|&id| is_same(id)) {
            Some(id) if module[id].result == result && module[id].signature == signature => Ok(id),
            Some(id) => {
                let note =
                    Note::error(name.span, format!("`{}` does not match its earlier declaration", self.text(name)));
                let earlier = if self.context.is_full() { String::new() } else { self.line_of(self.module[id].name) };
                self.fail(note.hint(format!("its result, `out` and `inout` must be as at {earlier}")))
            }
            None if overloads.len() >= MAX_OVERLOADS => {
                self.fail(Note::error(name.span, format!("more than {MAX_OVERLOADS} functions have this name")))
            }
            None => {
                let id = FunctionId(module.functions.len());
                overloads.push(id);
                module.functions.push(Function {
                    name,
                    result,
                    signature,
                    definition: None,
                    is_hosts: self.is_in_library,
                });
                Ok(id)
            }
        }
    }

    /// Reports each call that leads back to a function that is still running.
    pub(super) fn refuse_recursion(&mut self) {
        let functions = &self.module.functions;
        let calls = |at: usize| functions[at].definition.iter().flat_map(|definition| &definition.calls);
        let (mut is_seen, mut is_running) = (vec![false; functions.len()], vec![false; functions.len()]);
        for start in 0..functions.len() {
            if std::mem::replace(&mut is_seen[start], true) {
                continue;
            }
            is_running[start] = true;
            let mut path = vec![(start, calls(start))];
            while let Some((caller, remaining)) = path.last_mut() {
                let Some(&(FunctionId(callee), span)) = remaining.next() else {
                    is_running[*caller] = false;
                    path.pop();
                    continue;
                };
                if is_running[callee] {
                    let message =
                        format!("this call makes `{}` recursive", self.context.text(functions[callee].name.symbol));
                    self.context.report(Note::error(span, message).hint("GLSL has no recursion: use a loop"));
                } else if !std::mem::replace(&mut is_seen[callee], true) {
                    is_running[callee] = true;
                    path.push((callee, calls(callee)));
                }
            }
        }
    }
}
