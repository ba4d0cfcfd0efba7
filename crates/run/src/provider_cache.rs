//! The engine's cache of providers. Two `init`s that fill it at once can crash, so they take turns.

use std::fs::{self, File};

use diag::Sources;
use paths::AbsPath;
use source::Version;
use syntax::{Block, ExprKind};
use unit::Environment;

use crate::job::Job;
use crate::workdir::LOCK_FILE;
use crate::{Error, files, module};

const VARIABLE: &str = "TF_PLUGIN_CACHE_DIR";

impl Job<'_> {
    /// Where the provider store cannot be used, gives `init` the cache that Terragrunt does, unless the user has chosen
    /// one. Without a lock file in `dir` it gets none: it would replace the cached providers, under other units.
    pub(crate) fn share_providers(&self, dir: &AbsPath, environment: &mut Environment) {
        if !self.runner.settings.no_auto_provider_cache
            && dir.join(LOCK_FILE).as_path().exists()
            && self.variable(environment, VARIABLE).is_none_or(str::is_empty)
            && let Some(dir) = source::user_cache_dir(self.runner.environment())
            && self.is_opentofu_since(&Version::new(1, 10, 0))
            && let dir = dir.join("terragrunt/providers")
            && fs::create_dir_all(&dir).and_then(|()| tempfile::tempfile_in(&dir)).is_ok()
        {
            environment.insert(VARIABLE.to_owned(), dir.to_string());
        }
    }

    /// To be held while `init` runs in `dir`. It is shared when the cache has all that the lock file names.
    pub(crate) fn hold_provider_cache(&self, dir: &AbsPath, environment: &Environment) -> Result<Option<File>, Error> {
        let Some(cache) = self.variable(environment, VARIABLE).filter(|cache| !cache.is_empty()) else {
            return Ok(None);
        };
        let (cache, path) = (dir.join(cache), dir.join(cache).join(".terrane.lock"));
        // A cache that cannot be written is not being filled.
        let Ok(file) = File::options().create(true).append(true).read(true).open(&path) else { return Ok(None) };
        let is_cached = |block: &Block| match block.body.attribute("version").map(|version| &version.value.kind) {
            Some(ExprKind::String(version)) => cache.join(module::label(block)).join(version).as_path().is_dir(),
            _ => false,
        };
        let text = files::read(&dir.join(LOCK_FILE))?.unwrap_or_default();
        let locked = syntax::parse(&Sources::default().add(LOCK_FILE, String::from_utf8_lossy(&text))).0.blocks;
        let only_reads = !locked.is_empty() && locked.iter().all(is_cached);
        self.wait_for_lock(&path, "the provider cache", || {
            if only_reads { file.try_lock_shared() } else { file.try_lock() }
        })?;
        Ok(Some(file))
    }
}
