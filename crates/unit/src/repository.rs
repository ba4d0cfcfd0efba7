use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use diag::{Diagnostic, Diagnostics, Sources, Span};
use eval::{FileKind, RegexCache};
use paths::AbsPath;
use syntax::Expr;
use value::{SmolStr, Value};

use crate::disk::{Derived, Disk};
use crate::file::{ConfigFile, FileRole};
use crate::functions::{Documents, ProgramRuns};
use crate::nested::ReadConfig;
use crate::table::Table;
use crate::{Request, Settings, UNIT_FILE, UNIT_JSON_FILE, Unit};

/// Everything that the units of one process share. Any number of threads may use it.
pub struct Repository {
    settings: Settings,
    sources: Arc<Sources>,
    pub(crate) disk: Disk,
    unit_files: Derived<Arc<ConfigFile>>,
    stack_files: Derived<Arc<ConfigFile>>,
    values_files: Derived<Arc<ConfigFile>>,
    pub(crate) templates: Derived<Result<Arc<Expr>, Diagnostics>>,
    /// By the function that makes them.
    pub(crate) texts: Table<&'static str, Arc<Derived<Option<SmolStr>>>>,
    pub(crate) variable_files: Derived<Result<Value, Diagnostics>>,
    pub(crate) regexes: RegexCache,
    pub(crate) documents: Documents,
    pub(crate) read_configs: Table<AbsPath, Arc<ReadConfig>>,
    /// How many bytes of large locals have been offered to the memos.
    pub(crate) remembered: AtomicUsize,
    pub(crate) program_runs: ProgramRuns,
    pub(crate) git_roots: Table<AbsPath, AbsPath>,
    /// The units from which no cycle of `dependency` blocks can be reached.
    pub(crate) acyclic: Table<AbsPath, ()>,
}

impl Repository {
    pub fn new(settings: Settings) -> Self {
        Self::with_sources(settings, Arc::default())
    }

    /// For a caller whose other diagnostics point into `sources` too.
    pub fn with_sources(settings: Settings, sources: Arc<Sources>) -> Self {
        Self {
            settings,
            sources,
            disk: Disk::default(),
            unit_files: Derived::default(),
            stack_files: Derived::default(),
            values_files: Derived::default(),
            templates: Derived::default(),
            texts: Table::default(),
            variable_files: Derived::default(),
            regexes: RegexCache::default(),
            documents: Documents::default(),
            read_configs: Table::default(),
            remembered: AtomicUsize::new(0),
            program_runs: ProgramRuns::default(),
            git_roots: Table::default(),
            acyclic: Table::default(),
        }
    }

    /// The unit whose configuration file is `path`. Nothing is read until it is asked for something.
    pub fn unit<'a>(&'a self, path: &AbsPath, request: Request<'a>) -> Unit<'a> {
        Unit::new(self, path, request)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The texts that diagnostics point into.
    pub fn sources(&self) -> &Arc<Sources> {
        &self.sources
    }

    /// To be called after anything that may have written files: a hook, the engine, generating a stack.
    pub fn files_may_have_changed(&self) {
        self.disk.may_have_changed();
    }

    /// The configuration file that `path` stands for: itself, or that of the directory, which need not exist.
    pub fn config_file(&self, path: &AbsPath) -> AbsPath {
        if self.disk.kind(path) != Some(FileKind::Directory) {
            return path.clone();
        }
        Some(path.join(UNIT_JSON_FILE))
            .filter(|json| self.disk.kind(json).is_some())
            .unwrap_or_else(|| path.join(UNIT_FILE))
    }

    /// `wanted_at` is the place to blame when the file cannot be read.
    pub(crate) fn file(
        &self,
        path: &AbsPath,
        role: FileRole,
        wanted_at: Option<Span>,
    ) -> Result<Arc<ConfigFile>, Diagnostic> {
        let bytes = self.disk.read(path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => missing(path, wanted_at),
            _ => Diagnostic::error(format!("Cannot read {path}: {error}"), wanted_at),
        })?;
        let parsed = match role {
            FileRole::Unit => &self.unit_files,
            FileRole::Stack => &self.stack_files,
            FileRole::Values => &self.values_files,
        };
        Ok(parsed.get(path, &bytes, || Arc::new(ConfigFile::parse(path, &bytes, role, &self.sources))))
    }
}

fn missing(path: &AbsPath, wanted_at: Option<Span>) -> Diagnostic {
    let error = Diagnostic::error(format!("There is no file {path}"), wanted_at);
    let error = match wanted_at.is_none() && path.name() == UNIT_FILE {
        true => error.help("That directory is not a unit. `terrane find` lists the units, and --all takes every one."),
        false => error,
    };
    let is_absent = |it: &AbsPath| !it.as_str().is_ascii() && !it.as_path().exists();
    let Some(absent) = path.ancestors().take_while(is_absent).last() else { return error };
    let neighbours = absent.dir().as_path().read_dir().into_iter().flatten().flatten();
    let mut names = neighbours.filter_map(|entry| entry.file_name().into_string().ok());
    if names.any(|name| name != absent.name() && value::normalize(name.as_str().into()) == absent.name()) {
        return error.help(format!(
            "On the disk the accents of `{}` are separate characters (NFD), and HCL joins them in every string (NFC). \
             Rename it to the joined form.",
            absent.name()
        ));
    }
    error
}
