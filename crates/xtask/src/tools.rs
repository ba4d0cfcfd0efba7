//! The programs that the demo and the tests drive, and how to get them.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

pub(crate) const FOR_TESTS: &[Tool<'_>] = &[
    ACTIONLINT,
    GITLAB_CI_LOCAL,
    GIT,
    GNUPG,
    MERCURIAL,
    MINIO,
    OPENSSL,
    TOFU,
    TERRAFORM,
    TFLINT,
    LOCAL_PROVIDER,
    RANDOM_PROVIDER,
    MOTO,
    GCS,
    AZURITE,
    SOPS,
    AGE,
];

pub(crate) const GIT: Tool<'_> = Tool { program: "git", version: "2", sources: &[Source::CondaForge("git")] };

const ACTIONLINT: Tool<'_> =
    Tool { program: "actionlint", version: "1.7.12", sources: &[Source::CondaForge("actionlint")] };

/// The newest versions need Node.js 22.
const GITLAB_CI_LOCAL: Tool<'_> =
    Tool { program: "gitlab-ci-local", version: "4.63.0", sources: &[Source::Npm("gitlab-ci-local")] };

const GNUPG: Tool<'_> = Tool { program: "gpg", version: "2", sources: &[Source::CondaForge("gnupg")] };

const MERCURIAL: Tool<'_> = Tool { program: "hg", version: "7.1.2", sources: &[Source::CondaForge("mercurial")] };

const MINIO: Tool<'_> =
    Tool { program: "minio", version: "2025.01.20.14.49.07", sources: &[Source::CondaForge("minio-server")] };

const OPENSSL: Tool<'_> = Tool { program: "openssl", version: "3", sources: &[Source::CondaForge("openssl")] };

pub(crate) const TOFU: Tool<'_> = Tool {
    program: "tofu",
    version: "1.11.5",
    sources: &[
        Source::CondaForge("opentofu"),
        Source::Release("https://github.com/opentofu/opentofu/releases/download/v{version}"),
    ],
};

const TERRAFORM: Tool<'_> = Tool {
    program: "terraform",
    version: "1.15.5",
    sources: &[Source::CondaForge("terraform"), Source::Release("https://releases.hashicorp.com/terraform/{version}")],
};

/// A provider is not on PATH itself: the tests look beside the `bin` of its prefix.
const LOCAL_PROVIDER: Tool<'_> = Tool {
    program: "terraform-provider-local",
    version: "2.9.0",
    sources: &[Source::CondaForge("terraform-provider-local")],
};

const RANDOM_PROVIDER: Tool<'_> = Tool {
    program: "terraform-provider-random",
    version: "3.9.0",
    sources: &[Source::CondaForge("terraform-provider-random")],
};

const TFLINT: Tool<'_> = Tool { program: "tflint", version: "0.62.1", sources: &[Source::CondaForge("tflint")] };

const MOTO: Tool<'_> = Tool { program: "moto_server", version: "5.2.7", sources: &[Source::PyPi("moto[server]")] };

const GCS: Tool<'_> =
    Tool { program: "gcp-storage-emulator", version: "2026.7.19", sources: &[Source::PyPi("gcp-storage-emulator")] };

const AZURITE: Tool<'_> = Tool { program: "azurite-blob", version: "3.35.0", sources: &[Source::Npm("azurite")] };

const SOPS: Tool<'_> = Tool { program: "sops", version: "3.13.1", sources: &[Source::CondaForge("go-sops")] };

const AGE: Tool<'_> = Tool { program: "age-keygen", version: "1.3.1", sources: &[Source::CondaForge("age")] };

pub(crate) struct Tool<'a> {
    pub(crate) program: &'a str,
    /// The one to install. A program that is already on PATH is used whatever its version.
    pub(crate) version: &'a str,
    /// Tried in order.
    pub(crate) sources: &'a [Source<'a>],
}

pub(crate) enum Source<'a> {
    /// A package's name.
    CondaForge(&'a str),
    PyPi(&'a str),
    Npm(&'a str),
    /// The address of the folder that holds the maker's archives and their checksums.
    Release(&'a str),
}

pub(crate) struct Toolbox {
    pub(crate) cache: PathBuf,
    pub(crate) path: Vec<PathBuf>,
}

impl Toolbox {
    pub(crate) fn from_environment() -> Result<Self> {
        let configured = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let caches = configured.or_else(|| Some(env::home_dir()?.join(".cache"))).context("there is no home folder")?;
        let path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        Ok(Self { cache: caches.join("terrane-xtask"), path })
    }

    /// A value for PATH on which all of `tools` are found.
    pub(crate) fn path_with(&self, tools: &[Tool<'_>]) -> Result<OsString> {
        let mut path = self.path.clone();
        for tool in tools.iter().filter(|tool| self.find(tool.program).is_none()) {
            let prefix = self.install(tool).with_context(|| format!("cannot get {} {}", tool.program, tool.version))?;
            path.push(prefix.join("bin"));
            // Where conda puts programs on Windows.
            path.extend(cfg!(windows).then(|| prefix.join("Library").join("bin")));
        }
        Ok(env::join_paths(path)?)
    }

    fn find(&self, program: &str) -> Option<PathBuf> {
        self.path.iter().map(|folder| folder.join(executable(program))).find(|file| file.is_file())
    }

    /// A conda prefix cannot be moved, so it is built in place, under a lock, and marked when it is whole.
    fn install(&self, tool: &Tool<'_>) -> Result<PathBuf> {
        fs::create_dir_all(&self.cache)?;
        let lock = File::create(self.cache.join("lock"))?;
        lock.lock()?;
        let prefix = self.cache.join(format!("{}-{}", tool.program, tool.version));
        let marker = prefix.join("installed");
        if marker.exists() {
            return Ok(prefix);
        }
        eprintln!("Installing {} {} in {}", tool.program, tool.version, prefix.display());
        let mut failures = String::new();
        for source in tool.sources {
            if prefix.exists() {
                fs::remove_dir_all(&prefix)?;
            }
            let installed = match source {
                Source::CondaForge(package) => self.install_with_conda(package, tool.version, &prefix),
                Source::PyPi(package) => install_with_pip(package, tool.version, &prefix),
                Source::Npm(package) => {
                    let install =
                        ["install", "--silent", "--global", &format!("{package}@{}", tool.version), "--prefix"];
                    crate::run(Command::new("npm").args(install).arg(&prefix))
                }
                Source::Release(folder) => crate::release::install(tool, folder, &prefix.join("bin")),
            };
            match installed {
                Ok(()) => return Ok(File::create(marker).map(|_| prefix)?),
                Err(error) => failures += &format!("\n  {error:#}"),
            }
        }
        bail!("put it on PATH, or mend one of these:{failures}")
    }

    fn install_with_conda(&self, package: &str, version: &str, prefix: &Path) -> Result<()> {
        let conda = self
            .find("micromamba")
            .or_else(|| self.find("conda"))
            .context("neither micromamba nor conda is on PATH")?;
        let create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
        crate::run(Command::new(conda).args(create).arg(prefix).arg(format!("{package}={version}")))
    }
}

fn install_with_pip(package: &str, version: &str, prefix: &Path) -> Result<()> {
    crate::run(Command::new("python3").args(["-m", "venv"]).arg(prefix))?;
    crate::run(Command::new(prefix.join("bin/pip")).args(["install", "--quiet", &format!("{package}=={version}")]))
}

pub(crate) fn executable(program: &str) -> String {
    format!("{program}{}", env::consts::EXE_SUFFIX)
}
