//! How each value varies among the pixels that compute it at the same moment.

use crate::{Label, Op, Program, Rate, Stmt, Test, Value};

/// Only a chain of loop parameters needs more sweeps than this. The rest of one is taken to vary by pixel.
const MAX_SWEEPS: usize = 12;

#[derive(Clone, Copy, Default, PartialEq)]
struct Fact {
    rate: Rate,
    /// It depends on a loop or a variable, so it cannot be computed ahead whatever its rate.
    pinned: bool,
}

impl Fact {
    const WORST: Self = Self { rate: Rate::PIXEL, pinned: true };
    const PINNED: Self = Self { rate: Rate::FRAME, pinned: true };

    fn join(self, other: Self) -> Self {
        Self { rate: self.rate | other.rate, pinned: self.pinned || other.pinned }
    }
}

pub(crate) struct Rates {
    values: Vec<Fact>,
    /// What decides which exit a label is left by, and when.
    labels: Vec<Fact>,
}

impl Rates {
    pub(crate) fn of(program: &Program) -> Self {
        let floating = program.insts.iter().map(|inst| match inst.op {
            Op::Input(index) => Fact { rate: program.inputs[index as usize].rate, pinned: false },
            _ => Fact::default(),
        });
        let rates = Self { values: floating.collect(), labels: vec![Fact::default(); program.results.len()] };
        let mut sweep = Sweep { program, rates, around: Vec::new(), changed: true, floor: Fact::PINNED };
        for count in 0.. {
            if !std::mem::take(&mut sweep.changed) {
                break;
            }
            if count == MAX_SWEEPS {
                sweep.floor = Fact::WORST;
            }
            sweep.body(&program.body);
        }
        sweep.rates
    }

    pub(crate) fn value(&self, value: Value) -> Rate {
        self.values[value.index()].rate
    }

    /// Whether the value can be computed before the pixels are, once branches on slow values become selects.
    pub(crate) fn is_hoistable(&self, value: Value) -> bool {
        let Fact { rate, pinned } = self.values[value.index()];
        !pinned && rate != Rate::PIXEL
    }

    /// Whether pixels that enter a block or a loop together may leave it apart.
    pub(crate) fn diverges(&self, label: Label) -> bool {
        !self.labels[label.index()].rate.is_uniform()
    }
}

enum Around {
    If(Fact),
    Label(Label),
}

struct Sweep<'a> {
    program: &'a Program,
    rates: Rates,
    around: Vec<Around>,
    /// Something was raised that an earlier statement may have read.
    changed: bool,
    /// The least that a loop parameter is.
    floor: Fact,
}

impl Sweep<'_> {
    fn fact(&self, value: Value) -> Fact {
        self.rates.values[value.index()]
    }

    fn raise(&mut self, value: Value, fact: Fact) -> bool {
        let old = self.fact(value);
        self.rates.values[value.index()] = old.join(fact);
        old.join(fact) != old
    }

    fn inside(&mut self, around: Around, body: &[Stmt]) {
        self.around.push(around);
        self.body(body);
        self.around.pop();
    }

    fn body(&mut self, body: &[Stmt]) {
        for stmt in body {
            match stmt {
                Stmt::Define(value) => {
                    let inst = &self.program[*value];
                    let own = match inst.op {
                        // A derivative depends on which neighbours took the same branches.
                        Op::Derivative(_) if self.around.is_empty() => Fact::default(),
                        op if !op.is_pure() => Fact::WORST,
                        _ => Fact { rate: Rate::FRAME, pinned: false },
                    };
                    self.raise(*value, inst.args.iter().fold(own, |fact, &arg| fact.join(self.fact(arg))));
                }
                Stmt::Declare(_) | Stmt::Store { .. } => {}
                Stmt::If(Test::Own, condition, body) => self.inside(Around::If(self.fact(*condition)), body),
                Stmt::If(_, _, body) => self.inside(Around::If(Fact::PINNED), body),
                Stmt::Block(label, body) => self.inside(Around::Label(*label), body),
                Stmt::Loop(repeat) => {
                    for (&param, &init) in repeat.params.iter().zip(&repeat.init) {
                        self.raise(param, self.fact(init).join(self.floor));
                    }
                    self.inside(Around::Label(repeat.label), &repeat.body);
                    for (&param, &next) in repeat.params.iter().zip(&repeat.next) {
                        self.changed |= self.raise(param, self.fact(next));
                    }
                }
                Stmt::Exit(exit) => self.exit(exit.label, &exit.args),
            }
        }
    }

    fn exit(&mut self, label: Label, args: &[Value]) {
        // Pixels that left a label on the way are waiting there, and do not take this exit.
        let on_the_way = self.around.iter().rev().map_while(|around| match *around {
            Around::If(condition) => Some(condition),
            Around::Label(crossed) => (crossed != label).then(|| self.rates.labels[crossed.index()]),
        });
        let old = self.rates.labels[label.index()];
        let decider = on_the_way.fold(old, Fact::join);
        self.rates.labels[label.index()] = decider;
        self.changed |= decider != old;
        for (&result, &arg) in self.program.results(label).iter().zip(args) {
            self.raise(result, decider.join(self.fact(arg)));
        }
    }
}
