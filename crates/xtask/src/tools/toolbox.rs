//! Installs the tools that are not on PATH, each in a folder of its own in the user's cache.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::{MICROMAMBA, NODE, Source, Tool, release};
use crate::run;

pub(crate) struct Toolbox<'a> {
    pub(super) cache: PathBuf,
    pub(super) path: Vec<PathBuf>,
    /// Installed when conda-forge is needed and conda is not on PATH.
    pub(super) micromamba: Tool<'a>,
}

impl Toolbox<'_> {
    pub(crate) fn from_environment() -> Result<Self> {
        let configured = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let caches = configured.or_else(|| Some(env::home_dir()?.join(".cache"))).context("there is no home folder")?;
        let path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        Ok(Self { cache: caches.join("terrane-xtask"), path, micromamba: MICROMAMBA })
    }

    /// A value for PATH on which all of `tools` are found.
    pub(crate) fn path_with(&self, tools: &[Tool<'_>]) -> Result<OsString> {
        let mut path = self.path.clone();
        for tool in tools.iter().filter(|tool| self.find(tool.program).is_none()) {
            path.extend(self.folders_of(tool)?);
        }
        Ok(env::join_paths(path)?)
    }

    /// Where the programs of `tool` are, once it is installed.
    pub(crate) fn folders_of(&self, tool: &Tool<'_>) -> Result<Vec<PathBuf>> {
        let prefix = self.install(tool)?;
        // Where conda puts programs on Windows.
        Ok([prefix.join("bin")].into_iter().chain(cfg!(windows).then(|| prefix.join("Library").join("bin"))).collect())
    }

    /// The folder that holds the tool's `bin`, whatever is on PATH. A conda prefix cannot be moved, so it is built in
    /// place, under a lock, and marked when it is whole.
    pub(crate) fn install(&self, tool: &Tool<'_>) -> Result<PathBuf> {
        let name = format!("{}-{}", tool.program, tool.version);
        fs::create_dir_all(&self.cache)?;
        let lock = File::create(self.cache.join(format!("{name}.lock")))?;
        lock.lock()?;
        let prefix = self.cache.join(name);
        let marker = prefix.join("installed");
        if marker.exists() {
            return Ok(prefix);
        }
        eprintln!("Installing {} in {}", tool.program, prefix.display());
        let mut failures = String::new();
        for source in tool.sources {
            if prefix.exists() {
                fs::remove_dir_all(&prefix)?;
            }
            match self.install_from(source, tool, &prefix) {
                // What the system provides can go away, so it is looked for each time.
                Ok(()) if matches!(source, Source::Apt(_) | Source::OtherName(_)) => return Ok(prefix),
                Ok(()) => return Ok(File::create(marker).map(|_| prefix)?),
                Err(error) => failures += &format!("\n{error:#}").replace('\n', "\n  "),
            }
        }
        bail!("cannot get {}. Put it on PATH, or mend one of these:{failures}", tool.program)
    }

    fn install_from(&self, source: &Source<'_>, tool: &Tool<'_>, prefix: &Path) -> Result<()> {
        let Tool { program, version, .. } = tool;
        let file = prefix.join("bin").join(executable(program));
        match source {
            Source::CondaForge(names) => self.conda(prefix, names.split(' ').map(|name| format!("{name}={version}"))),
            Source::PyPi(name) => {
                // A system's Python often lacks pip, or is too old.
                self.conda(prefix, ["python=3.12", "pip"].map(str::to_owned))?;
                let install = ["-I", "-m", "pip", "install", "--quiet", &format!("{name}=={version}")];
                run(Command::new(prefix.join("bin/python")).args(install).env("PIP_ROOT_USER_ACTION", "ignore"))
            }
            Source::Npm(name) => {
                // A system's Node.js may come without npm.
                let path = self.path_with(&[Tool { program: "npm", ..NODE }])?;
                let install = ["install", "--silent", "--global", &format!("{name}@{version}"), "--prefix"];
                run(Command::new("npm").args(install).arg(prefix).env("PATH", path))
            }
            Source::Apt(name) => self.apt(name),
            Source::OtherName(name) => {
                let other = self.find(name).with_context(|| format!("{name} is not installed"))?;
                write_program(&file, format!("#!/bin/sh\nexec '{}' \"$@\"\n", other.display()).as_bytes())
            }
            Source::Release(folder) => write_program(&file, &release::from_archive(tool, folder)?),
            Source::Binary(folder) => write_program(&file, &release::bare(tool, folder)?),
        }
    }

    fn conda(&self, prefix: &Path, packages: impl IntoIterator<Item = String>) -> Result<()> {
        let conda = match self.find("micromamba").or_else(|| self.find("conda")) {
            Some(found) => found,
            None => self.install(&self.micromamba)?.join("bin").join(executable("micromamba")),
        };
        let create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
        run(Command::new(conda).args(create).arg(prefix).args(packages))
    }

    fn apt(&self, package: &str) -> Result<()> {
        self.find("apt-get").with_context(|| format!("there is no apt-get to install {package} with"))?;
        let script = format!(
            "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends {package}"
        );
        eprintln!("As root: {script}");
        let as_root = r#"[ "$(id -u)" = 0 ] && exec sh -c "$0"; exec sudo sh -c "$0""#;
        run(Command::new("sh").args(["-c", as_root, &script]))
            .with_context(|| format!("cannot install {package} as root"))
    }

    pub(crate) fn find(&self, program: &str) -> Option<PathBuf> {
        self.path.iter().map(|folder| folder.join(executable(program))).find(|file| file.is_file())
    }
}

fn write_program(file: &Path, bytes: &[u8]) -> Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    fs::write(file, bytes)?;
    #[cfg(unix)]
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

pub(crate) fn executable(program: &str) -> String {
    format!("{program}{}", env::consts::EXE_SUFFIX)
}
