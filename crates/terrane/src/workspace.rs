//! What a command needs in order to evaluate and run units, made from its flags.

mod events;
mod live;
mod progress;

use std::sync::Arc;

use diag::Diagnostics;
use paths::AbsPath;
use run::{Events, Inspection, Interrupts, Runner, SourceOverride};
use unit::{Discovery, Programs, Purpose, Repository, Request, Search, Survey, UNIT_FILE};

use self::events::Terminal;
use crate::cli::strict;
use crate::failure::failure;
use crate::flags::UnitFlags;
use crate::session::Session;

/// Making one reads no file and starts nothing.
pub(crate) struct Workspace<'a> {
    pub(crate) session: &'a Session,
    pub(crate) repository: Repository,
    /// The configuration file of the unit in the working directory. It need not exist.
    pub(crate) unit_file: AbsPath,
    pub(crate) interrupts: Interrupts,
    pub(crate) terminal: Terminal<'a>,
    settings: run::Settings,
    surveys_with_credentials: bool,
}

impl<'a> Workspace<'a> {
    /// `is_for_many` tells whether `--source` names a package for all units, or the module of this one.
    pub(crate) fn new(session: &'a Session, flags: &UnitFlags, is_for_many: bool) -> Self {
        let here = &session.working_dir;
        let settings = unit::Settings {
            current_dir: session.current_dir.clone(),
            environment: process_environment(),
            features: flags.feature.iter().cloned().collect(),
            download_dir: flags.download_dir.as_ref().map(|dir| here.join(dir)),
            source_map: flags.source_map.clone(),
            forbidden: strict::forbidden_in_files(&session.flags),
        };
        let repository = Repository::with_sources(settings, Arc::clone(&session.sources));
        let unit_file = repository.config_file(&here.join(flags.config.as_deref().unwrap_or(".")));
        let is_path = |engine: &str| engine.contains(std::path::is_separator);
        let settings = run::Settings {
            engine: flags
                .tf_path
                .clone()
                .map(|engine| if is_path(&engine) { here.join(&engine).to_string() } else { engine }),
            source: flags
                .source
                .clone()
                .map(|address| SourceOverride { address, unit: (!is_for_many).then(|| unit_file.clone()) }),
            source_update: flags.source_update,
            no_auto_init: flags.no_auto_init,
            no_auto_retry: flags.no_auto_retry,
            no_auto_provider_cache: flags.no_auto_provider_cache_dir,
            no_provider_host: flags.no_provider_host,
            no_direct_state: flags.no_dependency_fetch_output_from_state,
            no_color: session.flags.no_color,
            inputs_debug: flags.inputs_debug,
            auth_provider_cmd: flags.auth_provider_cmd.clone(),
            iam_role: unit::IamRole {
                arn: flags.iam_assume_role.clone().filter(|arn| !arn.is_empty()),
                seconds: flags.iam_assume_role_duration,
                session_name: flags.iam_assume_role_session_name.clone(),
                web_identity_token: flags.iam_assume_role_web_identity_token.clone(),
                ..unit::IamRole::default()
            },
            backend_require_bootstrap: flags.backend_require_bootstrap,
            disable_bucket_update: flags.disable_bucket_update,
            backend_bootstrap: flags.backend_bootstrap,
            wants_engine_plugins: (flags.experimental_engine || session.flags.tries("iac-engine")) && !flags.no_engine,
        };
        Self {
            session,
            repository,
            unit_file,
            interrupts: Interrupts::default(),
            terminal: Terminal::new(session, flags.tf_forward_stdout),
            settings,
            surveys_with_credentials: flags.auth_provider_cmd.is_some() && !flags.no_discovery_auth_provider_cmd,
        }
    }

    /// Make one and keep it: it remembers the outputs that it has read.
    pub(crate) fn runner(&self) -> Runner<'_> {
        Runner::new(&self.settings, &self.repository, &self.terminal, &self.interrupts)
    }

    /// Shows what the evaluation of the unit with the file `unit` had to say, and gives its answer.
    pub(crate) fn show<T>(&self, runner: &Runner, unit: &AbsPath, inspection: Inspection<T>) -> Result<T, Diagnostics> {
        inspection.printed.iter().for_each(|printed| runner.echo(printed));
        inspection.warnings.iter().for_each(|warning| self.terminal.warning(&unit.dir(), warning));
        inspection.answer
    }

    /// From now on a signal goes to the programs that are running, and lets them finish.
    pub(crate) fn catch_signals(&self) -> Result<(), Diagnostics> {
        self.interrupts.listen().map_err(|error| failure(format!("Cannot catch signals: {error}")))
    }

    /// Everything at and below the working directory.
    pub(crate) fn search(&self) -> Search {
        Search {
            root: self.session.working_dir.clone(),
            config_name: Some(self.unit_file.name().to_owned()).filter(|name| name != UNIT_FILE),
            skips_hidden: false,
            follows_links: self.session.flags.tries("symlinks"),
            dependents_root: None,
        }
    }

    /// `arguments` are the engine's, if it is to run.
    pub(crate) fn discover<'d>(
        &'d self,
        runner: &'d Runner,
        arguments: &'d [String],
        search: Search,
    ) -> Result<Discovery<'d>, Diagnostics> {
        self.session.use_all_cores();
        let typed_command = arguments.first().map_or("", String::as_str);
        let request = Request { arguments, typed_command, ..Request::new(Purpose::Survey, runner) };
        let credentials = self.surveys_with_credentials.then_some(runner as _);
        Discovery::new(Survey { repository: &self.repository, request, credentials }, search)
    }
}

/// Without the variables that are not UTF-8.
pub(crate) fn process_environment() -> unit::Environment {
    std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .collect()
}
