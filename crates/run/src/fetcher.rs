//! The store, as one unit uses it.

use std::io;
use std::process::{Command, Output};

use module::Engine;
use paths::AbsPath;
use source::{Caller, FetchError, Progress, Source};
use unit::Environment;

use crate::Runner;

/// Fetches with a unit's credentials, and stops at a signal.
pub struct Fetcher<'a> {
    runner: &'a Runner<'a>,
    /// The whole environment, that of this process included.
    pub(crate) client: cloud::Client,
    engine: Engine,
}

impl<'a> Runner<'a> {
    /// For what belongs to no unit.
    pub fn fetcher(&'a self) -> Fetcher<'a> {
        self.fetcher_with(&Environment::new(), self.default_engine())
    }

    pub(crate) fn fetcher_with(&'a self, added: &Environment, engine: Engine) -> Fetcher<'a> {
        Fetcher { runner: self, client: self.client_with(added), engine }
    }
}

impl Fetcher<'_> {
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// See [`source::Store::fetch`].
    pub fn fetch(&self, source: &Source) -> Result<AbsPath, FetchError> {
        self.runner.store.fetch(source, self)
    }

    /// See [`source::Store::latest_release`].
    pub fn latest_release(&self, source: &Source) -> Result<Option<String>, FetchError> {
        self.runner.store.latest_release(source, self)
    }
}

impl Caller for Fetcher<'_> {
    fn client(&self) -> cloud::Client {
        self.client.clone()
    }

    fn launch(&self, command: &mut Command) -> io::Result<Output> {
        // What the command sets or removes itself stands.
        for (name, value) in self.client.environment() {
            if command.get_envs().all(|(own, _)| own != name.as_str()) {
                command.env(name, value);
            }
        }
        crate::process::output_of(command, self.runner.interrupts)
    }

    fn is_opentofu(&self) -> bool {
        self.engine == Engine::OpenTofu
    }

    fn report(&self, package: &str, progress: Progress) -> io::Result<()> {
        self.runner.events.progress(package, progress);
        self.runner.interrupts.check().map_err(|_| io::Error::other("interrupted"))
    }
}
