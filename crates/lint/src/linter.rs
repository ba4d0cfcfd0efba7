//! A run over any number of directories.

use std::collections::BTreeMap;
use std::sync::Arc;

use diag::{Diagnostics, Sources, Span};
use module::Loader;
use paths::AbsPath;
use pattern::RegexCache;
use rayon::prelude::*;

use crate::config::{Configs, Flags, Found};
use crate::host::Host;
use crate::rulesets::Rulesets;
use crate::{Format, Place, Report, Unit, job};

/// What a run takes from the process.
pub struct Context {
    pub sources: Arc<Sources>,
    /// Files are named from here. Its symbolic links should be resolved.
    pub start_dir: AbsPath,
    pub environment: BTreeMap<String, String>,
}

impl Context {
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(crate) fn home(&self) -> Option<AbsPath> {
        AbsPath::new(self.variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" })?).ok()
    }

    pub(crate) fn place(&self, span: Span) -> Option<Place> {
        Some(Place::new(self.sources.get(span.file)?, span, &self.start_dir))
    }
}

/// A root module to lint.
pub enum Target {
    Directory(AbsPath),
    Unit(Unit),
}

/// What a config says about the run as a whole.
#[derive(Default)]
pub struct Preferences {
    pub format: Option<Format>,
    pub force: bool,
}

/// Parses each file once, and keeps plugins running until it is dropped.
pub struct Linter {
    pub context: Context,
    pub(crate) loader: Loader,
    pub(crate) flags: Flags,
    pub(crate) regexes: RegexCache,
    pub(crate) host: Host,
    configs: Configs,
}

impl Linter {
    pub fn new(context: Context, flags: Flags) -> Self {
        let loader = Loader::new(context.sources.clone());
        Self {
            context,
            loader,
            flags,
            regexes: RegexCache::default(),
            host: Host::default(),
            configs: Configs::default(),
        }
    }

    /// Lints in parallel. A target that fails leaves its errors in the report, beside the others' issues.
    pub fn lint(&self, targets: Vec<Target>) -> Report {
        let reports: Vec<Report> = targets.into_par_iter().with_max_len(1).map(|it| job::lint(self, it)).collect();
        Report::of_all(reports)
    }

    /// Those of the config for `dir`. A broken one has none, and linting tells why.
    pub fn preferences(&self, dir: &AbsPath) -> Preferences {
        let of = |Found { config, .. }| Preferences { format: config.format, force: config.force };
        self.config(dir).map(of).unwrap_or_default()
    }

    /// The name and the version of each ruleset that is enabled in `dir`.
    pub fn ruleset_versions(&self, dir: &AbsPath) -> Result<Vec<(String, String)>, Diagnostics> {
        Ok(Rulesets::start(self, &self.config(dir)?, &mut Diagnostics::default())?.versions())
    }

    /// Stops the plugins, and leaves the memory for the end of the process to free, which is much quicker.
    pub fn finish(mut self) {
        drop(std::mem::take(&mut self.host));
        std::mem::forget(self);
    }

    pub(crate) fn config(&self, dir: &AbsPath) -> Result<Found, Diagnostics> {
        self.configs.find(dir, &self.context, &self.flags)
    }
}
