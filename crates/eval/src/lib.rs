//! Evaluating expressions as HCL does. Knows nothing of blocks, and reaches the disk only through [`Files`].

mod constraint;
mod expression;
mod files;
pub mod function;
pub mod functions;
mod limits;
mod references;
mod scope;
mod work;

pub use constraint::TypeConstraint;
pub use expression::{evaluate, sentence};
pub use files::{Disk, FileKind, Files, Hash, Listing};
pub use limits::{Holdings, is_exceeded};
pub use pattern::RegexCache;
pub use references::{calls, has_loop, references, references_in};
pub use scope::{Constant, Resolved, Scope, Variables};
pub use work::take_steps;
