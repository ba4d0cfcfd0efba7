use std::env;
use std::process::ExitCode;

use clap::{Args, ValueEnum, ValueHint};
use diag::{Diagnostics, Severity};
use module::{Engine, Loader, Report, Root, Values};
use paths::AbsPath;
use run::{Error, Missing};
use serde::Serialize;
use source::Version;

use crate::failure::{Outcome, failure};
use crate::flags::UnitFlags;
use crate::machine_diagnostics::MachineDiagnostic;
use crate::session::Session;
use crate::workspace::{Workspace, process_environment};

#[derive(Args)]
pub(crate) struct Check {
    /// Print the result as `tofu validate -json` does
    #[arg(long)]
    json: bool,

    /// Never download a module; list those that are not installed as unchecked
    #[arg(long)]
    offline: bool,

    /// Set a variable that a source or a version uses. Beats --var-file
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,

    /// Set variables from a file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_file: Vec<String>,

    /// Whose files and language to follow
    #[arg(long, value_enum, default_value = "tofu")]
    engine: EngineName,

    /// The release that `required_version` must allow [default: the one whose language Terrane knows]
    #[arg(long, value_name = "VERSION")]
    engine_version: Option<Version>,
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
        let report = self.module(&dir, session);
        let report = report.unwrap_or_else(|diagnostics| Report { diagnostics, unchecked: Diagnostics::default() });
        print(report, self.json, &dir, session)
    }

    fn module(&self, dir: &AbsPath, session: &Session) -> Result<Report, Diagnostics> {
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
        let workspace = Workspace::new(session, &UnitFlags::default(), false);
        let missing = if self.offline { Missing::Skip } else { Missing::Fetch };
        let modules = workspace.terminal.with_progress(|| workspace.runner().modules_of(&loader, root, missing));
        let tree = modules.map_err(Error::into_diagnostics)?.tree;
        let mut report = module::validate(&loader, &tree);
        let unmet = module::unmet_versions(&tree, self.engine_version.as_ref().unwrap_or(&engine.version()));
        let advice = "If you run another release, name it with `--engine` and `--engine-version`.";
        report.diagnostics.extend(errors.into_iter().chain(unmet.into_iter().map(|error| error.help(advice))));
        Ok(report)
    }
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'static str,
    valid: bool,
    error_count: usize,
    warning_count: usize,
    diagnostics: Vec<MachineDiagnostic<'a>>,
}

fn print(Report { mut diagnostics, unchecked }: Report, json: bool, base: &AbsPath, session: &Session) -> Outcome {
    let unchecked_count = unchecked.len();
    diagnostics.extend(unchecked);
    let error_count = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    if json {
        let document = Document {
            format_version: "1.0",
            valid: error_count == 0,
            error_count,
            warning_count: diagnostics.len() - error_count,
            diagnostics: diagnostics
                .iter()
                .map(|it| MachineDiagnostic::new(it, &session.sources, Some(base)))
                .collect(),
        };
        session.print(serde_json::to_string_pretty(&document).map_err(failure)? + "\n");
    } else {
        session.report(diagnostics);
        let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let rest = if unchecked_count == 0 {
            String::new()
        } else {
            format!(", {} unchecked", counted(unchecked_count, "module"))
        };
        session.print(format!("{}{rest}.\n", counted(error_count, "error")));
    }
    Ok(if error_count == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
