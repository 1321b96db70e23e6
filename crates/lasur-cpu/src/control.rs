//! Watching and stopping a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lasur_ir::{LOOP_BUDGET, OverBudget};

use crate::Error;

/// Stops runs from another thread. Its clones are the same switch.
#[derive(Clone, Debug)]
pub struct Cancel {
    /// Every iteration of a shader's loop is held against this, so emptying it reaches into loops.
    budget: Arc<AtomicU64>,
}

impl Default for Cancel {
    fn default() -> Self {
        Self { budget: Arc::new(AtomicU64::new(LOOP_BUDGET)) }
    }
}

impl Cancel {
    /// Makes every run that has this switch fail soon, now and from now on.
    pub fn cancel(&self) {
        self.budget.store(0, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.budget.load(Ordering::Relaxed) == 0
    }

    pub(crate) fn budget(&self) -> &AtomicU64 {
        &self.budget
    }

    pub(crate) fn explain(&self, _: OverBudget) -> Error {
        if self.is_cancelled() { Error::Cancelled } else { Error::EndlessLoop }
    }
}

/// What a caller can do while a run goes on.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    /// Stops it.
    pub cancel: &'a Cancel,
    /// Is told, often and from any thread, of each further share of the work that is done. The shares add up to 1.
    pub advance: &'a (dyn Fn(f64) + Sync),
}
