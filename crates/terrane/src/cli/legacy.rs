//! Everything that Terragrunt spelt differently before 1.0, and what it is now.

use std::collections::VecDeque;
use std::fmt;

use self::Was::{BareCommand, Command, Flag, OppositeVariable, Prefixed, Variable};

#[derive(Clone, Copy, PartialEq)]
enum Was {
    Command,
    /// One of the engine's commands, with no `run --` before it.
    BareCommand,
    /// Both `--terragrunt-NAME` and `TERRAGRUNT_NAME`.
    Prefixed,
    /// Both `--NAME` and `TG_NAME`, with the strict control that refuses them.
    Flag(&'static str),
    /// Only `TERRAGRUNT_NAME`.
    Variable,
    /// A variable that counts when it is false.
    OppositeVariable,
}

/// The kind, the old spelling and the new one. A flag that has become nothing turns into one of the ignored flags.
const SPELLINGS: &[(Was, &str, &str)] = &[
    (Command, "run-all", "run --all"),
    (Command, "graph", "run --graph"),
    (Command, "plan-all", "run --all plan"),
    (Command, "apply-all", "run --all apply"),
    (Command, "destroy-all", "run --all destroy"),
    (Command, "output-all", "run --all output"),
    (Command, "validate-all", "run --all validate"),
    (Command, "spin-up", "run --all apply"),
    (Command, "tear-down", "run --all destroy"),
    (Command, "render-json", "render --json --write --out=terragrunt_rendered.json"),
    (Command, "hclfmt", "hcl fmt"),
    (Command, "hclvalidate", "hcl validate"),
    (Command, "validate-inputs", "hcl validate --inputs"),
    (Command, "terragrunt-info", "info print --old-keys"),
    (Command, "graph-dependencies", "dag graph"),
    (Command, "output-module-groups", "find --groups"),
    (BareCommand, "console", "run console"),
    (BareCommand, "env", "run env"),
    (BareCommand, "fmt", "run fmt"),
    (BareCommand, "graph", "run graph"),
    (BareCommand, "login", "run login"),
    (BareCommand, "logout", "run logout"),
    (BareCommand, "metadata", "run metadata"),
    (BareCommand, "modules", "run modules"),
    (BareCommand, "providers", "run providers"),
    (BareCommand, "push", "run push"),
    (BareCommand, "taint", "run taint"),
    (BareCommand, "untaint", "run untaint"),
    (BareCommand, "workspace", "run workspace"),
    (Prefixed, "auth-provider-cmd", "auth-provider-cmd"),
    (Prefixed, "check", "check"),
    (Prefixed, "config", "config"),
    (Prefixed, "debug", "inputs-debug"),
    (Prefixed, "diff", "diff"),
    (Prefixed, "disable-bucket-update", "disable-bucket-update"),
    (Prefixed, "disable-command-validation", "disable-command-validation"),
    (Prefixed, "disable-log-formatting", "log-format=key-value"),
    (Prefixed, "download-dir", "download-dir"),
    (Prefixed, "exclude-dir", "queue-exclude-dir"),
    (Prefixed, "excludes-file", "queue-excludes-file"),
    (Prefixed, "fail-on-state-bucket-creation", "backend-require-bootstrap"),
    (Prefixed, "fetch-dependency-output-from-state", "dependency-fetch-output-from-state"),
    (Prefixed, "forward-tf-stdout", "tf-forward-stdout"),
    (Prefixed, "graph-root", "graph-root"),
    (Prefixed, "hclfmt-exclude-dir", "exclude-dir"),
    (Prefixed, "hclfmt-file", "file"),
    (Prefixed, "hclfmt-stdin", "stdin"),
    (Prefixed, "hclvalidate-json", "json"),
    (Prefixed, "hclvalidate-show-config-path", "show-config-path"),
    (Prefixed, "iam-assume-role-duration", "iam-assume-role-duration"),
    (Prefixed, "iam-assume-role-session-name", "iam-assume-role-session-name"),
    (Prefixed, "iam-role", "iam-assume-role"),
    (Prefixed, "iam-web-identity-token", "iam-assume-role-web-identity-token"),
    (Prefixed, "ignore-dependency-errors", "queue-ignore-errors"),
    (Prefixed, "ignore-dependency-order", "queue-ignore-dag-order"),
    (Prefixed, "ignore-external-dependencies", "queue-exclude-external"),
    (Prefixed, "include-dir", "queue-include-dir"),
    (Prefixed, "include-external-dependencies", "queue-include-external"),
    (Prefixed, "include-module-prefix", "include-module-prefix"),
    (Prefixed, "json-disable-dependent-modules", "disable-dependent-modules"),
    (Prefixed, "json-log", "log-format=json"),
    (Prefixed, "json-out", "out"),
    (Prefixed, "json-out-dir", "json-out-dir"),
    (Prefixed, "log-custom-format", "log-custom-format"),
    (Prefixed, "log-disable", "log-disable"),
    (Prefixed, "log-format", "log-format"),
    (Prefixed, "log-level", "log-level"),
    (Prefixed, "log-show-abs-paths", "log-show-abs-paths"),
    (Prefixed, "modules-that-include", "queue-include-units-reading"),
    (Prefixed, "no-auto-approve", "no-auto-approve"),
    (Prefixed, "no-auto-init", "no-auto-init"),
    (Prefixed, "no-auto-retry", "no-auto-retry"),
    (Prefixed, "no-color", "no-color"),
    (Prefixed, "no-destroy-dependencies-check", "no-destroy-dependencies-check"),
    (Prefixed, "non-interactive", "non-interactive"),
    (Prefixed, "out-dir", "out-dir"),
    (Prefixed, "parallelism", "parallelism"),
    (Prefixed, "provider-cache", "provider-cache"),
    (Prefixed, "provider-cache-dir", "provider-cache-dir"),
    (Prefixed, "provider-cache-hostname", "provider-cache-hostname"),
    (Prefixed, "provider-cache-port", "provider-cache-port"),
    (Prefixed, "provider-cache-registry-names", "provider-cache-registry-names"),
    (Prefixed, "provider-cache-token", "provider-cache-token"),
    (Prefixed, "queue-include-units-reading", "queue-include-units-reading"),
    (Prefixed, "source", "source"),
    (Prefixed, "source-map", "source-map"),
    (Prefixed, "source-update", "source-update"),
    (Prefixed, "strict-include", "queue-strict-include"),
    (Prefixed, "strict-validate", "strict"),
    (Prefixed, "tf-logs-to-json", "log-format=json"),
    (Prefixed, "tfpath", "tf-path"),
    (Prefixed, "use-partial-parse-config-cache", "use-partial-parse-config-cache"),
    (Prefixed, "working-dir", "working-dir"),
    (Flag("deprecated-hidden-flag"), "hidden", "hidden"),
    (Flag("disable-command-validation"), "disable-command-validation", "disable-command-validation"),
    (Flag("disable-dependent-modules"), "disable-dependent-modules", "disable-dependent-modules"),
    (Flag("no-destroy-dependencies-check"), "no-destroy-dependencies-check", "no-destroy-dependencies-check"),
    (Flag("queue-exclude-external"), "queue-exclude-external", "queue-exclude-external"),
    (Flag("queue-strict-include"), "queue-strict-include", "queue-strict-include"),
    (Flag("units-that-include"), "units-that-include", "queue-include-units-reading"),
    (Variable, "download", "download-dir"),
    (Variable, "experiment", "experiment"),
    (Variable, "experiment-mode", "experiment-mode"),
    (Variable, "feature", "feature"),
    (Variable, "iam-assume-role-web-identity-token", "iam-assume-role-web-identity-token"),
    (Variable, "strict-control", "strict-control"),
    (Variable, "strict-mode", "strict-mode"),
    (Variable, "tf-json-log", "log-format=json"),
    (OppositeVariable, "terragrunt-auto-approve", "no-auto-approve=true"),
    (OppositeVariable, "terragrunt-auto-init", "no-auto-init=true"),
    (OppositeVariable, "terragrunt-auto-retry", "no-auto-retry=true"),
    (OppositeVariable, "tf-input", "non-interactive=true"),
];

/// An old spelling that the user wrote.
pub(crate) struct OldSpelling {
    old: String,
    /// Empty when nothing takes its place.
    pub(super) new: String,
    /// The strict controls that refuse it.
    pub(super) controls: Vec<&'static str>,
}

impl fmt::Display for OldSpelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.new.as_str() {
            "" => write!(f, "`{}` no longer has any effect", self.old),
            new => write!(f, "`{}` is now written `{new}`", self.old),
        }
    }
}

