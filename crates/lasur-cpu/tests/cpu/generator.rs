//! Random programs with every kind of statement, whose values have every rate.

use fastrand::Rng;
use lasur_ir::Primitive::{self, *};
use lasur_ir::{Axis, Builder, Compound, Label, Lod, Program, Rate, Type, Value, Variable};

const TYPES: [Type; 3] = [Type::Float, Type::Int, Type::Bool];

/// What a program may use beyond plain arithmetic and control flow.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub floats: bool,
    pub derivatives: bool,
    pub samplers: u32,
}

/// Its inputs are x, y, a float and an integer for the frame, and an integer for each pixel.
pub fn program(seed: u64, features: Features) -> Program {
    let b = Builder::new();
    let (x, y) = (b.input(Type::Float, Rate::COLUMN), b.input(Type::Float, Rate::ROW));
    let frame = [b.input(Type::Float, Rate::FRAME), b.input(Type::Int, Rate::FRAME)];
    let noise = b.input(Type::Int, Rate::PIXEL);
    let smooth = b.mul(b.fma(x, 0.7, y), 0.05);
    let values =
        vec![x, y, b.mul(x, 0.031), b.mul(y, 0.11), smooth, frame[0], frame[1], b.to_int(x), b.to_int(y), noise];
    let mut generator =
        Generator { b: &b, rng: Rng::with_seed(seed), features, values, variables: Vec::new(), labels: Vec::new() };
    for index in 0..generator.rng.usize(3..14) {
        generator.declare(TYPES[index % 3], 1);
    }
    let main = b.begin_block();
    generator.labels.push(main);
    generator.body(4, 6..24);
    b.end_block();
    let outputs = generator.variables.iter().map(|&(variable, ty)| match (b.get(variable), ty) {
        (value, Type::Float) => b.op(Compound::FloatToBits, &[value]),
        (value, Type::Bool) => b.select(value, 1, 0),
        (value, _) => value,
    });
    let outputs = outputs.collect();
    b.finish(outputs)
}

struct Generator<'a> {
    b: &'a Builder,
    rng: Rng,
    features: Features,
    values: Vec<Value>,
    variables: Vec<(Variable, Type)>,
    labels: Vec<Label>,
}

