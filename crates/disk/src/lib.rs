//! Reading within a limit, and writing that survives a kill, a full disk and other writers.
//!
//! What is unfinished is locked by the process that works on it. The system releases the lock when that process dies,
//! so the next one can tell what was abandoned, and removes it.

mod draft;
mod lock;
mod reading;
mod scratch;

pub use draft::{DRAFT, Draft, Readers, replace};
pub use lock::DirLock;
pub use reading::{is_stream, open_file, read_file, read_file_or_stream};
pub use scratch::Scratch;
