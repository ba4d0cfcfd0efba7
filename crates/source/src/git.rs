//! Git packages, through the system's git so that the user's keys, helpers and URL rewrites work.
//!
//! Each remote has a directory in the store, with a bare repository and one checkout for each commit.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use paths::AbsPath;
use tempfile::{NamedTempFile, TempDir};

use crate::layout::digest;
use crate::store::lock;
use crate::url::redact;
use crate::{FetchError, Launch, Url};

/// What git sets for its own hooks, from which Terrane may be run. They would point ours at the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE"];

pub(crate) fn fetch(url: &Url, store: &AbsPath, launch: Launch<'_>) -> Result<AbsPath, FetchError> {
    let reference = url.parameter("ref").filter(|name| !name.is_empty()).unwrap_or("HEAD");
    if reference.starts_with(['-', '+', '^']) || reference.contains([':', '*']) {
        return Err(FetchError::Parameter("ref"));
    }
    // Without its credentials, so that a new token finds what the old one fetched.
    let home = store.join("git-v1").join(&digest(&redact(&url.exposed())));
    if is_hex(reference) && reference.len() == 40 && home.join(reference).as_path().is_dir() {
        return Ok(home.join(reference));
    }
    let query = url.query(&["ref", "depth", "sshkey"]);
    let remote = Remote {
        address: if query.is_empty() { url.exposed() } else { format!("{}?{query}", url.exposed()) },
        bare: home.join("bare"),
        key: url.parameter("sshkey").map(key_file).transpose()?,
        launch,
    };
    let _lock = lock(&home)?;
    if !remote.bare.as_path().is_dir() {
        let staging = TempDir::new_in(&home)?;
        remote.git(staging.path(), &["init", "--quiet", "--bare", "--template="])?;
        fs::rename(staging.path(), &remote.bare)?;
    }
    let depth = url.parameter("depth").and_then(|depth| depth.parse().ok()).filter(|&depth| depth > 0);
    let commit = remote.resolve(reference, depth)?;
    let checkout = home.join(&commit);
    if !checkout.as_path().is_dir() {
        let staging = TempDir::new_in(&home)?;
        remote.check_out(&commit, staging.path())?;
        fs::rename(staging.path(), &checkout)?;
    }
    Ok(checkout)
}

struct Remote<'a> {
    /// Starts with a scheme, so it is never taken for an option.
    address: String,
    bare: AbsPath,
    key: Option<NamedTempFile>,
    launch: Launch<'a>,
}

impl Remote<'_> {
    /// Fetches `reference` and gives its commit.
    fn resolve(&self, reference: &str, depth: Option<u32>) -> Result<String, FetchError> {
        let local = format!("refs/fetched/{}", digest(reference));
        let depth = depth.map(|depth| format!("--depth={depth}"));
        // A remote answers for names, and perhaps for whole hashes. Anything else must be looked up in all it has.
        let needs_history = is_hex(reference) || reference.starts_with("origin/") || reference.contains(['~', '^']);
        let name = match self.download(depth.as_deref(), &[&format!("+{reference}:{local}")]) {
            Ok(()) => &local,
            Err(_) if needs_history => {
                let deepen = self.bare.join("shallow").as_path().exists().then_some("--unshallow");
                self.download(deepen, &["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"])?;
                reference
            }
            Err(error) => return Err(error),
        };
        self.git(self.bare.as_path(), &["--git-dir=.", "rev-parse", "--verify", &format!("{name}^{{commit}}")])
            .map_err(|_| FetchError::NoSuchRef(reference.to_owned()))
    }

    fn download(&self, option: Option<&str>, refspecs: &[&str]) -> Result<(), FetchError> {
        // Maintenance would go on in the background, after the lock is released.
        let fetch = ["--git-dir=.", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet", "--no-tags"];
        let arguments = [&fetch[..], option.as_slice(), &["--", &self.address], refspecs].concat();
        self.git(self.bare.as_path(), &arguments).map(drop)
    }

    /// Submodules and LFS need a repository that knows its origin. It borrows the bare one's objects while it lasts.
    fn check_out(&self, commit: &str, dir: &Path) -> Result<(), FetchError> {
        self.git(dir, &["init", "--quiet", "--template="])?;
        fs::write(dir.join(".git/objects/info/alternates"), self.bare.join("objects").as_str())?;
        self.git(dir, &["remote", "add", "--", "origin", &self.address])?;
        self.git(dir, &["checkout", "--quiet", "--detach", commit])?;
        if dir.join(".gitmodules").exists() {
            self.git(dir, &["submodule", "--quiet", "update", "--init", "--recursive"])?;
        }
        Ok(fs::remove_dir_all(dir.join(".git"))?)
    }

    fn git(&self, dir: &Path, arguments: &[&str]) -> Result<String, FetchError> {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(dir);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        if let Some(key) = &self.key {
            let ssh = std::env::var("GIT_SSH_COMMAND").unwrap_or_else(|_| "ssh".to_owned());
            command.env("GIT_SSH_COMMAND", format!("{ssh} -i \"$TERRANE_SSH_KEY\"")).env("TERRANE_SSH_KEY", key.path());
        }
        let output = (self.launch)(&mut command).map_err(FetchError::NoGit)?;
        if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        } else {
            Err(FetchError::Git(redact(String::from_utf8_lossy(&output.stderr).trim())))
        }
    }
}

fn key_file(encoded: &str) -> Result<NamedTempFile, FetchError> {
    // In a query, an unescaped `+` reads as a space.
    let key = STANDARD.decode(encoded.replace(' ', "+")).map_err(|_| FetchError::Parameter("sshkey"))?;
    let mut file = NamedTempFile::new()?;
    file.write_all(&key)?;
    Ok(file)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
