//! Lasur's intermediate representation: scalar SSA with structured control flow.
//!
//! A [`Builder`] makes a [`Program`], which describes one invocation of a shader.
//!
//! ```
//! use lasur_ir::{Builder, Rate, Type, interpret};
//!
//! // Doubles its input until it reaches 100.
//! let b = Builder::new();
//! let x = b.variable(Type::Float, 1);
//! b.set(x, b.input(Type::Float, Rate::PIXEL));
//! let doubling = b.begin_loop();
//! b.when(b.less_equal(100.0, b.get(x)), || b.exit(doubling));
//! b.set(x, b.mul(b.get(x), 2.0));
//! b.end_loop();
//! let result = b.get(x);
//! let program = b.finish(vec![result]);
//!
//! assert_eq!(interpret(&program, &[3f32.to_bits()]), Ok(vec![192f32.to_bits()]));
//! ```

mod arithmetic;
mod builder;
mod fold;
mod interpret;
mod maths;
mod op;
mod primitive;
mod program;
mod texture;

pub use arithmetic::{Lod, Operand};
pub use builder::{Builder, Limit, MAX_NESTING, MAX_OPERATIONS};
pub use interpret::{InterpretError, interpret};
pub use op::{Axis, Compound, Footprint, Op, Sampling};
pub use primitive::{Primitive, TRUE};
pub use program::{Args, Exit, Input, Inst, Label, Loop, Program, Rate, Stmt, Test, Type, Value, Variable};
pub use texture::{Filter, Interpolation, Wrap};
