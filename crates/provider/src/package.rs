//! An unpacked provider, and its hash, which is worked out once for as long as its files stay as they are.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};

use base64::prelude::{BASE64_STANDARD, Engine};
use paths::AbsPath;
use sha2::{Digest, Sha256};

use crate::Providers;
use crate::notes::{self, Notes};

pub(crate) struct Package {
    pub dir: AbsPath,
    /// By their paths from `dir`, in order.
    files: Vec<(String, Metadata)>,
}

/// Where the engine looks for a provider.
pub(crate) fn place(data_dir: &AbsPath, address: &str, version: &str) -> AbsPath {
    data_dir.join(&format!("providers/{address}/{version}/{}", source::platform()))
}

impl Package {
    pub(crate) fn at(dir: AbsPath) -> io::Result<Self> {
        let (mut files, mut unread) = (Vec::new(), vec![String::new()]);
        while let Some(prefix) = unread.pop() {
            for entry in fs::read_dir(dir.as_path().join(&prefix))? {
                let entry = entry?;
                let name = format!("{prefix}{}", entry.file_name().to_str().ok_or(io::ErrorKind::InvalidFilename)?);
                match fs::metadata(entry.path())? {
                    metadata if metadata.is_file() => files.push((name, metadata)),
                    _ if entry.file_type()?.is_dir() => unread.push(name + "/"),
                    _ => return Err(io::Error::other(format!("{name} is not a regular file"))),
                }
            }
        }
        files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(Self { dir, files })
    }

    /// The program that the engine would start.
    pub(crate) fn program(&self, address: &str) -> Option<AbsPath> {
        let stem = format!("terraform-provider-{}", address.rsplit('/').next()?);
        let is_program = |name: &str| {
            let rest = name.strip_prefix(&stem).filter(|rest| !rest.contains('/'));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
        };
        self.files.iter().find(|(name, _)| is_program(name)).map(|(name, _)| self.dir.join(name))
    }

    /// The `h1:` hash of lock files.
    pub(crate) fn hash(&self, providers: &Providers, notes: &Notes) -> io::Result<String> {
        let name = self.note();
        providers.hashing.take(&name, |()| match notes.text(&name).filter(|hash| hash.ends_with('=')) {
            Some(hash) => Ok(hash),
            None => self.compute_hash().inspect(|hash| notes.write(&name, hash)),
        })
    }

    /// Notes a hash that is known in another way.
    pub(crate) fn remember_hash(&self, notes: &Notes, hash: &str) {
        notes.write(&self.note(), hash);
    }

    pub(crate) fn copy_to(&self, dir: &AbsPath) -> io::Result<()> {
        self.files.iter().try_for_each(|(name, _)| {
            fs::create_dir_all(dir.join(name).dir())?;
            fs::copy(self.dir.join(name), dir.join(name)).map(drop)
        })
    }

    fn note(&self) -> String {
        notes::name("hash", self.files.iter().map(|(name, metadata)| format!("{name} {:?}", stamp(metadata))))
    }

    /// The SHA-256 of what `sha256sum` prints for the files.
    fn compute_hash(&self) -> io::Result<String> {
        let mut listing = Sha256::new();
        for (name, _) in &self.files {
            let (mut file, mut hasher) =
                (BufReader::with_capacity(256 << 10, File::open(self.dir.join(name))?), Sha256::new());
            while let chunk @ [_, ..] = file.fill_buf()? {
                hasher.update(chunk);
                let length = chunk.len();
                file.consume(length);
            }
            listing.update(format!("{}  {name}\n", hex::encode(hasher.finalize())));
        }
        Ok(format!("h1:{}", BASE64_STANDARD.encode(listing.finalize())))
    }
}

/// Changes with any write to the file, since no program can set the time of its last change.
#[cfg(unix)]
fn stamp(file: &Metadata) -> impl std::fmt::Debug {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino(), file.len(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())
}

#[cfg(not(unix))]
fn stamp(file: &Metadata) -> impl std::fmt::Debug {
    (file.len(), file.created().ok(), file.modified().ok())
}
