//! The developers' commands. Each installs the programs that it needs.

#![allow(clippy::print_stderr, reason = "progress goes to the developer's terminal")]

mod bench;
mod cross;
mod dist;
mod tools;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use crate::tools::Toolbox;

const USAGE: &str = "\
cargo xtask demo             build Terrane and apply a copy of examples/
cargo xtask bench NAME       time a release build; NAME is `repository DIR`, `shapes`, `get` or `migrate`
cargo xtask cross [TARGET]   run clippy for Windows, macOS and Linux on Arm, or for TARGET
cargo xtask dist [BIN]       put a release build, or BIN, in an archive in target/dist
cargo xtask lint             check the scripts, the workflows and the dependencies
cargo xtask test [ARGS]      run every test; ARGS go to `cargo test` in place of `--workspace`";

/// What the demo shows, and how. The long output comes first, so that the rest stays on the screen.
const TOUR: [(&str, &str); 4] = [
    ("Apply every unit, each as soon as its dependencies are done", "apply --all --non-interactive --summary-per-unit"),
    ("The units, and what each depends on", "list --long --dag --dependencies"),
    ("Any expression, as a unit sees it", "eval --working-dir staging/app dependency.network.outputs"),
    ("What a unit has made", "output --working-dir production/app"),
];

/// For what is not Rust.
const LINTS: [(&str, &str); 5] = [
    ("actionlint", "-oneline"),
    ("biome", "lint --error-on-warnings crates/export/src/dag/page.js"),
    ("cargo-machete", "machete"),
    ("shellcheck", ".ci/run"),
    (
        "tsc",
        "--noEmit --allowJs --checkJs --strict --target es2022 --moduleDetection force crates/export/src/dag/page.js",
    ),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match dispatch(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[String]) -> Result<()> {
    let root = root()?;
    match arguments {
        [command] if command == "demo" => demo(root),
        [command, rest @ ..] if command == "test" => test(root, rest),
        [command, ..] if command == "bench" => bench::bench(root, arguments),
        [command, targets @ ..] if command == "cross" => cross::cross(root, targets),
        [command, binary @ ..] if command == "dist" && binary.len() < 2 => {
            dist::dist(root, &given_or_built(root, binary.first().map(String::as_str))?, &root.join("target/dist"))
        }
        [command] if command == "lint" => lint(root),
        _ => bail!("expected a command\n\n{USAGE}"),
    }
}

fn root() -> Result<&'static Path> {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("the workspace has no root")
}

/// Works on a copy under `target`, so that the checkout stays clean.
fn demo(root: &Path) -> Result<()> {
    let path = Toolbox::from_environment()?.path_with(&[tools::TOFU])?;
    let copy = root.join("target").join("demo");
    if copy.exists() {
        fs::remove_dir_all(&copy).with_context(|| format!("cannot remove {}", copy.display()))?;
    }
    copy_folder(&root.join("examples"), &copy).context("cannot copy the examples")?;
    run(cargo().args(["build", "--package", "terrane"]).current_dir(root))?;
    for (purpose, line) in TOUR {
        eprintln!("\n# {purpose}\n$ terrane {line}");
        let terrane = ["run", "--quiet", "--package", "terrane", "--"];
        run(cargo().args(terrane).args(line.split(' ')).current_dir(copy.join("live")).env("PATH", &path))?;
    }
    eprintln!("\nThe applied example is in {}. Its README.md has more to try.", copy.display());
    Ok(())
}

fn test(root: &Path, arguments: &[String]) -> Result<()> {
    let path = Toolbox::from_environment()?.path_with(tools::FOR_TESTS)?;
    let scope = arguments.is_empty().then_some("--workspace");
    run(cargo().args(["test", "--no-fail-fast"]).args(scope).args(arguments).current_dir(root).env("PATH", path))
}

fn lint(root: &Path) -> Result<()> {
    let path = Toolbox::from_environment()?.path_with(tools::FOR_LINTS)?;
    LINTS.into_iter().try_for_each(|(program, line)| {
        eprintln!("$ {program} {line}");
        run(afresh(program).args(line.split(' ')).current_dir(root).env("PATH", &path))
    })
}

/// The program that the developer has named, or else a release build.
fn given_or_built(root: &Path, given: Option<&str>) -> Result<PathBuf> {
    if let Some(given) = given {
        return Ok(std::path::absolute(given)?);
    }
    run(cargo().args(["build", "--release", "--locked", "--package", "terrane"]).current_dir(root))?;
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
    Ok(root.join(target).join("release").join(tools::executable("terrane")))
}

/// Leaves out hidden entries, which are the caches and state of a run in the checkout.
fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let name = entry.file_name();
        if name.as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &to.join(name))?;
        } else {
            fs::copy(entry.path(), to.join(name))?;
        }
    }
    Ok(())
}

fn cargo() -> Command {
    afresh(env!("CARGO"))
}

/// `program`, without what Cargo has told xtask about itself.
fn afresh(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    // Build scripts that watch these variables would otherwise rebuild on each switch between xtask and plain cargo.
    let describes_xtask = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(describes_xtask)) {
        command.env_remove(name);
    }
    command
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
