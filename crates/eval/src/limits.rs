//! Bounds that turn a runaway computation into an error. `try` and `can` do not catch these errors, as another tool
//! might have computed the value.

use std::cell::{Cell, OnceCell};

use diag::{Diagnostic, Span};
use value::{MAX_DEPTH, MAX_SIZE, MAX_TEXT, Value};

use crate::work::MAX_STEPS;

/// Values below this size are not worth measuring for the memory that they hold.
const LARGE: usize = 64 << 10;

/// How many templates may be rendered around another.
pub(crate) const MAX_TEMPLATE_DEPTH: usize = 1024;

/// How many directories a search for files may enter that lie more than [`DEEP`] below its start. Links that form
/// loops multiply them.
pub(crate) const MAX_DEEP_DIRS: usize = 5000;
pub(crate) const DEEP: usize = 24;

const TOO_LARGE: &str = "The value is too large";
const TOO_MUCH: &str = "The values are too large together";
const TOO_DEEP: &str = "The value is nested too deeply";
const TOO_LONG: &str = "The expression takes too much work";
const TOO_BRANCHED: &str = "The search for files does not end";
const TOO_RECURSIVE: &str = "Templates render each other without end";

/// The memory that the values of one unit or module hold. What they share counts once.
#[derive(Default)]
pub struct Holdings {
    bytes: Cell<usize>,
    exceeded: OnceCell<Diagnostic>,
}

impl Holdings {
    /// Counts the result of `compute`, which is written at `span`. Past the limit, nothing more is computed.
    pub fn keep<E: From<Diagnostic>>(
        &self,
        span: Span,
        compute: impl FnOnce() -> Result<Value, E>,
    ) -> Result<Value, E> {
        if let Some(limit) = self.exceeded.get() {
            return Err(limit.clone().into());
        }
        let value = compute()?;
        self.bytes.set(self.bytes.get() + value.unshared_size());
        if self.bytes.get() <= MAX_SIZE {
            return Ok(value);
        }
        let limit = || Diagnostic::error(TOO_MUCH, span).help(format!("The limit is {} MiB.", MAX_SIZE >> 20));
        Err(self.exceeded.get_or_init(limit).clone().into())
    }
}

pub(crate) fn held_by(value: &Value) -> usize {
    if value.size() < LARGE { 0 } else { value.unshared_size() }
}

pub(crate) fn check(value: &Value, span: Span) -> Option<Diagnostic> {
    if value.depth() > MAX_DEPTH {
        return Some(too_deep(span));
    }
    (value.size() > MAX_SIZE || value.as_str().is_some_and(|text| text.len() > MAX_TEXT)).then(|| too_large(span))
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(TOO_DEEP, span).help(format!("The limit is {MAX_DEPTH} levels."))
}

pub(crate) fn too_large(span: Span) -> Diagnostic {
    let (string, other, each) = (MAX_TEXT >> 20, MAX_SIZE >> 20, Value::BASE_SIZE);
    Diagnostic::error(TOO_LARGE, span).help(format!(
        "The limit is {string} MiB for a string, and {other} MiB for a collection, at {each} bytes a member."
    ))
}

pub(crate) fn too_long(span: Span) -> Diagnostic {
    Diagnostic::error(TOO_LONG, span).help(format!("The limit is {MAX_STEPS} steps, such as the turns of its loops."))
}

pub(crate) fn too_recursive(span: Span) -> Diagnostic {
    Diagnostic::error(TOO_RECURSIVE, span).help(format!("The limit is {MAX_TEMPLATE_DEPTH} levels."))
}

pub(crate) fn too_branched(dir: &str) -> Diagnostic {
    Diagnostic::error(TOO_BRANCHED, None).help(format!("Do symbolic links under {dir} form a loop?"))
}

/// Whether this is one of the errors above, which may have come back through a scope.
pub fn is_exceeded(diagnostic: &Diagnostic) -> bool {
    [TOO_LARGE, TOO_MUCH, TOO_DEEP, TOO_LONG, TOO_BRANCHED, TOO_RECURSIVE].contains(&diagnostic.summary.as_str())
}
