//! State files, and the backends that hold them. Knows nothing of units.

mod backend;
mod bootstrap;
mod file;
mod location;
mod migrate;
mod settings;
mod store;

pub use backend::{Backend, Place, Unreadable};
pub use bootstrap::{Bootstrap, BootstrapError, Change};
pub use file::{Snapshot, StateError, looks_like_state, parse_engine_outputs};
pub use location::Location;
pub use migrate::{BucketState, MoveError};
pub use store::Store;
