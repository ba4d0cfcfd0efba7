//! OpenTofu and Terraform modules, without the engine and without providers. Knows nothing of units.
//!
//! A [`Loader`] reads a directory into a [`Module`], and a [`Root`] with its calls into a [`Tree`]. Both come back even
//! for broken files, with what could be read and the diagnostics for the rest. An [`Evaluator`] gives the values of a
//! module's expressions.

mod address;
mod declarations;
mod engine;
mod evaluator;
mod file;
mod generated;
mod install;
mod loader;
mod manifest;
mod module;
mod overrides;
mod refusals;
mod schema;
mod tree;
mod validate;
mod values;

pub use address::Address;
pub use declarations::*;
pub use engine::Engine;
pub use evaluator::{Bindings, Evaluator};
pub use file::{File, is_module_file, parse_by_name, read_text, unreadable};
pub use generated::GeneratedText;
pub use install::{Origins, Resolved, Resolver};
pub use loader::Loader;
pub use manifest::{Manifest, Record, data_dir, workspace};
pub use module::{Module, Named};
pub use refusals::is_refusal;
pub use schema::{duplicate, is_well_formed};
pub use tree::{Calls, Child, Located, Locator, Node, Request, Root, Target, Tree};
pub use validate::{Report, unmet_versions, validate};
pub use values::{Given, Origin, Values, automatic_rank, automatic_values_files};
