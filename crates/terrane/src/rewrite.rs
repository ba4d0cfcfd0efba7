//! Changing one of the user's files.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// Replaces the file that `path` leads to, whole or not at all, and keeps its mode and its owner.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = path.canonicalize()?;
    // A rename alone would also replace a file that the user may not write to.
    let old = File::options().write(true).open(&target)?.metadata()?;
    let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    new.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and root, as in a container, is who would otherwise take it.
        let _ = fchown(&new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&new, None, Some(old.gid())));
    }
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_data()?;
    new.persist(target)?;
    Ok(())
}
