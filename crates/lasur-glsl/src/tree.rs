//! The shader once it is checked: every name is resolved, and every expression has its type.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use crate::builtins::Builtin;
use crate::context::Note;
use crate::lexer::Operator;
use crate::parse::ast::{Name, Prefix};
use crate::source::Span;
use crate::types::{Member, Scalar, Type, Types};
use crate::{Dialect, Sampler, Stage, Uniform, Varying};

#[derive(Default)]
pub struct Module {
    pub types: Types,
    pub expressions: Vec<Expression>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The private global variables and their initialisers, in order.
    pub globals: Vec<(VariableId, Option<ExpressionId>)>,
    pub uniforms: Vec<Uniform>,
    pub samplers: Vec<Sampler>,
    /// The scalars of all uniform variables, end to end.
    pub uniform_scalars: Vec<UniformScalar>,
    /// Those of its host's samplers that are a cube map or a volume if they are read as one.
    pub open_samplers: Vec<u32>,
    pub dialect: Option<Dialect>,
    pub stage: Stage,
    /// Whether it draws the faces of a cube map, one after another.
    pub draws_cube: bool,
    pub y_up: bool,
    /// The parts of a vertex shader's varyings, each with the variable that it is in.
    pub varyings: Vec<(VariableId, Varying)>,
    /// Whether it is a fragment shader that follows a vertex shader.
    pub is_on_mesh: bool,
    /// Whether an object takes the place of the grid.
    pub is_on_object: bool,
    /// The kind of each word that the vertex shader hands on, and whether it is flat.
    pub varying_words: Vec<(Scalar, bool)>,
}

macro_rules! ids {
    ($($id:ident in $list:ident: $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for Module {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl IndexMut<$id> for Module {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}

ids! {
    ExpressionId in expressions: Expression;
    VariableId in variables: Variable;
    FunctionId in functions: Function;
}

impl Module {
    /// The variable that `id` is, or is a part of.
    pub fn root(&self, mut id: ExpressionId) -> Option<VariableId> {
        loop {
            match self[id].kind {
                Kind::Variable(variable) => return Some(variable),
                Kind::Index(base, _) | Kind::Member(base, _) | Kind::Swizzle(base, _) => id = base,
                _ => return None,
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum UniformScalar {
    Word {
        index: usize,
        component: usize,
    },
    Sampler(u32),
    /// A sampler of a kind that is never read.
    Unsupported,
}

/// How the shader is started, and where it leaves its colour.
pub enum Entry {
    /// `main`, which writes this variable. Of an array, the element of this index is taken.
    Main(FunctionId, Option<VariableId>, u32),
    /// Shadertoy's `mainImage`, and the output that stands in if it leaves its own parameter alone.
    Image(FunctionId, Option<VariableId>),
    /// Shadertoy's `mainCubemap`, and the library's function that gives a pixel's direction.
    Cube(FunctionId, FunctionId),
    /// gl-transitions' `transition`.
    Transition(FunctionId),
    /// A vertex shader's `main`, and `gl_Position`.
    Vertex(FunctionId, VariableId),
    /// A `main` inside `mix()`, with its colour and its matrix.
    Mix(FunctionId, [VariableId; 2]),
}

pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub home: Home,
    pub is_global: bool,
    /// Whether anything but its initialiser writes it.
    pub is_written: bool,
}

pub enum Home {
    Private {
        is_read_only: bool,
    },
    Constant(Vec<(Scalar, u32)>),
    /// From this place on in `Module::uniform_scalars`.
    Uniform(usize),
    Supplied(Supplied),
    /// From this place on in `Module::varying_words`.
    Varying(usize),
    /// A varying that does not match the vertex shader's, with the error that reading it gives.
    Unmatched(Box<Note>),
}

/// A value that follows from the place of the pixel or the vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supplied {
    FragCoord,
    Uv,
    /// Centred, and 1 high.
    SurfacePosition,
    OutputSize,
    IsYUp,
    /// A varying that no vertex shader writes.
    Unknown,
    FrontFacing,
    Vertex(VertexValue),
}

/// What an attribute holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexValue {
    Position,
    TexCoord,
    TriangleCoord,
    Normal,
    Tangent,
    Colour,
    Index,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

pub struct Function {
    pub name: Name,
    pub result: Type,
    pub signature: Vec<(Direction, Type)>,
    pub definition: Option<Definition>,
    /// It comes from the host's library, so the shader may replace it.
    pub is_hosts: bool,
}

pub struct Definition {
    pub parameters: Vec<VariableId>,
    pub body: Vec<Statement>,
    /// Whether there is a `return` other than the body's last statement.
    pub returns_early: bool,
    pub calls: Vec<(FunctionId, Span)>,
}

pub struct Expression {
    pub kind: Kind,
    pub ty: Type,
    pub span: Span,
    /// Whether GLSL counts it as a constant expression.
    pub is_constant: bool,
    /// Roughly how many operations it takes, or `HAS_EFFECTS`.
    pub cost: u16,
}

/// The cost of what may run only when the shader says so.
pub const HAS_EFFECTS: u16 = u16::MAX;

/// An operator with its right operand.
#[derive(Clone, Copy)]
pub struct Link {
    pub operator: Operator,
    pub operand: ExpressionId,
    /// What numbers on both sides are converted to.
    pub scalar: Scalar,
    pub result: Type,
}

pub enum Kind {
    Literal(Scalar, u32),
    Variable(VariableId),
    /// A constructor, or an implicit conversion.
    Construct(SmallVec<[ExpressionId; 4]>),
    Prefix(Prefix, ExpressionId),
    Chain(ExpressionId, SmallVec<[Link; 2]>),
    Assign(ExpressionId, ExpressionId),
    /// A compound assignment, `++` or `--`.
    Update {
        target: ExpressionId,
        link: Link,
        gives_old_value: bool,
    },
    Conditional(Vec<(ExpressionId, ExpressionId)>, ExpressionId),
    Sequence(Vec<ExpressionId>),
    Call(FunctionId, SmallVec<[ExpressionId; 4]>),
    Builtin(&'static Builtin, SmallVec<[ExpressionId; 4]>),
    Index(ExpressionId, ExpressionId),
    Member(ExpressionId, Member),
    Swizzle(ExpressionId, SmallVec<[u8; 4]>),
    /// A read from this kind of sampler, which is an error if the entry point reaches it.
    UnsupportedRead(&'static str),
}

pub struct Loop {
    /// Declares the variable that the condition reads, if it is one.
    pub before_test: Vec<Statement>,
    pub condition: Option<ExpressionId>,
    pub step: Option<ExpressionId>,
    pub body: Vec<Statement>,
    pub tests_first: bool,
}

/// Labels that follow each other, and the statements after them.
#[derive(Default)]
pub struct Case {
    pub values: Vec<u32>,
    pub is_default: bool,
    pub body: Vec<Statement>,
}

/// Blocks are gone, since scopes have done their work.
pub enum Statement {
    Expression(ExpressionId),
    Declare(VariableId, Option<ExpressionId>),
    If(Vec<(ExpressionId, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(ExpressionId, Vec<Case>),
    Break,
    Continue,
    Return(Option<ExpressionId>),
    Discard,
}
