//! Functions that run programs.

use std::sync::Arc;

use eval::function::{Error, Rest, Result};
use parking_lot::Mutex;
use paths::AbsPath;

use super::Caller;
use crate::table::Table;
use crate::{Purpose, Read};

/// By directory, or by none for a global one, and command.
pub(crate) type ProgramRuns = Table<(Option<AbsPath>, Vec<String>), Arc<Mutex<Option<Run>>>>;

pub(crate) struct Run {
    printed: String,
    echoed: bool,
}

eval::functions! {
    pub(super) static FUNCTIONS for Caller<'_>;

    /// Runs a program in the current directory, without a shell, and gives its standard output less one final newline.
    /// The same command runs once for each directory. These options may come first: `--terragrunt-quiet` keeps the
    /// output from being shown, `--terragrunt-global-cache` runs the command once for all directories, and
    /// `--terragrunt-no-cache` runs it each time.
    #[effect(Volatile)]
    fn run_cmd(&caller, arguments: Rest<&str>) -> Result<String> {
        const OPTIONS: [&str; 3] = ["--terragrunt-quiet", "--terragrunt-global-cache", "--terragrunt-no-cache"];
        let (options, command) = arguments.split_at(arguments.iter().take_while(|it| OPTIONS.contains(it)).count());
        let [quiet, global, uncached] = OPTIONS.map(|option| options.contains(&option));
        if command.is_empty() {
            return Err(Error::new("it needs a program to run"));
        }
        if global && uncached {
            return Err(Error::new("`--terragrunt-global-cache` and `--terragrunt-no-cache` exclude each other"));
        }

        let unit = caller.unit;
        unit.record(if uncached { Read::Volatile } else { Read::Program });
        let key = ((!global).then(|| unit.dir.clone()), command.iter().map(|&word| word.to_owned()).collect());
        let entry = if uncached { Arc::default() } else { unit.repository.program_runs.entry(&key) };
        let mut known = entry.lock();
        let run = match &mut *known {
            Some(run) => run,
            unknown => {
                let printed = unit.request.programs.run(command, &unit.dir, unit.request.environment);
                unit.repository.files_may_have_changed();
                unknown.insert(Run { printed: printed.map_err(Error::new)?, echoed: false })
            }
        };
        Error::check_length(run.printed.len())?;
        let is_shown = matches!(unit.request.purpose, Purpose::Render(_) | Purpose::Run(_));
        if is_shown && !std::mem::replace(&mut run.echoed, true) {
            unit.request.programs.echo(if quiet || caller.is_secret { "" } else { &run.printed });
        }
        Ok(run.printed.strip_suffix('\n').unwrap_or(&run.printed).to_owned())
    }
}
