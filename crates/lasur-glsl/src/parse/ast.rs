//! The shader as it is written. Expressions lie in one list, so that dropping a long chain does not recurse.

use std::ops::Index;

use rustc_hash::FxHashSet;

use crate::context::Symbol;
use crate::lexer::{Literal, Operator};
use crate::source::Span;

#[derive(Default)]
pub struct Ast {
    pub expressions: Vec<Expression>,
    /// The names of variables and parameters, in any scope.
    pub declared: FxHashSet<Symbol>,
    /// The names that expressions read or call.
    pub used: FxHashSet<Symbol>,
    /// The words of statements that could not be parsed, and so may have been declared there.
    pub unparsed_words: FxHashSet<Symbol>,
    /// Each uniform with each comment that tells of it, the nearest first.
    /// The flag tells whether the uniform has an initialiser.
    pub comments: Vec<(Symbol, Span, bool)>,
}

#[derive(Clone, Copy, Debug)]
pub struct ExpressionId(pub u32);

impl Index<ExpressionId> for Ast {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id.0 as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Plus,
    Negate,
    Not,
    Complement,
}

pub enum ExpressionKind {
    Literal(Literal),
    Name(Symbol),
    Prefix(Prefix, ExpressionId),
    /// `++` or `--`, as an addition or subtraction.
    Step {
        operator: Operator,
        target: ExpressionId,
        gives_old_value: bool,
    },
    /// Operators applied from left to right, each with its own name and right operand.
    Chain(ExpressionId, Vec<(Operator, Name, ExpressionId)>),
    Assign {
        operator: Option<Operator>,
        sign: Name,
        target: ExpressionId,
        value: ExpressionId,
    },
    /// `a ? b : c ? d : e`, as conditions with their values, and the last value.
    Conditional(Vec<(ExpressionId, ExpressionId)>, ExpressionId),
    Sequence(Vec<ExpressionId>),
    /// A function call or a constructor, whose type may have dimensions.
    Call {
        name: Name,
        dimensions: Vec<Dimension>,
        arguments: Vec<ExpressionId>,
    },
    Index(ExpressionId, ExpressionId),
    Member(ExpressionId, Name),
    Length(ExpressionId),
    /// `{a, b}`, which only initialises.
    List(Vec<ExpressionId>),
}

/// `[size]` or `[]`.
#[derive(Clone, Copy)]
pub struct Dimension {
    pub size: Option<ExpressionId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    Uniform,
    In,
    Out,
    InOut,
    Attribute,
    Varying,
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub storage: Storage,
    pub is_const: bool,
    pub is_flat: bool,
    pub location: Option<ExpressionId>,
}

pub struct TypeSpecifier {
    /// For a struct with no name, the keyword.
    pub name: Name,
    /// The members, if this defines a struct or an interface block.
    pub members: Option<Vec<Declaration>>,
    pub dimensions: Vec<Dimension>,
}

pub struct Declaration {
    pub qualifiers: Qualifiers,
    pub specifier: TypeSpecifier,
    pub declarators: Vec<Declarator>,
}

pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<Dimension>,
    pub initialiser: Option<ExpressionId>,
    /// The value in a uniform's `// = value` comment.
    pub remark: Option<ExpressionId>,
}

pub struct Parameter {
    pub qualifiers: Qualifiers,
    pub specifier: TypeSpecifier,
    pub name: Option<Name>,
    pub dimensions: Vec<Dimension>,
}

pub struct Function {
    pub result: TypeSpecifier,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Option<Vec<Statement>>,
}

/// The test of a `for` or `while`.
pub enum Condition {
    Expression(ExpressionId),
    Declaration(Declaration),
}

pub struct Loop {
    pub start: Vec<Statement>,
    pub condition: Option<Condition>,
    pub step: Option<ExpressionId>,
    pub body: Vec<Statement>,
    pub tests_first: bool,
}

/// A statement, or an item of a file.
pub enum Statement {
    Expression(ExpressionId),
    Declaration(Declaration),
    Function(Box<Function>),
    Block(Vec<Statement>),
    /// A chain of `if` and `else if`, and the last `else`.
    If(Vec<(ExpressionId, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(ExpressionId, Vec<Statement>),
    /// `case value:` or `default:`.
    Label(Span, Option<ExpressionId>),
    Break(Span),
    Continue(Span),
    Return(Span, Option<ExpressionId>),
    Discard(Span),
}
