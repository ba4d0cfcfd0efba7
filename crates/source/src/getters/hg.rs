//! Mercurial packages, through the system's hg. A remote's shelf holds a clone and one entry for each changeset.

use std::process::Command;

use paths::AbsPath;

use super::Fetch;
use crate::checksum::is_hex;
use crate::store::Bucket;
use crate::{FetchError, Url};

impl Fetch<'_> {
    pub(super) fn mercurial(&self, url: &Url) -> Result<AbsPath, FetchError> {
        let revision = url.parameter("rev").filter(|name| !name.is_empty());
        let shelf = self.store.shelf(Bucket::Mercurial, &url.origin())?;
        if let Some(entry) = revision.filter(|name| name.len() == 40 && is_hex(name)).and_then(|it| shelf.find(it)) {
            return Ok(entry);
        }
        let _lock = shelf.lock()?;
        let clone = shelf.build("clone", |dir| self.hg(dir, &["init"]).map(drop))?;
        self.hg(&clone, &["pull", "--quiet", "--", &url.exposed_without(&["rev"])])?;
        // What a fresh clone is updated to.
        let wanted = revision.unwrap_or("first(present(default) + tip)");
        let changeset = self.hg(&clone, &["log", "--limit=1", "--template={node}", &format!("--rev={wanted}")]);
        let changeset = changeset.ok().filter(|changeset| !changeset.is_empty());
        let changeset = changeset.ok_or_else(|| FetchError::NoSuchRef(wanted.to_owned()))?;
        shelf.build(&changeset, |dir| {
            // In the destination, `%` starts a placeholder.
            let (revision, dir) = (format!("--rev={changeset}"), dir.as_str().replace('%', "%%"));
            let archive = ["--config=ui.archivemeta=false", "archive", "--type=files", "--subrepos", &revision, &dir];
            self.hg(&clone, &archive).map(drop)
        })
    }

    fn hg(&self, dir: &AbsPath, arguments: &[&str]) -> Result<String, FetchError> {
        self.output_of(Command::new("hg").args(arguments).current_dir(dir).env("HGPLAIN", "1"))
    }
}
