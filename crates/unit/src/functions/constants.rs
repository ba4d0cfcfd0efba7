//! Terragrunt's functions that depend on nothing but their arguments.

use eval::function::{Error, Rest, Result};
use source::{Constraint, Version};
use value::Value;

use super::Caller;
use crate::config::DEFAULT_RETRYABLE_ERRORS;
use crate::merge::{Depth, overlay};

eval::functions! {
    pub(super) static FUNCTIONS for Caller<'_>;

    /// The engine commands that take `-var` and `-var-file`.
    fn get_terraform_commands_that_need_vars() -> Vec<&'static str> {
        vec!["apply", "console", "destroy", "import", "plan", "push", "refresh"]
    }

    /// The engine commands that take `-lock-timeout`.
    fn get_terraform_commands_that_need_locking() -> Vec<&'static str> {
        vec!["apply", "destroy", "import", "plan", "refresh", "taint", "untaint"]
    }

    /// The engine commands that take `-input`.
    fn get_terraform_commands_that_need_input() -> Vec<&'static str> {
        vec!["apply", "import", "init", "plan", "refresh"]
    }

    /// The engine commands that take `-parallelism`.
    fn get_terraform_commands_that_need_parallelism() -> Vec<&'static str> {
        vec!["apply", "plan", "destroy"]
    }

    /// Patterns for the passing faults of networks and registries, to use in a `retry` block.
    fn get_default_retryable_errors() -> Vec<&'static str> {
        DEFAULT_RETRYABLE_ERRORS.to_vec()
    }

    /// Tells whether `version` meets `constraint`, such as `>= 1.2, < 2`.
    fn constraint_check(version: &str, constraint: &str) -> Result<bool> {
        let version = Version::parse_semver(version).map_err(|error| Error::argument(0, error))?;
        Ok(constraint.parse::<Constraint>().map_err(|error| Error::argument(1, error))?.allows(&version))
    }

    /// Merges maps at every depth. Lists are joined, a later value wins otherwise, and a null argument is skipped.
    fn deep_merge(#[accepts(Null, Marked)] maps: Rest<&Value>) -> Result<Value> {
        let mut given = maps.iter().enumerate().filter(|(_, map)| !map.is_null());
        given.try_fold(Value::empty_object(), |merged, (index, map)| match map.entries() {
            Some(_) => Ok(overlay(&merged, &map.plain(), Depth::MapsAndLists)),
            None => Err(Error::argument(index, format!("it must be a map, not {}", map.describe()))),
        })
    }
}
