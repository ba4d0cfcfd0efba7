//! Terraform Stacks: loading and validating one, the dependencies between its components, and moving the state of
//! ordinary root modules into it. Needs no provider.

mod address;
mod declarations;
mod dependencies;
mod expressions;
mod language;
mod migration;
mod providers;
mod stack;
mod state_file;
mod validate;

pub use dependencies::{Dependencies, Dependency};
pub use migration::{Input, Mapping, Migration, OldState, Proposal};
pub use stack::Stack;
pub use state_file::{Detail, NotAStackState, describe};
