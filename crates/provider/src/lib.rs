//! The provider store and the provider host. Knows nothing of units.
//!
//! The store ([`Providers::install`]) stands around an `init`, so that each provider is downloaded and hashed once. The
//! host ([`Providers::host`]) stands between the engine and its providers, so that it gets only the schemas that it
//! needs. Neither may change a result: in any doubt they give a [`Doubt`], and the engine runs as it would alone.

mod constraint;
mod engine;
mod host;
mod lock_file;
mod notes;
mod package;
mod requirements;
mod site;
mod store;

use std::sync::Arc;
use std::time::SystemTime;

pub use engine::identify_engine;
pub use host::{Host, Operation, StateTypes};
pub use site::Site;
pub use store::{Init, Installation};

/// A reason to leave providers to the engine.
pub type Doubt = Box<dyn std::error::Error + Send + Sync>;

/// What the threads of a process share. Making one costs nothing.
pub struct Providers {
    began: SystemTime,
    runtime: plugin::Runtime,
    hashing: notes::Turns,
    schemas: Arc<host::Schemas>,
}

impl Default for Providers {
    fn default() -> Self {
        let (runtime, hashing, schemas) = Default::default();
        Self { began: SystemTime::now(), runtime, hashing, schemas }
    }
}
