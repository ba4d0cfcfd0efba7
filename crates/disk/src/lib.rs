//! Writing that survives a kill, a full disk and other writers.
//!
//! What is unfinished is locked by the process that works on it. The system releases the lock when that process dies,
//! so the next one can tell what was abandoned, and removes it.

mod draft;
mod lock;
mod scratch;

pub use draft::{DRAFT, Draft, Readers, replace};
pub use lock::DirLock;
pub use scratch::Scratch;
