//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// The name of a directory's one draft. A killed process leaves it, and the next to write there removes it.
pub const DRAFT: &str = ".terrane-draft";

/// Replaces whatever is at `path`, a link included, in one step.
pub fn replace(path: &Path, contents: &[u8], readers: Readers) -> io::Result<()> {
    let draft = Draft::of(path, readers)?;
    draft.file().write_all(contents)?;
    draft.replace()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    /// As the umask has it.
    Usual,
    Owner,
}

/// Dropping it leaves the target as it was. Other drafts in the same directory wait for this one.
pub struct Draft<'a> {
    file: NamedTempFile,
    target: &'a Path,
}

impl<'a> Draft<'a> {
    pub fn of(target: &'a Path, readers: Readers) -> io::Result<Self> {
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if readers == Readers::Owner { 0o600 } else { 0o666 });
        #[cfg(not(unix))]
        let _ = readers;
        let claim = |path: &Path| loop {
            match options.open(path) {
                Ok(file) if is_held(&file, path) => return Ok(file),
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::AlreadyExists => remove_when_abandoned(path)?,
                Err(error) => return Err(error),
            }
        };
        let dir = target.parent().unwrap_or(target);
        Ok(Self { file: tempfile::Builder::new().prefix(DRAFT).rand_bytes(0).make_in(dir, claim)?, target })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn replace(self) -> io::Result<()> {
        Ok(self.file.persist(self.target).map(drop)?)
    }

    /// Fails if the target exists.
    pub fn create(self) -> io::Result<()> {
        Ok(self.file.persist_noclobber(self.target).map(drop)?)
    }
}

fn remove_when_abandoned(path: &Path) -> io::Result<()> {
    let removal = || {
        // One that cannot be opened is another user's, and cannot be waited for.
        let file = fs::symlink_metadata(path)?.is_file().then(|| File::open(path));
        match file {
            Some(Err(error)) if error.kind() != ErrorKind::PermissionDenied => Err(error),
            Some(Ok(ref file)) if !is_held(file, path) => Ok(()),
            _ => fs::remove_file(path),
        }
    };
    removal().or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Waits for the lock, where there are locks, and tells whether `file` is then still the one at `path`.
pub(crate) fn is_held(file: &File, path: &Path) -> bool {
    let _ = file.lock();
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let identity = |metadata: io::Result<fs::Metadata>| metadata.ok().map(|it| it.ino());
        identity(file.metadata()) == identity(fs::symlink_metadata(path))
    }
    #[cfg(not(unix))]
    path.exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_take_turns_and_remove_an_abandoned_draft() {
        let dir = tempfile::tempdir().unwrap();
        let target = &dir.path().join("file");
        fs::write(dir.path().join(DRAFT), "left by a killed process").unwrap();
        std::thread::scope(|scope| {
            for byte in 0..4 {
                scope.spawn(move || {
                    for _ in 0..50 {
                        replace(target, &[byte; 10_000], Readers::Usual).unwrap();
                        let found = fs::read(target).unwrap();
                        assert!(found == [found[0]; 10_000]);
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(&dir).unwrap().count(), 1);
    }
}
