//! The root modules that `get` and `tree` are for.

use clap::{Args, ValueHint};
use diag::Diagnostics;
use paths::AbsPath;
use rayon::prelude::*;
use run::{Arguments, Error, Missing, Modules};

use crate::failure::failure;
use crate::flags::{ScopeFlags, UnitFlags};
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
pub(super) struct Roots {
    /// Root modules or units [default: the working directory]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    dirs: Vec<String>,

    /// Set a variable that a source or a version uses. Beats --var-file
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,

    /// Set variables from a file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_file: Vec<String>,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    unit: UnitFlags,
}

impl Roots {
    /// Loads the trees in parallel, and shows each in order, with the directory of its root module or unit. A tree with
    /// errors is shown too.
    pub(super) fn for_each(
        &self,
        session: &Session,
        missing: Missing,
        mut show: impl FnMut(&AbsPath, &Modules),
    ) -> Result<(), Diagnostics> {
        let workspace = Workspace::new(session, &self.unit, self.scope.is_many() || self.dirs.len() > 1);
        let runner = workspace.runner();
        let mut unit_files = match (&self.dirs[..], self.scope.is_many()) {
            ([], _) => self.scope.units(&workspace, &runner)?,
            (dirs, false) => dirs.iter().map(|dir| unit_file(&workspace, dir)).collect::<Result<_, _>>()?,
            (_, true) => return Err(failure("Either name directories, or select units with flags")),
        };
        unit_files.sort();
        unit_files.dedup();

        let files = self.var_file.iter().map(|file| format!("-var-file={}", session.working_dir.join(file)));
        let variables = self.var.iter().map(|variable| format!("-var={variable}"));
        let arguments = Arguments::new(["init".to_owned()].into_iter().chain(files).chain(variables));
        let load = |file: &AbsPath| match file.as_path().is_file() {
            true => runner.modules_of_unit(file, &arguments, missing),
            false => runner.modules_in(&file.dir(), &arguments, missing),
        };
        session.use_all_cores();
        let loaded: Vec<_> = workspace.terminal.with_progress(|| unit_files.par_iter().map(load).collect());

        let mut errors = Diagnostics::default();
        for (file, loaded) in unit_files.iter().zip(loaded) {
            let Some(modules) = errors.absorb(loaded.map_err(Error::into_diagnostics)) else { continue };
            if modules.tree.node.module.files.is_empty() {
                session.log.warn(&format!("There is no module in {}. For the units below it, add --all", file.dir()));
            }
            show(&file.dir(), &modules);
            errors.extend(modules.tree.load_errors());
        }
        errors.or(())
    }
}

/// The file that makes `dir` a unit. It need not exist.
fn unit_file(workspace: &Workspace, dir: &str) -> Result<AbsPath, Diagnostics> {
    match workspace.session.working_dir.join(dir) {
        dir if dir.as_path().is_dir() => Ok(workspace.repository.config_file(&dir)),
        dir => Err(failure(format!("There is no directory {dir}"))),
    }
}
