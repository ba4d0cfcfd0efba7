//! How much work an expression has taken, with the templates and files that its calls evaluate.
//!
//! Those are evaluated behind a [`Scope`](crate::Scope), so the steps are counted for the thread, and each expression
//! compares the count with what it was at its own start.

use std::cell::Cell;

use value::Value;

/// A step takes about as long as one turn of a loop.
pub(crate) const MAX_STEPS: usize = 20_000_000;

/// What a step stands for in a function: so much text read, so many members looked at, or so much memory filled.
const BYTES_READ: usize = 512;
const MEMBERS_READ: usize = 32;
const BYTES_MADE: usize = 128;

thread_local! {
    static TAKEN: Cell<usize> = const { Cell::new(0) };
}

/// Counts work that no argument or result shows.
pub fn take_steps(count: usize) {
    TAKEN.set(TAKEN.get().wrapping_add(count));
}

pub(crate) fn steps_to_make(bytes: usize) -> usize {
    bytes / BYTES_MADE
}

pub(crate) fn steps_of_call(function: &str, args: &[Value], result: &Value) -> usize {
    let picks_one = matches!(function, "element" | "length" | "lookup");
    let read = |arg: &Value| match arg.elements() {
        Some(elements) if !picks_one => elements.len() / MEMBERS_READ,
        _ => arg.as_str().map_or(0, str::len) / BYTES_READ,
    };
    args.iter().map(read).sum::<usize>() + steps_to_make(result.unshared_size())
}

/// The work of one expression.
pub(crate) struct Work {
    start: usize,
}

impl Work {
    pub(crate) fn start() -> Self {
        Self { start: TAKEN.get() }
    }

    pub(crate) fn is_too_much(&self) -> bool {
        TAKEN.get().wrapping_sub(self.start) > MAX_STEPS
    }

    /// For work that has a limit of its own, as a local has.
    pub(crate) fn apart<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (before, result) = (TAKEN.get(), work());
        self.start = self.start.wrapping_add(TAKEN.get().wrapping_sub(before));
        result
    }
}
