//! A case is a tree of files, each after a `-- name` line. A line that must get an error ends in `#! summary`, and one
//! that must get a warning in `#? summary`.
#![allow(clippy::unwrap_used, reason = "tests")]

mod validate;
mod values;

use std::fs;

use paths::AbsPath;
use tempfile::TempDir;

fn lay_out(case: &str) -> (TempDir, AbsPath) {
    let temp = TempDir::new().unwrap();
    let dir = AbsPath::new(temp.path()).unwrap();
    for (name, text) in files(case) {
        fs::create_dir_all(dir.join(name).dir()).unwrap();
        fs::write(dir.join(name), text).unwrap();
    }
    (temp, dir)
}

fn files(case: &str) -> impl Iterator<Item = (&str, &str)> {
    case.split("\n-- ").skip(1).map(|file| file.split_once('\n').unwrap())
}
