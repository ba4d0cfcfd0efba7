//! The names of Terragrunt's working directories. Local state lives in them, so they match to the byte.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use paths::AbsPath;
use sha1::{Digest, Sha1};

use crate::Source;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkingDir {
    /// Where the whole package is put.
    pub root: AbsPath,
    /// Where the engine runs: the source's subdirectory of `root`.
    pub dir: AbsPath,
}

impl Source {
    /// The query is no part of the name, so that another `ref` keeps the directory and the state in it.
    pub fn working_dir(&self, unit_dir: &AbsPath, download_dir: &AbsPath) -> WorkingDir {
        let package = match &self.getter {
            Some(getter) => format!("{getter}::{}", self.url.exposed()),
            None => self.url.exposed(),
        };
        let unit = unit_dir.as_str().replace('/', std::path::MAIN_SEPARATOR_STR);
        let root = download_dir.join(&format!("{}/{}", digest(&unit), digest(&package)));
        WorkingDir { dir: root.join(&self.subdir), root }
    }

    /// What Terragrunt keeps in `.terragrunt-source-version` for a package that is not local.
    pub fn remote_version(&self) -> String {
        digest(&self.url.query(&[]))
    }
}

pub(crate) fn digest(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha1::digest(text))
}

/// This machine as plugins' directories and archives name it, such as `linux_amd64`.
pub fn platform() -> String {
    let processor = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{}_{processor}", std::env::consts::OS.replace("macos", "darwin"))
}
