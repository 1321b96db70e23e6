//! Runs one invocation of a program, plainly and slowly: the meaning that lowering must keep.

use crate::fold::clamp_index;
use crate::{Builder, Exit, Inst, Op, Program, Stmt, Test, Type, Value};

const MAX_ITERATIONS: u32 = 1 << 22;

/// Why [`interpret`] has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InterpretError {
    /// The program reads something that one invocation does not have.
    #[error("a texture cannot be read without a driver")]
    Texture,
    /// A loop went on for too long.
    #[error("a loop ran more than {MAX_ITERATIONS} times")]
    Endless,
}

/// The bits of a program's outputs for the bits of its inputs. With no neighbours, derivatives are 0.
pub fn interpret(program: &Program, inputs: &[u32]) -> Result<Vec<u32>, InterpretError> {
    let floating = |inst: &Inst| match inst.op {
        Op::Constant(bits) => bits,
        Op::Input(index) => inputs[index as usize],
        _ => 0,
    };
    let mut run = Run {
        program,
        values: program.insts.iter().map(floating).collect(),
        variables: vec![Vec::new(); program.variables.len()],
        folder: Builder::new(),
        iterations: 0,
    };
    run.body(&program.body)?;
    Ok(run.read(&program.outputs))
}

struct Run<'a> {
    program: &'a Program,
    values: Vec<u32>,
    variables: Vec<Vec<u32>>,
    /// Compound operations are defined by what they fold to.
    folder: Builder,
    iterations: u32,
}

impl<'a> Run<'a> {
    fn read(&self, values: &[Value]) -> Vec<u32> {
        values.iter().map(|value| self.values[value.index()]).collect()
    }

    fn assign(&mut self, targets: &[Value], sources: &[Value]) {
        for (target, bits) in targets.iter().zip(self.read(sources)) {
            self.values[target.index()] = bits;
        }
    }

    /// Runs a body to its end, or to the exit that it gives.
    fn body(&mut self, body: &'a [Stmt]) -> Result<Option<&'a Exit>, InterpretError> {
        for stmt in body {
            match self.stmt(stmt)? {
                Some(exit) if Some(exit.label) == stmt.label() => {
                    self.assign(self.program.results(exit.label), &exit.args);
                }
                Some(exit) => return Ok(Some(exit)),
                None => {}
            }
        }
        Ok(None)
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Result<Option<&'a Exit>, InterpretError> {
        match stmt {
            Stmt::Define(value) => self.values[value.index()] = self.evaluate(&self.program[*value])?,
            Stmt::Declare(variable) => {
                self.variables[variable.index()] = vec![0; self.program.length(*variable) as usize];
            }
            Stmt::Store { variable, index, value } => {
                let elements = &mut self.variables[variable.index()];
                let index = clamp_index(self.values[index.index()], elements.len());
                elements[index] = self.values[value.index()];
            }
            Stmt::If(test, condition, _) if (self.values[condition.index()] != 0) == (*test == Test::None) => {}
            Stmt::If(_, _, body) | Stmt::Block(_, body) => return self.body(body),
            Stmt::Loop(repeat) => {
                self.assign(&repeat.params, &repeat.init);
                while self.iterations < MAX_ITERATIONS {
                    self.iterations += 1;
                    if let Some(exit) = self.body(&repeat.body)? {
                        return Ok(Some(exit));
                    }
                    self.assign(&repeat.params, &repeat.next);
                }
                return Err(InterpretError::Endless);
            }
            Stmt::Exit(exit) => return Ok(Some(exit)),
        }
        Ok(None)
    }

    fn evaluate(&self, inst: &Inst) -> Result<u32, InterpretError> {
        let args = self.read(&inst.args);
        Ok(match inst.op {
            Op::Primitive(primitive) => primitive.apply(&args),
            Op::Compound(compound) => {
                let constants: Vec<_> = args.iter().map(|&bits| self.folder.constant(Type::Int, bits)).collect();
                self.folder.constant_of(self.folder.op(compound, &constants)).expect("constants fold")
            }
            Op::Load(variable) => {
                let elements = &self.variables[variable.index()];
                elements[clamp_index(args[0], elements.len())]
            }
            Op::Pick => args[1 + clamp_index(args[0], args.len() - 1)],
            Op::Derivative(_) => 0,
            Op::Quad(..) => args[0],
            _ => return Err(InterpretError::Texture),
        })
    }
}
