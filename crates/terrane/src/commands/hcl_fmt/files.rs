//! Finding the files to format.

use std::path::{Path, PathBuf};
use std::{fs, io};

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
