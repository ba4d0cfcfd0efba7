//! From the words and variables of the process to a command with its flags.
//!
//! Terragrunt's command line is looser than clap's: flags go anywhere, with one dash or two, among the engine's own.
//! So `line` first rewrites it in one strict form, and clap checks that.

mod ignored;
mod legacy;
mod line;
pub(crate) mod strict;
mod variables;

use std::fmt::Display;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser};

use self::legacy::OldSpelling;
use self::line::Line;
use crate::commands::Command;
use crate::flags::GlobalFlags;

/// The engine's commands that need no `run --` before them.
const SHORTCUTS: [&str; 12] = [
    "apply",
    "destroy",
    "force-unlock",
    "import",
    "init",
    "output",
    "plan",
    "refresh",
    "show",
    "state",
    "test",
    "validate",
];

const AFTER_HELP: &str = "\
Shortcuts for `run -- COMMAND`:
  apply, destroy, force-unlock, import, init, output, plan, refresh, show, state, test, validate

Examples:
  terrane plan                                  Plan the unit in this directory
  terrane run --all -- apply                    Apply every unit below it, dependencies first
  terrane plan --filter './prod/** | !name=db'  Plan some of them
  terrane list --tree --dag                     Show what depends on what

A flag --a-b can also be set by the variable TG_A_B.";

/// Runs and checks repositories of OpenTofu and Terraform root modules, written for Terragrunt
#[derive(Parser)]
#[command(version, args_override_self = true, after_help = AFTER_HELP, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalFlags,
}

pub(crate) struct Invocation {
    pub(crate) global: GlobalFlags,
    pub(crate) command: Command,
    pub(crate) old_spellings: Vec<OldSpelling>,
}

impl Invocation {
    pub(crate) fn from_process() -> Result<Self, clap::Error> {
        let words = std::env::args_os().skip(1).map(|word| word.into_string());
        let words = (program_name() == "tflint").then(|| Ok("lint".to_owned())).into_iter().chain(words);
        let words = words.collect::<Result<_, _>>().map_err(|word| usage_error(format!("{word:?} is not UTF-8")))?;
        let grammar = grammar();
        let line = Line::read(&grammar, words, variables::of_process()).map_err(usage_error)?;
        let mut matches = grammar.try_get_matches_from(line.words()).map_err(|error| blame_variable(error, &line))?;
        let Cli { global, command } = Cli::from_arg_matches_mut(&mut matches)?;
        strict::refuse_old_spellings(&global, &line.old_spellings).map_err(usage_error)?;
        Ok(Self { global, command, old_spellings: line.old_spellings })
    }
}

/// `terragrunt` or `tflint` when the binary is linked or copied under that name, and `terrane` otherwise.
pub(crate) fn program_name() -> &'static str {
    let called = std::env::args_os().next().unwrap_or_default();
    let name = Path::new(&called).file_name().unwrap_or_default().as_encoded_bytes();
    ["terragrunt", "tflint"].into_iter().find(|peer| name.starts_with(peer.as_bytes())).unwrap_or("terrane")
}

fn grammar() -> clap::Command {
    let name = program_name();
    let grammar = Cli::command().name(name).no_binary_name(true).bin_name(name);
    if name == "terragrunt" { grammar.version(format!("version v{}", run::TERRAGRUNT_VERSION)) } else { grammar }
}

/// The grammar as a shell should see it, with each shortcut as a command.
pub(crate) fn with_shortcuts() -> clap::Command {
    let grammar = grammar();
    let run = grammar.find_subcommand("run").cloned().unwrap_or_default();
    grammar.subcommands(SHORTCUTS.map(|name| run.clone().name(name)))
}

pub(crate) fn usage_error(message: impl Display) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, format!("{message}\n"))
}

/// A complaint about a flag that the user never typed must say where it came from.
fn blame_variable(mut error: clap::Error, line: &Line) -> clap::Error {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let name = flag.trim_start_matches('-').split([' ', '=']).next().unwrap_or_default();
    if let Some(variable) = line.variable_behind(name) {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![format!("it is set by {variable}").into()]));
    }
    error
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_grammar_is_consistent() {
        super::with_shortcuts().debug_assert();
    }
}
