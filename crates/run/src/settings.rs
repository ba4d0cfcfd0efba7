/// How every unit of this process is run. What bears on evaluation too, such as `--download-dir` and
/// `--source-map`, is in the repository's settings.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `--tf-path`, which beats a unit's `terraform_binary`.
    pub engine: Option<String>,
    /// `--source`
    pub source: Option<SourceOverride>,
    /// `--source-update`
    pub source_update: bool,
    /// `--no-auto-init`
    pub no_auto_init: bool,
    /// `--no-auto-retry`
    pub no_auto_retry: bool,
    /// `--no-auto-provider-cache-dir`
    pub no_auto_provider_cache: bool,
    /// `--no-provider-host`
    pub no_provider_host: bool,
    /// `--no-dependency-fetch-output-from-state`: always ask the engine for a dependency's outputs.
    pub no_direct_state: bool,
    /// `--no-color`, which is passed on to the engine.
    pub no_color: bool,
    /// `--inputs-debug`
    pub inputs_debug: bool,
    /// `--auth-provider-cmd`
    pub auth_provider_cmd: Option<String>,
    /// `--iam-assume-role` and its companions, each of which beats the unit's own setting.
    pub iam_role: unit::IamRole,
    /// `--backend-bootstrap`
    pub backend_bootstrap: bool,
    /// `--backend-require-bootstrap`: no bucket may be created.
    pub backend_require_bootstrap: bool,
    /// `--disable-bucket-update`
    pub disable_bucket_update: bool,
    /// `--experiment iac-engine`. Without it, an `engine` block means nothing.
    pub wants_engine_plugins: bool,
}

#[derive(Clone, Debug)]
pub struct SourceOverride {
    pub address: String,
    /// The configuration file of the one unit that takes `address` as it is written. Every other unit, which is
    /// each of them under `--all`, looks for its own subdirectory in that package.
    pub unit: Option<paths::AbsPath>,
}
