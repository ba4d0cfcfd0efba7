//! A unit held against its module and its dependencies' modules. Knows nothing of state or the engine.
//!
//! [`Modules`] puts together the module that a unit's working directory would hold, without making that directory.
//! [`Check`] reports on a repository with it. A run asks only the few questions that can stop it.

mod check;
mod delivery;
mod dependencies;
mod finding;
mod generated;
mod inputs;
mod layers;
mod memo;
mod modules;
mod names;
mod outputs;
pub mod rules;
mod shared_state;
mod spelling;
mod supply;
mod trees;

pub use check::{Check, Report, Unchecked};
pub use finding::{Finding, unsilenced};
pub use layers::Layers;
pub use modules::{Modules, Packages, Unavailable};
pub use rules::{RULES, Rule};
pub use shared_state::{Claim, shared_states};
pub use spelling::misspelt_inputs;
pub use supply::Supply;
