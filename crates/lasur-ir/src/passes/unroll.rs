//! Unrolls counted loops, where that removes their overhead or frees work that depends only on the counter.

use rustc_hash::FxHashMap;

use super::copy::{Copier, Rewrite, rewrite};
use crate::analysis::{Liveness, Rates, cost};
use crate::program::walk;
use crate::{Args, Builder, Label, Limit, Loop, Op, Program, Rate, Stmt, Value};

const MAX_TRIPS: u32 = 256;

/// The cost that any loop may grow to.
const SMALL: u32 = 160;

/// The cost that a loop may grow to when that makes its work less. More would not stay in the instruction cache.
const LARGE: u32 = 3000;

/// The cost that one round may add to a program.
const GROWTH: u32 = 40_000;

/// The program with some of its innermost loops unrolled, or `None` if none is worth it.
pub(super) fn unroll(program: &Program) -> Result<Option<Program>, Limit> {
    let (live, rates) = (Liveness::of(program), Rates::of(program));
    let mut trips = FxHashMap::default();
    let mut growth = 0;
    walk(&program.body, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt
            && let Some(work) = Work::of(program, &live, &rates, repeat)
            && let Some(count) = count_trips(program, repeat)
            && work.is_worth_unrolling(count)
            && growth < GROWTH
        {
            growth += count * (work.each_pixel + work.slower);
            trips.insert(repeat.label, count);
        }
    });
    if trips.is_empty() { Ok(None) } else { rewrite(program, &live, &mut Unroll(trips)).map(Some) }
}

/// The cost of one iteration.
#[derive(Default)]
struct Work {
    each_pixel: u32,
    /// What could be computed ahead if the counter were a constant.
    slower: u32,
    indexes_arrays: bool,
}

impl Work {
    /// `None` if the loop has another inside it.
    fn of(program: &Program, live: &Liveness<'_>, rates: &Rates, repeat: &Loop) -> Option<Self> {
        let (mut work, mut innermost) = (Self::default(), true);
        walk(&repeat.body, &mut |stmt| match *stmt {
            _ if !live.stmt(stmt) => {}
            Stmt::Loop(_) => innermost = false,
            Stmt::Store { index, .. } => work.indexes_arrays |= rates.value(index).is_uniform(),
            Stmt::Define(value) => {
                let inst = &program[value];
                work.indexes_arrays |= matches!(inst.op, Op::Load(_)) && rates.value(inst.args[0]).is_uniform();
                *if rates.value(value) == Rate::PIXEL { &mut work.each_pixel } else { &mut work.slower } += cost(inst);
            }
            _ => {}
        });
        (innermost && work.each_pixel + work.slower < GROWTH).then_some(work)
    }

    fn is_worth_unrolling(&self, trips: u32) -> bool {
        let saves_work = self.indexes_arrays || (self.slower > 4 && 3 * self.slower > self.each_pixel);
        trips <= 1 || trips * self.each_pixel <= if saves_work { LARGE } else { SMALL }
    }
}

/// How many whole iterations run before an exit that depends only on constants is taken.
fn count_trips(program: &Program, repeat: &Loop) -> Option<u32> {
    let folder = Builder::new();
    let mut params: Vec<_> = repeat.init.iter().map(|&init| program.constant_of(init)).collect();
    let mut steps: Vec<_> = repeat.body.iter().collect();
    for trips in 0..=MAX_TRIPS {
        let mut known: FxHashMap<Value, u32> =
            repeat.params.iter().zip(&params).filter_map(|(&param, &bits)| Some((param, bits?))).collect();
        let bits = |known: &FxHashMap<Value, u32>, value| program.constant_of(value).or(known.get(&value).copied());
        let mut ended = false;
        // A step that is unknown once stays so, and is not tried again.
        steps.retain(|stmt| match stmt {
            Stmt::Define(value) if matches!(program[*value].op, Op::Primitive(_) | Op::Compound(_)) => {
                let inst = &program[*value];
                let args = inst.args.iter().map(|&arg| Some(folder.constant(program[arg].ty, bits(&known, arg)?)));
                let result =
                    args.collect::<Option<Args>>().and_then(|args| folder.constant_of(folder.op(inst.op, &args)));
                result.map(|result| known.insert(*value, result)).is_some()
            }
            Stmt::If(_, condition, body) if matches!(body.last(), Some(Stmt::Exit(_))) => {
                bits(&known, *condition).map(|holds| ended |= holds != 0).is_some()
            }
            Stmt::Exit(_) => {
                ended = true;
                true
            }
            _ => false,
        });
        if ended {
            return Some(trips);
        }
        params = repeat.next.iter().map(|&next| bits(&known, next)).collect();
    }
    None
}

struct Unroll(FxHashMap<Label, u32>);

impl Rewrite for Unroll {
    fn stmt<'a>(&mut self, c: &mut Copier<'a>, stmt: &'a Stmt) {
        let Stmt::Loop(repeat) = stmt else { return c.stmt(self, stmt) };
        let Some(&trips) = self.0.get(&repeat.label) else { return c.stmt(self, stmt) };
        c.set_label(repeat.label, c.b.begin_block());
        for trip in 0..=trips {
            if c.goes_on() {
                let values = c.get_live(&repeat.params, if trip == 0 { &repeat.init } else { &repeat.next });
                c.set_live(&repeat.params, &values);
                c.body(self, &repeat.body);
            }
        }
        c.set_live(c.from.results(repeat.label), &c.b.end_block_with(&[]));
    }
}
