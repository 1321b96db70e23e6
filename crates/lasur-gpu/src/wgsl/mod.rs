//! Prints a program of the upper IR as a function in WGSL.

pub(crate) mod mesh;
mod operations;
mod sampling;
mod statements;

use std::collections::HashMap;

use lasur_ir::{LOOP_BUDGET, Op, Program, Rate, Sampler, Type, Value};

use crate::Error;

const OPERATIONS: &str = include_str!("../shaders/operations.wgsl");

/// What one invocation's loops may do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    operations: u32,
    /// An iteration counts as at least this many.
    least_cost: u32,
}

impl Budget {
    /// One thread of a GPU is far slower than one of a CPU, and systems reset a GPU that is busy for seconds.
    pub const HARDWARE: Self = Self { operations: (LOOP_BUDGET / 8) as u32, least_cost: 1 };
    /// Mesa's drivers for the CPU end all loops after 65,535 iterations without a word, so we must stop first.
    pub const SOFTWARE: Self = Self { least_cost: 1000, ..Self::HARDWARE };

    pub fn iterations(self) -> u32 {
        self.operations / self.least_cost
    }

    pub fn describe(self) -> String {
        let operations = format!("{} million operations", self.operations / 1_000_000);
        if self.least_cost == 1 { operations } else { format!("{operations} or {} iterations", self.iterations()) }
    }
}

/// A program's sampler, which reads the sheet of the same number.
#[derive(Clone, Copy)]
pub(crate) struct Reader {
    pub sampler: Sampler,
    /// Whether that is one of the device's.
    pub is_native: bool,
}

/// Defines `fn run(centre: vec2f, words: array<u32, N>) -> array<u32, M>`, and all that it calls. Those are its column
/// and row inputs, its pixel inputs, and its outputs. With no pixel inputs, it takes one word and ignores it.
pub(crate) fn print(program: &Program, readers: &[Reader], budget: Budget) -> Result<String, Error> {
    let (text, enclosing, frame_words, tables) = Default::default();
    let mut printer = Printer { program, readers, budget, text, depth: 1, enclosing, frame_words, tables };
    let mut pixel_words = 0;
    for (input, index) in program.inputs().iter().zip(0..) {
        let word = match input.rate {
            Rate::COLUMN => "bitcast<u32>(centre.x)".into(),
            Rate::ROW => "bitcast<u32>(centre.y)".into(),
            Rate::PIXEL => {
                pixel_words += 1;
                format!("words[{}]", pixel_words - 1)
            }
            _ => {
                let word = printer.frame_words.len();
                printer.frame_words.insert(index, word);
                format!("given.words[{}][{}]", word / 4, word % 4)
            }
        };
        printer.line(format_args!("let input{index} = {};", convert(&word, Type::Int, input.ty)));
    }
    printer.body(program.body())?;
    let outputs = Vec::from_iter(program.outputs().iter().map(|&output| printer.value(output, Type::Int)));
    let tables =
        printer.tables.iter().enumerate().map(|(index, table)| format!("var<private> table{index} = {table};\n"));
    let (tables, count, outputs) = (String::from_iter(tables), outputs.len(), outputs.join(", "));
    let head = format!("fn run(centre: vec2f, words: array<u32, {}>) -> array<u32, {count}>", pixel_words.max(1));
    Ok(format!(
        "const BUDGET = {}u;\n{OPERATIONS}{tables}{head} {{\n{}return array({outputs});\n}}\n",
        budget.operations, printer.text
    ))
}

struct Printer<'a> {
    program: &'a Program,
    readers: &'a [Reader],
    budget: Budget,
    text: String,
    /// In braces.
    depth: usize,
    /// Each `loop` that is open, outermost first.
    enclosing: Vec<statements::Open>,
    /// Where each frame input lies in `given.words`.
    frame_words: HashMap<u32, usize>,
    /// The arrays of constants that are picked from.
    tables: Vec<String>,
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Float => "f32",
        Type::Int => "u32",
        Type::Bool => "bool",
        Type::Bundle => "vec4f",
    }
}

/// The same bits as another type.
fn convert(text: &str, from: Type, to: Type) -> String {
    match (from, to) {
        _ if from == to => text.into(),
        (Type::Bool, _) => convert(&format!("select(0u, 0xffffffffu, {text})"), Type::Int, to),
        (_, Type::Bool) => format!("({} != 0u)", convert(text, from, Type::Int)),
        _ => format!("bitcast<{}>({text})", type_name(to)),
    }
}

fn literal(bits: u32, ty: Type) -> String {
    match (ty, f32::from_bits(bits)) {
        (Type::Bool, _) => (bits != 0).to_string(),
        (Type::Float, number) if number.is_finite() => format!("({number:?}f)"),
        (Type::Float, _) => format!("hidden({bits}u)"),
        _ => format!("{bits}u"),
    }
}

impl Printer<'_> {
    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        _ = std::fmt::Write::write_fmt(&mut self.text, format_args!("{line}\n"));
    }

    /// An expression for a value's bits as a type.
    fn value(&self, value: Value, ty: Type) -> String {
        let inst = &self.program[value];
        match inst.op {
            Op::Constant(bits) => literal(bits, ty),
            Op::Undefined => literal(0, ty),
            Op::Input(index) => convert(&format!("input{index}"), inst.ty, ty),
            _ => convert(&format!("{value:?}"), inst.ty, ty),
        }
    }

    /// The same as a signed integer.
    fn signed(&self, value: Value) -> String {
        match self.program.constant_of(value) {
            Some(bits) => format!("i32({})", bits.cast_signed()),
            None => format!("bitcast<i32>({})", self.value(value, Type::Int)),
        }
    }

    /// An index that is clamped to so many elements.
    fn index(&self, index: Value, length: usize) -> String {
        match self.program.constant_of(index) {
            Some(bits) => lasur_ir::clamp_index(bits, length).to_string(),
            None => format!("clamp({}, 0, {})", self.signed(index), length - 1),
        }
    }
}
