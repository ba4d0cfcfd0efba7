//! Which flag an environment variable sets.

use clap::Arg;

use super::legacy::{self, Replacement};
use super::line::switch;

pub(super) struct Variable {
    pub(super) name: String,
    pub(super) value: String,
}

pub(super) struct Meaning<'a> {
    pub(super) arg: &'a Arg,
    pub(super) value: &'a str,
    pub(super) old: Option<Replacement>,
}

/// The variables that may set a flag, today's spellings first. An empty one counts as unset.
pub(super) fn of_process() -> Vec<Variable> {
    let is_ours = |name: &[u8]| name.starts_with(b"TG_") || name.starts_with(b"TERRAGRUNT_") || name == b"TF_INPUT";
    let mut variables: Vec<Variable> = std::env::vars_os()
        .filter(|(name, value)| is_ours(name.as_encoded_bytes()) && !value.is_empty())
        .map(|(name, value)| Variable { name: name.display().to_string(), value: value.display().to_string() })
        .collect();
    variables.sort_by(|a, b| b.name.cmp(&a.name));
    variables
}

/// `None` when the variable means nothing to `command`, whose flags `flag` finds by name.
pub(super) fn meaning<'a>(
    variable: &'a Variable,
    command: &[String],
    flag: impl Fn(&str) -> Option<&'a Arg>,
) -> Result<Option<Meaning<'a>>, String> {
    let name = variable.name.to_lowercase().replace('_', "-");
    if let Some(old) = legacy::variable(&name) {
        let Some(arg) = flag(old.name) else { return Ok(None) };
        let is_on = || switch(&variable.name, Some(&variable.value));
        let value = match old.value {
            Some(_) if is_on()? == old.is_opposite => return Ok(None),
            Some(implied) => implied,
            None => &variable.value,
        };
        return Ok(Some(Meaning { arg, value, old: Some(old) }));
    }

    // `list` and `render` put their name before their own flags, which are those under no heading.
    let prefix = command.first().filter(|name| matches!(name.as_str(), "list" | "render"));
    let is_own = |arg: &&Arg| prefix.is_some() && arg.get_help_heading().is_none();
    let arg = name.strip_prefix("tg-").filter(|name| name.len() > 1).and_then(|name| {
        let own = prefix.and_then(|prefix| flag(name.strip_prefix(prefix.as_str())?.strip_prefix('-')?));
        own.filter(is_own).or_else(|| flag(name).filter(|arg| !is_own(arg)))
    });
    Ok(arg.map(|arg| Meaning { arg, value: &variable.value, old: None }))
}
