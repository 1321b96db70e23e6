//! Statements.

use super::Parser;
use super::ast::{Condition, ExpressionId, Loop, Statement};
use crate::context::{Note, Outcome, Reported};
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Outcome<Vec<Statement>> {
        let open = self.expect(Kind::OpenBrace, "`{`")?;
        let statements = self.nested(|this| Ok(this.statements()))?;
        if self.has_given_up {
            return Err(Reported);
        }
        if !self.is_closing_blocks && !self.eat(Kind::CloseBrace) {
            self.context.report(Note::error(open.span, "this `{` is never closed").hint("add the missing `}`"));
            self.is_closing_blocks = true;
        }
        Ok(statements)
    }

    /// Statements up to a `}` or the end, without the broken ones.
    pub(super) fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        while !matches!(self.peek(0).kind, Kind::CloseBrace | Kind::End)
            && !self.is_closing_blocks
            && !self.has_given_up
        {
            let start = self.position;
            if self.statement(&mut statements).is_err() {
                self.skip_statement(start);
            }
        }
        statements
    }

    /// The body of an `if` or a loop, with or without braces.
    fn body(&mut self) -> Outcome<Vec<Statement>> {
        if self.is_at(Kind::OpenBrace) {
            return self.block();
        }
        let mut statements = Vec::new();
        self.nested(|this| this.statement(&mut statements))?;
        Ok(statements)
    }

    fn statement(&mut self, statements: &mut Vec<Statement>) -> Outcome<()> {
        let span = self.peek(0).span;
        let statement = match self.word() {
            "{" => Statement::Block(self.block()?),
            "if" => self.if_chain()?,
            "for" | "while" => self.loop_with_test_first()?,
            "do" => self.do_while()?,
            "else" => return Err(self.context.error(span, "this `else` has no `if` before it")),
            "switch" if self.peek(1).kind == Kind::OpenParen => {
                self.advance();
                Statement::Switch(self.in_brackets()?, self.block()?)
            }
            "case" | "default" if !matches!(self.peek(1).kind, Kind::Assign | Kind::Compound(_) | Kind::Dot) => {
                let has_value = self.word() == "case";
                self.advance();
                let value = if has_value { Some(self.expression()?) } else { None };
                self.expect(Kind::Colon, "`:`")?;
                Statement::Label(span, value)
            }
            "break" => self.jump(Statement::Break(span))?,
            "continue" => self.jump(Statement::Continue(span))?,
            "discard" => self.jump(Statement::Discard(span))?,
            "return" => {
                self.advance();
                let value = self.expression_unless(Kind::Semicolon)?;
                self.semicolon()?;
                Statement::Return(span, value)
            }
            _ => return self.simple_statement(statements),
        };
        statements.push(statement);
        Ok(())
    }

    /// A declaration, an expression or nothing, and its `;`.
    fn simple_statement(&mut self, statements: &mut Vec<Statement>) -> Outcome<()> {
        if self.is_at_declaration() {
            return self.declaration(statements, false);
        }
        let expression = self.expression_unless(Kind::Semicolon)?;
        self.semicolon()?;
        statements.extend(expression.map(Statement::Expression));
        Ok(())
    }

    fn expression_unless(&mut self, end: Kind) -> Outcome<Option<ExpressionId>> {
        if self.is_at(end) { Ok(None) } else { self.expression().map(Some) }
    }

    fn jump(&mut self, statement: Statement) -> Outcome<Statement> {
        self.advance();
        self.semicolon()?;
        Ok(statement)
    }

    fn in_brackets(&mut self) -> Outcome<ExpressionId> {
        self.expect(Kind::OpenParen, "`(`")?;
        let expression = self.expression()?;
        self.expect(Kind::CloseParen, "`)`")?;
        Ok(expression)
    }

    fn if_chain(&mut self) -> Outcome<Statement> {
        let mut arms = Vec::new();
        while self.eat_word("if") {
            arms.push((self.in_brackets()?, self.body()?));
            if !self.eat_word("else") {
                return Ok(Statement::If(arms, Vec::new()));
            }
        }
        Ok(Statement::If(arms, self.body()?))
    }

    fn condition(&mut self) -> Outcome<Condition> {
        if self.is_at_declaration() {
            self.condition_declaration().map(Condition::Declaration)
        } else {
            self.expression().map(Condition::Expression)
        }
    }

    fn loop_with_test_first(&mut self) -> Outcome<Statement> {
        let is_for = self.word() == "for";
        self.advance();
        self.expect(Kind::OpenParen, "`(`")?;
        let (mut start, mut step) = (Vec::new(), None);
        if is_for {
            self.simple_statement(&mut start)?;
        }
        let condition = if is_for && self.is_at(Kind::Semicolon) { None } else { Some(self.condition()?) };
        if is_for {
            self.expect(Kind::Semicolon, "`;`")?;
            step = self.expression_unless(Kind::CloseParen)?;
        }
        self.expect(Kind::CloseParen, "`)`")?;
        Ok(Statement::Loop(Box::new(Loop { start, condition, step, body: self.body()?, tests_first: true })))
    }

    fn do_while(&mut self) -> Outcome<Statement> {
        self.advance();
        let body = self.body()?;
        if !self.eat_word("while") {
            return Err(self.unexpected("`while`"));
        }
        let condition = Some(Condition::Expression(self.in_brackets()?));
        self.semicolon()?;
        Ok(Statement::Loop(Box::new(Loop { start: Vec::new(), condition, step: None, body, tests_first: false })))
    }
}
