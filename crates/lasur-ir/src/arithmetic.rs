//! Short names for the builder's operations, and the GLSL functions that are a few of them.

use crate::{Axis, Builder, Op, Primitive, Sampling, TRUE, Type, Value};

/// A value, or a Rust number or boolean that stands for a constant.
pub trait Operand: Copy {
    /// The value that it is or stands for.
    fn value(self, builder: &Builder) -> Value;
}

impl Operand for Value {
    fn value(self, _: &Builder) -> Value {
        self
    }
}

impl Operand for f32 {
    fn value(self, builder: &Builder) -> Value {
        builder.constant(Type::Float, self.to_bits())
    }
}

impl Operand for i32 {
    fn value(self, builder: &Builder) -> Value {
        builder.constant(Type::Int, self.cast_unsigned())
    }
}

impl Operand for u32 {
    fn value(self, builder: &Builder) -> Value {
        builder.constant(Type::Int, self)
    }
}

impl Operand for bool {
    fn value(self, builder: &Builder) -> Value {
        builder.constant(Type::Bool, if self { TRUE } else { 0 })
    }
}

macro_rules! shorthands {
    ($($method:ident($($arg:ident),+) = $primitive:ident;)*) => {
        impl Builder {$(
            #[doc = concat!("See [`Primitive::", stringify!($primitive), "`].")]
            pub fn $method(&self, $($arg: impl Operand),+) -> Value {
                self.op(Primitive::$primitive, &[$($arg.value(self)),+])
            }
        )*}
    };
}

shorthands! {
    add(a, b) = Add;
    sub(a, b) = Sub;
    mul(a, b) = Mul;
    div(a, b) = Div;
    fma(a, b, c) = Fma;
    sqrt(a) = Sqrt;
    neg(a) = Neg;
    abs(a) = Abs;
    min(a, b) = Min;
    max(a, b) = Max;
    floor(a) = Floor;
    round(a) = Round;
    less(a, b) = Less;
    less_equal(a, b) = LessEqual;
    equal(a, b) = Equal;
    to_int(a) = ToInt;
    to_float(a) = FromInt;
    iadd(a, b) = IAdd;
    isub(a, b) = ISub;
    imul(a, b) = IMul;
    imin(a, b) = IMin;
    imax(a, b) = IMax;
    umin(a, b) = UMin;
    shl(a, b) = Shl;
    ishr(a, b) = IShr;
    ushr(a, b) = UShr;
    iequal(a, b) = IEqual;
    iless(a, b) = ILess;
    uless(a, b) = ULess;
    and(a, b) = And;
    or(a, b) = Or;
    xor(a, b) = Xor;
    not(a) = Not;
    select(condition, a, b) = Select;
}

/// How [`Builder::sample`] finds its mipmap level.
#[derive(Clone, Copy, Debug)]
pub enum Lod {
    /// From the derivatives of the coordinates, plus this.
    Bias(Value),
    /// This level.
    Level(Value),
    /// From the derivatives of u and v along x, then along y.
    Gradient([Value; 4]),
}

impl Builder {
    /// The value that a number or a boolean stands for.
    pub fn value(&self, operand: impl Operand) -> Value {
        operand.value(self)
    }

    /// GLSL's `clamp`, for floats.
    pub fn clamp(&self, x: Value, low: impl Operand, high: impl Operand) -> Value {
        self.min(self.max(x, low), high)
    }

    /// Clamps to between 0 and 1. A NaN gives 0.
    pub fn saturate(&self, x: Value) -> Value {
        let inner = |value, primitive, bound: f32| {
            let program = self.program();
            let args = program.operands_of(value, primitive)?;
            (program.constant_of(args[1]) == Some(bound.to_bits())).then_some(args[0])
        };
        let done = inner(x, Primitive::Min, 1.0).and_then(|below| inner(below, Primitive::Max, 0.0)).is_some();
        if done { x } else { self.clamp(x, 0.0, 1.0) }
    }

