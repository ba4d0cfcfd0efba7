//! Copying only what differs, and removing what is stale. Neither ever touches a state.

use std::collections::BTreeSet;
use std::fs::{self, File, FileType, Metadata};
use std::io::{self, BufRead, BufReader};

use paths::AbsPath;

use super::listing::Listing;
use super::seed::{Seed, has_state_name, is_state};
use super::{RECORD, UNIT_MANIFEST, package};
use crate::Error;
use crate::files::{self, At};
use crate::init::FINGERPRINT_FILE;

impl Listing {
    /// Where the files go when they are copied into `dir`. States are left out: what a manifest lists may be deleted.
    pub(crate) fn destinations(&self, dir: &AbsPath) -> BTreeSet<AbsPath> {
        let files = self.entries.iter().filter(|(path, metadata)| !metadata.is_dir() && !has_state_name(path));
        files.map(|(path, _)| dir.join(path)).collect()
    }

    /// Copies the entries that differ into `dir`, but for states, which are added to `seeds`.
    pub(crate) fn copy_into(&self, dir: &AbsPath, seeds: &mut Vec<Seed>) -> Result<(), Error> {
        let (dirs, files): (Vec<_>, Vec<_>) = self.entries.iter().partition(|(_, metadata)| metadata.is_dir());
        dirs.iter().try_for_each(|(path, _)| make_dir(&dir.join(path)))?;
        let copy_file = |(path, metadata): &&(String, _)| update(self.root.join(path), metadata, dir.join(path));
        seeds.extend(threads::map_files(&files, copy_file)?.into_iter().flatten());
        Ok(())
    }
}

fn make_dir(path: &AbsPath) -> Result<(), Error> {
    if !path.as_path().is_dir() {
        files::remove(path)?;
        fs::create_dir_all(path).at("create", path)?;
    }
    Ok(())
}

/// Makes `to` a copy of `from`, unless either is a state.
fn update(from: AbsPath, metadata: &Metadata, to: AbsPath) -> Result<Option<Seed>, Error> {
    if has_state_name(from.name()) {
        return Ok(Some(Seed { from, to }));
    }
    if let Some(present) = files::if_present(fs::symlink_metadata(&to)).at("read", &to)? {
        if is_same(&from, metadata, &to, &present).at("read", &from)? {
            return Ok(None);
        } else if is_state(&to) {
            return Ok(Some(Seed { from, to }));
        }
        if present.is_dir() { fs::remove_dir(&to) } else { fs::remove_file(&to) }.at("replace", &to)?;
    }
    copy(&from, metadata, &to).at("copy", &from)?;
    Ok(None)
}

fn is_same(from: &AbsPath, wanted: &Metadata, to: &AbsPath, present: &Metadata) -> io::Result<bool> {
    if wanted.is_symlink() {
        return Ok(present.is_symlink() && fs::read_link(from)? == fs::read_link(to)?);
    }
    if !present.is_file() || wanted.len() != present.len() || wanted.permissions() != present.permissions() {
        return Ok(false);
    }
    let (mut left, mut right) = (BufReader::new(File::open(from)?), BufReader::new(File::open(to)?));
    let mut unread = wanted.len();
    while unread > 0 {
        let (a, b) = (left.fill_buf()?, right.fill_buf()?);
        let count = a.len().min(b.len());
        if count == 0 || a[..count] != b[..count] {
            return Ok(false);
        }
        left.consume(count);
        right.consume(count);
        unread = unread.saturating_sub(count as u64);
    }
    Ok(true)
}

fn copy(from: &AbsPath, metadata: &Metadata, to: &AbsPath) -> io::Result<()> {
    let attempt = || match metadata.is_symlink() {
        #[cfg(unix)]
        true => std::os::unix::fs::symlink(fs::read_link(from)?, to),
        _ => fs::copy(from, to).map(drop),
    };
    // A hidden directory is made only when something in it is included.
    files::if_present(attempt())?.map_or_else(|| fs::create_dir_all(to.dir()).and_then(|()| attempt()), Ok)
}

/// Removes a file below `top`, and the directories that this leaves empty.
pub(crate) fn remove_stale(path: &AbsPath, top: &AbsPath) -> Result<(), Error> {
    let parents = || path.ancestors().skip(1).take_while(|parent| parent != top && parent.is_within(top));
    let is_real_dir = fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir());
    if is_real_dir || is_state(path) || parents().any(|parent| parent.as_path().is_symlink()) {
        return Ok(());
    }
    files::remove(path)?;
    let _ = parents().try_for_each(fs::remove_dir);
    Ok(())
}

/// Empties `dir` of everything but states, the choice of workspace that says which of them is in use, and the manifests
/// that tell where working directories are.
pub(crate) fn clear(dir: &AbsPath) -> Result<(), Error> {
    let mut entries = files::list(dir)?;
    // In case this is broken off, what vouches for other files goes before them, and what lists them after.
    let turn = |(name, _): &(String, FileType)| match name.as_str() {
        package::VERSION_FILE | FINGERPRINT_FILE | "modules.json" => 0,
        package::MANIFEST | RECORD => 2,
        _ => 1,
    };
    entries.sort_by_key(turn);
    // `TF_DATA_DIR` can give it any name.
    let is_data_dir = dir.name() == ".terraform" || entries.iter().any(|(name, _)| name == FINGERPRINT_FILE);
    let remove = |(name, kind): &(String, FileType)| {
        let path = dir.join(name);
        // In the engine's data directory, `terraform.tfstate` only describes the backend.
        let is_kept = || if is_data_dir { name == "environment" } else { name == UNIT_MANIFEST || is_state(&path) };
        if kind.is_dir() {
            clear(&path)?;
            let _ = fs::remove_dir(&path);
        } else if kind.is_symlink() || !is_kept() {
            files::remove(&path)?;
        }
        Ok(())
    };
    entries.chunk_by(|a, b| turn(a) == turn(b)).try_for_each(|together| threads::map_files(together, remove).map(drop))
}
