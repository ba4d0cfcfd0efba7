//! Where a module's code comes from: addresses, versions, and the store that holds what was fetched.

mod address;
mod call;
mod git;
mod layout;
mod redirect;
mod store;
mod url;
mod version;

pub use address::{AddressError, Package, Source};
pub use call::{ModuleSource, RegistryModule, RemoteModule};
pub use layout::WorkingDir;
pub use redirect::{map_source, source_for_unit};
pub use store::{FetchError, Launch, Store, user_cache_dir};
pub use url::Url;
pub use version::{Constraint, Version, VersionError};
