//! `cargo xtask bench repository`, with the real peers.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a helper outside a `#[test]` may panic too")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

fn terrane() -> PathBuf {
    let terrane = Path::new(env!("CARGO_BIN_EXE_xtask")).with_file_name("terrane");
    assert!(terrane.exists(), "run the tests with --workspace, which builds Terrane");
    terrane
}

/// Each row of the table must start and end as one of `expected` does, and the files in `dir` must stay as they are.
fn check(dir: &Path, flags: &[&str], expected: &[(&str, &str)]) {
    let files = || Command::new("ls").arg("-lAR").arg(dir).output().unwrap().stdout;
    let (before, path) = (files(), format!("{}:{}", dir.join("bin").display(), std::env::var("PATH").unwrap()));
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(["bench", "repository", "--runs=1"]).arg(dir).arg(terrane()).args(flags);
    let output = command.env("PATH", path).env("CHECKPOINT_DISABLE", "1").output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{table}{}", String::from_utf8_lossy(&output.stderr));
    let rows = Vec::from_iter(table.lines().skip_while(|line| !line.starts_with("Command")).skip(1));
    assert_eq!(rows.len(), expected.len(), "{table}");
    for (row, (start, end)) in rows.iter().zip(expected) {
        assert!(row.starts_with(start) && row.ends_with(end), "{start} ... {end}\n{table}");
    }
    assert!(files() == before, "the checkout has changed");
}

#[test]
fn both_give_the_same_answers_for_the_example() {
    let (temp, examples) = (TempDir::new().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"));
    assert!(Command::new("cp").arg("-R").arg(examples.join(".")).arg(temp.path()).status().unwrap().success());
    fs::remove_dir_all(temp.path().join("live/production")).unwrap();
    // A link must not lead a tool back into the checkout.
    let network = temp.path().join("live/staging/network");
    fs::rename(&network, network.with_file_name("vpc")).unwrap();
    symlink(network.with_file_name("vpc"), network).unwrap();
    let expected = [
        ("find", "same"),
        ("render --json", "same"),
        ("  in live/staging/app", ""),
        ("render --all", "same"),
        ("hcl validate", "same"),
        ("hcl fmt", "same"),
        ("lint", "same, and empty"),
        ("run --all -- plan", "same"),
    ];
    check(temp.path(), &["--plan"], &expected);
}

#[test]
fn a_failure_or_a_difference_is_told_and_the_rest_goes_on() {
    let temp = TempDir::new().unwrap();
    for (unit, text) in [("old", "skip=false\n"), ("random", "inputs = { id = uuid() }\n")] {
        fs::create_dir(temp.path().join(unit)).unwrap();
        fs::write(temp.path().join(unit).join("terragrunt.hcl"), text).unwrap();
    }
    // Terrane would take `skip`, so it must not pass for the peer.
    fs::create_dir(temp.path().join("bin")).unwrap();
    symlink(terrane(), temp.path().join("bin/terragrunt")).unwrap();
    let expected = [
        ("find", "same"),
        ("render --json", "DIFFER in the input id"),
        ("  in random", ""),
        ("render --all", " s"),
        ("  The peer: exit status: 1", ""),
        ("hcl validate", "DIFFER in whether all is well"),
        ("hcl fmt", "same: both find faults"),
        ("lint", "same, and empty"),
    ];
    check(temp.path(), &[], &expected);
}
