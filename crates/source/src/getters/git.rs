//! Git packages, through the system's git so that the user's keys, helpers and URL rewrites work.
//!
//! A remote's shelf holds a bare repository and one checkout for each commit. A checkout has no history, so none is
//! downloaded where the remote allows that, and `depth` means nothing.

use std::fs;
use std::path::Path;
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use disk::{Readers, Scratch};
use paths::AbsPath;

use super::Fetch;
use crate::checksum::is_hex;
use crate::layout::digest;
use crate::store::Bucket;
use crate::{FetchError, Url, Version};

/// What git sets for its own hooks, from which Terrane may be run. They would point ours at the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE"];
const KEY_FILE: &str = "key";

impl Fetch<'_> {
    pub(super) fn git(&self, url: &Url) -> Result<AbsPath, FetchError> {
        let reference = url.parameter("ref").filter(|name| !name.is_empty()).unwrap_or("HEAD");
        if reference.starts_with(['-', '+', '^']) || reference.contains([':', '*']) {
            return Err(FetchError::Parameter { name: "ref", fault: "is no name of a branch, tag or commit" });
        }
        let shelf = self.store.shelf(Bucket::Git, &url.origin())?;
        let stored = || (is_hex(reference) && reference.len() == 40).then(|| shelf.find(reference)).flatten();
        if let Some(checkout) = stored() {
            return Ok(checkout);
        }
        let remote = Remote::new(self, url)?;
        // Most names have not moved since they were fetched, and asking costs far less than fetching nothing.
        if let Some(bare) = shelf.find("bare")
            && let Some(checkout) = remote.look_up(&bare, reference)?.and_then(|commit| shelf.find(&commit))
        {
            return Ok(checkout);
        }
        let _lock = shelf.lock()?;
        if let Some(checkout) = stored() {
            return Ok(checkout);
        }
        let bare =
            shelf.build("bare", |dir| remote.git(dir, &["init", "--quiet", "--bare", "--template="]).map(drop))?;
        let commit = remote.resolve(&bare, reference)?;
        shelf.build(&commit, |dir| remote.check_out(&bare, &commit, dir))
    }

    /// The tag that names the repository's highest release.
    pub(crate) fn latest_git_tag(&self, url: &Url) -> Result<Option<String>, FetchError> {
        let remote = Remote::new(self, url)?;
        let listing = remote.git(self.store.root()?, &["ls-remote", "--tags", "--refs", "--", &remote.address])?;
        let tags = listing.lines().filter_map(|line| Some(line.split_once("refs/tags/")?.1));
        let releases = tags.filter_map(|tag| Some((Version::parse_semver(tag).ok()?, tag)));
        Ok(releases.filter(|(version, _)| !version.is_prerelease()).max().map(|(_, tag)| tag.to_owned()))
    }
}

struct Remote<'a> {
    fetch: &'a Fetch<'a>,
    /// Starts with a scheme, so it is never taken for an option.
    address: String,
    /// Holds [`KEY_FILE`].
    key: Option<Scratch>,
}

impl<'a> Remote<'a> {
    fn new(fetch: &'a Fetch<'a>, url: &Url) -> Result<Self, FetchError> {
        let key = url.parameter("sshkey").map(save_key).transpose()?;
        Ok(Self { fetch, address: url.exposed_without(&["ref", "depth", "sshkey"]), key })
    }

    /// The commit of the tag, or else the branch, of this name.
    fn look_up(&self, bare: &AbsPath, name: &str) -> Result<Option<String>, FetchError> {
        if name == "HEAD" || (name.len() >= 7 && is_hex(name)) {
            return Ok(None);
        }
        let [peeled, tag, branch] =
            [format!("refs/tags/{name}^{{}}"), format!("refs/tags/{name}"), format!("refs/heads/{name}")];
        let listing = self.git(
            bare,
            &["--git-dir=.", "ls-remote", "--tags", "--heads", "--", &self.address, &peeled, &tag, &branch],
        )?;
        let commit = |wanted: String| listing.lines().find_map(|line| line.strip_suffix(&wanted)?.strip_suffix('\t'));
        Ok([peeled, tag, branch].into_iter().find_map(commit).map(str::to_owned))
    }

