//! Mistakes in the user's files, as values: where they are, what is wrong, and what to do.

mod diagnostic;
mod render;
mod secrets;
mod source;
mod suggest;
mod text;

pub use diagnostic::{Diagnostic, Diagnostics, Related, Severity, shorten};
pub use render::{LONGEST_SNIPPET, Renderer};
pub use secrets::{is_public_parameter, login_fault, mask, redact, redact_address};
pub use source::{FileId, Position, SourceFile, Sources, Span};
pub use suggest::{MOST_TO_SUGGEST_FROM, Vocabulary, closest};
pub use text::{as_text, into_text};
