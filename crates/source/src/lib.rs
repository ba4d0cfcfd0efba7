//! Where a module's code comes from: addresses, versions, and the store that holds what was fetched. Knows nothing of
//! what is in a package.

mod address;
mod archive;
mod call;
mod caller;
mod checksum;
mod credentials;
mod error;
mod getters;
mod history;
mod layout;
mod redirect;
mod registry;
mod store;
mod subdir;
mod url;
mod version;

pub use address::{AddressError, Package, Source};
pub use call::{ModuleSource, RegistryModule, RemoteModule};
pub use caller::{Caller, Progress};
pub use credentials::cli_config::cli_config_files;
pub use error::FetchError;
pub use history::{Change, ChangeKind, History, HistoryError};
pub use layout::{WorkingDir, platform};
pub use redirect::{map_source, source_for_unit};
pub use registry::{Release, default_registry};
pub use store::{Bucket, Pruned, Shelf, Store, Usage, user_cache_dir};
pub use subdir::find_subdir;
pub use url::Url;
pub use version::{Constraint, Version, VersionError};
