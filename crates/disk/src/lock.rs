use std::fs::File;

use paths::AbsPath;

/// Keeps others who ask for it from writing to one directory until it is dropped. No thread holds two.
pub struct DirLock {
    _held: Option<File>,
}

impl DirLock {
    /// Locks the directory itself, so that no file is left behind. Where that cannot be done, as on some network file
    /// systems, the work goes on without: two that race write the same bytes.
    pub fn acquire(dir: &AbsPath) -> Self {
        #[cfg(unix)]
        let file = File::open(dir);
        #[cfg(not(unix))]
        let file = {
            use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
            let name = BuildHasherDefault::<DefaultHasher>::default().hash_one(dir);
            File::create(std::env::temp_dir().join(format!("terrane-{name:x}.lock")))
        };
        Self { _held: file.ok().filter(|file| file.lock().is_ok()) }
    }
}
