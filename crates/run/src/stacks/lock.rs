use std::fs::File;

use paths::AbsPath;

/// Keeps other generations from writing to one directory until it is dropped. No thread holds two.
pub(super) struct DirLock {
    _held: Option<File>,
}

impl DirLock {
    /// Locks the directory itself, so that no file is left behind. Where that cannot be done, as on some network file
    /// systems, generation goes on without: two that race write the same bytes.
    pub(super) fn acquire(dir: &AbsPath) -> Self {
        #[cfg(unix)]
        let file = File::open(dir);
        #[cfg(not(unix))]
        let file = {
            let name = crate::files::Fingerprint::default().add(dir.as_str()).text();
            File::create(std::env::temp_dir().join(format!("terrane-{name}.lock")))
        };
        Self { _held: file.ok().filter(|file| file.lock().is_ok()) }
    }
}
