//! Statements.

use rustc_hash::FxHashSet;

use super::{Checker, check_all};
use crate::context::{Note, Outcome, Reported};
use crate::limits::with_stack;
use crate::parse::ast::{self, Condition};
use crate::source::Span;
use crate::tree::{Case, ExpressionId, Kind, Loop, Statement};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn statements(&mut self, statements: &[ast::Statement], output: &mut Vec<Statement>) {
        for statement in statements {
            if self.context.is_full() {
                return;
            }
            _ = with_stack(|| self.statement(statement, output));
        }
    }

    /// Statements in a scope of their own.
    pub(super) fn block(&mut self, statements: &[ast::Statement]) -> Vec<Statement> {
        let mut output = Vec::with_capacity(statements.len());
        self.scoped(|this| this.statements(statements, &mut output));
        output
    }

    fn statement(&mut self, statement: &ast::Statement, output: &mut Vec<Statement>) -> Outcome<()> {
        let (may_break, may_continue) =
            self.body.as_ref().map_or((false, false), |body| (body.may_break, body.may_continue));
        let checked = match statement {
            ast::Statement::Declaration(declaration) => {
                self.declaration(declaration, output);
                return Ok(());
            }
            ast::Statement::Function(function) => {
                self.function(function);
                return Ok(());
            }
            ast::Statement::Block(statements) => {
                self.scoped(|this| this.statements(statements, output));
                return Ok(());
            }
            ast::Statement::Expression(expression) => Statement::Expression(self.expression(*expression)?),
            ast::Statement::If(arms, otherwise) => {
                let arms = check_all(arms, |(condition, body)| {
                    let (condition, body) = (self.condition(*condition), self.block(body));
                    Ok((condition?, body))
                });
                let otherwise = self.block(otherwise);
                Statement::If(arms?, otherwise)
            }
            ast::Statement::Loop(repeat) => self.scoped(|this| this.repeat(repeat, output))?,
            ast::Statement::Switch(selector, body) => self.scoped(|this| this.switch(*selector, body, output))?,
            ast::Statement::Label(span, _) => {
                return self.fail(Note::error(*span, "a label must be directly inside a `switch`"));
            }
            ast::Statement::Break(_) if may_break => Statement::Break,
            ast::Statement::Break(span) => {
                return self.fail(Note::error(*span, "`break` must be inside a loop or a `switch`"));
            }
            ast::Statement::Continue(_) if may_continue => Statement::Continue,
            ast::Statement::Continue(span) => return self.fail(Note::error(*span, "`continue` must be inside a loop")),
            ast::Statement::Return(span, value) => self.give_back(*span, *value)?,
            ast::Statement::Discard(span) => {
                self.refuse_in_vertex_shader(*span, "`discard`").map(|()| Statement::Discard)?
            }
        };
        output.push(checked);
        Ok(())
    }

    pub(super) fn condition(&mut self, id: ast::ExpressionId) -> Outcome<ExpressionId> {
        let id = self.expression(id)?;
        self.boolean(id)
    }

    fn boolean(&mut self, id: ExpressionId) -> Outcome<ExpressionId> {
        let ty = self.module[id].ty;
        if ty == Type::BOOL {
            return Ok(id);
        }
        let note = Note::error(self.blame(id), format!("a condition must be a `bool`, not `{}`", self.type_name(ty)));
        self.fail(match self.module[id].kind {
            Kind::Assign(..) => note.hint("`=` assigns, and `==` compares"),
            _ if ty.shape().is_some_and(|shape| !shape.is_scalar()) => {
                note.hint("`any` and `all` turn a `bvec` into a `bool`")
            }
            _ => note.hint("compare it, as in `x != 0`"),
        })
    }

    /// Runs `inside` where `break` is allowed, and in a loop `continue` too.
    fn breakable<T>(&mut self, is_loop: bool, inside: impl FnOnce(&mut Self) -> T) -> T {
        let swap = |this: &mut Self, (may_break, may_continue)| {
            let body = this.body.as_mut().expect("statements are inside a function");
            (std::mem::replace(&mut body.may_break, may_break), std::mem::replace(&mut body.may_continue, may_continue))
        };
        let may_continue = is_loop || self.body.as_ref().is_some_and(|body| body.may_continue);
        let outer = swap(self, (true, may_continue));
        let result = inside(self);
        swap(self, outer);
        result
    }

    fn repeat(&mut self, repeat: &ast::Loop, output: &mut Vec<Statement>) -> Outcome<Statement> {
        self.statements(&repeat.start, output);
        let mut before_test = Vec::new();
        let condition = repeat.condition.as_ref().map(|condition| match condition {
            Condition::Expression(expression) => self.condition(*expression),
            Condition::Declaration(declaration) => {
                self.declaration(declaration, &mut before_test);
                let value = self.variable(declaration.declarators[0].name)?;
                self.boolean(value)
            }
        });
        let step = repeat.step.map(|step| self.expression(step));
        let body = self.breakable(true, |this| this.block(&repeat.body));
        let (condition, step) = (condition.transpose()?, step.transpose()?);
        Ok(Statement::Loop(Box::new(Loop { before_test, condition, step, body, tests_first: repeat.tests_first })))
    }

    fn switch(
        &mut self,
        selector: ast::ExpressionId,
        body: &[ast::Statement],
        output: &mut Vec<Statement>,
    ) -> Outcome<Statement> {
        let selector = self.expression(selector).and_then(|id| self.integer(id, "the value of a `switch`").map(|_| id));
        // The first has no label: it is what comes before any, and never runs.
        let (mut cases, mut seen, mut follows_label) = (vec![Case::default()], FxHashSet::default(), false);
        for statement in body {
            let is_label = matches!(statement, ast::Statement::Label(..));
            if is_label && !follows_label {
                cases.push(Case::default());
            }
            follows_label = is_label;
            let case = cases.last_mut().expect("there is a first");
            if let ast::Statement::Label(span, value) = *statement {
                let Ok(value) = value.map(|value| self.constant_integer(value, "a `case`")).transpose() else {
                    continue;
                };
                if !seen.insert(value) {
                    self.context.error(span, "the `switch` already has this label");
                }
                case.values.extend(value.map(|value| value as u32));
                case.is_default |= value.is_none();
            } else {
                self.breakable(false, |this| this.statements(std::slice::from_ref(statement), &mut case.body));
            }
        }
        for case in &mut cases {
            case.body = std::mem::take(&mut case.body)
                .into_iter()
                .filter_map(|statement| self.hoist(statement, output))
                .collect();
        }
        Ok(Statement::Switch(selector?, cases))
    }

    /// Moves a declaration before its `switch`, since later cases can see the variable. Gives what stays behind.
    fn hoist(&mut self, statement: Statement, output: &mut Vec<Statement>) -> Option<Statement> {
        let Statement::Declare(variable, value) = statement else { return Some(statement) };
        output.push(Statement::Declare(variable, None));
        let value = value?;
        self.module[variable].is_written = true;
        let (ty, span) = (self.module[variable].ty, self.module[variable].name.span);
        let target = self.add(Kind::Variable(variable), ty, span);
        Some(Statement::Expression(self.add(Kind::Assign(target, value), ty, span)))
    }

    fn give_back(&mut self, span: Span, value: Option<ast::ExpressionId>) -> Outcome<Statement> {
        let value = value.map(|value| self.expression(value)).transpose()?;
        let body = self.body.as_mut().ok_or(Reported)?;
        body.returns += 1;
        match (value, body.result?) {
            (None, Type::Void) => Ok(Statement::Return(None)),
            (None, ty) => self.fail(Note::error(span, format!("this function must return a `{}`", self.type_name(ty)))),
            (Some(value), Type::Void) if self.module[value].ty != Type::Void => {
                self.fail(Note::error(self.blame(value), "a `void` function cannot return a value"))
            }
            (Some(value), ty) => Ok(Statement::Return(Some(self.convert(value, ty)?))),
        }
    }
}
