//! The values that the engine gets besides the inputs. Each of them beats an input.

use std::collections::BTreeSet;
use std::sync::Arc;

use diag::{Diagnostics, Sources};
use module::{Given, Origin, Values};
use paths::AbsPath;
use unit::{Config, Environment, ExtraArguments};
use value::{Type, Value};

use crate::Modules;
use crate::memo::Memo;
use crate::modules::Layout;

#[derive(Default)]
pub struct Supply {
    pub(crate) values: Values,
    pub(crate) errors: Diagnostics,
    /// Why there may be more. It completes "because".
    pub(crate) doubt: Option<&'static str>,
}

pub(crate) type ValuesFiles = Memo<AbsPath, Arc<Supply>>;

const MISSING_FILE: &str = "a values file is missing, or not known";

impl Supply {
    /// For an engine that runs in `dir`, with `arguments` and the `environments`, of which the last wins.
    pub fn in_working_dir(
        dir: &AbsPath,
        environments: &[&Environment],
        arguments: &[String],
        sources: &Sources,
    ) -> Self {
        let mut supply = Self::default();
        environments.iter().for_each(|environment| supply.add_environment(environment));
        // The hidden ones carry inputs.
        for path in module::automatic_values_files(dir).iter().filter(|path| !path.name().starts_with('.')) {
            supply.add(&Self::of_file(path, sources));
        }
        supply.add(&Self::passed(dir, &Environment::new(), arguments, sources));
        supply
    }

    /// Only what `environment` and `arguments` give to an engine that runs in `dir`.
    pub fn passed(dir: &AbsPath, environment: &Environment, arguments: &[String], sources: &Sources) -> Self {
        let mut supply = Self::default();
        supply.add_environment(environment);
        supply.add_arguments(arguments, |path| Some(Arc::new(Self::of_file(&dir.join(path), sources))));
        supply
    }

    pub fn sets(&self, variable: &str) -> bool {
        self.get(variable).is_some()
    }

    /// Whether any variable may get a value that is not known here.
    pub fn is_in_doubt(&self) -> bool {
        self.doubt.is_some()
    }

    pub fn get(&self, variable: &str) -> Option<&Given> {
        self.values.get(variable)
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|(name, _)| name.as_str())
    }

    fn of_file(path: &AbsPath, sources: &Sources) -> Self {
        if disk::is_stream(path.as_path()) {
            return Self {
                doubt: Some("a values file is a stream, which only the engine may read"),
                ..Self::default()
            };
        }
        let mut values = Values::default();
        let errors = values.set_from_file(path, sources).err().unwrap_or_default();
        Self { values, doubt: errors.has_errors().then_some("a values file cannot be read"), errors }
    }

    fn add(&mut self, other: &Self) {
        other.values.iter().for_each(|(name, given)| self.values.set(name.clone(), given.value.clone(), given.origin));
        self.errors.extend(other.errors.iter().cloned());
        self.doubt = self.doubt.or(other.doubt);
    }

    fn add_environment(&mut self, environment: &Environment) {
        let variables = environment.iter().filter(|(name, _)| name.starts_with("TF_VAR_"));
        self.values.set_from_environment(variables.map(|(name, text)| (name.clone(), text.clone())));
    }

    fn add_arguments(&mut self, arguments: &[String], file: impl Fn(&str) -> Option<Arc<Self>>) {
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else { continue };
            let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let mut value = || value.or_else(|| words.next()).unwrap_or_default().trim_matches(['"', '\'']);
            match name {
                // The engine reports one that is malformed.
                "var" => drop(self.values.set_from_argument(value())),
                "var-file" => match file(value()) {
                    Some(file) => self.add(&file),
                    None => self.doubt = Some(MISSING_FILE),
                },
                _ => {}
            }
        }
    }
}

impl Modules<'_> {
    /// For a working directory that does not exist, with the blocks of `extra_arguments` that `apply`.
    pub(crate) fn supply(&self, config: &Config, layout: &Layout, applies: impl Fn(&ExtraArguments) -> bool) -> Supply {
        let (mut supply, process) = (Supply::default(), &self.repository.settings().environment);
        let blocks: Vec<_> =
            config.terraform.iter().flat_map(|it| &it.extra_arguments).filter(|it| applies(it)).collect();
        supply.add_environment(process);
        blocks
            .iter()
            .filter_map(|block| block.env_vars.as_ref())
            .for_each(|variables| supply.add_environment(variables));

        let file = |path: &str| self.values_file(config, layout, path);
        let generated = config.generate.iter().filter(|block| !block.disable).map(|block| paths::clean(&block.path));
        let names = layout.layers.dirs.iter().flat_map(|(_, names)| names.iter().cloned()).chain(generated);
        let automatic: BTreeSet<_> = names.filter_map(|name| Some((module::automatic_rank(&name)?, name))).collect();
        for (_, name) in automatic {
            supply.add_arguments(&[format!("-var-file={name}")], file);
        }

        for block in &blocks {
            let optional = block.optional_var_files.iter().flatten().filter(|path| file(path).is_some());
            let files =
                block.required_var_files.iter().flatten().chain(optional).map(|path| format!("-var-file={path}"));
            supply.add_arguments(&Vec::from_iter(block.arguments.iter().flatten().cloned().chain(files)), file);
        }
        for words in ["TF_CLI_ARGS", "TF_CLI_ARGS_plan"].into_iter().filter_map(|name| process.get(name)) {
            supply.add_arguments(&Vec::from_iter(words.split_whitespace().map(str::to_owned)), file);
        }
        if blocks.iter().any(|block| block.origin.unknown.is_some()) {
            supply.doubt = Some("a part of its `extra_arguments` is not known");
            // Such a part was read as if it were empty.
            let texts = supply.values.iter().filter(|(_, given)| !matches!(given.origin, Origin::Written(_)));
            for name in Vec::from_iter(texts.map(|(name, _)| name.clone())) {
                supply.values.set(name, Value::unknown(Type::Dynamic), Origin::Environment);
            }
        }
        supply
    }

    /// What the engine would find at `path`.
    fn values_file(&self, config: &Config, layout: &Layout, path: &str) -> Option<Arc<Supply>> {
        let (sources, dir) = (self.loader.sources(), config.dir());
        if let Some(block) = config.generate.iter().find(|it| !it.disable && dir.join(&it.path) == dir.join(path)) {
            let (mut read, mut supply) = (Values::default(), Supply::default());
            if block.origin.unknown.is_some() || read.set_from_text(&dir.join(path), &*block.contents, sources).is_err()
            {
                supply.doubt = Some(MISSING_FILE);
            }
            let origin = Origin::Written(block.origin.span);
            read.iter().for_each(|(name, given)| supply.values.set(name.clone(), given.value.clone(), origin));
            return Some(Arc::new(supply));
        }
        let found = layout.layers.dirs.iter().map(|(dir, _)| dir.join(path)).find(|path| path.as_path().is_file())?;
        Some(self.values_files.get(found, |path| Arc::new(Supply::of_file(path, sources))))
    }
}
