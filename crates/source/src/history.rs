//! What changed between two commits of the user's own checkout.

use std::process::{Command, Stdio};

use paths::AbsPath;

/// A file or directory that differs.
#[derive(Clone, Debug)]
pub struct Change {
    /// With the links above the checkout resolved.
    pub path: AbsPath,
    pub kind: ChangeKind,
    pub is_dir: bool,
}

/// A rename is a removal and an addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Modified,
    Removed,
}

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("git failed: {0}")]
    Git(String),
    #[error("git knows no commit `{0}`. In a shallow or single-branch clone, fetch it first")]
    UnknownRef(String),
    #[error("`{0}` and `{1}` have no common ancestor here. In a shallow clone, run `git fetch --unshallow`")]
    Unrelated(String, String),
    #[error("the default branch is not known. Name it, as in `--filter '[origin/main...HEAD]'`")]
    NoDefaultBranch,
}

/// The git checkout that holds a directory.
pub struct History<'a>(pub &'a AbsPath);

impl History<'_> {
    /// What `to` changed since it branched from `from`, which is the default branch if it is `None`. Later commits on
    /// `from` do not count. When `to` is an ancestor of `from`, it is what going back there would change.
    pub fn changes(&self, from: Option<&str>, to: &str) -> Result<Vec<Change>, HistoryError> {
        let top = self.git(&["rev-parse", "--show-toplevel"])?;
        let top = AbsPath::new(top.trim_end()).map_err(|error| HistoryError::Git(error.to_string()))?;
        let (base, new) = self.ends(from, to)?;

        // Each change is `:OLD_MODE NEW_MODE OLD_HASH NEW_HASH STATUS`, then its path.
        let listed = self.git(&["diff-tree", "-r", "-t", "-z", "--no-renames", "--no-relative", &base, &new])?;
        let fields: Vec<&str> = listed.split('\0').collect();
        let changes = fields.as_chunks().0.iter().map(|[about, path]| Change {
            path: top.join(path),
            kind: match about.rsplit(' ').next() {
                Some("A") => ChangeKind::Added,
                Some("D") => ChangeKind::Removed,
                _ => ChangeKind::Modified,
            },
            is_dir: about.trim_start_matches(':').split(' ').take(2).any(|mode| mode == "040000"),
        });
        Ok(changes.collect())
    }

    /// The commit that [`changes`](Self::changes) compares `to` with.
    pub fn base(&self, from: Option<&str>, to: &str) -> Result<String, HistoryError> {
        Ok(self.ends(from, to)?.0)
    }

    /// Makes `dir` a checkout of `commit` that borrows the objects of this one, whose top this must be.
    pub fn check_out(&self, commit: &str, dir: &AbsPath) -> Result<(), HistoryError> {
        let apart = |dir: &AbsPath, arguments: &[&str]| {
            let mut git = Command::new("git");
            // In a hook these name the user's repository, which would then be the one to change.
            for name in ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
                git.env_remove(name);
            }
            output_of(git.args(arguments).current_dir(dir))
        };
        apart(self.0, &["clone", "--quiet", "--shared", "--no-checkout", ".", dir.as_str()])?;
        // Configurations name their states after it.
        if let Ok(url) = self.git(&["config", "remote.origin.url"]) {
            apart(dir, &["config", "--", "remote.origin.url", url.trim_end()])?;
        }
        // Without `--force`, git succeeds even if it could not write a file.
        apart(dir, &["checkout", "--quiet", "--force", "--detach", commit]).map(drop)
    }

    fn ends(&self, from: Option<&str>, to: &str) -> Result<(String, String), HistoryError> {
        let from = from.map_or_else(|| self.default_branch(), |name| Ok(name.to_owned()))?;
        let (old, new) = (self.commit(&from)?, self.commit(to)?);
        let base = self.git(&["merge-base", &old, &new]).map_err(|_| HistoryError::Unrelated(from, to.to_owned()))?;
        Ok((if base.trim_end() == new { old } else { base.trim_end().to_owned() }, new))
    }

    fn default_branch(&self) -> Result<String, HistoryError> {
        let remote = self.git(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]);
        let named = remote.or_else(|_| self.git(&["config", "init.defaultBranch"])).unwrap_or_default();
        let names = [named.trim_end().trim_start_matches("origin/"), "main", "master"];
        let mut candidates = names
            .into_iter()
            .filter(|name| !name.is_empty())
            .flat_map(|name| [name.to_owned(), format!("origin/{name}")]);
        candidates.find(|name| self.commit(name).is_ok()).ok_or(HistoryError::NoDefaultBranch)
    }

    fn commit(&self, name: &str) -> Result<String, HistoryError> {
        let found = self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]);
        found.map(|hash| hash.trim_end().to_owned()).map_err(|_| HistoryError::UnknownRef(name.to_owned()))
    }

    fn git(&self, arguments: &[&str]) -> Result<String, HistoryError> {
        output_of(Command::new("git").args(arguments).current_dir(self.0))
    }
}

fn output_of(git: &mut Command) -> Result<String, HistoryError> {
    match git.stdin(Stdio::null()).output().map_err(|error| HistoryError::Git(error.to_string()))? {
        output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        output => Err(HistoryError::Git(String::from_utf8_lossy(&output.stderr).trim_end().to_owned())),
    }
}
