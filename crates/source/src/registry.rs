//! Modules in a registry. A registry holds no code: it lists versions, and names a source for each.
//!
//! The store remembers which entry that source gave, so a version that it has needs no network.

mod protocol;

use std::sync::Arc;
use std::{fs, io};

use paths::AbsPath;
use serde::{Deserialize, Serialize};

use self::protocol::{Registry, Service};
use crate::credentials::cli_config::{CliConfig, normal_host};
use crate::store::{Bucket, Memo, Shelf};
use crate::{Caller, Constraint, FetchError, RegistryModule, Store, Url, Version, find_subdir};

/// A module at a registry, whose host is settled.
struct Address {
    /// In lower case, with its port unless that is 443.
    host: String,
    /// `namespace/name/system`
    path: String,
}

/// One version of a registry's module, in the store.
#[derive(Clone, Debug)]
pub struct Release {
    pub version: Version,
    /// The whole package that the registry named, which must not be written to.
    pub package: AbsPath,
    /// Where the module is in it: clean and relative.
    pub subdir: String,
}

/// What one process has learnt about registries.
#[derive(Default)]
pub(crate) struct Registries {
    /// By the variables that decide which files are read, and the engine.
    configs: Memo<(Vec<Option<String>>, bool), Arc<CliConfig>>,
    services: Memo<String, Service>,
    /// By the module's address at its registry, newest first.
    versions: Memo<String, Arc<[Version]>>,
}

/// A [`Release`] as the store keeps it.
#[derive(Serialize, Deserialize)]
struct Record {
    version: String,
    /// From the store's root, so that the store can be moved.
    package: String,
    subdir: String,
}

/// The host of a module whose address names none.
pub fn default_registry(is_opentofu: bool) -> &'static str {
    if is_opentofu { "registry.opentofu.org" } else { "registry.terraform.io" }
}

impl Store {
    /// The highest version that `wanted` allows. Only a request for exactly that gives a pre-release.
    pub fn release(
        &self,
        module: &RegistryModule,
        wanted: Option<&Constraint>,
        caller: &dyn Caller,
    ) -> Result<Release, FetchError> {
        let registry = Registry::new(self, Address::of_call(module, caller), caller)?;
        let exact = wanted.and_then(Constraint::exact);
        if let Some(version) = exact
            && let Some(release) = self.stored(&registry.shelf()?, &version.to_string())
        {
            return Ok(release);
        }
        let listed = registry.versions()?;
        let is_allowed = |version: &&Version| {
            wanted.is_none_or(|wanted| wanted.allows(version)) && (!version.is_prerelease() || exact == Some(version))
        };
        let version = listed.iter().find(is_allowed).ok_or_else(|| FetchError::NoSuchVersion {
            wanted: wanted.map_or_else(|| "a call without `version`".to_owned(), |wanted| format!("`{wanted}`")),
            listed: listed.to_vec(),
        })?;
        self.obtain(&registry, version, &version.with_metadata())
    }

    /// Terragrunt's `tfr://[host]/namespace/name/system?version=1.2.3`, whose package is the module's own directory.
    pub(crate) fn fetch_tfr(&self, url: &Url, caller: &dyn Caller) -> Result<AbsPath, FetchError> {
        let fault = || FetchError::Parameter { name: "version", fault: "must name one version, such as 1.2.3" };
        let written = url.parameter("version").ok_or_else(fault)?;
        let version = written.parse().map_err(|_| fault())?;
        let registry = Registry::new(self, Address::of_tfr(url, caller), caller)?.for_terragrunt();
        let release = self.obtain(&registry, &version, written)?;
        Ok(release.package.join(&release.subdir))
    }

    /// The highest release of the module at a `tfr://` address.
    pub(crate) fn latest_tfr_version(&self, url: &Url, caller: &dyn Caller) -> Result<Option<String>, FetchError> {
        let listed = Registry::new(self, Address::of_tfr(url, caller), caller)?.for_terragrunt().versions()?;
        Ok(listed.iter().find(|version| !version.is_prerelease()).map(Version::with_metadata))
    }

    /// `spelling` is how the registry is asked for `version`.
    fn obtain(&self, registry: &Registry<'_>, version: &Version, spelling: &str) -> Result<Release, FetchError> {
        let (shelf, name) = (registry.shelf()?, version.to_string());
        let _lock = shelf.lock()?;
        if let Some(release) = self.stored(&shelf, &name) {
            return Ok(release);
        }
        let source = registry.location(spelling)?;
        let package = self.fetch(&source, registry.caller)?;
        let subdir = find_subdir(&package, &source.subdir)?.relative_to(&package);
        let record = Record { version: version.with_metadata(), package: package.relative_to(self.root()?), subdir };
        shelf.write(&name, &serde_json::to_vec(&record).map_err(io::Error::from)?)?;
        Ok(Release { version: version.clone(), package, subdir: record.subdir })
    }

    /// `None` also when the package has been pruned.
    fn stored(&self, shelf: &Shelf, name: &str) -> Option<Release> {
        let Record { version, package, subdir } = serde_json::from_slice(&fs::read(shelf.find(name)?).ok()?).ok()?;
        let root = self.root().ok()?;
        let entry: Vec<_> = package.split('/').take(3).collect();
        Shelf::reuse(root.join(&entry.join("/")))?;
        Some(Release { version: version.parse().ok()?, package: root.join(&package), subdir })
    }
}

impl Address {
    fn of_call(RegistryModule { host, namespace, name, system, .. }: &RegistryModule, caller: &dyn Caller) -> Self {
        let host = host.as_deref().unwrap_or(default_registry(caller.is_opentofu()));
        Self { host: host.to_owned(), path: format!("{namespace}/{name}/{system}") }
    }

    fn of_tfr(url: &Url, caller: &dyn Caller) -> Self {
        let client = caller.client();
        let host =
            Some(url.host()).filter(|host| !host.is_empty()).or(client.variable(&["TG_TF_DEFAULT_REGISTRY_HOST"]));
        let host = normal_host(host.unwrap_or(default_registry(caller.is_opentofu())));
        Self { host, path: url.path().trim_matches('/').to_owned() }
    }
}

impl Registry<'_> {
    /// A host that the user points elsewhere is another origin.
    fn shelf(&self) -> io::Result<Shelf> {
        let Address { host, path } = &self.module;
        let redirected = self.config.services.get(host).and_then(Option::as_deref).unwrap_or_default();
        self.store.shelf(Bucket::Registry, &format!("{host}/{path} {redirected}"))
    }
}

impl Registries {
    pub(crate) fn config(&self, caller: &dyn Caller) -> Result<Arc<CliConfig>, FetchError> {
        let client = caller.client();
        let variables = ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG", "HOME", "XDG_CONFIG_HOME"];
        let variables = variables.iter().map(|name| client.variable(&[name]).map(str::to_owned)).collect();
        self.configs.get(&(variables, caller.is_opentofu()), || CliConfig::read(caller).map(Arc::new))
    }
}
