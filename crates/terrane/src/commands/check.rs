mod formats;
mod sarif;

use std::env;
use std::process::ExitCode;

use clap::{Args, ValueEnum, ValueHint};
use contract::Report;
use contract::rules::{INVALID_MODULE, UNCHECKED_MODULE};
use diag::{Diagnostics, Severity};
use module::{Engine, Loader, Root, Values};
use paths::AbsPath;
use run::{Error, Missing};
use source::Version;
use unit::{Discovery, Purpose, Reach, Request, Search, Survey};

use self::formats::Format;
use crate::failure::{Outcome, failure};
use crate::flags::{FilterFlags, UnitFlags};
use crate::session::Session;
use crate::workspace::{Workspace, process_environment};

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane check                         Every unit below here, or else this module
  terrane check --filter './prod/**'    Some of the units
  terrane check --format github         Annotations for a pull request")]
pub(crate) struct Check {
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,

    /// As --format json
    #[arg(long)]
    json: bool,

    /// Let units' `run_cmd` calls run
    #[arg(long)]
    run_commands: bool,

    /// Never download a module; list those that are not installed as unchecked
    #[arg(long)]
    offline: bool,

    /// For a module alone: set a variable that a source or a version uses. Beats --var-file
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,

    /// For a module alone: set variables from a file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_file: Vec<String>,

    /// For a module alone: whose files and language to follow
    #[arg(long, value_enum, default_value = "tofu")]
    engine: EngineName,

    /// For a module alone: the release that `required_version` must allow [default: the one whose language Terrane knows]
    #[arg(long, value_name = "VERSION")]
    engine_version: Option<Version>,

    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    unit: UnitFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    Tofu,
    Terraform,
}

impl Check {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        session.use_all_cores();
        // The loader resolves links, so files are named from the directory that they lead to.
        let dir = session.resolved_working_dir();
        let workspace = Workspace::new(session, &self.unit, true);
        let report = workspace.terminal.with_progress(|| match self.repository(&dir, &workspace)? {
            Some(report) => Ok(report),
            None => self.module(&dir, &workspace),
        });
        let report = report.unwrap_or_else(|errors| report_of(errors, Diagnostics::default()));
        let format = if self.json { Format::Json } else { self.format };
        format.print(&report, &dir, session).map_err(failure)?;
        Ok(if report.count(Severity::Error) == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn missing(&self) -> Missing {
        if self.offline { Missing::Skip } else { Missing::Fetch }
    }

    /// `None` when there is no unit or stack at or below `dir`.
    fn repository(&self, dir: &AbsPath, workspace: &Workspace) -> Result<Option<Report>, Diagnostics> {
        let (runner, arguments) = (workspace.runner(), ["plan".to_owned()]);
        let reach = if self.run_commands { Reach::Programs } else { Reach::Files };
        let request =
            Request { arguments: &arguments, typed_command: "plan", reach, ..Request::new(Purpose::Survey, &runner) };
        let survey = Survey { repository: &workspace.repository, request, credentials: None };
        let mut discovery = Discovery::new(survey, Search { root: dir.clone(), ..workspace.search() })?;
        if discovery.walked().is_empty() {
            return Ok(None);
        }
        workspace.session.warn_of(discovery.take_errors());
        let selected = self.filter.filters(workspace.session)?.select(&mut discovery);
        if selected.is_empty() {
            workspace.session.log.warn("The filters select no unit, so nothing was checked");
        }
        Ok(Some(runner.check(&mut discovery, &selected, self.missing())))
    }

    fn module(&self, dir: &AbsPath, workspace: &Workspace) -> Result<Report, Diagnostics> {
        let session = workspace.session;
        let engine = match self.engine {
            EngineName::Tofu => Engine::OpenTofu,
            EngineName::Terraform => Engine::Terraform,
        };
        let mut errors = Diagnostics::default();
        let mut values = Values::automatic(dir, process_environment(), &session.sources, &mut errors);
        for file in &self.var_file {
            errors.absorb(values.set_from_file(&dir.join(file), &session.sources));
        }
        for variable in &self.var {
            errors.absorb(values.set_from_argument(variable));
        }
        let mut root = Root { values, ..Root::new(dir.clone(), engine) };
        root.workspace = env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty()).unwrap_or(root.workspace);
        let loader = Loader::new(session.sources.clone());
        let modules = workspace.runner().modules_of(&loader, root, self.missing());
        let tree = modules.map_err(Error::into_diagnostics)?.tree;
        if tree.node.module.files.is_empty() {
            session.log.warn(&format!("There is no unit or module in {dir}, so nothing was checked"));
        }
        let mut report = module::validate(&loader, &tree);
        let unmet = module::unmet_versions(&tree, self.engine_version.as_ref().unwrap_or(&engine.version()));
        let advice = "If you run another release, name it with `--engine` and `--engine-version`.";
        report.diagnostics.extend(errors.into_iter().chain(unmet.into_iter().map(|error| error.help(advice))));
        let mut report = report_of(report.diagnostics, report.unchecked);
        report.findings = contract::unsilenced(report.findings, &session.sources).collect();
        Ok(report)
    }
}

fn report_of(faults: Diagnostics, unchecked_calls: Diagnostics) -> Report {
    let faults = faults.abridged().into_iter().map(|fault| INVALID_MODULE.adopt(fault));
    let findings = faults.chain(unchecked_calls.into_iter().map(|call| UNCHECKED_MODULE.adopt(call))).collect();
    Report { findings, ..Report::default() }
}
