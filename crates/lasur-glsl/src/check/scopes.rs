//! Nested scopes of names.

use rustc_hash::FxHashMap;

use crate::context::Symbol;

pub struct Scopes<T> {
    /// Each name's innermost meaning, with the depth at which it was declared.
    visible: FxHashMap<Symbol, (T, usize)>,
    /// Each declaration in an open scope, with what it hid.
    hidden: Vec<(Symbol, Option<(T, usize)>)>,
    /// Where each open scope starts in `hidden`.
    starts: Vec<usize>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), hidden: Vec::new(), starts: Vec::new() }
    }
}

impl<T: Copy> Scopes<T> {
    pub fn open(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn close(&mut self) {
        for (name, outer) in self.hidden.drain(self.starts.pop().unwrap_or(0)..).rev() {
            match outer {
                Some(outer) => self.visible.insert(name, outer),
                None => self.visible.remove(&name),
            };
        }
    }

    /// Gives `name` a meaning, and returns the one that it already had in this same scope.
    pub fn declare(&mut self, name: Symbol, meaning: T) -> Option<T> {
        let outer = self.visible.insert(name, (meaning, self.starts.len()));
        self.hidden.push((name, outer));
        outer.filter(|&(_, depth)| depth == self.starts.len()).map(|(earlier, _)| earlier)
    }

    pub fn get(&self, name: Symbol) -> Option<T> {
        self.visible.get(&name).map(|&(meaning, _)| meaning)
    }

    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.visible.keys().copied()
    }
}
