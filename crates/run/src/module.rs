//! The module in a working directory as it is now. Hooks may change it at any time, so its files are read whenever it
//! is asked for. Those with the same name and text are parsed once, for all units.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;

use diag::FileId;
use module::{Engine, File, is_module_file};
use parking_lot::Mutex;
use paths::AbsPath;
use state::Backend;
use syntax::{Attribute, Block};
use value::Value;

use crate::job::Job;
use crate::{Error, Runner, files};

/// It and its files may bear the path of another unit's.
pub(crate) struct Module(Arc<module::Module>);

#[derive(Default)]
pub(crate) struct Parsed {
    /// By name and text.
    files: Known<(String, Vec<u8>), Arc<File>>,
    modules: Known<(Engine, Vec<FileId>), Arc<module::Module>>,
}

type Known<K, V> = Mutex<HashMap<K, V>>;

impl Module {
    pub(crate) fn read(dir: &AbsPath, job: &Job<'_>) -> Result<Self, Error> {
        let names: Vec<_> =
            files::list(dir)?.into_iter().filter(|(_, kind)| !kind.is_dir()).map(|(name, _)| name).collect();
        // The engine is started to tell which it is, and that matters only here.
        let engine = if names.iter().any(|name| name.contains(".tofu")) { job.engine_kind() } else { Engine::OpenTofu };
        let read = names.iter().filter(|name| engine.reads(name, |other| names.iter().any(|name| name == other)));
        let Runner { loader, parsed, .. } = job.runner;
        let parse = |name: &String| {
            let key = (name.clone(), files::read(&dir.join(name))?.unwrap_or_default());
            Ok(remembered(&parsed.files, key, |(_, text)| {
                loader.file_from_text(dir.join(name), String::from_utf8_lossy(text))
            }))
        };
        let files = read.map(parse).collect::<Result<Vec<_>, Error>>()?;
        let key = (engine, files.iter().map(|file| file.source.id).collect());
        Ok(Self(remembered(&parsed.modules, key, |_| Arc::new(module::Module::of_files(dir.clone(), engine, files)))))
    }

    /// The engine will report it. Until then, nothing can be concluded from what the module lacks.
    fn is_broken(&self) -> bool {
        self.syntax_errors.has_errors()
    }

    pub(crate) fn may_declare_backend(&self, kind: &str) -> bool {
        self.is_broken() || self.settings.backend.as_ref().is_some_and(|block| label(block) == kind)
    }

    pub(crate) fn encrypts_state(&self) -> bool {
        self.settings.encryption.is_some()
    }

    /// The backend, where that is certain without the engine: one block or none, with constants in it.
    pub(crate) fn backend(&self) -> Option<Backend> {
        let blocks = self.files.iter().flat_map(|file| &file.blocks).filter(|block| block.kind.text == "terraform");
        let places_state = |block: &&Block| matches!(&*block.kind.text, "backend" | "cloud" | "state_store");
        let declared = blocks.flat_map(|block| &block.body.blocks).filter(places_state);
        match declared.collect::<Vec<_>>()[..] {
            _ if self.is_broken() => None,
            [] => Some(Backend::default()),
            [block] if block.body.blocks.is_empty() => constant_backend(block),
            _ => None,
        }
    }
}

impl Deref for Module {
    type Target = module::Module;

    fn deref(&self) -> &module::Module {
        &self.0
    }
}

/// The lock is not held during `make`, so two threads may both make a value. The first is kept.
fn remembered<K: Eq + Hash, V: Clone>(known: &Known<K, V>, key: K, make: impl FnOnce(&K) -> V) -> V {
    if let Some(value) = known.lock().get(&key) {
        return value.clone();
    }
    let value = make(&key);
    known.lock().entry(key).or_insert(value).clone()
}

/// `None` unless the block is a `backend` whose attributes are constant.
pub(crate) fn constant_backend(block: &Block) -> Option<Backend> {
    let setting = |it: &Attribute| Some((it.name.text.clone(), eval::evaluate(&it.value, &eval::Constant).ok()?));
    let settings = Value::object(block.body.attributes.iter().map(setting).collect::<Option<Vec<_>>>()?);
    (block.kind.text == "backend").then(|| Backend { kind: label(block).to_owned(), settings })
}

/// The first label.
pub(crate) fn label(block: &Block) -> &str {
    block.labels.first().map_or("", |label| &label.text)
}

/// Whether `dir`, or any directory below it, holds code for the engine.
pub(crate) fn holds_code(dir: &AbsPath) -> Result<bool, Error> {
    let mut pending = vec![dir.clone()];
    while let Some(dir) = pending.pop() {
        for (name, kind) in files::list(&dir)? {
            if kind.is_dir() {
                pending.extend((name != ".terraform").then(|| dir.join(&name)));
            } else if is_module_file(&name) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
