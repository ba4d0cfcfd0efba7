//! Which variables the user set for a plan in place of a dependency's value. A plan does not tell where a value came
//! from, so their names go in the comment of its zip archive, which travels with it and which no engine reads.

use std::fs::File;
use std::io::BufReader;

use contract::Supply;
use module::Origin;
use paths::AbsPath;
use serde::{Deserialize, Serialize};
use unit::Environment;
use zip::result::ZipResult;
use zip::{ZipArchive, ZipWriter};

use super::Guard;
use super::saved_plan::{SavedPlan, inputs_from_dependencies, passed_from_dependencies};
use crate::module::Module;
use crate::{Arguments, Level};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Note {
    version: u32,
    typed_variables: Vec<String>,
}

/// A note that is damaged, or of another version, names nothing, so that every variable is compared.
pub(super) fn read(plan: &AbsPath) -> Vec<String> {
    let archive = File::open(plan).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok());
    let note = archive.and_then(|archive| serde_json::from_slice::<Note>(archive.comment()).ok());
    note.filter(|note| note.version == VERSION).map(|note| note.typed_variables).unwrap_or_default()
}

/// Leaves the plan in `file` as the engine wrote it unless `typed` overrides a dependency.
pub(super) fn note(guard: &Guard<'_>, typed: &Arguments, file: &str, module: &Module) {
    let job = guard.job;
    let typed = Supply::passed(guard.dir, &Environment::new(), &typed.to_vec(), job.runner.repository.sources());
    let overrides = |name: &&str| {
        if passed_from_dependencies(guard).iter().any(|(passed, _)| passed.sets(name)) {
            // A values file that was typed may be the very one that the dependency fills.
            return typed.get(name).is_some_and(|given| matches!(given.origin, Origin::CommandLine));
        }
        inputs_from_dependencies(&job.config.inputs).any(|(input, _)| input == *name)
    };
    // What a stream has set shows only in the plan.
    let plan = typed.is_in_doubt().then(|| SavedPlan::decode(&guard.dir.join(file))).flatten();
    let unseen = plan.and_then(|plan| plan.differing_inputs(job, module).ok()).unwrap_or_default();
    let typed_variables = Vec::from_iter(typed.variables().filter(overrides).chain(unseen).map(str::to_owned));
    if !typed_variables.is_empty() && write(&guard.dir.join(file), &Note { version: VERSION, typed_variables }).is_err()
    {
        job.say(Level::Warn, format_args!("To apply {file}, repeat the `-var` and `-var-file` of this plan"));
    }
}

/// Fails on an encrypted plan, which is no archive, and leaves it as it is.
fn write(plan: &AbsPath, note: &Note) -> ZipResult<()> {
    let mut archive = ZipWriter::new_append(File::options().read(true).write(true).open(plan)?)?;
    archive.set_comment(serde_json::to_string(note).map_err(std::io::Error::from)?)?;
    archive.finish().map(drop)
}
