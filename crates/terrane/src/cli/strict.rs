//! Strict controls, which turn old usage into errors.

use super::legacy::OldSpelling;
use crate::flags::GlobalFlags;

/// Each control's name, and what it refuses.
pub(crate) const CONTROLS: &[(&str, &str)] = &[
    ("apply-all", "Refuses `apply-all`"),
    ("bare-include", "Refuses an `include` block without a label"),
    ("cli-redesign", "Refuses every command that was renamed or dropped in Terragrunt 1.0"),
    ("default-commands", "Refuses an engine command that has no shortcut, unless `run --` comes first"),
    ("deprecated-commands", "Refuses every old command"),
    ("deprecated-configs", "Refuses `skip`, the old retry attributes and `dependency.NAME.inputs`"),
    ("deprecated-env-vars", "Refuses every old variable"),
    ("deprecated-flags", "Refuses every old flag"),
    ("deprecated-hidden-flag", "Refuses --hidden"),
    ("destroy-all", "Refuses `destroy-all`"),
    ("disable-command-validation", "Refuses --disable-command-validation"),
    ("disable-dependent-modules", "Refuses --disable-dependent-modules"),
    ("legacy-all", "Refuses `plan-all`, `spin-up` and their like"),
    ("legacy-logs", "Refuses the log flags that --log-format replaced"),
    ("no-destroy-dependencies-check", "Refuses --no-destroy-dependencies-check"),
    ("output-all", "Refuses `output-all`"),
    ("plan-all", "Refuses `plan-all`"),
    ("queue-exclude-external", "Refuses --queue-exclude-external"),
    ("queue-strict-include", "Refuses --queue-strict-include"),
    ("root-terragrunt-hcl", "Refuses a root file that is named terragrunt.hcl"),
    ("skip-dependencies-inputs", "Refuses `dependency.NAME.inputs`"),
    ("spin-up", "Refuses `spin-up`"),
    ("tear-down", "Refuses `tear-down`"),
    ("terragrunt-prefix-env-vars", "Refuses variables that start with TERRAGRUNT_"),
    ("terragrunt-prefix-flags", "Refuses flags that start with --terragrunt-"),
    ("units-that-include", "Refuses --units-that-include"),
    ("validate-all", "Refuses `validate-all`"),
];

/// Terragrunt's other controls.
pub(crate) const WITHOUT_EFFECT: &[&str] =
    &["double-star", "fast-copy", "legacy-gcs-public-prefix", "legacy-internal-tflint", "require-explicit-bootstrap"];

pub(crate) fn control_named(name: &str) -> Result<&'static str, String> {
    let names = || CONTROLS.iter().map(|(name, _)| *name).chain(WITHOUT_EFFECT.iter().copied());
    names().find(|known| *known == name).ok_or_else(|| match diag::closest(name, names()) {
        Some(known) => format!("there is no strict control `{name}`. Did you mean `{known}`?"),
        None => format!("there is no strict control `{name}`; `terrane info strict` lists them"),
    })
}

/// What the controls refuse in configurations.
pub(crate) fn forbidden_in_files(flags: &GlobalFlags) -> Vec<unit::OldSpelling> {
    use unit::OldSpelling::{BareInclude, DependencyInputs, DroppedAttributes, RootTerragruntHcl};
    let controls = [
        ("bare-include", BareInclude),
        ("root-terragrunt-hcl", RootTerragruntHcl),
        ("skip-dependencies-inputs", DependencyInputs),
        ("deprecated-configs", DependencyInputs),
        ("deprecated-configs", DroppedAttributes),
    ];
    controls.into_iter().filter(|(control, _)| flags.enforces(control)).map(|(_, spelling)| spelling).collect()
}

pub(super) fn refuse_old_spellings(flags: &GlobalFlags, spellings: &[OldSpelling]) -> Result<(), String> {
    let refused: String = (spellings.iter())
        .filter(|spelling| spelling.controls.iter().any(|control| flags.enforces(control)))
        .map(|spelling| format!("\n  {spelling}"))
        .collect();
    if refused.is_empty() { Ok(()) } else { Err(format!("strict controls refuse these old spellings:{refused}")) }
}
