//! A temporary directory that even a killed process does not leave for long.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Once;

use paths::AbsPath;
use tempfile::TempDir;

use crate::draft::is_held;

const PREFIX: &str = ".terrane-";
/// Locked for as long as the directory is in use. No directory without it is ever emptied.
const MARKER: &str = ".terrane-in-use";
/// A socket's whole path must fit in 103 bytes.
const LONGEST_PARENT_OF_SOCKETS: usize = 64;

/// For its owner alone, and removed when it is dropped. No state's only copy belongs in it.
pub struct Scratch {
    path: AbsPath,
    _marker: File,
    _dir: TempDir,
}

impl Scratch {
    /// In the system's temporary directory.
    pub fn new() -> io::Result<Self> {
        // That directory may be large, and a run may ask for each of its units.
        static SWEPT: Once = Once::new();
        let parent = std::env::temp_dir();
        SWEPT.call_once(|| remove_abandoned(&parent));
        Self::create(&parent).map_err(|error| {
            let cause = error.kind();
            io::Error::new(cause, format!("the temporary directory {} cannot be used: {cause}", parent.display()))
        })
    }

    /// In `/tmp` when the system's temporary directory is of no use for sockets.
    pub fn for_sockets() -> io::Result<Self> {
        let is_short = || std::path::absolute(std::env::temp_dir()).is_ok_and(|it| is_short(&it));
        match (!cfg!(unix) || is_short()).then(Self::new) {
            Some(made) if made.is_ok() || !cfg!(unix) => made,
            _ => Self::within(Path::new("/tmp")),
        }
    }

    pub fn within(parent: &Path) -> io::Result<Self> {
        remove_abandoned(parent);
        Self::create(parent)
    }

    pub fn path(&self) -> &AbsPath {
        &self.path
    }

    fn create(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // Until the lock is held, another process may take the directory for an abandoned one.
        loop {
            let dir = builder.prefix(PREFIX).tempdir_in(parent)?;
            let marker = dir.path().join(MARKER);
            match File::create_new(&marker) {
                Ok(file) if is_held(&file, &marker) => {
                    return Ok(Self { path: AbsPath::new(dir.path())?, _marker: file, _dir: dir });
                }
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

fn is_short(parent: &Path) -> bool {
    parent.as_os_str().len() <= LONGEST_PARENT_OF_SOCKETS
}

fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if !entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            || !entry.file_type().is_ok_and(|kind| kind.is_dir())
        {
            continue;
        }
        let (dir, marker) = (entry.path(), entry.path().join(MARKER));
        if !fs::symlink_metadata(&marker).is_ok_and(|metadata| metadata.is_file()) {
            let _ = fs::remove_dir(dir);
        } else if let Ok(file) = File::options().write(true).open(marker)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(dir);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_abandoned_is_removed() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = Scratch::within(parent.path()).unwrap();
        let [abandoned, foreign] = [(".terrane-killed", MARKER), (".terrane-notes", "mine")].map(|(dir, file)| {
            let dir = parent.path().join(dir);
            fs::create_dir(&dir).and_then(|()| fs::write(dir.join(file), "")).unwrap();
            dir
        });
        drop(Scratch::within(parent.path()).unwrap());
        assert_eq!([in_use.path().as_path(), &abandoned, &foreign].map(Path::exists), [true, false, true]);
        assert_eq!(fs::read_dir(&parent).unwrap().count(), 2);
    }
}
