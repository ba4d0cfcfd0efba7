use std::fs;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, ValueHint};
use diag::{Diagnostic, Diagnostics};
use disk::{Draft, Readers};
use paths::AbsPath;
use run::{Arguments, Error, Runner};
use tfstack::{Input, Mapping, OldState, Stack};

use crate::failure::{Outcome, failure};
use crate::flags::UnitFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane tfstack migrate --state old.tfstate > mapping.json
  terrane tfstack migrate --state old.tfstate --mapping mapping.json --out prod.tfstackstate
  terrane tfstack migrate --state ../live/vpc --mapping vpc.json --state ../live/app --mapping app.json --dry-run")]
pub(crate) struct Migrate {
    /// A state file, or a unit whose state is read from its backend. Repeat it to merge several
    #[arg(long, required = true, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    state: Vec<String>,
    /// One for each --state, in the same order. Without any, a mapping is proposed
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    mapping: Vec<String>,
    /// The stack state to write
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Option<String>,
    /// Replace the file that --out names
    #[arg(long)]
    force: bool,
    /// Print where each resource goes, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    unit: UnitFlags,
}

impl Migrate {
    pub(super) fn run(self, session: &Session) -> Outcome {
        if !self.mapping.is_empty() && self.mapping.len() != self.state.len() {
            return Err(failure("Each --state needs a --mapping of its own"));
        }
        if !self.mapping.is_empty() && self.out.is_none() && !self.dry_run {
            return Err(failure("Name the file to write with --out, or pass --dry-run"));
        }
        let workspace = Workspace::new(session, &self.unit, true);
        let runner = workspace.runner();
        let stack = super::load_valid(session, &runner)?;
        let texts = all(self.state.iter().map(|name| read_state(name, &workspace, &runner)))?;
        let states = texts.iter().zip(&self.state).map(|(text, name)| Ok(OldState::parse(text, name)?));
        if self.mapping.is_empty() {
            return self.propose(&stack, &all(states)?, session);
        }

        let inputs = all(states.zip(&self.mapping).map(|(state, name)| {
            let path = session.working_dir.join(name);
            let mapping = Mapping::parse(&session.sources.add(path.as_str(), module::read_text(&path)?))?;
            Ok(Input { state: state?, mapping })
        }))?;
        let migration = stack.migrate(&inputs)?;
        match self.out.as_ref().filter(|_| !self.dry_run) {
            Some(name) => {
                self.save(&session.working_dir.join(name), &migration.encode(), session)?;
                session.log.info(&format!("Wrote {name}, with all {} objects", migration.moves().len()));
            }
            None => session.print(migration.moves().map(|(old, new)| format!("{old} -> {new}\n")).collect::<String>()),
        }
        Ok(ExitCode::SUCCESS)
    }

    fn propose(&self, stack: &Stack, states: &[OldState], session: &Session) -> Outcome {
        let mut left = Diagnostics::default();
        for proposal in states.iter().map(|state| stack.propose_mapping(state)) {
            session.print(serde_json::to_string_pretty(&proposal).map_err(failure)? + "\n");
            left.extend(proposal.undecided.iter().map(|(address, candidates)| {
                Diagnostic::error(format!("Decide where `{address}` goes"), None).help(match &candidates[..] {
                    [] => "No component has it at this address, so it needs a new one.".to_owned(),
                    several => format!("It would fit {}.", several.join(" or ")),
                })
            }));
        }
        if self.out.is_some() {
            left.extend(failure(
                "Nothing was written. Check the proposed mapping, save it, and name it with --mapping",
            ));
        }
        left.or(ExitCode::SUCCESS)
    }

    /// Whole or not at all, and for its owner alone.
    fn save(&self, path: &AbsPath, bytes: &[u8], session: &Session) -> Result<(), Diagnostics> {
        let real = |path: &AbsPath| path.as_path().canonicalize().ok();
        let mut inputs =
            self.state.iter().chain(&self.mapping).filter_map(|name| real(&session.working_dir.join(name)));
        if real(path).is_some_and(|out| inputs.any(|input| input == out)) {
            return Err(failure(format!("{path} is an input, which is never replaced")));
        }
        // It may be that of a unit which is an input.
        if fs::read_to_string(path).is_ok_and(|text| OldState::parse(&text, "").is_ok()) {
            return Err(failure(format!("{path} is the state of a root module, which is never replaced")));
        }
        let write = || {
            let draft = Draft::of(path.as_path(), Readers::Owner)?;
            draft.file().write_all(bytes)?;
            draft.file().sync_all()?;
            if self.force { draft.replace() } else { draft.create() }
        };
        write().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => failure(format!("{path} exists. Pass --force to replace it")),
            _ => failure(format!("Cannot write {path}: {error}")),
        })
    }
}

/// A unit's state comes through its engine, which knows every backend and decrypts.
fn read_state(name: &str, workspace: &Workspace, runner: &Runner) -> Result<String, Diagnostics> {
    let path = workspace.repository.config_file(&workspace.session.working_dir.join(name));
    if !path.name().ends_with(".hcl") && path.name() != unit::UNIT_JSON_FILE {
        return module::read_text(&path);
    }
    let pulled = runner.capture(&path, &Arguments::new(["state", "pull"])).map_err(Error::into_diagnostics)?;
    let text = String::from_utf8(pulled).map_err(failure)?;
    // An SDK may print a line of its own first.
    let start = text.find('{').ok_or_else(|| failure(format!("The unit {name} has no state")))?;
    Ok(text[start..].to_owned())
}

/// The values, or every error.
fn all<T>(results: impl Iterator<Item = Result<T, Diagnostics>>) -> Result<Vec<T>, Diagnostics> {
    let mut errors = Diagnostics::default();
    let values = results.filter_map(|result| errors.absorb(result)).collect();
    errors.or(values)
}