/// What an old command stands for. `rest` holds the words after it, from the first that is not a flag.
pub(super) fn command(word: &str, rest: &mut VecDeque<String>) -> Option<OldSpelling> {
    let is_bare_graph = word == "graph" && rest.is_empty();
    let (was, old, new) = find(word, |was| was == BareCommand || was == Command && !is_bare_graph)?;
    let mut new = new.to_owned();
    // `run-all` and `graph` also took Terragrunt's own commands, as in `run-all render-json`.
    if let Some(scope @ ("--all" | "--graph")) = new.strip_prefix("run ")
        && let Some((_, _, inner)) = find(rest.front().map_or("", String::as_str), |was| was == Command)
        && !inner.starts_with("run ")
    {
        rest.pop_front();
        new = if inner.starts_with("render") || inner.starts_with("info") {
            format!("{inner} {scope}")
        } else {
            inner.to_owned()
        };
    }
    let controls = match was {
        BareCommand => vec!["deprecated-commands", "cli-redesign", "default-commands"],
        _ if new.starts_with("run --all ") => vec!["deprecated-commands", "cli-redesign", "legacy-all", old],
        _ => vec!["deprecated-commands", "cli-redesign"],
    };
    Some(OldSpelling { old: old.to_owned(), new, controls })
}

/// The flag that an old flag or variable sets.
pub(super) struct Replacement {
    was: Was,
    pub(super) name: &'static str,
    /// When the old one is a switch that stands for a value of the new one.
    pub(super) value: Option<&'static str>,
    /// Whether that switch counts when it is off.
    pub(super) is_opposite: bool,
}

