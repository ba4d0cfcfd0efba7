//! The places where the engines look for credentials and for the addresses of registries.

pub(crate) mod cli_config;
pub(crate) mod docker;
pub(crate) mod netrc;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::FetchError;

#[derive(Clone, Default)]
pub(crate) struct Login {
    pub user: String,
    pub password: String,
}

impl Login {
    /// As the value of an `Authorization` header.
    pub(crate) fn basic(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", self.user, self.password)))
    }
}

fn dir_in(client: &cloud::Client, variable: &str) -> Option<PathBuf> {
    client.variable(&[variable]).map(PathBuf::from)
}

fn home(client: &cloud::Client) -> Option<PathBuf> {
    dir_in(client, if cfg!(windows) { "USERPROFILE" } else { "HOME" })
}

/// `None` when there is no such file.
fn read(file: &Path) -> Result<Option<String>, FetchError> {
    match fs::read(file).and_then(diag::into_text) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').to_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound || !file.is_file() => Ok(None),
        Err(error) => Err(unreadable(file, error)),
    }
}

fn unreadable(file: &Path, cause: impl Display) -> FetchError {
    FetchError::Settings { file: file.display().to_string(), cause: cause.to_string() }
}
