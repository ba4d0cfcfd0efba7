//! Mistakes in the user's files, as values: where they are, what is wrong, and what to do.

mod diagnostic;
mod render;
mod secrets;
mod source;
mod suggest;

pub use diagnostic::{Diagnostic, Diagnostics, Related, Severity};
pub use render::Renderer;
pub use secrets::{is_public_parameter, mask, redact, unescaped_login};
pub use source::{FileId, Position, SourceFile, Sources, Span};
pub use suggest::closest;
