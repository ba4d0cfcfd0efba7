//! One side of the comparison: a copy of the checkout, with caches of its own.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::Result;
use tempfile::TempDir;

use super::checkout::Checkout;

/// With these a plan would create a bucket, or the two sides would share working directories.
const UNSET: [&str; 4] = ["TG_BACKEND_BOOTSTRAP", "TERRAGRUNT_DOWNLOAD", "TG_DOWNLOAD_DIR", "TG_WORKING_DIR"];

pub(super) struct Side {
    /// The path of `_temp`, without links.
    home: PathBuf,
    /// Where the commands run.
    dir: PathBuf,
    variables: Vec<(&'static str, OsString)>,
    _temp: TempDir,
}

pub(crate) struct Ran {
    pub(super) time: Duration,
    pub(super) status: ExitStatus,
    /// Without the place of the copy, so that the two sides can be compared.
    pub(super) stdout: String,
    stderr: String,
}

impl Side {
    /// The user's home stays as it is, since it holds the credentials.
    pub(super) fn new(checkout: &Checkout, path: &OsStr, switches: &[(&'static str, &str)]) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let temp = builder.prefix("terrane-bench-").tempdir()?;
        let home = if cfg!(windows) { temp.path().to_owned() } else { temp.path().canonicalize()? };
        let quiet = ["TG_NON_INTERACTIVE", "TG_NO_COLOR", "TFLINT_DISABLE_VERSION_CHECK"].map(|name| (name, "true"));
        let mut variables = Vec::from_iter(quiet.iter().chain(switches).map(|(name, value)| (*name, value.into())));
        variables.extend([("PATH", path.to_owned()), ("TERRANE_CACHE_DIR", home.join("store").into())]);
        variables.push(("XDG_CACHE_HOME", home.join("cache").into()));
        Ok(Self { dir: checkout.copy_into(&home.join("copy"))?, home, variables, _temp: temp })
    }

    /// Removes the caches, and what was copied or generated in `dir`.
    pub(super) fn forget(&self, dir: &str) -> Result<(), String> {
        let made = [".terragrunt-cache", ".terragrunt-stack"].map(|name| self.dir.join(dir).join(name));
        let mut present =
            made.into_iter().chain(["store", "cache"].map(|name| self.home.join(name))).filter(|it| it.exists());
        present.try_for_each(std::fs::remove_dir_all).map_err(|error| format!("cannot empty a cache: {error}"))
    }

    pub(super) fn run(&self, program: &Path, line: &str, dir: &str) -> Result<Ran, String> {
        let mut command = Command::new(program);
        command.args(line.split(' ')).current_dir(self.dir.join(dir)).envs(self.variables.iter().cloned());
        for name in UNSET {
            command.env_remove(name);
        }
        let started = Instant::now();
        let output = command.output().map_err(|error| format!("cannot start {}: {error}", program.display()))?;
        let time = started.elapsed();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(&*self.home.to_string_lossy(), "");
        Ok(Ran { time, status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) })
    }
}

impl Ran {
    /// One line on why there is no answer.
    pub(super) fn complaint(&self) -> String {
        let lines = || self.stderr.lines().map(str::trim).filter(|line| !line.is_empty());
        let line = lines().find(|line| line.to_lowercase().contains("error")).or_else(|| lines().next_back());
        format!("{}; {:.200}", self.status, line.unwrap_or("it printed no answer"))
    }
}
