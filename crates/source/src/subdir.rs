//! The `//subdir` of a source.

use std::fs;

use paths::AbsPath;
use pattern::{Glob, GlobDialect};

use crate::FetchError;

/// The directory of the package at `root` that `subdir` names. It may be a glob, which must match exactly one.
pub fn find_subdir(root: &AbsPath, subdir: &str) -> Result<AbsPath, FetchError> {
    let mut matches = vec![root.clone()];
    for name in subdir.split('/') {
        let glob = name.contains(['*', '?', '[']).then(|| Glob::new(name, GlobDialect::Doublestar).ok()).flatten();
        matches = match glob {
            Some(glob) => matches.iter().flat_map(|dir| matches_in(dir, &glob)).collect(),
            None => matches.iter().map(|dir| dir.join(name)).collect(),
        };
    }
    matches.retain(|path| path.as_path().is_dir());
    matches.sort();
    match &matches[..] {
        [] => Err(FetchError::NoSuchSubdir(subdir.to_owned())),
        [only] => Ok(only.clone()),
        _ => Err(FetchError::AmbiguousSubdir {
            pattern: subdir.to_owned(),
            matches: matches.iter().map(|path| path.relative_to(root)).collect(),
        }),
    }
}

fn matches_in(dir: &AbsPath, glob: &Glob) -> Vec<AbsPath> {
    let names = fs::read_dir(dir).into_iter().flatten().flatten().filter_map(|it| it.file_name().into_string().ok());
    names.filter(|name| glob.is_match(name)).map(|name| dir.join(&name)).collect()
}
