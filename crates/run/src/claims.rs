//! Where a unit will keep its state, told from its configuration before any working directory exists.

use contract::{Claim, Modules};
use diag::{Diagnostics, Sources};
use module::is_module_file;
use paths::AbsPath;
use rayon::prelude::*;
use state::{Backend, Location};
use unit::{Config, Generate, Hook, IfExists, Origin, Purpose};
use value::Marks;

use crate::contracts::Supplier;
use crate::extra_arguments::may_choose_state;
use crate::job::{Job, Preamble};
use crate::module::constant_backend;
use crate::{Arguments, Error, Missing, Runner, backend};

#[derive(PartialEq, Eq)]
pub enum StatePlace {
    At(Location),
    /// It has no backend.
    WorkingDir,
    Unknown,
}

impl Runner<'_> {
    /// Where each of `units` keeps its state. Modules are fetched if only they can tell.
    pub fn state_places(&self, units: &[AbsPath], arguments: &Arguments) -> Vec<Result<StatePlace, Diagnostics>> {
        let supplier = Supplier::new(self, Missing::Fetch);
        let modules = Modules::new(self.repository, &self.loader, &supplier);
        let place = |unit: &AbsPath| {
            let preamble = Preamble::new(self, unit, arguments).map_err(Error::into_diagnostics)?;
            let request = preamble.request(self, Purpose::Rehearsal, arguments.command());
            let config = self.repository.unit(unit, request).config()?;
            let is_generated = config.remote_state.as_ref().is_some_and(|state| state.generate.is_some());
            let module = (!is_generated).then(|| modules.module(&config)).flatten();
            let has_none = is_left_to_module(&config)
                && generates_no_backend(&config)
                && module.as_ref().is_some_and(|module| module.settings.backend.is_none());
            Ok(match self.claim(&config, preamble, module.as_deref()) {
                Some(claim) => StatePlace::At(claim.location),
                None if has_none => StatePlace::WorkingDir,
                None => StatePlace::Unknown,
            })
        };
        units.par_iter().map(place).collect()
    }

    /// `None` unless the place is certain. The `module` matters only when the configuration names no backend.
    pub(crate) fn claim(
        &self,
        config: &Config,
        preamble: Preamble,
        module: Option<&module::Module>,
    ) -> Option<Claim<Location>> {
        let (backend, origin) = backend_of(config, module)?;
        // A role or a lock table may wait for an account's number, and has no say in the place.
        let is_aside = |name: &str| ["role", "profile", "table", "kms"].iter().any(|part| name.contains(part));
        if !backend.settings.entries()?.iter().all(|(name, value)| value.is_wholly_known() || is_aside(name)) {
            return None;
        }
        let source = config.terraform.as_ref().and_then(|block| block.source.clone());
        let mut job = Job::new(self, config.clone(), source, preamble);
        job.environment = job.with_env_vars(job.with_env_vars(job.environment.clone(), "init"), "plan");
        if job.may_move_state() {
            return None;
        }
        let location = job.store(&backend, &job.working_dir().ok()?).ok()?.location();
        let (is_own, is_secret) =
            (origin.span.file == config.options.origin.span.file, origin.marks.contains(Marks::SENSITIVE));
        Some(Claim { location, unit: job.dir, span: origin.span, is_own, is_secret })
    }
}

/// Whether only its module can tell a unit's backend.
pub(crate) fn is_left_to_module(config: &Config) -> bool {
    config.remote_state.is_none() && !config.generate.iter().any(may_hold_backend)
}

/// Whether no generated file can turn out to hold a backend once its unknown parts are known.
fn generates_no_backend(config: &Config) -> bool {
    config.generate.iter().all(|block| {
        block.origin.unknown.is_none() || block.sketch.as_ref().is_some_and(|text| !text.contains("backend"))
    })
}

fn may_hold_backend(block: &Generate) -> bool {
    !block.disable && is_module_file(&block.path) && block.contents.contains("backend")
}

fn backend_of(config: &Config, module: Option<&module::Module>) -> Option<(Backend, Origin)> {
    if let Some(state) = &config.remote_state {
        let backend = backend::for_engine(state);
        let may_be_completed = backend.kind == "gcs" && backend.settings.get("prefix").is_none();
        let is_all = state.generate.as_ref().map_or(!may_be_completed, |file| file.if_exists != IfExists::Skip);
        return (is_all || !may_be_completed && module.is_some_and(|it| it.settings.backend.is_some()))
            .then_some((backend, state.origin));
    }
    if is_left_to_module(config) {
        let block = module.filter(|_| generates_no_backend(config))?.settings.backend.as_ref()?;
        return Some((constant_backend(block)?, Origin { span: block.header_span(), ..Origin::default() }));
    }
    config.generate.iter().filter(|block| may_hold_backend(block) && block.if_exists != IfExists::Skip).find_map(
        |block| {
            let (body, _) = syntax::parse(&Sources::default().add("", &*block.contents));
            let declared =
                body.blocks_of("terraform").find_map(|settings| settings.body.blocks_of("backend").next())?;
            Some((constant_backend(declared)?, block.origin))
        },
    )
}

impl Job<'_> {
    /// Whether arguments or hooks may choose another state than the backend's settings do.
    fn may_move_state(&self) -> bool {
        if self.implies_other_state(&["init", "plan", "apply"]) {
            return true;
        }
        let Some(block) = &self.config.terraform else { return false };
        let may_choose = |block: &unit::ExtraArguments| {
            let sets_workspace = block.env_vars.as_ref().is_none_or(|all| all.contains_key("TF_WORKSPACE"));
            block
                .arguments
                .iter()
                .flatten()
                .any(|word| word.starts_with('-') && may_choose_state(word.split('=').next().unwrap_or(word)))
                || block.origin.unknown.is_some() && sets_workspace
        };
        block.extra_arguments.iter().any(may_choose)
            || block.before_hooks.iter().chain(&block.after_hooks).any(|hook| self.may_select_workspace(hook))
    }

    /// By its words, or by those of a script that it names.
    fn may_select_workspace(&self, hook: &Hook) -> bool {
        const LONGEST_SCRIPT: u64 = 64 << 10;
        let script = |word: &str| {
            let path = self.dir.join(word);
            let is_script = path.as_path().metadata().is_ok_and(|it| it.is_file() && it.len() <= LONGEST_SCRIPT);
            is_script.then(|| std::fs::read_to_string(path).ok()).flatten()
        };
        let mut words = hook.execute.iter();
        words.any(|word| word.contains("workspace") || script(word).is_some_and(|text| text.contains("workspace")))
    }
}
