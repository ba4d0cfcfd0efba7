//! What all calls share, seen through one environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{fs, io};

use crate::http::Connections;
use crate::leases::Leases;
use crate::{Error, aws};

/// Environment variables by name.
pub type Environment = BTreeMap<String, String>;

/// Makes requests as a program would that was started with a given environment, in a given directory. Clones share
/// their connections, and the temporary credentials that they have obtained.
#[derive(Clone)]
pub struct Client {
    pub(crate) shared: Arc<Shared>,
    pub(crate) environment: Arc<Environment>,
    dir: PathBuf,
}

#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) connections: Connections,
    pub(crate) aws_credentials: Leases<aws::Credentials>,
    pub(crate) aws_identities: Leases<aws::Identity>,
    /// Access tokens, and the like that are one piece of text.
    pub(crate) tokens: Leases<String>,
}

impl Client {
    /// Proxies and credentials come from `environment` alone, never from that of the process.
    pub fn new(environment: Environment) -> Self {
        Self { shared: Arc::default(), environment: Arc::new(environment), dir: PathBuf::new() }
    }

    /// A client on the same connections, for a program with another environment.
    pub fn with_environment(&self, environment: Environment) -> Self {
        Self { environment: Arc::new(environment), ..self.clone() }
    }

    /// Finds files with relative paths from `dir`, in place of the current directory.
    pub fn in_directory(self, dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), ..self }
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The first of these variables that is set and not empty.
    pub fn variable(&self, names: &[&str]) -> Option<&str> {
        names.iter().filter_map(|name| self.environment.get(*name)).map(String::as_str).find(|value| !value.is_empty())
    }

    /// What a path in a setting or a variable means. It may start with `~/`.
    pub fn path(&self, written: &str) -> PathBuf {
        let home = self.variable(&[if cfg!(windows) { "USERPROFILE" } else { "HOME" }]);
        match (written.strip_prefix("~/"), home) {
            (Some(rest), Some(home)) => Path::new(home).join(rest),
            _ => self.dir.join(written),
        }
    }

    /// The text of the file that `setting` names, or else `setting` itself.
    pub fn file_or_text(&self, setting: &str) -> Result<String, Error> {
        if self.path(setting).is_file() { self.read(setting) } else { Ok(setting.to_owned()) }
    }

    pub(crate) fn read(&self, file: &str) -> Result<String, Error> {
        self.read_if_present(file)?.ok_or_else(|| Error::Setup(format!("{} does not exist", self.path(file).display())))
    }

    pub(crate) fn read_if_present(&self, file: &str) -> Result<Option<String>, Error> {
        let path = self.path(file);
        match fs::read_to_string(&path) {
            Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').to_owned())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::Setup(format!("cannot read {}: {error}", path.display()))),
        }
    }

    /// The JSON that a credential helper prints. It has the terminal, where it may ask for a code. `name` stands for
    /// the command in errors, since its arguments may be secret.
    pub(crate) fn ask_program<T: serde::de::DeserializeOwned>(&self, name: &str, words: &[&str]) -> Result<T, Error> {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).env_clear().envs(&*self.environment).stdin(Stdio::inherit()).stderr(Stdio::inherit());
        if self.dir.is_dir() {
            command.current_dir(&self.dir);
        }
        let output = command.output().map_err(|error| Error::Setup(format!("cannot start {name}: {error}")))?;
        if !output.status.success() {
            return Err(Error::Setup(format!("{name} failed ({})", output.status)));
        }
        serde_json::from_slice(&output.stdout).map_err(|_| Error::Setup(format!("{name} did not print credentials")))
    }
}
