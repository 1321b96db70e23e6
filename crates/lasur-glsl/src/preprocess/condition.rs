//! The integer expressions of `#if` and `#line`.

use super::Preprocessor;
use crate::context::{Note, Outcome};
use crate::lexer::{Kind, Literal, Operator, Token, number};
use crate::limits::{MAX_NESTING, with_stack};
use crate::source::Span;

impl Preprocessor<'_> {
    /// The values of the one to `most` expressions in `tokens`, or none after a mistake.
    pub(super) fn integers(&mut self, directive: &Token, tokens: &[Token], most: usize) -> Outcome<Vec<i32>> {
        // The operand of `defined` must not be expanded.
        let mut protected = tokens.to_vec();
        for (at, _) in tokens.iter().enumerate().filter(|(_, token)| self.context.text(token.text) == "defined") {
            if let Some(operand) = protected[at + 1..].iter_mut().take(2).find(|token| token.kind != Kind::OpenParen) {
                operand.is_final = true;
            }
        }
        let expanded = self.expand_list(&protected, 0)?;
        let mut reader = Reader { preprocessor: self, rest: &expanded, latest: directive.span };
        Ok(reader.list(most).unwrap_or_else(|note| {
            self.context.report(note);
            Vec::new()
        }))
    }
}

struct Reader<'a, 'context> {
    preprocessor: &'a Preprocessor<'context>,
    rest: &'a [Token],
    latest: Span,
}

/// `None` is the result of dividing by zero, which is a mistake only if it is used.
type Value = Option<i32>;

impl Reader<'_, '_> {
    fn list(&mut self, most: usize) -> Result<Vec<i32>, Note> {
        let mut values = Vec::new();
        loop {
            let value = self.conditional(0)?;
            values.push(value.ok_or_else(|| Note::error(self.latest, "this expression divides by zero"))?);
            match self.rest.first() {
                None => return Ok(values),
                Some(extra) if values.len() == most => return Err(Note::error(extra.span, "expected an operator")),
                Some(_) => {}
            }
        }
    }

    fn next(&mut self) -> Result<Token, Note> {
        let token = self.rest.split_off_first().ok_or_else(|| Note::error(self.latest, "the line ends too early"))?;
        self.latest = token.span;
        Ok(*token)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        self.rest.first().is_some_and(|token| token.kind == kind) && self.next().is_ok()
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Result<Token, Note> {
        self.next()
            .ok()
            .filter(|token| token.kind == kind)
            .ok_or_else(|| Note::error(self.latest, format!("expected {what}")))
    }

    fn conditional(&mut self, depth: u32) -> Result<Value, Note> {
        let condition = self.binary(0, depth)?;
        if !self.eat(Kind::Question) {
            return Ok(condition);
        }
        let then = self.conditional(depth + 1)?;
        self.expect(Kind::Colon, "`:`")?;
        let otherwise = self.conditional(depth + 1)?;
        Ok(condition.and_then(|condition| if condition != 0 { then } else { otherwise }))
    }

    fn binary(&mut self, above: u8, depth: u32) -> Result<Value, Note> {
        let mut left = with_stack(|| self.unary(depth))?;
        while let Some(&Token { kind: Kind::Binary(operator), .. }) = self.rest.first()
            && operator.precedence() > above
        {
            self.next()?;
            let right = self.binary(operator.precedence(), depth)?;
            left = left.and_then(|left| apply(operator, left, right));
        }
        Ok(left)
    }

    fn unary(&mut self, depth: u32) -> Result<Value, Note> {
        let token = self.next()?;
        if depth > MAX_NESTING {
            return Err(Note::error(token.span, format!("this expression is nested more than {MAX_NESTING} deep")));
        }
        let text = self.preprocessor.context.text(token.text);
        Ok(match token.kind {
            Kind::Binary(Operator::Add) => self.unary(depth + 1)?,
            Kind::Binary(Operator::Subtract) => self.unary(depth + 1)?.map(i32::wrapping_neg),
            Kind::Tilde => self.unary(depth + 1)?.map(|value| !value),
            Kind::Bang => self.unary(depth + 1)?.map(|value| (value == 0).into()),
            Kind::OpenParen => {
                let value = self.conditional(depth + 1)?;
                self.expect(Kind::CloseParen, "`)`")?;
                value
            }
            Kind::Word if text == "defined" => {
                let has_brackets = self.eat(Kind::OpenParen);
                let name = self.expect(Kind::Word, "the name of a macro")?;
                if has_brackets {
                    self.expect(Kind::CloseParen, "`)`")?;
                }
                Some(self.preprocessor.macros.contains_key(&name.text).into())
            }
            Kind::Word => Some((text == "true").into()),
            _ => match number(text) {
                Ok(Literal::Int(value) | Literal::Uint(value)) => Some(value as i32),
                _ => return Err(Note::error(token.span, format!("expected an integer, found `{text}`"))),
            },
        })
    }
}

fn apply(operator: Operator, left: i32, right: Value) -> Value {
    Some(match operator {
        Operator::And => (left != 0 && right? != 0).into(),
        Operator::Or => (left != 0 || right? != 0).into(),
        Operator::Xor => ((left != 0) != (right? != 0)).into(),
        Operator::Add => left.wrapping_add(right?),
        Operator::Subtract => left.wrapping_sub(right?),
        Operator::Multiply => left.wrapping_mul(right?),
        Operator::Divide => left.wrapping_div(right.filter(|&right| right != 0)?),
        Operator::Remainder => left.wrapping_rem(right.filter(|&right| right != 0)?),
        Operator::ShiftLeft => left.wrapping_shl(right? as u32),
        Operator::ShiftRight => left.wrapping_shr(right? as u32),
        Operator::BitAnd => left & right?,
        Operator::BitXor => left ^ right?,
        Operator::BitOr => left | right?,
        Operator::Less => (left < right?).into(),
        Operator::Greater => (left > right?).into(),
        Operator::LessOrEqual => (left <= right?).into(),
        Operator::GreaterOrEqual => (left >= right?).into(),
        Operator::Equal => (left == right?).into(),
        Operator::NotEqual => (left != right?).into(),
    })
}
