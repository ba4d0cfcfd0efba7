//! Functions that tell where the unit is.

use std::fs;

use eval::function::{Error, Result};
use paths::AbsPath;
use source::Source;

use super::Caller;
use crate::includes::label;
use crate::nested::Reason;
use crate::{CACHE_DIR, OldSpelling, Read, UNIT_FILE};

/// How many directories `find_in_parent_folders` looks in.
const MAX_PARENTS: usize = 100;

eval::functions! {
    pub(super) static FUNCTIONS for Caller<'_>;

    /// The directory of the current configuration: the unit's in a file that it includes, and the file's own in one
    /// that `read_terragrunt_config` reads.
    #[effect(Reads)]
    fn get_terragrunt_dir(&caller) -> String {
        caller.unit.dir.to_string()
    }

    /// The unit's directory, even in a file that `read_terragrunt_config` reads.
    #[effect(Reads)]
    fn get_original_terragrunt_dir(&caller) -> String {
        caller.unit.record(Read::Request);
        let unit = if caller.unit.is_stack() { caller.unit } else { caller.unit.root() };
        unit.dir.to_string()
    }

    /// The directory of the included file, or the current one when there is none. A unit with several includes names
    /// one by its label.
    #[effect(Reads)]
    fn get_parent_terragrunt_dir(&caller, include: Option<&str>) -> Result<String> {
        Ok(caller.included_dir(include)?.to_string())
    }

    /// The path from the included file's directory to the unit's, or `.` without an include.
    #[effect(Reads)]
    fn path_relative_to_include(&caller, include: Option<&str>) -> Result<String> {
        Ok(caller.unit.dir.relative_to(&caller.included_dir(include)?))
    }

    /// The path from the unit's directory to the included file's, or `.` without an include.
    #[effect(Reads)]
    fn path_relative_from_include(&caller, include: Option<&str>) -> Result<String> {
        Ok(caller.included_dir(include)?.relative_to(&caller.unit.dir))
    }

    /// The nearest file or directory called `name` above the current directory, or else `fallback`. Without a name
    /// it looks for `terragrunt.hcl`.
    #[effect(Reads)]
    fn find_in_parent_folders(&caller, name: Option<&str>, fallback: Option<&str>) -> Result<String> {
        let (unit, name) = (caller.unit, name.filter(|name| !name.is_empty()));
        if name.is_none_or(|name| name == UNIT_FILE) {
            unit.admit(OldSpelling::RootTerragruntHcl, caller.span).map_err(diag::Diagnostics::from)?;
        }
        let mut candidates = unit.dir.ancestors().skip(1).take(MAX_PARENTS).map(|dir| match name {
            // The name is always taken from the directory, even when it starts with a slash.
            Some(name) => dir.join(name.trim_start_matches('/')),
            None => unit.repository.config_file(&dir),
        });
        let found = candidates.find(|path| unit.probe(path).is_some()).map(|path| path.to_string());
        let missing = || Error::new(format!("no directory above {} has a `{}`", unit.dir, name.unwrap_or(UNIT_FILE)));
        found.or(fallback.map(str::to_owned)).ok_or_else(missing)
    }

    /// The top of the git checkout that holds the current directory.
    #[effect(Reads)]
    fn get_repo_root(&caller) -> Result<String> {
        Ok(caller.git_root()?.to_string())
    }

    /// The path from the top of the git checkout to the current directory.
    #[effect(Reads)]
    fn get_path_from_repo_root(&caller) -> Result<String> {
        Ok(caller.unit.dir.relative_to(&caller.git_root()?))
    }

    /// The path from the current directory to the top of the git checkout.
    #[effect(Reads)]
    fn get_path_to_repo_root(&caller) -> Result<String> {
        Ok(caller.git_root()?.relative_to(&caller.unit.dir))
    }

    /// The directory in which the engine runs. It is `""` while `terraform.source` is worked out, and it does not
    /// follow the `download_dir` attribute.
    #[effect(Reads)]
    fn get_working_dir(&caller) -> Result<String> {
        let (unit, settings) = (caller.unit, caller.unit.repository.settings());
        unit.record(Read::Request);
        if unit.seeks_working_dir() {
            return Ok(String::new());
        }
        let address = match unit.request.source {
            Some(flag) => flag.to_owned(),
            None => {
                let (written, _) = unit.nest(&unit.path, Reason::WorkingDir, caller.span, |again| again.source())?;
                let written = written?.map(|source| source.address).unwrap_or_default();
                source::map_source(&written, &settings.source_map).map_err(Error::new)?
            }
        };
        let download_dir = settings.download_dir.clone().unwrap_or_else(|| unit.dir.join(CACHE_DIR));
        Ok(Source::parse(&address, &unit.dir).map_err(Error::new)?.working_dir(&unit.dir, &download_dir).dir.to_string())
    }
}

impl Caller<'_> {
    fn included_dir(&self, wanted: Option<&str>) -> Result<AbsPath> {
        if self.scope.frame.include.is_some() {
            return Ok(self.scope.file().dir.clone());
        }
        let frame = match self.scope.own_includes()? {
            [] => return Ok(self.unit.dir.clone()),
            [only] => only,
            several => several.iter().rfind(|frame| Some(label(frame)) == wanted).ok_or_else(|| {
                let labels: Vec<_> = several.iter().map(|frame| format!("{:?}", label(frame))).collect();
                Error::new(format!("this file has several includes, so it must be given one of {}", labels.join(", ")))
            })?,
        };
        Ok(frame.file.dir.clone())
    }

    /// As git gives it, with symbolic links resolved.
    fn git_root(&self) -> Result<AbsPath> {
        let (unit, known) = (self.unit, &self.unit.repository.git_roots);
        if let Some(root) = known.get(&unit.dir) {
            return Ok(root);
        }
        let root = match self.plain_git_root() {
            Some(root) => root,
            None => {
                let command = ["git", "rev-parse", "--show-toplevel"];
                let printed = unit.request.programs.run(&command, &unit.dir, unit.request.environment);
                AbsPath::new(printed.map_err(Error::new)?.trim_end()).map_err(Error::new)?
            }
        };
        known.insert(unit.dir.clone(), root.clone());
        Ok(root)
    }

    /// Spares starting git for an ordinary checkout or linked work tree.
    fn plain_git_root(&self) -> Option<AbsPath> {
        if ["GIT_DIR", "GIT_WORK_TREE", "GIT_CEILING_DIRECTORIES"].iter().any(|name| self.unit.variable(name).is_some())
        {
            return None;
        }
        let disk = &self.unit.repository.disk;
        let real = AbsPath::new(fs::canonicalize(&self.unit.dir).ok()?).ok()?;
        let root = real.ancestors().find(|dir| disk.kind(&dir.join(".git")).is_some())?;
        let is_link = disk.kind(&root.join(".git")) == Some(eval::FileKind::File);
        (is_link || disk.kind(&root.join(".git/HEAD")).is_some()).then_some(root)
    }
}
