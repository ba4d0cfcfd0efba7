use clap::{Args, ValueHint};

// How any unit is evaluated and run. `Workspace::new` applies them.
#[derive(Args, Default)]
#[command(next_help_heading = "Unit options")]
pub(crate) struct UnitFlags {
    /// The unit's file, instead of terragrunt.hcl. For many units, its name
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) config: Option<String>,

    /// Set a feature flag
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub(crate) feature: Vec<(String, String)>,

    /// The engine [default: terraform_binary, or tofu, or terraform]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub(crate) tf_path: Option<String>,

    /// Pass the engine's output on as it is, without the log's prefixes
    #[arg(long)]
    pub(crate) tf_forward_stdout: bool,

    /// Where working directories go [default: .terragrunt-cache in each unit]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(crate) download_dir: Option<String>,

    /// Use this module instead of terraform.source
    #[arg(long, value_name = "ADDRESS", value_hint = ValueHint::DirPath)]
    pub(crate) source: Option<String>,

    /// Replace the sources that lie in one repository
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    pub(crate) source_map: Vec<(String, String)>,

    /// Fetch the source again
    #[arg(long)]
    pub(crate) source_update: bool,

    /// Never run `init` unasked
    #[arg(long)]
    pub(crate) no_auto_init: bool,

    /// Never retry a command
    #[arg(long)]
    pub(crate) no_auto_retry: bool,

    /// Do not share downloaded providers between units
    #[arg(long)]
    pub(crate) no_auto_provider_cache_dir: bool,

    /// Let the engine start its providers itself
    #[arg(long)]
    pub(crate) no_provider_host: bool,

    /// Ask the engine for dependencies' outputs, and never read their state
    #[arg(long)]
    pub(crate) no_dependency_fetch_output_from_state: bool,

    /// Write the inputs to terragrunt-debug.tfvars.json
    #[arg(long)]
    pub(crate) inputs_debug: bool,

    /// A command that prints credentials as JSON, run in each unit
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandName)]
    pub(crate) auth_provider_cmd: Option<String>,

    /// Do not run that command merely to select units
    #[arg(long)]
    pub(crate) no_discovery_auth_provider_cmd: bool,

    /// The AWS role to assume, instead of iam_role
    #[arg(long, value_name = "ARN")]
    pub(crate) iam_assume_role: Option<String>,

    /// How long the role's credentials last [default: 3600]
    #[arg(long, value_name = "SECONDS")]
    pub(crate) iam_assume_role_duration: Option<u32>,

    /// The name of the role's session
    #[arg(long, value_name = "NAME")]
    pub(crate) iam_assume_role_session_name: Option<String>,

    /// Assume the role with this OIDC token, or the one in this file
    #[arg(long, value_name = "TOKEN")]
    pub(crate) iam_assume_role_web_identity_token: Option<String>,

    /// Fail rather than create a bucket
    #[arg(long)]
    pub(crate) backend_require_bootstrap: bool,

    /// Never change the settings of a bucket that exists
    #[arg(long)]
    pub(crate) disable_bucket_update: bool,

    /// Create the backend's bucket if it is missing
    #[arg(long)]
    pub(crate) backend_bootstrap: bool,

    #[arg(long, hide = true)]
    pub(crate) experimental_engine: bool,

    #[arg(long, hide = true)]
    pub(crate) no_engine: bool,
}

/// Splits at the first `=` that does not belong to a `?ref=`.
pub(crate) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (split, _) = text.match_indices('=').find(|&(at, _)| !text[..at].ends_with("?ref")).ok_or("it has no `=`")?;
    Ok((text[..split].trim().to_owned(), text[split + 1..].trim().to_owned()))
}
