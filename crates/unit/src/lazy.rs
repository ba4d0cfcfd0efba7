use std::cell::{Cell, OnceCell};

use diag::{Diagnostic, Diagnostics};

/// A result that is computed when it is first needed, and that notices when it needs itself.
pub(crate) struct Lazy<T> {
    result: OnceCell<Result<T, Diagnostics>>,
    started: Cell<bool>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { result: OnceCell::new(), started: Cell::new(false) }
    }
}

impl<T> Lazy<T> {
    pub(crate) fn get(
        &self,
        compute: impl FnOnce() -> Result<T, Diagnostics>,
        cycle: impl FnOnce() -> Diagnostic,
    ) -> Result<&T, Diagnostics> {
        if self.result.get().is_none() && self.started.replace(true) {
            return Err(cycle().into());
        }
        self.result.get_or_init(compute).as_ref().map_err(Clone::clone)
    }

    pub(crate) fn has_started(&self) -> bool {
        self.started.get()
    }

    pub(crate) fn errors(&self) -> Option<&Diagnostics> {
        self.result.get()?.as_ref().err()
    }
}
