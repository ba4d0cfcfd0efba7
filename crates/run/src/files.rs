//! File operations whose errors name the file.

use std::fs;
use std::io::{self, Write};

use disk::Readers;
use paths::AbsPath;
use sha2::{Digest, Sha256};

use crate::Error;

pub(crate) trait At<T> {
    /// Completes "cannot `action` `path`".
    fn at(self, action: &'static str, path: &AbsPath) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, action: &'static str, path: &AbsPath) -> Result<T, Error> {
        self.map_err(|cause| Error::File { action, path: path.clone(), cause })
    }
}

/// Turns "no such file" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn read(path: &AbsPath) -> Result<Option<Vec<u8>>, Error> {
    if_present(fs::read(path)).at("read", path)
}

pub(crate) fn remove(path: &AbsPath) -> Result<(), Error> {
    if_present(fs::remove_file(path)).at("remove", path).map(drop)
}

/// Leaves a file that is already right alone. Otherwise it is replaced in one step, and no link is written through.
pub(crate) fn write(path: &AbsPath, contents: &[u8]) -> Result<(), Error> {
    if read(path)?.as_deref() == Some(contents) {
        return Ok(());
    }
    disk::replace(path.as_path(), contents, Readers::Usual).at("write", path)
}

/// Writes a private file where the user has asked for one. A link, a pipe or a device, such as `/dev/stdout`, is
/// written to and never replaced.
pub fn write_output(path: &AbsPath, contents: &[u8]) -> Result<(), Error> {
    if !fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return write_private(path, contents);
    }
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(path).at("write", path)?;
    make_private(path)?;
    file.write_all(contents).at("write", path)
}

/// Writes, in one step, a file that only its owner can read.
pub(crate) fn write_private(path: &AbsPath, contents: &[u8]) -> Result<(), Error> {
    disk::replace(path.as_path(), contents, Readers::Owner).at("write", path)
}

/// Takes a regular file, if there is one, from everyone but its owner.
#[cfg_attr(not(unix), expect(unused_variables, reason = "on Windows a file has the permissions of its directory"))]
pub(crate) fn make_private(path: &AbsPath) -> Result<(), Error> {
    #[cfg(unix)]
    if path.as_path().is_file() {
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600)).at("protect", path)?;
    }
    Ok(())
}

/// Creates a directory, and those above it, for their owner alone.
pub(crate) fn create_private_dir(path: &AbsPath) -> Result<(), Error> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at("create", path)
}

/// The entries of a directory, sorted by name. A missing directory has none.
pub(crate) fn list(dir: &AbsPath) -> Result<Vec<(String, fs::FileType)>, Error> {
    let entry = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        let name =
            entry.file_name().into_string().map_err(|name| io::Error::other(format!("{name:?} is not UTF-8")))?;
        Ok((name, entry.file_type()?))
    };
    let entries = if_present(fs::read_dir(dir)).at("list", dir)?.into_iter().flatten();
    let mut entries = entries.map(entry).collect::<io::Result<Vec<_>>>().at("list", dir)?;
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

/// A hash of a sequence of texts, to tell later whether any has changed.
#[derive(Clone, Default)]
pub(crate) struct Fingerprint(Sha256);

impl Fingerprint {
    pub(crate) fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((part.as_ref().len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    /// A missing file counts as an empty one.
    pub(crate) fn add_file(&mut self, path: &AbsPath) -> Result<&mut Self, Error> {
        Ok(self.add(read(path)?.unwrap_or_default()))
    }

    pub(crate) fn text(&self) -> String {
        self.0.clone().finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
