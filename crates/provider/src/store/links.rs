//! The links from data directories to packages.

use std::{fs, io};

use paths::AbsPath;

use crate::notes::{self, Notes};
use crate::package::Package;
use crate::site::names_in;
use crate::{Providers, Site};

/// Puts a link to `package` in the place of whatever is at `place`.
pub(super) fn make(package: &AbsPath, place: &AbsPath) -> io::Result<()> {
    fs::create_dir_all(place.dir())?;
    if fs::symlink_metadata(place).is_ok() {
        fs::remove_dir_all(place)?;
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(package, place);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(package, place);
}

/// Removes the links that lead into the store or nowhere, but for those in `wanted`. The engine would unpack a download
/// through the first kind, and fail on the second.
pub(super) fn remove_others(site: &Site<'_>, wanted: impl Iterator<Item = AbsPath>) -> io::Result<()> {
    let wanted: Vec<_> = wanted.collect();
    let mut places = vec![site.data_dir.join("providers")];
    for _ in ["host", "namespace", "name", "version", "platform"] {
        places = places.iter().flat_map(|dir| names_in(dir).into_iter().map(|name| dir.join(&name))).collect();
    }
    let is_ours = |target: std::path::PathBuf| site.store.dir().is_some_and(|dir| target.starts_with(dir));
    for place in places.iter().filter(|place| !wanted.contains(place)) {
        if fs::read_link(place).is_ok_and(|target| is_ours(target) || !place.as_path().exists()) {
            fs::remove_file(place)?;
        }
    }
    Ok(())
}

/// The directory that others can link to for a package that is installed in a data directory.
pub(super) fn share(providers: &Providers, package: &Package, hash: &str, notes: &Notes) -> io::Result<AbsPath> {
    if let Ok(target) = fs::read_link(&package.dir) {
        return AbsPath::new(package.dir.dir().as_path().join(target));
    }
    let (_lock, entry) = (notes.shelf.lock()?, notes.shelf.dir.join(&notes::name("package", [hash])));
    if !Package::at(entry.clone()).and_then(|stored| stored.hash(providers, notes)).is_ok_and(|stored| stored == hash) {
        let staging = notes.shelf.staging()?;
        let staged = AbsPath::new(staging.path())?;
        // One that was damaged goes out with the staging directory.
        let _ = fs::rename(&entry, staged.join("damaged"));
        if fs::rename(&package.dir, &entry).is_err() {
            package.copy_to(&staged.join("copy"))?;
            fs::rename(staged.join("copy"), &entry)?;
            Package::at(entry.clone())?.remember_hash(notes, hash);
        }
    }
    make(&entry, &package.dir).map(|()| entry)
}
