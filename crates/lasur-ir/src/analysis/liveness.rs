//! What the outputs depend on. Loops always count, so that an endless one is reported rather than dropped.

use crate::{Exit, Label, Op, Program, Stmt, Value};

/// An `if`, a block or a loop, by its index in [`Search::constructs`].
type Context = Option<usize>;

#[derive(Clone, Copy)]
enum Origin {
    Instruction,
    Result(Label, usize),
    Parameter { init: Value, next: Value },
}

pub(crate) struct Liveness<'a> {
    values: Vec<bool>,
    variables: Vec<bool>,
    labels: Vec<bool>,
    exits: Vec<Vec<(&'a Exit, Context)>>,
}

impl<'a> Liveness<'a> {
    pub(crate) fn of(program: &'a Program) -> Self {
        let mut search = Search {
            live: Self {
                values: vec![false; program.insts.len()],
                variables: vec![false; program.variables.len()],
                labels: vec![false; program.results.len()],
                exits: vec![Vec::new(); program.results.len()],
            },
            constructs: Vec::new(),
            construct_of: vec![None; program.results.len()],
            origins: vec![Origin::Instruction; program.insts.len()],
            stores: vec![Vec::new(); program.variables.len()],
            pending_values: program.outputs.clone(),
            pending_constructs: Vec::new(),
        };
        search.index(program, &program.body, None);
        search.run(program);
        search.live
    }

    pub(crate) fn value(&self, value: Value) -> bool {
        self.values[value.index()]
    }

    /// Whether a statement may matter. An `if` that passes can still turn out to hold nothing that does.
    pub(crate) fn stmt(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Define(value) | Stmt::If(_, value, _) => self.value(*value),
            Stmt::Declare(variable) | Stmt::Store { variable, .. } => self.variables[variable.index()],
            Stmt::Block(label, _) => self.labels[label.index()],
            Stmt::Loop(_) | Stmt::Exit(_) => true,
        }
    }

    /// Of `values`, those whose counterpart in `merges` is live.
    pub(crate) fn matching<'b>(&'b self, merges: &'b [Value], values: &'b [Value]) -> impl Iterator<Item = Value> + 'b {
        merges.iter().zip(values).filter(|(merge, _)| self.value(**merge)).map(|(_, &value)| value)
    }

    pub(crate) fn exits(&self, label: Label) -> impl DoubleEndedIterator<Item = &'a Exit> {
        self.exits[label.index()].iter().map(|&(exit, _)| exit)
    }
}

struct Search<'a> {
    live: Liveness<'a>,
    /// Each construct, until it has been marked, and the one around it.
    constructs: Vec<(Option<&'a Stmt>, Context)>,
    construct_of: Vec<Context>,
    origins: Vec<Origin>,
    stores: Vec<Vec<([Value; 2], Context)>>,
    pending_values: Vec<Value>,
    pending_constructs: Vec<usize>,
}

impl<'a> Search<'a> {
    fn index(&mut self, program: &Program, body: &'a [Stmt], context: Context) {
        for stmt in body {
            match stmt {
                Stmt::Define(_) | Stmt::Declare(_) => {}
                Stmt::Store { variable, index, value } => {
                    self.stores[variable.index()].push(([*index, *value], context))
                }
                Stmt::Exit(exit) => self.live.exits[exit.label.index()].push((exit, context)),
                Stmt::If(..) | Stmt::Block(..) | Stmt::Loop(_) => {
                    let inner = self.constructs.len();
                    self.constructs.push((Some(stmt), context));
                    if let Some(label) = stmt.label() {
                        self.construct_of[label.index()] = Some(inner);
                        for (position, result) in program.results(label).iter().enumerate() {
                            self.origins[result.index()] = Origin::Result(label, position);
                        }
                    }
                    if let Stmt::Loop(repeat) = stmt {
                        self.pending_constructs.push(inner);
                        for ((param, &init), &next) in repeat.params.iter().zip(&repeat.init).zip(&repeat.next) {
                            self.origins[param.index()] = Origin::Parameter { init, next };
                        }
                    }
                    self.index(program, stmt.body(), Some(inner));
                }
            }
        }
    }

    fn run(&mut self, program: &Program) {
        loop {
            if let Some(value) = self.pending_values.pop() {
                self.mark_value(program, value);
            } else if let Some(construct) = self.pending_constructs.pop() {
                self.mark_construct(construct);
            } else {
                return;
            }
        }
    }

    fn mark_value(&mut self, program: &Program, value: Value) {
        if std::mem::replace(&mut self.live.values[value.index()], true) {
            return;
        }
        match self.origins[value.index()] {
            Origin::Instruction => self.pending_values.extend_from_slice(&program[value].args),
            Origin::Parameter { init, next } => self.pending_values.extend([init, next]),
            Origin::Result(label, position) => {
                self.pending_values.extend(self.live.exits(label).map(|exit| exit.args[position]));
                self.pending_constructs.extend(self.construct_of[label.index()]);
            }
        }
        if let Op::Load(variable) = program[value].op {
            self.live.variables[variable.index()] = true;
            for (operands, context) in std::mem::take(&mut self.stores[variable.index()]) {
                self.pending_values.extend(operands);
                self.pending_constructs.extend(context);
            }
        }
    }

    fn mark_construct(&mut self, construct: usize) {
        let (stmt, outer) = &mut self.constructs[construct];
        let Some(stmt) = stmt.take() else { return };
        self.pending_constructs.extend(*outer);
        if let Stmt::If(_, condition, _) = stmt {
            self.pending_values.push(*condition);
        }
        if let Some(label) = stmt.label() {
            self.live.labels[label.index()] = true;
            self.pending_constructs.extend(self.live.exits[label.index()].iter().filter_map(|&(_, context)| context));
        }
    }
}
