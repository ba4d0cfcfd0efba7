//! Terragrunt configuration: what a unit's files mean. Reaches programs and state only through the caller's handles.
//!
//! A [`Repository`] holds what the whole process shares. It gives a [`Unit`] for a [`Request`], which evaluates the
//! parts of the configuration that it is asked for and no others.

mod changes;
mod config;
mod cycles;
mod dependencies;
mod discovery;
mod disk;
mod explain;
mod features;
mod fields;
mod file;
mod filter;
mod functions;
mod includes;
mod lazy;
mod leads;
mod locals;
mod memo;
mod merge;
mod nested;
mod reads;
mod render;
mod repository;
mod request;
mod schema;
mod scope;
mod stack;
mod table;
mod unit;
mod written;

pub use changes::Changes;
pub use config::{
    BackendFile, Config, Dependency, DependencyPath, EnginePlugin, Errors, Exclude, ExtraArguments, Feature, Generate,
    Hook, IamRole, IfDisabled, IfExists, Ignore, Inputs, ModuleSource, Options, Origin, RemoteState, Retry, Terraform,
};
pub use dependencies::{Edge, Edges, Target};
pub use discovery::{Because, Cause, Credentials, Discovery, Footprint, Found, Link, Search, Survey, checkout_root};
pub use explain::{Contribution, Explanation, Role};
pub use filter::Filters;
pub use functions::signatures;
pub use reads::{Placeholder, Read, UsedOutput};
pub use render::to_hcl;
pub use repository::Repository;
pub use request::{AwsFact, Environment, OldSpelling, Outputs, Programs, Purpose, Reach, Request, Settings};
pub use stack::{Component, ComponentKind, GeneratedFile, Stack};
pub use unit::Unit;
pub use written::Written;

pub const UNIT_FILE: &str = "terragrunt.hcl";
pub const UNIT_JSON_FILE: &str = "terragrunt.hcl.json";
pub const STACK_FILE: &str = "terragrunt.stack.hcl";
pub const VALUES_FILE: &str = "terragrunt.values.hcl";
const AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.hcl";
const STACK_AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.stack.hcl";
/// Where a stack file's units are generated.
pub const STACK_DIR: &str = ".terragrunt-stack";
/// Where a unit's working directories are, unless it says otherwise.
pub const CACHE_DIR: &str = ".terragrunt-cache";