impl Generator<'_> {
    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn declare(&mut self, ty: Type, length: u32) {
        let variable = self.b.variable(ty, length);
        for index in 0..length.min(self.rng.u32(..9)) {
            let first = self.value(ty, 1);
            self.b.store(variable, index, first);
        }
        self.variables.push((variable, ty));
    }

    fn index(&mut self) -> Value {
        let any = self.value(Type::Int, 1);
        if self.rng.bool() { self.b.isub(self.b.and(any, 7), 1) } else { any }
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let b = self.b;
        let known: Vec<_> = self.values.iter().copied().filter(|&value| b.type_of(value) == ty).collect();
        let held: Vec<_> = self.variables.iter().filter(|held| held.1 == ty).map(|held| held.0).collect();
        match (self.rng.u32(..10), ty) {
            (0..4, _) if !known.is_empty() => self.choose(&known),
            (4..8, _) if !held.is_empty() => b.load(self.choose(&held), self.rng.u32(..3)),
            (_, Type::Float) => b.value(self.choose(&[0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 0.3, -7.25, 100.0])),
            (_, Type::Int) => b.value(self.choose(&[0, 1, -1, 2, 3, 7, 8, 16, 255, 0xff00, 0x00ff_00ff, 12345])),
            _ => b.iless(b.and(self.leaf(Type::Int), 3), 2),
        }
    }

    fn apply(&mut self, choices: &[Primitive], operand: Type, depth: u32) -> Value {
        let primitive = self.choose(choices);
        let args: Vec<_> = (0..primitive.arity()).map(|_| self.value(operand, depth)).collect();
        self.b.op(primitive, &args)
    }

    fn value(&mut self, ty: Type, depth: u32) -> Value {
        use Compound::*;
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let (b, Features { floats, derivatives, samplers }) = (self.b, self.features);
        let value = match (self.rng.u32(..20), ty) {
            (0..2, _) => b.select(self.value(Type::Bool, depth), self.value(ty, depth), self.value(ty, depth)),
            (2, _) => {
                let choices: Vec<_> = (0..self.rng.usize(2..8)).map(|_| self.leaf(ty)).collect();
                b.pick(&choices, self.index())
            }
            (3, _) => match self.variables.last() {
                Some(&(variable, held)) if held == ty => b.load(variable, self.index()),
                _ => self.leaf(ty),
            },
            (_, Type::Float) if !floats => b.to_float(self.value(Type::Int, depth)),
            (4..7, Type::Float) if derivatives => b.derivative(self.choose(&[Axis::X, Axis::Y]), self.value(ty, depth)),
            (7..10, Type::Float) if samplers > 0 => self.sample(depth),
            (10, Type::Float) => b.op(self.choose(&[Sin, Cos, Exp, Log2, Acos, Tanh]), &[self.value(ty, depth)]),
            (11, Type::Float) => b.op(self.choose(&[Pow, Atan2]), &[self.value(ty, depth), self.value(ty, depth)]),
            (12, Type::Float) => self.apply(&[FromInt], Type::Int, depth),
            (13..15, Type::Float) => self.apply(&[Div, Sqrt, Floor, Ceil, Trunc, Round], ty, depth),
            (_, Type::Float) => self.apply(&[Add, Sub, Mul, Fma, Neg, Abs, Min, Max], ty, depth),
            (4..6, Type::Int) => self.apply(&[ToInt], Type::Float, depth),
            (6, Type::Int) => {
                b.op(self.choose(&[IDiv, IRem, UDiv, URem]), &[self.value(ty, depth), self.value(ty, depth)])
            }
            (7..10, Type::Int) => self.apply(&[IMul, UMulHigh, HalvesDot, IMin, IMax, UMin, UMax], ty, depth),
            (_, Type::Int) => self.apply(&[IAdd, ISub, Shl, IShr, UShr, And, Or, Xor, Not], ty, depth),
            (4..10, _) => self.apply(&[Less, LessEqual, Equal], Type::Float, depth),
            (10..15, _) => self.apply(&[IEqual, ILess, ULess], Type::Int, depth),
            _ => self.apply(&[And, Or, Xor, Not], ty, depth),
        };
        self.values.push(value);
        value
    }

    fn sample(&mut self, depth: u32) -> Value {
        let (b, sampler) = (self.b, self.rng.u32(..self.features.samplers));
        let place = [(); 2].map(|()| self.value(Type::Float, depth));
        let offset = [(); 2].map(|()| b.value(self.choose(&[0, 0, 0, -1, 2])));
        let colour = match self.rng.u32(..6) {
            0 => b.fetch(sampler, place.map(|coordinate| b.to_int(coordinate)), self.index()),
            1 => b.sample(sampler, place, offset, Lod::Level(self.leaf(Type::Float))),
            2 => b.sample(sampler, place, offset, Lod::Gradient([(); 4].map(|()| self.leaf(Type::Float)))),
            _ => b.sample(sampler, place, offset, Lod::Bias(b.value(self.choose(&[0.0, 0.0, 1.5])))),
        };
        self.choose(&colour)
    }

    fn body(&mut self, depth: u32, length: std::ops::Range<u32>) {
        let scope = (self.values.len(), self.variables.len());
        for _ in 0..self.rng.u32(length) {
            self.statement(depth);
        }
        self.values.truncate(scope.0);
        self.variables.truncate(scope.1);
    }

    fn statement(&mut self, depth: u32) {
        let b = self.b;
        match self.rng.u32(..if depth == 0 { 9 } else { 16 }) {
            0 => {
                let (ty, length) = (self.choose(&TYPES), self.choose(&[1, 3, 6, 70]));
                self.declare(ty, length);
            }
            1..9 => {
                let (variable, ty) = self.choose(&self.variables.clone());
                let (index, size) = (if self.rng.bool() { self.index() } else { b.value(0) }, self.rng.u32(..4));
                let value = self.value(ty, size);
                // Later stores would hide most mistakes, so most keep something of what was there.
                let kept = match (ty, b.load(variable, index)) {
                    (Type::Int, old) if self.rng.u32(..4) > 0 => b.iadd(b.imul(old, 31), value),
                    (Type::Float, old) if self.rng.bool() && self.features.floats => {
                        b.add(b.clamp(old, -9.0, 9.0), value)
                    }
                    _ => value,
                };
                b.store(variable, index, kept);
            }
            9..13 => {
                b.begin_if(self.value(Type::Bool, 2));
                self.body(depth - 1, 0..4);
                if self.rng.bool() {
                    b.exit(self.labels[self.rng.usize(..self.labels.len()).max(self.rng.usize(..self.labels.len()))]);
                }
                b.end_if();
            }
            13 => {
                self.labels.push(b.begin_block());
                self.body(depth - 1, 1..6);
                self.labels.pop();
                b.end_block();
            }
            _ => self.repeat(depth),
        }
    }

    fn repeat(&mut self, depth: u32) {
        let b = self.b;
        let limit = if self.rng.bool() { b.value(self.rng.u32(..5)) } else { b.and(self.leaf(Type::Int), 3) };
        let (counter, scope) = (b.variable(Type::Int, 1), self.values.len());
        let label = b.begin_loop();
        b.when(b.not(b.iless(b.get(counter), limit)), || b.exit(label));
        self.values.push(b.get(counter));
        b.set(counter, b.iadd(b.get(counter), 1));
        self.labels.push(label);
        self.body(depth - 1, 1..6);
        self.labels.pop();
        self.values.truncate(scope);
        b.end_loop();
    }
}
