//! Putting a resolved tree into the data directory. Each `Dir` in the manifest is what the engine would write, since it
//! becomes `path.module` and can end up in state.

use std::path::Path;
use std::{fs, io};

use diag::{Diagnostic, Diagnostics};
use disk::DirLock;
use paths::AbsPath;
use source::{ModuleSource, Version};

use super::{Fetched, Resolved};
use crate::{Child, Manifest, Record};

/// Modules that share their local modules can have far more ways through them than files.
const MAX_CALLS: usize = 100_000;
const MAX_LINKS: usize = 255;

impl Resolved {
    /// Installs what could be fetched, and writes the manifest. Gives the keys of the calls that got a package.
    pub fn install(&mut self) -> Result<Vec<String>, Diagnostics> {
        self.write().map_err(|cause| {
            let summary = format!("Cannot install modules in {}", self.tree.root.dir.join(&self.modules_dir));
            Diagnostics::from(Diagnostic::error(summary, None).help(eval::sentence(cause)))
        })?;
        Ok(self.fetched.keys().cloned().collect())
    }

    fn write(&mut self) -> io::Result<()> {
        let calls: Vec<_> = self.tree.walk().take(MAX_CALLS + 1).collect();
        // A call's name becomes that of a directory, which is emptied first.
        if let Some((key, ..)) = calls.iter().find(|(_, call, _)| !syntax::is_identifier(&call.name)) {
            return Err(io::Error::other(format!("{key:?} is no valid name for a module call")));
        } else if calls.len() > MAX_CALLS {
            return Err(io::Error::other(format!("the tree has more than the limit of {MAX_CALLS} calls")));
        } else if calls.is_empty() {
            return Ok(());
        }
        let modules_dir = self.tree.root.dir.join(&self.modules_dir);
        fs::create_dir_all(&modules_dir)?;
        let _lock = DirLock::acquire(&modules_dir);
        // Another process may have installed something since the tree was resolved.
        if let Ok(current) = Manifest::read(&self.tree.root.dir, &modules_dir.dir()) {
            self.manifest = current;
        }
        // The records go before their directories, so that an interruption leaves none that tells of something else.
        if self.manifest.remove(|key| self.fetched.contains_key(key)) {
            self.manifest.write()?;
        }
        let (root, mut has_changed) = (&self.tree.root.dir, false);
        self.manifest.insert(Record { key: String::new(), source: String::new(), version: None, dir: ".".to_owned() });
        for (key, _, child @ Child { source, version, .. }) in calls {
            let dir = match (source, self.fetched.get(&key)) {
                (_, Some(fetched)) => {
                    let dir = format!("{}/{key}", self.modules_dir);
                    fetched.put_at(&root.join(&dir))?;
                    paths::clean(&format!("{dir}/{}", fetched.subdir))
                }
                (Some(ModuleSource::Local(path)), _) if child.node().is_some() => {
                    let parent = self.manifest.get(key.rsplit_once('.').unwrap_or_default().0);
                    follow_links(root, &paths::clean(&format!("{}/{path}", parent.map_or(".", |it| &it.dir))))?
                }
                _ => continue,
            };
            let source = source.as_ref().map(ModuleSource::exposed).unwrap_or_default();
            let record = Record { key, source, version: version.as_ref().map(Version::with_metadata), dir };
            has_changed |= self.manifest.get(&record.key) != Some(&record);
            self.manifest.insert(record);
        }
        if has_changed { self.manifest.write() } else { Ok(()) }
    }
}

impl Fetched {
    fn put_at(&self, dir: &AbsPath) -> io::Result<()> {
        match fs::symlink_metadata(dir) {
            Ok(present) if present.is_file() => fs::remove_file(dir)?,
            // This removes a link, and not what it leads to.
            Ok(_) => fs::remove_dir_all(dir)?,
            Err(_) => fs::create_dir_all(dir.dir())?,
        }
        #[cfg(unix)]
        if self.is_linked {
            return std::os::unix::fs::symlink(&self.package, dir);
        }
        // Windows lets few users make links.
        #[cfg(windows)]
        if self.is_linked && std::os::windows::fs::symlink_dir(&self.package, dir).is_ok() {
            return Ok(());
        }
        copy_dir(self.package.as_path(), dir.as_path())
    }
}

/// Never with hard links, through which an edit would reach the store. `fs::copy` shares blocks where it can.
fn copy_dir(from: &Path, to: &Path) -> io::Result<()> {
    let (mut pending, mut files) = (vec![(from.to_owned(), to.to_owned())], Vec::new());
    while let Some((from, to)) = pending.pop() {
        fs::create_dir(&to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            match entry.file_type()? {
                kind if kind.is_dir() => pending.push((from, to)),
                #[cfg(unix)]
                kind if kind.is_symlink() => std::os::unix::fs::symlink(fs::read_link(from)?, to)?,
                _ => files.push((from, to)),
            }
        }
    }
    threads::map_files(&files, |(from, to)| fs::copy(from, to)).map(drop)
}

/// `path` with its symbolic links resolved. It stays relative to `root` unless one of them is absolute.
fn follow_links(root: &AbsPath, path: &str) -> io::Result<String> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let mut ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        let Some((end, target)) = ends.find_map(|end| Some((end, fs::read_link(root.join(&path[..end])).ok()?))) else {
            return Ok(path);
        };
        let (link, rest) = path.split_at(end);
        let target = Path::new(link).parent().unwrap_or(Path::new("")).join(target);
        path = paths::clean(&format!("{}{rest}", target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")));
    }
    Err(io::Error::other(format!("{path} leads through too many links")))
}