/// `name` has no leading dashes.
pub(super) fn flag(name: &str) -> Option<Replacement> {
    match name.strip_prefix("terragrunt-") {
        Some(name) => find(name, |was| was == Prefixed),
        None => find(name, |was| matches!(was, Flag(_))),
    }
    .map(Replacement::new)
}

/// `name` is written as a flag is: `terragrunt-log-level`.
pub(super) fn variable(name: &str) -> Option<Replacement> {
    let prefixed = || find(name.strip_prefix("terragrunt-")?, |was| matches!(was, Prefixed | Variable));
    let retired = || find(name.strip_prefix("tg-")?, |was| matches!(was, Flag(_)));
    find(name, |was| was == OppositeVariable).or_else(prefixed).or_else(retired).map(Replacement::new)
}

fn find(name: &str, is_wanted: impl Fn(Was) -> bool) -> Option<(Was, &'static str, &'static str)> {
    SPELLINGS.iter().copied().find(|&(was, old, _)| old == name && is_wanted(was))
}

impl Replacement {
    fn new((was, _, new): (Was, &str, &'static str)) -> Self {
        let (name, value) = new.split_once('=').map_or((new, None), |(name, value)| (name, Some(value)));
        Self { was, name, value, is_opposite: was == OppositeVariable }
    }

    /// What the new flag must be given to mean `text`. In the old globs, `**/` stood for no directory too.
    pub(super) fn values(&self, text: &str) -> Vec<String> {
        const MOST_PARTS: usize = 8;
        let is_glob = matches!(self.name, "queue-include-dir" | "queue-exclude-dir");
        let mut parts = text.splitn(if is_glob { MOST_PARTS } else { 1 }, "**/");
        let first = Vec::from_iter(parts.next().map(str::to_owned));
        parts.fold(first, |starts, part| {
            starts.iter().flat_map(|start| [format!("{start}**/{part}"), format!("{start}{part}")]).collect()
        })
    }

    /// `written` is the flag with its dashes, or the variable.
    pub(super) fn spelling(&self, written: &str) -> OldSpelling {
        let is_flag = written.starts_with('-');
        let mut controls = vec![if is_flag { "deprecated-flags" } else { "deprecated-env-vars" }];
        controls.push(match self.was {
            Flag(control) => control,
            _ if is_flag => "terragrunt-prefix-flags",
            _ => "terragrunt-prefix-env-vars",
        });
        if self.name == "log-format" && self.value.is_some() || self.name == "include-module-prefix" {
            controls.push("legacy-logs");
        }
        let name = if is_flag {
            format!("--{}", self.name)
        } else {
            format!("TG_{}", self.name.to_uppercase().replace('-', "_"))
        };
        let new = match self.value {
            _ if super::ignored::flag(self.name).is_some() => String::new(),
            Some(value) => format!("{name}={value}"),
            None => name,
        };
        OldSpelling { old: written.to_owned(), new, controls }
    }
}
