//! Changing one of the user's files.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use disk::{Draft, Readers};

/// Replaces the file that `path` leads to, whole or not at all, and keeps its mode and its owner.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = path.canonicalize()?;
    // A rename alone would also replace a file that the user may not write to.
    let old = File::options().write(true).open(&target)?.metadata()?;
    let draft = Draft::of(&target, Readers::Owner)?;
    let mut new = draft.file();
    new.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and root, as in a container, is who would otherwise take it.
        let _ = fchown(new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(new, None, Some(old.gid())));
    }
    new.set_permissions(old.permissions())?;
    new.sync_data()?;
    draft.replace()
}
