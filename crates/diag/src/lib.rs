//! Mistakes in the user's files, as values: where they are, what is wrong, and what to do.

mod diagnostic;
mod render;
mod source;
mod suggest;

pub use diagnostic::{Diagnostic, Diagnostics, Related, Severity};
pub use render::Renderer;
pub use source::{FileId, Position, SourceFile, Sources, Span};
pub use suggest::closest;
