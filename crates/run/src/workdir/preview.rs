//! What a unit's working directory would hold, without making one.

use contract::Layers;
use diag::{Diagnostic, Diagnostics};
use module::{GeneratedText, is_module_file};
use paths::AbsPath;
use unit::{Config, Purpose};

use super::generate::Generated;
use super::package::fetch;
use crate::contracts::module_dir;
use crate::job::{Job, Preamble};
use crate::{Arguments, Error, Runner};

/// A unit as a plan would see it, but that its dependencies' outputs are unknown.
pub struct Preview {
    pub config: Config,
    /// Where the module is before anything is laid over it.
    pub module_dir: AbsPath,
    /// Whether that is in the store.
    pub is_fetched: bool,
    /// Where the engine would run. It need not exist.
    pub working_dir: AbsPath,
    /// The module files in the unit's own directory, unless that is the module's.
    pub own_files: Vec<AbsPath>,
    pub generated: Vec<GeneratedText>,
    /// What `extra_arguments` adds.
    pub arguments: Vec<String>,
}

impl Runner<'_> {
    /// Reads no state, runs no hook and writes nothing, but fetches a remote source into the store.
    pub fn preview(&self, unit: &AbsPath) -> Result<Preview, Diagnostics> {
        self.try_preview(unit).map_err(Error::into_diagnostics)
    }

    fn try_preview(&self, unit: &AbsPath) -> Result<Preview, Error> {
        const COMMAND: &str = "plan";
        let preamble = Preamble::new(self, unit, &Arguments::new([COMMAND]))?;
        let config = self.repository.unit(unit, preamble.request(self, Purpose::Preview, COMMAND)).config()?;
        let written = config.terraform.as_ref().and_then(|block| block.source.clone());
        if let Some(source) = written.as_ref().filter(|source| source.origin.unknown.is_some()) {
            let warning = Diagnostic::warning("The unit's source is not known before a run", source.origin.span);
            return Err(warning.help("Its module is left out.").into());
        }
        let job = Job::new(self, config, written, preamble);
        let source = job.source()?;
        let invalid = |summary| Error::from(Diagnostic::error(summary, job.source_span()));
        let (module_dir, is_fetched) = module_dir(&source, &job.dir, invalid, || fetch(&job, &source))?;
        let layers = Layers::read(&job.dir, &module_dir);
        let own_files = layers.own_code(is_module_file);
        let generated = Generated::all(&job.config, &module_dir)?.into_iter().filter(|it| it.path.dir() == module_dir);
        let generated = generated.filter_map(|file| file.into_text(&job.config, &layers)).collect();
        let arguments = job.extra_arguments_for(COMMAND).flat_map(|block| job.words_of(block)).collect();
        let working_dir = source.working_dir(&job.dir, &job.download_dir()).dir;
        Ok(Preview { config: job.config, module_dir, is_fetched, working_dir, own_files, generated, arguments })
    }
}
