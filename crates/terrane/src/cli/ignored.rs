//! The parts of Terragrunt's command line that Terrane does not have: harmless flags, and commands that it refuses.

/// They ask for what Terrane always does, or tune something that it lacks, such as tips and telemetry.
const SWITCHES: &[&str] = &[
    "dependency-fetch-output-from-state",
    "disable-command-validation",
    "disable-dependent-modules",
    "engine-skip-check",
    "hidden",
    "include-module-prefix",
    "no-cas",
    "no-destroy-dependencies-check",
    "no-tips",
    "provider-cache",
    "queue-exclude-external",
    "queue-strict-include",
    "telemetry-metric-exporter-insecure-endpoint",
    "telemetry-trace-exporter-insecure-endpoint",
    "use-partial-parse-config-cache",
];

const WITH_VALUE: &[&str] = &[
    "cas-clone-depth",
    "engine-cache-path",
    "engine-log-level",
    "no-tip",
    "provider-cache-dir",
    "provider-cache-hostname",
    "provider-cache-port",
    "provider-cache-registry-names",
    "provider-cache-token",
    "telemetry-metric-exporter",
    "telemetry-trace-exporter",
    "telemetry-trace-exporter-http-endpoint",
    "version-manager-file-name",
];

const LACKING_COMMANDS: &[&str] = &["aws-provider-patch", "catalog"];

/// For a flag that is accepted and ignored, whether it takes a value.
pub(super) fn flag(name: &str) -> Option<bool> {
    let takes_value = WITH_VALUE.contains(&name);
    (takes_value || SWITCHES.contains(&name)).then_some(takes_value)
}

pub(super) fn refuse_lacking_command(name: &str) -> Result<(), String> {
    if LACKING_COMMANDS.contains(&name) {
        return Err(format!(
            "Terrane does not have Terragrunt's `{name}` command. Use Terragrunt for it: the two can share a repository."
        ));
    }
    Ok(())
}
