//! Clippy for other systems, from Linux. Nothing is linked or run.

use std::path::Path;

use anyhow::{Context, Result};

use crate::tools::{self, Toolbox};
use crate::{afresh, run};

/// Each as Rust and as Zig name it. Microsoft's C headers cannot be had, so MinGW's stand in for them.
const TARGETS: [(&str, &str); 4] = [
    ("x86_64-pc-windows-msvc", "x86_64-windows-gnu"),
    ("aarch64-apple-darwin", "aarch64-macos"),
    ("x86_64-apple-darwin", "x86_64-macos"),
    ("aarch64-unknown-linux-gnu", "aarch64-linux-gnu"),
];

/// Checks the targets that are `wanted`, or else all.
pub(crate) fn cross(root: &Path, wanted: &[String]) -> Result<()> {
    let names = TARGETS.map(|(name, _)| name);
    let target = |name: &String| {
        let known = TARGETS.into_iter().find(|(known, _)| known == name);
        known.with_context(|| format!("`{name}` is not one of {}", names.join(", ")))
    };
    let targets =
        if wanted.is_empty() { TARGETS.into() } else { wanted.iter().map(target).collect::<Result<Vec<_>>>()? };
    let toolbox = Toolbox::from_environment()?;
    let (rust, path) = (toolbox.install(&tools::RUST)?.join("bin"), toolbox.path_with(&[tools::ZIG])?);
    let path = std::env::join_paths([rust.clone()].into_iter().chain(std::env::split_paths(&path)))?;
    for (target, zig_target) in targets {
        eprintln!("\n# {target}");
        let mut clippy = afresh(rust.join("cargo-clippy"));
        clippy.args(["clippy", "--locked", "--package", "terrane", "-Zbuild-std", "--target-dir", "target/cross"]);
        if target.contains("apple") {
            // Skips the C of mimalloc, which needs headers from Apple's SDK.
            clippy.args(["--config", &format!("target.{target}.mimalloc.rustc-link-lib=[]")]);
        }
        clippy.args(["--target", target, "--", "-D", "warnings"]).current_dir(root);
        clippy.env("PATH", &path).env("CARGO", rust.join("cargo")).env("RUSTC_BOOTSTRAP", "1");
        // These lead back to the toolchain that runs xtask.
        clippy.env_remove("LD_LIBRARY_PATH").env_remove("RUSTUP_HOME").env_remove("RUSTUP_TOOLCHAIN");
        // The flags that the `cc` crate would add name the target in a way that Zig does not know.
        clippy.env("CRATE_CC_NO_DEFAULTS", "1").env("TARGET_CC", format!("zig cc -target {zig_target}"));
        run(clippy.env("TARGET_AR", if target.ends_with("msvc") { "zig lib" } else { "zig ar" }))?;
    }
    Ok(())
}
