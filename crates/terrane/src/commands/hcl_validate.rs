use std::collections::BTreeSet;
use std::process::ExitCode;

use clap::Args;
use diag::Diagnostics;
use unit::ComponentKind;

use crate::failure::{Outcome, failure};
use crate::flags::{FilterFlags, QueueFlags, UnitFlags};
use crate::machine_diagnostics::MachineDiagnostic;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "Example:\n  terrane hcl validate --show-config-path | xargs $EDITOR")]
pub(crate) struct HclValidate {
    /// Print the mistakes as JSON
    #[arg(long)]
    json: bool,
    /// Print only the files that have mistakes
    #[arg(long)]
    show_config_path: bool,
    /// Hold each unit's inputs against its module's variables
    #[arg(long, conflicts_with_all = ["json", "show_config_path"])]
    inputs: bool,
    /// With --inputs, fail on an unused input too
    #[arg(long, requires = "inputs")]
    strict: bool,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    queue: QueueFlags,
    #[command(flatten)]
    unit: UnitFlags,
}

impl HclValidate {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &self.unit, true);
        let runner = workspace.runner();
        let mut discovery = workspace.discover(&runner, &[], workspace.search())?;
        let selected = self.filter.filters(session)?.select(&mut discovery);
        if self.inputs {
            let units = selected.iter().map(|&node| &discovery[node]).filter(|found| found.kind == ComponentKind::Unit);
            let units: Vec<_> = units.map(|found| found.file.clone()).collect();
            let verdicts = Diagnostics::from_iter(runner.validate_inputs(&units, self.strict).into_iter().flatten());
            let status = if verdicts.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
            session.report(verdicts);
            return discovery.take_errors().or(status);
        }
        discovery.ask(&selected, |found, unit| match found.kind {
            ComponentKind::Unit => unit.config().map(drop),
            ComponentKind::Stack => unit.stack().map(drop),
        });
        let errors = discovery.take_errors();
        if errors.is_empty() || !(self.json || self.show_config_path) {
            return errors.or(ExitCode::SUCCESS);
        }
        session.print(self.describe(&errors, session).map_err(failure)? + "\n");
        Ok(ExitCode::FAILURE)
    }

    fn describe(&self, errors: &Diagnostics, session: &Session) -> serde_json::Result<String> {
        if !self.show_config_path {
            let described = errors.iter().map(|error| MachineDiagnostic::new(error, &session.sources, None));
            return serde_json::to_string(&described.collect::<Vec<_>>());
        }
        session.report(errors.iter().filter(|error| error.span.is_none()).cloned().collect());
        let files = errors.iter().filter_map(|error| Some(session.sources.get(error.span?.file)?.name.clone()));
        let files = Vec::from_iter(files.collect::<BTreeSet<_>>());
        if self.json { serde_json::to_string(&files) } else { Ok(files.join("\n")) }
    }
}
