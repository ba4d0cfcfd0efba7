//! The directories of a recursive run.

use std::{fs, io};

use diag::Diagnostics;
use module::is_module_file;
use paths::AbsPath;
use rayon::prelude::*;

/// `top` and the directories below it that hold a module's files, in order. Hidden ones and links are not entered.
pub fn module_directories(top: &AbsPath) -> Result<Vec<AbsPath>, Diagnostics> {
    let (mut inner, is_module) = list(top).map_err(|error| module::unreadable(top, &error))?;
    inner.sort();
    let below: Vec<Vec<AbsPath>> = inner.par_iter().map(module_directories).collect::<Result<_, _>>()?;
    Ok(is_module.then(|| top.clone()).into_iter().chain(below.into_iter().flatten()).collect())
}

fn list(dir: &AbsPath) -> io::Result<(Vec<AbsPath>, bool)> {
    let (mut inner, mut is_module) = (Vec::new(), false);
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let name = entry.file_name();
        match name.to_string_lossy() {
            name if name.starts_with('.') => {}
            name if entry.file_type()?.is_dir() => inner.push(dir.join(&name)),
            name => is_module |= is_module_file(&name),
        }
    }
    Ok((inner, is_module))
}
