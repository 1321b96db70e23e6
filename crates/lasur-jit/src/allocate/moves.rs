//! Orders moves that must seem to happen all at once.

use rustc_hash::FxHashMap;

use super::{Location, Move, Physical};
use crate::machine::Memory;

/// Orders `moves`, whose destinations differ, so that none overwrites what another still has to read.
///
/// A move from memory to memory goes through the register of its class in `spare`, which is saved unless it is free.
pub(super) fn order(mut moves: Vec<Move>, spare: [(Physical, bool); 2]) -> Vec<Move> {
    moves.retain(|step| step.to != step.from);
    let mut ordered = Vec::with_capacity(moves.len());
    if moves.is_empty() {
        return ordered;
    }
    let mut emit = |step: Move| {
        let (Location::Memory(_), Location::Memory(_)) = (step.to, step.from) else { return ordered.push(step) };
        let (through, free) = spare[step.class as usize];
        let (through, saved) = (Location::Register(through), Location::Memory(Memory::Staging(1)));
        let hop = |to, from| Move { class: step.class, to, from };
        ordered.extend((!free).then(|| hop(saved, through)));
        ordered.extend([hop(through, step.from), hop(step.to, through)]);
        ordered.extend((!free).then(|| hop(through, saved)));
    };

    let mut readers: FxHashMap<Location, usize> = FxHashMap::default();
    moves.iter().for_each(|step| *readers.entry(step.from).or_default() += 1);
    let mut pending: FxHashMap<Location, Move> = moves.iter().map(|&step| (step.to, step)).collect();
    for first in &moves {
        // Writing a place that nothing reads may free its source in turn.
        let mut to = first.to;
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(step) = pending.remove(&to)
        {
            emit(step);
            readers.entry(step.from).and_modify(|count| *count -= 1);
            to = step.from;
        }
    }
    // Only cycles are left.
    let aside = Location::Memory(Memory::Staging(0));
    for first in &moves {
        if pending.contains_key(&first.to) {
            emit(Move { to: aside, from: first.to, ..*first });
        }
        let mut to = first.to;
        while let Some(step) = pending.remove(&to) {
            emit(Move { from: if step.from == first.to { aside } else { step.from }, ..step });
            to = step.from;
        }
    }
    ordered
}
