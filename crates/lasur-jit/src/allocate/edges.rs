//! Decides what the registers hold where paths meet, and makes each path fit that.

use rustc_hash::FxHashMap;

use super::{Allocator, Location, Move, Physical, Placed, State, moves};
use crate::machine::{Class, Reg};

/// Registers that a loop leaves free for loading operands.
const ELBOW_ROOM: [u32; 2] = [1, 0];

/// A jump whose place is still ahead.
pub(super) struct Arrival<'a> {
    /// Its index in the output.
    jump: usize,
    state: State,
    args: &'a [Option<Reg>],
}

fn find(state: &State, reg: Reg) -> Option<Physical> {
    state.iter().position(|&held| held == Some(reg)).map(|index| Physical(index as u8))
}

impl<'a, O: Copy> Allocator<'a, O> {
    pub(super) fn jump(&mut self, when: Option<bool>, to: usize, args: &'a [Option<Reg>]) {
        let mut moves = Vec::new();
        if let Some((_, start)) = self.loop_states.pop_if(|(place, _)| *place == to) {
            moves = self.conform(&self.holders.clone(), &start, to, args);
        } else {
            self.arrivals[to].push(Arrival { jump: self.out.len(), state: self.holders, args });
            for (param, arg) in self.code.places[to].iter().zip(args) {
                let held = arg.and_then(|arg| self.locations[arg.index()]);
                self.preferred[param.index()] = held.or(self.preferred[param.index()]);
            }
        }
        self.out.push(Placed::Jump { when, to, moves });
        self.reachable = when.is_some();
        args.iter().flatten().for_each(|&arg| self.release_if_dead(arg));
    }

    pub(super) fn place(&mut self, place: usize) {
        if self.reachable {
            self.jump(None, place, &[]);
        }
        self.reachable = true;
        let arrivals = std::mem::take(&mut self.arrivals[place]);
        let loop_end = self.lifetimes.loop_end(place);

        // The last path keeps its registers, for those values that all paths have in one.
        Physical::each(self.occupied).for_each(|physical| self.vacate(physical));
        if let Some((last, others)) = arrivals.split_last() {
            for (index, held) in last.state.iter().enumerate() {
                if let Some(reg) = *held
                    && !self.dies(reg)
                    && others.iter().all(|other| other.state[index] == *held || find(&other.state, reg).is_some())
                {
                    self.assign(reg, Physical(index as u8));
                }
            }
        }
        let invariants = loop_end.map_or_else(Vec::new, |end| self.keep_invariants(end));
        let mut locked =
            invariants.iter().filter_map(|reg| self.locations[reg.index()]).fold(0, |set, held| set | held.bit());
        self.place_params(place, &mut locked);
        for reg in invariants {
            if self.locations[reg.index()].is_none() && self.free(self.class(reg)) != 0 {
                self.take(reg, &mut locked);
            }
        }

        let state = self.holders;
        for arrival in arrivals {
            let needed = self.conform(&arrival.state, &state, place, arrival.args);
            if let Placed::Jump { moves, .. } = &mut self.out[arrival.jump] {
                *moves = needed;
            }
        }
        self.loop_states.extend(loop_end.map(|_| (place, state)));
        self.out.push(Placed::Place(place));
        for &param in &self.code.places[place] {
            self.out.extend(self.locations[param.index()].map(|physical| Placed::Spill(param, physical)));
            self.release_if_dead(param);
        }
    }

    /// Gives registers to the parameters that are needed sooner than what those hold. The rest stay in memory.
    fn place_params(&mut self, place: usize, locked: &mut u64) {
        let mut params: Vec<_> = self.code.places[place].iter().map(|&param| (self.idleness(param), param)).collect();
        // Those that can stay where they are go first, lest another take their register.
        params.sort_by_key(|&(idleness, param)| (self.preferred[param.index()].is_none(), idleness));
        for (idleness, param) in params {
            if let Some((physical, _)) = self.choose(param, *locked).filter(|&(_, other)| other > idleness) {
                self.assign(param, physical);
                self.preferred[param.index()] = Some(physical);
            }
        }
    }

    /// Of the values from before the loop that starts here, keeps in registers only the most used that there is room
    /// for, and gives those. Any other would be evicted inside and loaded again on every iteration.
    fn keep_invariants(&mut self, end: u32) -> Vec<Reg> {
        let start = self.position;
        let (mut live, mut peak) = ([0u32; 2], [0u32; 2]);
        let mut uses: FxHashMap<Reg, u32> = FxHashMap::default();
        let mut ending = vec![[0u32; 2]; (end - start) as usize + 1];
        for position in start..=end {
            let item = &self.code.items[position as usize];
            for operand in item.operands().filter(|&operand| self.lifetimes.defined(operand) < start) {
                *uses.entry(operand).or_default() += 1;
            }
            for &result in item.results(&self.code.places) {
                live[self.class(result) as usize] += 1;
                ending[(self.lifetimes.end(result).min(end) - start) as usize][self.class(result) as usize] += 1;
            }
            for class in 0..2 {
                peak[class] = peak[class].max(live[class]);
                live[class] -= ending[(position - start) as usize][class];
            }
        }
        let mut room =
            [0, 1].map(|class| self.usable[class].count_ones().saturating_sub(peak[class] + ELBOW_ROOM[class]));
        let mut kept: Vec<_> = uses.keys().copied().collect();
        kept.sort_unstable_by_key(|reg| (u32::MAX - uses[reg], *reg));
        let passing = self.holders.iter().flatten().filter(|held| !uses.contains_key(held));
        kept.extend(passing);
        kept.retain(|&reg| {
            let room = &mut room[self.class(reg) as usize];
            room.checked_sub(1).map(|rest| *room = rest).is_some()
        });
        for physical in Physical::each(self.occupied) {
            if self.holders[usize::from(physical.0)].is_some_and(|held| !kept.contains(&held)) {
                self.vacate(physical);
            }
        }
        kept
    }

    /// The moves from one state to that of a place, which also set the place's parameters.
    fn conform(&mut self, from: &State, to: &State, place: usize, args: &[Option<Reg>]) -> Vec<Move> {
        let code = self.code;
        let params = &code.places[place];
        let carried = to.iter().flatten().filter(|held| !params.contains(held)).map(|&held| (held, held));
        let passed = params.iter().zip(args).filter_map(|(&param, &arg)| Some((param, arg?)));
        let mut locate = |state: &State, reg: Reg| {
            find(state, reg).map_or_else(|| Location::Memory(self.memory(reg)), Location::Register)
        };
        let class = |reg: Reg| code.regs[reg.index()].class;
        let needed: Vec<_> = (carried.chain(passed))
            .map(|(target, source)| Move { class: class(target), to: locate(to, target), from: locate(from, source) })
            .collect();
        let busy = needed.iter().flat_map(|step| [step.to, step.from]).fold(0, |set, location| match location {
            Location::Register(physical) => set | physical.bit(),
            Location::Memory(_) => set,
        });
        let spare = [Class::Vector, Class::Mask].map(|class| {
            let usable = self.usable[class as usize];
            let free = Physical::each(usable & !busy).next();
            (free.or(Physical::each(usable).next()).unwrap_or(Physical(0)), free.is_some())
        });
        moves::order(needed, spare)
    }
}
