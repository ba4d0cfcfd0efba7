//! The directories that are copied into a working directory: the module's, and the unit's own over it.

use std::sync::Arc;

use eval::FileKind;
use paths::AbsPath;
use unit::IfExists;

pub struct Layers {
    /// With the names of their files, the one that wins first.
    pub(crate) dirs: Vec<(AbsPath, Arc<[String]>)>,
}

impl Layers {
    pub fn read(unit_dir: &AbsPath, module_dir: &AbsPath) -> Self {
        Self::new(unit_dir, module_dir, copied_files)
    }

    pub(crate) fn new(unit_dir: &AbsPath, module_dir: &AbsPath, list: impl Fn(&AbsPath) -> Arc<[String]>) -> Self {
        let dirs = [unit_dir].into_iter().chain((module_dir != unit_dir).then_some(module_dir));
        Self { dirs: dirs.map(|dir| (dir.clone(), list(dir))).collect() }
    }

    /// Those of the unit's files that `is_code` takes. There are none when the unit's directory is the module's.
    pub fn own_code(&self, is_code: impl Fn(&str) -> bool) -> Vec<AbsPath> {
        let [(dir, names), _] = &self.dirs[..] else { return Vec::new() };
        names.iter().filter(|name| is_code(name)).map(|name| dir.join(name)).collect()
    }

    /// Whether a file that is copied stays, in place of one that would be generated with its name.
    pub fn keep(&self, name: &str, if_exists: IfExists) -> bool {
        if_exists == IfExists::Skip && self.dirs.iter().any(|(_, names)| names.iter().any(|it| it == name))
    }
}

/// The names of the files in `dir` that are copied.
pub(crate) fn copied_files(dir: &AbsPath) -> Arc<[String]> {
    let entries = FileKind::within(dir).unwrap_or_default().into_iter();
    let files = entries.filter(|(name, kind)| *kind == FileKind::File && !name.starts_with('.'));
    files.map(|(name, _)| name).collect()
}
