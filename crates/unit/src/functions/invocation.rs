//! Functions that tell how Terrane was started.

use eval::function::{Error, Result};

use super::Caller;
use crate::Read;

eval::functions! {
    pub(super) static FUNCTIONS for Caller<'_>;

    /// An environment variable, or `default` when it is not set. An empty one counts as set.
    #[effect(Reads)]
    fn get_env(&caller, name: &str, default: Option<&str>) -> Result<String> {
        if name.is_empty() {
            return Err(Error::argument(0, "it must not be empty"));
        }
        let unset = || Error::new(format!("the environment variable {name} is not set, and the call has no default"));
        caller.unit.variable(name).or(default).map(str::to_owned).ok_or_else(unset)
    }

    /// The engine command that is being run, such as `plan`. It is `output` while a dependency is asked for its
    /// outputs.
    #[effect(Reads)]
    fn get_terraform_command(&caller) -> String {
        caller.unit.record(Read::Request);
        caller.unit.request.command().to_owned()
    }

    /// The engine's arguments as the user gave them, with the command first.
    #[effect(Reads)]
    fn get_terraform_cli_args(&caller) -> Vec<String> {
        caller.unit.record(Read::Request);
        caller.unit.request.arguments.to_vec()
    }

    /// The value of `--source`, or `""`.
    #[effect(Reads)]
    fn get_terragrunt_source_cli_flag(&caller) -> String {
        caller.unit.record(Read::Request);
        caller.unit.request.source.unwrap_or_default().to_owned()
    }

    /// The operating system as Go names it: `linux`, `darwin`, `windows` and so on.
    fn get_platform() -> &'static str {
        if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS }
    }
}