    /// GLSL's `mix`, which is exact at both ends.
    pub fn mix(&self, from: impl Operand, to: impl Operand, share: Value) -> Value {
        self.add(self.mul(from, self.sub(1.0, share)), self.mul(to, share))
    }

    /// GLSL's `step`.
    pub fn step(&self, edge: impl Operand, x: impl Operand) -> Value {
        self.select(self.less(x, edge), 0.0, 1.0)
    }

    /// GLSL's `smoothstep`.
    pub fn smoothstep(&self, from: Value, to: Value, x: Value) -> Value {
        let t = self.clamp(self.div(self.sub(x, from), self.sub(to, from)), 0.0, 1.0);
        self.mul(self.mul(t, t), self.sub(3.0, self.mul(t, 2.0)))
    }

    /// GLSL's `fract`.
    pub fn fract(&self, x: Value) -> Value {
        self.sub(x, self.floor(x))
    }

    /// GLSL's `mod`.
    pub fn modulo(&self, x: Value, y: Value) -> Value {
        self.sub(x, self.mul(y, self.floor(self.div(x, y))))
    }

    /// GLSL's `sign`, for floats. A NaN gives 0.
    pub fn sign(&self, x: Value) -> Value {
        self.select(self.less(0.0, x), 1.0, self.select(self.less(x, 0.0), -1.0, 0.0))
    }

    /// GLSL's `dot`, of at least one component.
    pub fn dot(&self, a: &[Value], b: &[Value]) -> Value {
        let products = a.iter().zip(b).map(|(&a, &b)| self.mul(a, b));
        products.reduce(|sum, product| self.add(sum, product)).expect("vectors have components")
    }

    /// `x` multiplied by itself to a power of at least 1.
    pub fn power(&self, x: Value, exponent: u32) -> Value {
        match exponent {
            0 | 1 => x,
            _ if exponent.is_multiple_of(2) => self.power(self.mul(x, x), exponent / 2),
            _ => self.mul(self.power(x, exponent - 1), x),
        }
    }

    /// GLSL's `dFdx` or `dFdy`.
    pub fn derivative(&self, axis: Axis, x: Value) -> Value {
        self.insert(Op::Derivative(axis), Type::Float, &[x])
    }

    /// Reads a texture at coordinates from 0 to 1, moved by `offset` texels, which are integers.
    pub fn sample(&self, sampler: u32, [u, v]: [Value; 2], offset: [Value; 2], lod: Lod) -> [Value; 4] {
        let (sampling, rest) = match &lod {
            Lod::Bias(bias) => (Sampling::Bias, std::slice::from_ref(bias)),
            Lod::Level(level) => (Sampling::Level, std::slice::from_ref(level)),
            Lod::Gradient(gradient) => (Sampling::Gradient, &gradient[..]),
        };
        self.bundle(Op::Sample(sampler, sampling), Type::Float, &[&[u, v], &offset[..], rest].concat())
    }

    /// GLSL's `texelFetch`. All operands are integers, and a texel outside the texture is zero.
    pub fn fetch(&self, sampler: u32, [x, y]: [Value; 2], level: Value) -> [Value; 4] {
        let zero = self.value(0);
        self.bundle(Op::Sample(sampler, Sampling::Fetch), Type::Float, &[x, y, zero, zero, level])
    }

    /// GLSL's `textureSize`. The level and the results are integers.
    pub fn texture_size(&self, sampler: u32, level: Value) -> [Value; 2] {
        let level = self.umin(level, 31);
        [Axis::X, Axis::Y].map(|axis| {
            let side = self.insert(Op::TextureSize(sampler, axis), Type::Int, &[]);
            self.imax(self.ushr(side, level), 1)
        })
    }

    /// The parts of an operation that gives several values.
    pub(crate) fn bundle<const N: usize>(&self, op: Op, ty: Type, args: &[Value]) -> [Value; N] {
        let bundle = self.insert(op, Type::Bundle, args);
        std::array::from_fn(|part| self.insert(Op::Part(part as u8), ty, &[bundle]))
    }
}
