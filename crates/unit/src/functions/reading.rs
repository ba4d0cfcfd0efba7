//! Functions that read other files of the repository.

use diag::Diagnostics;
use eval::function::{Error, Result};
use eval::functions::{Context, Dialect, find_files};
use eval::{Constant, Files};
use paths::AbsPath;
use pattern::{Glob, GlobDialect};
use value::{Marks, Value, json};

use super::Caller;
use crate::file::{ConfigFile, FileRole};
use crate::scope::evaluate_attributes;
use crate::{Read, VALUES_FILE};

eval::functions! {
    pub(super) static FUNCTIONS for Caller<'_>;

    /// Evaluates another configuration and gives it in the shape of `render --json`, with its dependencies' outputs.
    /// A directory stands for its `terragrunt.hcl`, and a stack file or values file can be read too. `default` is the
    /// result when there is no such file.
    #[effect(Reads)]
    fn read_terragrunt_config(&caller, path: &str, #[accepts(Null, Unknown, Marked)] default: Option<&Value>) -> Result<Value> {
        let unit = caller.unit;
        let path = unit.repository.config_file(&unit.dir.join(path));
        match (unit.probe(&path), default) {
            (None, Some(default)) => Ok(default.clone()),
            (None, None) => {
                unit.record(Read::File(path.clone()));
                Err(Error::argument(0, format!("there is no file {path}")))
            }
            _ if path.name().ends_with(VALUES_FILE) => Ok(caller.scope.read_values(&path)?),
            _ => Ok(unit.read_config(&path, caller.span)?),
        }
    }

    /// The variables of a `.tfvars` or `.tfvars.json` file, as JSON text.
    #[effect(Reads)]
    fn read_tfvars_file(&caller, path: &str) -> Result<Value> {
        let (repository, path) = (caller.unit.repository, caller.unit.dir.join(path));
        let bytes = caller.scope.read(&path).map_err(|error| Error::argument(0, format!("cannot read {path}: {error}")))?;
        Ok(repository.variable_files.get(&path, &bytes, || variables_as_json(caller, &path, &bytes))?)
    }

    /// Gives `path` back, and counts the file as read by this unit, for `--filter reading=`.
    #[effect(Reads)]
    fn mark_as_read(&caller, path: &str) -> String {
        caller.unit.record(Read::File(caller.unit.dir.join(path)));
        path.to_owned()
    }

    /// The absolute paths of the files that match `pattern`, each counted as read by this unit. `*` stays within a
    /// directory, and `**` does not.
    #[effect(Reads)]
    fn mark_glob_as_read(&caller, pattern: &str) -> Result<Vec<String>> {
        let absolute = match std::path::Path::new(pattern).is_absolute() {
            true => paths::clean_absolute(pattern),
            false => paths::clean_absolute(&format!("{}/{pattern}", Glob::escape(caller.unit.dir.as_str()))),
        };
        let glob = Glob::new(&absolute, GlobDialect::Gobwas).map_err(|error| Error::argument(0, error))?;
        let mut found = find_files(&Context::new(Dialect::Terragrunt, &caller.scope), &glob)?;
        found.sort_by(|a, b| a.as_path().cmp(b.as_path()));
        caller.unit.reads.borrow_mut().extend(found.iter().cloned().map(Read::File));
        Ok(found.iter().map(AbsPath::to_string).collect())
    }
}

fn variables_as_json(caller: &Caller, path: &AbsPath, bytes: &[u8]) -> Result<Value, Diagnostics> {
    let invalid =
        |reason: &dyn ToString| diag::Diagnostic::error(format!("Cannot use {path}"), None).help(reason.to_string());
    if !path.name().ends_with("json") {
        let file = ConfigFile::parse(path, bytes, FileRole::Values, caller.unit.repository.sources());
        let variables = evaluate_attributes(&file, &Constant, |_| Marks::NONE)?;
        return Ok(json::to_string(&variables).map_err(|error| invalid(&error))?.into());
    }
    let text = diag::as_text(bytes).map_err(|error| invalid(&error))?.trim_start_matches('\u{feff}');
    match json::parse(text).map_err(|error| invalid(&error))?.entries() {
        Some(_) => Ok(text.into()),
        None => Err(invalid(&"It must hold a JSON object.").into()),
    }
}
