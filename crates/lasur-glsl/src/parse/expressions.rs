//! Expressions.

use super::Parser;
use super::ast::{Dimension, Expression, ExpressionId, ExpressionKind, Name, Prefix};
use crate::context::{Note, Outcome};
use crate::lexer::{Kind, Literal, Operator, number};
use crate::limits::with_stack;
use crate::source::Span;

impl Parser<'_> {
    /// Adds an expression that runs from `start` to the last token read.
    fn add(&mut self, kind: ExpressionKind, start: Span) -> ExpressionId {
        self.ast.expressions.push(Expression { kind, span: self.span_from(start) });
        ExpressionId(self.ast.expressions.len() as u32 - 1)
    }

    pub(super) fn expression(&mut self) -> Outcome<ExpressionId> {
        let start = self.peek(0).span;
        let first = self.assignment()?;
        if !self.is_at(Kind::Comma) {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.eat(Kind::Comma) {
            parts.push(self.assignment()?);
        }
        Ok(self.add(ExpressionKind::Sequence(parts), start))
    }

    /// An expression, or a list in braces.
    pub(super) fn initialiser(&mut self) -> Outcome<ExpressionId> {
        let start = self.peek(0).span;
        if !self.eat(Kind::OpenBrace) {
            return self.assignment();
        }
        let mut items = vec![self.nested(Self::initialiser)?];
        while self.eat(Kind::Comma) && !self.is_at(Kind::CloseBrace) {
            items.push(self.nested(Self::initialiser)?);
        }
        self.expect(Kind::CloseBrace, "`,` or `}`")?;
        Ok(self.add(ExpressionKind::List(items), start))
    }

    /// An expression with no comma at its top.
    pub(super) fn assignment(&mut self) -> Outcome<ExpressionId> {
        let start = self.peek(0).span;
        let mut last = self.binary(0)?;
        let mut arms = Vec::new();
        while self.eat(Kind::Question) {
            arms.push((last, self.nested(Self::expression)?));
            self.expect(Kind::Colon, "`:`")?;
            last = self.binary(0)?;
        }
        if let Kind::Assign | Kind::Compound(_) = self.peek(0).kind {
            let operator = if let Kind::Compound(operator) = self.peek(0).kind { Some(operator) } else { None };
            let sign = self.advance();
            let value = self.chained(Self::assignment)?;
            last = self.add(ExpressionKind::Assign { operator, sign, target: last, value }, self.ast[last].span);
        }
        Ok(if arms.is_empty() { last } else { self.add(ExpressionKind::Conditional(arms, last), start) })
    }

    /// Parses the operand of an operator that associates to the right.
    fn chained(&mut self, operand: fn(&mut Self) -> Outcome<ExpressionId>) -> Outcome<ExpressionId> {
        self.lengthen_chain()?;
        let result = with_stack(|| operand(self));
        self.chain -= 1;
        result
    }

    fn binary(&mut self, above: u8) -> Outcome<ExpressionId> {
        let start = self.peek(0).span;
        let first = self.unary()?;
        let mut links = Vec::new();
        while let Kind::Binary(operator) = self.peek(0).kind
            && operator.precedence() > above
        {
            links.push((operator, self.advance(), self.binary(operator.precedence())?));
        }
        Ok(if links.is_empty() { first } else { self.add(ExpressionKind::Chain(first, links), start) })
    }

    fn step_operator(&self) -> Option<Operator> {
        match self.peek(0).kind {
            Kind::Increment => Some(Operator::Add),
            Kind::Decrement => Some(Operator::Subtract),
            _ => None,
        }
    }

    fn unary(&mut self) -> Outcome<ExpressionId> {
        let start = self.peek(0).span;
        if let Some(operator) = self.step_operator() {
            self.advance();
            let target = self.chained(Self::unary)?;
            return Ok(self.add(ExpressionKind::Step { operator, target, gives_old_value: false }, start));
        }
        let prefix = match self.peek(0).kind {
            Kind::Binary(Operator::Add) => Prefix::Plus,
            Kind::Binary(Operator::Subtract) => Prefix::Negate,
            Kind::Bang => Prefix::Not,
            Kind::Tilde => Prefix::Complement,
            _ => {
                let chain = self.chain;
                let result = self.postfix();
                self.chain = chain;
                return result;
            }
        };
        self.advance();
        let operand = self.chained(Self::unary)?;
        Ok(self.add(ExpressionKind::Prefix(prefix, operand), start))
    }

    fn postfix(&mut self) -> Outcome<ExpressionId> {
        let start = self.peek(0).span;
        let mut base = self.primary()?;
        loop {
            let kind = if self.eat(Kind::OpenBracket) {
                let index = self.nested(Self::expression)?;
                self.expect(Kind::CloseBracket, "`]`")?;
                ExpressionKind::Index(base, index)
            } else if self.eat(Kind::Dot) {
                let name = self.expect(Kind::Word, "the name of a member")?;
                if self.context.text(name.symbol) == "length" && self.eat(Kind::OpenParen) {
                    self.expect(Kind::CloseParen, "`)`")?;
                    ExpressionKind::Length(base)
                } else {
                    ExpressionKind::Member(base, name)
                }
            } else if let Some(operator) = self.step_operator() {
                self.advance();
                ExpressionKind::Step { operator, target: base, gives_old_value: true }
            } else {
                return Ok(base);
            };
            self.lengthen_chain()?;
            base = self.add(kind, start);
        }
    }

    fn primary(&mut self) -> Outcome<ExpressionId> {
        let start = self.peek(0).span;
        let kind = match (self.peek(0).kind, self.word()) {
            (Kind::OpenParen, _) => return self.bracketed(),
            (Kind::Number, text) => {
                let literal = number(text).map_err(|message| self.context.error(start, message))?;
                self.advance();
                ExpressionKind::Literal(literal)
            }
            (Kind::Word, text @ ("true" | "false")) => {
                let literal = Literal::Bool(text == "true");
                self.advance();
                ExpressionKind::Literal(literal)
            }
            _ => {
                let name = self.name("an expression")?;
                self.ast.used.insert(name.symbol);
                if self.peek(self.after_dimensions(0)).kind == Kind::OpenParen {
                    self.call(name)?
                } else {
                    ExpressionKind::Name(name.symbol)
                }
            }
        };
        Ok(self.add(kind, start))
    }

    fn bracketed(&mut self) -> Outcome<ExpressionId> {
        let start = self.advance().span;
        let inside = self.nested(Self::expression)?;
        self.expect(Kind::CloseParen, "`)`")?;
        let span = self.span_from(start);
        if let ExpressionKind::Name(symbol) = self.ast[inside].kind {
            let name = self.context.text(symbol);
            if matches!(name, "float" | "int" | "bool") {
                let note = Note::error(span, "GLSL has no casts").hint(format!("write `{name}(value)`"));
                return Err(self.context.report(note));
            }
        } else {
            self.ast.expressions[inside.0 as usize].span = span;
        }
        Ok(inside)
    }

    fn call(&mut self, name: Name) -> Outcome<ExpressionKind> {
        let dimensions = self.dimensions()?;
        self.expect(Kind::OpenParen, "`(`")?;
        let arguments = self.list_to_close(|this| this.nested(Self::assignment))?;
        Ok(ExpressionKind::Call { name, dimensions, arguments })
    }

    /// Arguments or parameters, and the `)` after them.
    pub(super) fn list_to_close<T>(&mut self, item: fn(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        if self.peek(1).kind == Kind::CloseParen {
            self.eat_word("void");
        }
        while !self.eat(Kind::CloseParen) {
            if !items.is_empty() {
                self.expect(Kind::Comma, "`,` or `)`")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// How far ahead the token after any `[...]` at `ahead` is.
    pub(super) fn after_dimensions(&self, mut ahead: usize) -> usize {
        while self.peek(ahead).kind == Kind::OpenBracket {
            ahead = self.after_bracket(ahead);
        }
        ahead
    }

    pub(super) fn dimensions(&mut self) -> Outcome<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        while self.is_at(Kind::OpenBracket) {
            let start = self.advance().span;
            let size = if self.is_at(Kind::CloseBracket) { None } else { Some(self.nested(Self::assignment)?) };
            self.expect(Kind::CloseBracket, "`]`")?;
            dimensions.push(Dimension { size, span: self.span_from(start) });
        }
        Ok(dimensions)
    }
}
