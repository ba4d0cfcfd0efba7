//! State files, and the backends that hold them. Knows nothing of units.

mod backend;
mod file;

pub use backend::{Backend, Location, Unreadable};
pub use file::{Snapshot, StateError, looks_like_state, parse_engine_outputs};
