//! What each parser must do with any input. A check panics when the parser does, or when it breaks a promise.
//!
//! The fuzzer in `fuzz/` and the property tests run the same checks, and both start from `seeds/`.

#![allow(clippy::unwrap_used, reason = "a failure here is a finding")]

mod addresses;
mod language;
mod patterns;
mod states;

use diag::{Diagnostic, Renderer, Sources};
use paths::AbsPath;

pub use addresses::{constraint, source};
pub use language::{hcl, hcl_json, template, yaml};
pub use patterns::{filter, glob, regex};
pub use states::{engine_state, stack_state};

/// A directory that is not there.
fn nowhere() -> AbsPath {
    AbsPath::new(if cfg!(windows) { "C:/nowhere" } else { "/nowhere" }).unwrap()
}

/// Every place lies in its file, between characters, and every diagnostic can be shown.
fn check_diagnostics(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        for span in diagnostic.span.into_iter().chain(diagnostic.related.iter().map(|related| related.span)) {
            assert!(sources.get(span.file).unwrap().text.get(span.range()).is_some(), "{diagnostic:?}");
        }
    }
    // Rendering is the slow part.
    for diagnostic in diagnostics.iter().take(2) {
        Renderer { sources, base: &nowhere(), color: false }.render(diagnostic);
    }
}

/// The first line, and the rest.
fn halves(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}
