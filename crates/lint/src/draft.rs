//! A root module with the fixes made so far, none of which is on the disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics};
use module::{Evaluator, Loader, Module, Root};
use paths::AbsPath;

use crate::calls::{Instance, Origins};
use crate::{FixedFile, inputs};

pub(crate) struct Draft<'a> {
    /// The changed files are among its extra ones.
    pub(crate) root: Root,
    /// Whether an issue with a value is reported where the value is written.
    is_unit: bool,
    /// How many changes there have been.
    pub(crate) revision: usize,
    loader: &'a Loader,
    module: Arc<Module>,
    fixed: BTreeMap<AbsPath, FixedFile>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(loader: &'a Loader, root: Root, module: Arc<Module>, is_unit: bool) -> Self {
        Self { root, is_unit, revision: 0, loader, module, fixed: BTreeMap::new() }
    }

    pub(crate) fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::root(self.loader, &self.root, &self.module).lenient()
    }

    pub(crate) fn instance<'e>(&self, evaluator: &'e Evaluator<'e>) -> Instance<'e> {
        let written = inputs::written(&self.root.values).filter(|_| self.is_unit);
        Instance { evaluator, path: Vec::new(), origins: Origins::of_root(written) }
    }

    /// Gives files of the module new texts. Fails when one of them does not parse.
    pub(crate) fn change(&mut self, changes: Vec<(AbsPath, String)>) -> Result<(), Diagnostics> {
        let revision = self.revision;
        for (path, text) in changes {
            let Some(old) = self.module.files.iter().find(|it| it.path == path && *it.source.text != text) else {
                continue;
            };
            let new = self.loader.file_from_text(path.clone(), text);
            if let Some(mistake) = new.syntax_errors.first() {
                let error =
                    Diagnostic::error(format!("A fix would break {path}, so its module is left as it is"), None);
                return Err(error.help(format!("{}.", mistake.summary)).into());
            }
            let (before, after) = (old.source.text.clone(), new.source.text.clone());
            self.root.extra_files.retain(|file| file.path != path);
            self.root.extra_files.push(new);
            let before = self.fixed.remove(&path).map_or(before, |earlier| earlier.before);
            self.fixed.insert(path.clone(), FixedFile { path, before, after });
            self.revision += 1;
        }
        if self.revision != revision {
            self.module = self.loader.module_with(&self.root.dir, self.root.engine, &self.root.extra_files)?;
        }
        Ok(())
    }

    pub(crate) fn into_files(self) -> Vec<FixedFile> {
        self.fixed.into_values().collect()
    }
}
