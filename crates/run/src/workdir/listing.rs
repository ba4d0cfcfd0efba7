//! Which files of a directory go into the working directory.

use std::fs::{self, Metadata};
use std::path::PathBuf;

use diag::Diagnostic;
use paths::AbsPath;
use pattern::{Glob, GlobDialect};
use unit::Terraform;

use super::LOCK_FILE;
use crate::Error;
use crate::files::{self, At, Fingerprint};

/// How many links to directories one copy may follow. Those that lead to one another multiply the files.
const MAX_LINKS: usize = 5000;

pub(crate) struct Listing {
    pub root: AbsPath,
    /// Relative to `root`. A directory comes before what is in it.
    pub entries: Vec<(String, Metadata)>,
}

/// `include_in_copy` and `exclude_from_copy`.
pub(crate) struct Selection {
    include: Vec<Glob>,
    exclude: Vec<Glob>,
    /// Never copied into itself, whatever its name.
    download_dir: AbsPath,
    /// Names that are left out wherever they are.
    skipped: &'static [&'static str],
    /// How the top directory is treated.
    start: Within,
}

impl Selection {
    pub(super) fn new(block: Option<&Terraform>, also: &[&str], download_dir: &AbsPath) -> Result<Self, Error> {
        let glob = |text: &str| {
            Glob::new(&paths::clean(text.trim_start_matches('/')), GlobDialect::Zglob)
                .map_err(|error| Diagnostic::error(error.to_string(), block.map(|block| block.origin.span)))
        };
        let include = block.into_iter().flat_map(|block| block.include_in_copy.iter().flatten().map(String::as_str));
        let exclude = block.into_iter().flat_map(|block| block.exclude_from_copy.iter().flatten().map(String::as_str));
        Ok(Self {
            include: include.chain(also.iter().copied()).map(glob).collect::<Result<_, _>>()?,
            exclude: exclude.map(glob).collect::<Result<_, _>>()?,
            download_dir: download_dir.clone(),
            skipped: &[unit::CACHE_DIR],
            start: Within::Visible,
        })
    }

    /// Everything but what has one of the `skipped` names, for a copy in `destination`.
    pub(crate) fn all_but(skipped: &'static [&'static str], destination: &AbsPath) -> Self {
        let (include, exclude) = Default::default();
        Self { include, exclude, download_dir: destination.clone(), skipped, start: Within::Included }
    }
}

/// What a directory passes on to its entries.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Visible,
    Hidden,
    Included,
}

/// The links to directories that a listing has followed.
#[derive(Default)]
struct Links {
    /// Of those that led to the current directory.
    targets: Vec<PathBuf>,
    count: usize,
}

impl Listing {
    /// A directory of the user's: without names that start with a dot, unless they are included, and with links
    /// followed.
    pub(crate) fn of_local(root: &AbsPath, selection: &Selection) -> Result<Self, Error> {
        let mut listing = Self { root: root.clone(), entries: Vec::new() };
        listing.select("", selection.start, selection, &mut Links::default())?;
        Ok(listing)
    }

    /// A fetched package: all of it but git's own files, with links as links.
    pub(super) fn of_package(root: &AbsPath) -> Result<Self, Error> {
        let (mut entries, mut pending) = (Vec::new(), vec![String::new()]);
        while let Some(prefix) = pending.pop() {
            for (name, kind) in files::list(&root.join(&prefix))?.into_iter().filter(|(name, _)| name != ".git") {
                let (path, relative) = (root.join(&prefix).join(&name), format!("{prefix}{name}"));
                pending.extend(kind.is_dir().then(|| format!("{relative}/")));
                entries.push((relative, fs::symlink_metadata(&path).at("read", &path)?));
            }
        }
        Ok(Self { root: root.clone(), entries })
    }

    fn select(&mut self, prefix: &str, within: Within, selection: &Selection, links: &mut Links) -> Result<(), Error> {
        let dir = self.root.join(prefix);
        let mut excluded: Option<String> = None;
        for (name, kind) in files::list(&dir)? {
            let (path, relative) = (dir.join(&name), format!("{prefix}{name}"));
            // As in Terragrunt, excluding `foo` excludes `foobar` too, which sorts right after it.
            if excluded.as_ref().is_some_and(|excluded| name.starts_with(excluded)) {
                continue;
            }
            if selection.exclude.iter().any(|glob| glob.is_match(&relative)) {
                excluded = Some(name);
                continue;
            }
            let here = if within == Within::Included || selection.include.iter().any(|glob| glob.is_match(&relative)) {
                Within::Included
            } else if name.starts_with('.') && name != LOCK_FILE {
                Within::Hidden
            } else {
                within
            };
            let may_hold_included = || selection.include.iter().any(|glob| glob.may_match_below(&relative));
            let is_cache = selection.skipped.contains(&name.as_str()) || path == selection.download_dir;
            if is_cache || (here == Within::Hidden && !may_hold_included()) {
                continue;
            }
            let metadata = match files::if_present(fs::metadata(&path)).at("read", &path)? {
                Some(metadata) => metadata,
                None if kind.is_symlink() && here != Within::Hidden => {
                    return Err(Diagnostic::error(format!("The link {path} leads nowhere"), None).into());
                }
                None => continue,
            };
            let is_dir = metadata.is_dir();
            let target =
                (is_dir && kind.is_symlink()).then(|| fs::canonicalize(&path).at("follow", &path)).transpose()?;
            if target.as_ref().is_some_and(|target| links.targets.contains(target) || dir.as_path().starts_with(target))
            {
                continue;
            }
            if here != Within::Hidden && (is_dir || metadata.is_file()) {
                self.entries.push((relative.clone(), metadata));
            }
            if is_dir {
                links.count += usize::from(target.is_some());
                if links.count > MAX_LINKS {
                    let error = Diagnostic::error(format!("{} has too many links to directories", self.root), None);
                    return Err(error.help(format!("A copy follows at most {MAX_LINKS}.")).into());
                }
                let depth = links.targets.len();
                links.targets.extend(target);
                self.select(&format!("{relative}/"), here, selection, links)?;
                links.targets.truncate(depth);
            }
        }
        Ok(())
    }

    /// Changes whenever a file does. The lock file is left out, since `init` copies it back.
    pub(super) fn stamp(&self) -> String {
        let mut stamp = Fingerprint::default();
        for (path, metadata) in self.entries.iter().filter(|(path, _)| !path.ends_with(LOCK_FILE)) {
            stamp.add(path);
            if !metadata.is_dir() {
                let modified =
                    metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
                stamp.add(metadata.len().to_le_bytes()).add(modified.unwrap_or_default().as_nanos().to_le_bytes());
                // Builds that pin every modification time cannot pin this one.
                #[cfg(unix)]
                {
                    use std::os::unix::fs::MetadataExt;
                    stamp.add(metadata.ctime().to_le_bytes()).add(metadata.ctime_nsec().to_le_bytes());
                }
            }
        }
        stamp.text()
    }
}
