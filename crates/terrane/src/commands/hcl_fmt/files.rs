//! Finding the files to format, and rewriting one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use diag::Diagnostics;
use rayon::prelude::*;

use crate::failure::failure;

/// Unlike discovery, formatting enters every other hidden directory.
const GENERATED: [&str; 3] = [".terragrunt-cache", ".terragrunt-stack", ".boilerplate"];

/// The `.hcl` files under `dir`, in order. Links to files count; links to directories are not followed.
pub(super) fn find(dir: &Path, excluded: &[String]) -> Result<Vec<PathBuf>, Diagnostics> {
    let mut skipped = GENERATED.into_iter().chain(excluded.iter().map(String::as_str));
    if dir.file_name().is_some_and(|name| skipped.any(|skipped| name == skipped)) {
        return Ok(Vec::new());
    }
    let (mut files, dirs) = list(dir).map_err(|error| failure(format!("Cannot read {}: {error}", dir.display())))?;
    for below in dirs.par_iter().map(|dir| find(dir, excluded)).collect::<Vec<_>>() {
        files.append(&mut below?);
    }
    Ok(files)
}

/// The `.hcl` files and the directories in `dir`.
fn list(dir: &Path) -> io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut files, mut dirs) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        if kind.is_dir() {
            dirs.push(entry.path());
        } else if (kind.is_file() || kind.is_symlink()) && entry.file_name().as_encoded_bytes().ends_with(b".hcl") {
            files.push(entry.path());
        }
    }
    for paths in [&mut files, &mut dirs] {
        paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    }
    Ok((files, dirs))
}

/// Replaces the file that `path` leads to, whole or not at all, and keeps its mode and its owner.
pub(super) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = path.canonicalize()?;
    // A rename alone would also replace a file that the user may not write to.
    let old = File::options().write(true).open(&target)?.metadata()?;
    let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    new.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and root, as in a container, is who would otherwise take it.
        let _ = fchown(&new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&new, None, Some(old.gid())));
    }
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_data()?;
    new.persist(target)?;
    Ok(())
}
