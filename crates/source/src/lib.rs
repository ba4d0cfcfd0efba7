//! Where a module's code comes from: addresses, versions, and the store that holds what was fetched.

mod address;
mod layout;
mod redirect;
mod url;
mod version;

pub use address::{AddressError, Package, Source};
pub use layout::WorkingDir;
pub use redirect::{map_source, source_for_unit};
pub use url::{Url, redact};
pub use version::{Constraint, Version, VersionError};
