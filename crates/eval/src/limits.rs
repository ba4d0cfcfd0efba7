//! Bounds that turn a runaway computation into an error. `try` and `can` do not catch these errors, as another tool
//! might have computed the value.

use diag::{Diagnostic, Span};
use value::{MAX_DEPTH, MAX_SIZE, Value};

/// How many turns the loops of one expression may take together.
pub(crate) const MAX_ITERATIONS: usize = 20_000_000;

/// How many templates may be rendered around another.
pub(crate) const MAX_TEMPLATE_DEPTH: usize = 1024;

const TOO_LARGE: &str = "The value is too large";
const TOO_DEEP: &str = "The value is nested too deeply";
const TOO_LONG: &str = "The expression loops too many times";
const TOO_RECURSIVE: &str = "Templates render each other without end";

pub(crate) fn check(value: &Value, span: Span) -> Option<Diagnostic> {
    if value.depth() > MAX_DEPTH {
        return Some(too_deep(span));
    }
    (value.size() > MAX_SIZE).then(|| too_large(span))
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(TOO_DEEP, span).help(format!("The limit is {MAX_DEPTH} levels."))
}

pub(crate) fn too_large(span: Span) -> Diagnostic {
    let (mebibytes, each) = (MAX_SIZE >> 20, Value::BASE_SIZE);
    Diagnostic::error(TOO_LARGE, span)
        .help(format!("The limit is {mebibytes} MiB, counting all its text and {each} bytes for each value in it."))
}

pub(crate) fn too_long(span: Span) -> Diagnostic {
    Diagnostic::error(TOO_LONG, span).help(format!("The limit is {MAX_ITERATIONS} turns of all its loops together."))
}

pub(crate) fn too_recursive(span: Span) -> Diagnostic {
    Diagnostic::error(TOO_RECURSIVE, span).help(format!("The limit is {MAX_TEMPLATE_DEPTH} levels."))
}

/// Whether this is one of the errors above, which may have come back through a scope.
pub(crate) fn is_exceeded(diagnostic: &Diagnostic) -> bool {
    [TOO_LARGE, TOO_DEEP, TOO_LONG, TOO_RECURSIVE].contains(&diagnostic.summary.as_str())
}
