//! The errors of a tree that an engine must not be left to try: it would go round in a circle, or unpack without limit.

use diag::{Diagnostic, Span};
use paths::AbsPath;
use source::ModuleSource;

/// How deeply calls may nest.
pub(crate) const MAX_DEPTH: usize = 100;
/// How many nodes a tree may have. A shared one counts once.
pub(crate) const MAX_NODES: usize = 100_000;

const CIRCLE: &str = "The module calls itself";
const TOO_DEEP: &str = "Module calls nest more than";
const TOO_MANY: &str = "Too many modules are called from";
const UNSAFE: &str = "Refusing to unpack";

pub fn is_refusal(error: &Diagnostic) -> bool {
    [CIRCLE, TOO_DEEP, TOO_MANY, UNSAFE].iter().any(|start| error.summary.starts_with(start))
}

pub(crate) fn circle(way: &[String], span: Span) -> Diagnostic {
    Diagnostic::error(CIRCLE, span)
        .help(format!("The calls would never end: {} leads back to where it starts.", way.join(" → ")))
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!("{TOO_DEEP} {MAX_DEPTH} deep"), span).help("Does a module call itself?")
}

pub(crate) fn too_many(root: &AbsPath) -> Diagnostic {
    Diagnostic::error(format!("{TOO_MANY} {root}"), None)
        .help(format!("The limit is {MAX_NODES}. Do modules call each other in a circle?"))
}

pub(crate) fn unsafe_package(source: &ModuleSource, span: Span) -> Diagnostic {
    Diagnostic::error(format!("{UNSAFE} {source}"), span)
}
