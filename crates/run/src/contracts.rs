//! What `contract` needs of this machine: sources, engines and the places of states.

use std::collections::HashMap;

use contract::{Check, Modules, Packages, Report, Unavailable};
use diag::{Diagnostic, Diagnostics};
use module::{Engine, Root, Tree};
use parking_lot::Mutex;
use paths::AbsPath;
use rayon::prelude::*;
use source::{Package, Source};
use unit::{Discovery, Environment, ModuleSource, Options, Outputs, Purpose, Reach, Request};
use value::{SmolStr, Value};

use crate::job::Preamble;
use crate::{Arguments, Error, Missing, Runner};

impl Runner<'_> {
    /// Checks the `selected` nodes, which are evaluated as `discovery` evaluates them. `missing` applies to the units'
    /// own remote modules too.
    pub fn check(&self, discovery: &mut Discovery<'_>, selected: &[usize], missing: Missing) -> Report {
        let supplier = Supplier::new(self, missing);
        let modules = &Modules::new(self.repository, &self.loader, &supplier);
        let claim = &|config: &_, module: Option<&_>| self.claim(config, Preamble::default(), module);
        Check { modules, request: discovery.request(), claim }.run(discovery, selected)
    }

    /// For each unit, what Terragrunt's `hcl validate --inputs` has to say of it.
    pub fn validate_inputs(&self, units: &[AbsPath], is_strict: bool) -> Vec<Diagnostics> {
        let supplier = Supplier::new(self, Missing::Fetch);
        let modules = Modules::new(self.repository, &self.loader, &supplier);
        let validate = |unit: &AbsPath| {
            let preamble = Preamble::new(self, unit, &Arguments::default()).map_err(Error::into_diagnostics)?;
            modules.compare_names(
                &self.repository.unit(unit, preamble.request(self, Purpose::Render(&Unapplied), "")),
                is_strict,
            )
        };
        units.par_iter().map(|unit| validate(unit).unwrap_or_else(|errors| errors)).collect()
    }

    /// The outputs that the module of `unit` declares, where that can be told without running anything.
    pub(crate) fn declared_outputs(&self, unit: &AbsPath) -> Option<Vec<SmolStr>> {
        let supplier = Supplier::new(self, Missing::Fetch);
        let request = Request { reach: Reach::Files, ..Request::new(Purpose::Survey, self) };
        let outputs = Modules::new(self.repository, &self.loader, &supplier).outputs_of(unit, request);
        Some(outputs.entries()?.iter().map(|(name, _)| name.clone()).collect())
    }
}

/// Lets mocks stand in for every dependency, and reads no state.
struct Unapplied;

impl Outputs for Unapplied {
    fn outputs(&self, units: &[AbsPath]) -> Vec<Result<Value, Diagnostics>> {
        vec![Ok(Value::empty_object()); units.len()]
    }
}

pub(crate) struct Supplier<'a> {
    runner: &'a Runner<'a>,
    missing: Missing,
    /// The packages that could not be fetched, and why. The store would try each again for every unit.
    failed: Mutex<HashMap<Package, String>>,
}

impl<'a> Supplier<'a> {
    pub(crate) fn new(runner: &'a Runner<'a>, missing: Missing) -> Self {
        Self { runner, missing, failed: Mutex::default() }
    }

    fn source(&self, unit: &AbsPath, own: Option<&ModuleSource>) -> Result<Source, source::AddressError> {
        let address = match (own.map(|own| own.address.as_str()), &self.runner.settings.source) {
            (None | Some(""), _) => ".".to_owned(),
            (Some(own), Some(flag)) => source::source_for_unit(&flag.address, own)?,
            (Some(own), None) => source::map_source(own, &self.runner.repository.settings().source_map)?,
        };
        Source::parse(&address, &unit.dir())
    }

    fn fetch(&self, source: &Source, engine: Engine) -> Result<AbsPath, String> {
        if self.missing == Missing::Skip {
            return Err("its source is remote".to_owned());
        }
        if let Some(reason) = self.failed.lock().get(&source.package) {
            return Err(reason.clone());
        }
        self.runner.fetcher_with(&Environment::new(), engine).fetch(source).map_err(|cause| {
            let reason =
                format!("its source cannot be fetched: {}", cause.to_string().lines().next().unwrap_or_default());
            self.failed.lock().insert(source.package.clone(), reason.clone());
            reason
        })
    }
}

impl Packages for Supplier<'_> {
    fn engine(&self, options: &Options) -> Engine {
        crate::engine::engine_named(&self.runner.engine_for(options))
    }

    fn module_dir(&self, unit: &AbsPath, own: Option<&ModuleSource>, engine: Engine) -> Result<AbsPath, Unavailable> {
        let invalid =
            |summary: String| Unavailable::Invalid(Diagnostic::error(summary, own.map(|own| own.origin.span)).into());
        let source = self.source(unit, own).map_err(|error| invalid(error.to_string()))?;
        let fetch = || self.fetch(&source, engine).map_err(Unavailable::Unknown);
        module_dir(&source, &unit.dir(), invalid, fetch).map(|(dir, _)| dir)
    }

    fn tree(&self, root: Root) -> Result<Tree, Diagnostics> {
        let modules = self.runner.modules_of(&self.runner.loader, root, self.missing);
        Ok(modules.map_err(Error::into_diagnostics)?.tree)
    }
}

/// Where the module of `source` lies before it is copied anywhere, and whether it had to be fetched.
pub(crate) fn module_dir<E>(
    source: &Source,
    unit_dir: &AbsPath,
    invalid: impl Fn(String) -> E,
    fetch: impl FnOnce() -> Result<AbsPath, E>,
) -> Result<(AbsPath, bool), E> {
    let (package, is_fetched) = match &source.package {
        // The way to turn off a source that an included file sets.
        Package::Local(path) if path.as_str() == "/dev/null" => return Ok((unit_dir.clone(), false)),
        Package::Local(dir) if dir.as_path().is_dir() => (dir.clone(), false),
        Package::Local(path) if !path.as_path().exists() => {
            return Err(invalid(format!("There is no module at {path}")));
        }
        _ => (fetch()?, true),
    };
    // As in Terragrunt, a unit's own subdirectory is no glob.
    let dir = package.join(&source.subdir);
    if !dir.as_path().is_dir() {
        let cause = source::FetchError::NoSuchSubdir(source.subdir.clone());
        return Err(invalid(format!("Cannot get {source}: {cause}")));
    }
    Ok((dir, is_fetched))
}