    /// Fetches `reference` and gives its commit.
    fn resolve(&self, bare: &AbsPath, reference: &str) -> Result<String, FetchError> {
        let missing = || FetchError::NoSuchRef(reference.to_owned());
        let local = format!("refs/fetched/{}", digest(reference));
        let refspec = format!("+{reference}:{local}");
        let fetched = match self.download(bare, Some("--depth=1"), &[&refspec]) {
            Err(error) if says(&error, "shallow") => self.download(bare, None, &[&refspec]),
            outcome => outcome,
        };
        // A remote answers for names, and perhaps for whole hashes. Anything else must be looked up in all it has.
        let needs_history = is_hex(reference) || reference.starts_with("origin/") || reference.contains(['~', '^']);
        let name = match fetched {
            Ok(()) => &local,
            Err(_) if needs_history => {
                let deepen = bare.join("shallow").as_path().exists().then_some("--unshallow");
                let all =
                    ["+refs/heads/*:refs/heads/*", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"];
                self.download(bare, deepen, &all)?;
                reference
            }
            Err(error) if says(&error, "couldn't find remote ref") => return Err(missing()),
            Err(error) => return Err(error),
        };
        self.git(bare, &["--git-dir=.", "rev-parse", "--verify", &format!("{name}^{{commit}}")]).map_err(|_| missing())
    }

    fn download(&self, bare: &AbsPath, option: Option<&str>, refspecs: &[&str]) -> Result<(), FetchError> {
        remove_unfinished(bare.as_path());
        // Maintenance would go on in the background, after the lock is released.
        let settings = ["--git-dir=.", "-c", "gc.auto=0", "-c", "maintenance.auto=false"];
        let fetch = ["fetch", "--quiet", "--no-tags"];
        let arguments = [&settings[..], &fetch, option.as_slice(), &["--", &self.address], refspecs].concat();
        self.git(bare, &arguments).map(drop)
    }

    /// Submodules and LFS need a repository that knows its origin. It borrows the bare one's objects while it lasts.
    fn check_out(&self, bare: &AbsPath, commit: &str, dir: &AbsPath) -> Result<(), FetchError> {
        self.git(dir, &["init", "--quiet", "--template="])?;
        fs::write(dir.join(".git/objects/info/alternates"), bare.join("objects").as_str())?;
        if bare.join("shallow").as_path().exists() {
            fs::copy(bare.join("shallow"), dir.join(".git/shallow"))?;
        }
        self.git(dir, &["remote", "add", "--", "origin", &self.address])?;
        // Without `--force`, git succeeds even if it could not write a file.
        // No number of workers means one for each processor, which git starts only for many files.
        self.git(dir, &["-c", "checkout.workers=0", "checkout", "--quiet", "--force", "--detach", commit])?;
        if dir.join(".gitmodules").as_path().exists() {
            self.git(dir, &["submodule", "--quiet", "update", "--force", "--init", "--recursive"])?;
            // Each has a `.git` file that points into the directory which is about to go.
            let list = r#"printf '%s\n' "$displaypath""#;
            let submodules = self.git(dir, &["submodule", "--quiet", "foreach", "--recursive", list])?;
            submodules.lines().try_for_each(|path| fs::remove_file(dir.join(path).join(".git")))?;
        }
        Ok(fs::remove_dir_all(dir.join(".git"))?)
    }

    fn git(&self, dir: &AbsPath, arguments: &[&str]) -> Result<String, FetchError> {
        let mut command = Command::new("git");
        // In English, for `says`.
        command.args(arguments).current_dir(dir).env("LANGUAGE", "en");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        if let Some(key) = &self.key {
            let ssh = self.fetch.client.variable(&["GIT_SSH_COMMAND"]).unwrap_or("ssh");
            command.env("GIT_SSH_COMMAND", format!("{ssh} -i \"$TERRANE_SSH_KEY\""));
            command.env("TERRANE_SSH_KEY", key.path().join(KEY_FILE).as_str());
        }
        self.fetch.output_of(&mut command)
    }
}

/// Removes the locks and half-written packs that a killed git leaves. None is at work here while the shelf is locked.
fn remove_unfinished(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.as_encoded_bytes();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_unfinished(&entry.path());
        } else if name.ends_with(b".lock") || name.starts_with(b"tmp_") {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn says(error: &FetchError, words: &str) -> bool {
    matches!(error, FetchError::Program { message, .. } if message.contains(words))
}

fn save_key(encoded: &str) -> Result<Scratch, FetchError> {
    // In a query, an unescaped `+` reads as a space.
    let key = STANDARD.decode(encoded.replace(' ', "+"));
    let key = key.map_err(|_| FetchError::Parameter { name: "sshkey", fault: "is not in base64" })?;
    let dir = Scratch::new()?;
    disk::replace(dir.path().join(KEY_FILE).as_path(), &key, Readers::Owner)?;
    Ok(dir)
}
