use std::sync::Arc;
use std::{env, fs, io};

use diag::{Diagnostics, Sources};
use paths::AbsPath;
use pattern::RegexCache;
use syntax::Expr;
use value::SmolStr;

/// Everything outside their arguments that the standard functions can reach. An implementation may cache and record.
/// By default the real files are read afresh each time.
pub trait Files {
    /// Where the relative paths of `file` and its kin start.
    fn base_dir(&self) -> AbsPath;

    /// The process's working directory, where those of `abspath` start.
    fn current_dir(&self) -> io::Result<AbsPath>;

    fn home_dir(&self) -> Option<AbsPath> {
        AbsPath::new(env::home_dir()?).ok()
    }

    fn read(&self, path: &AbsPath) -> io::Result<Arc<[u8]>> {
        Ok(disk::read_file(path.as_path())?.0.into())
    }

    /// What the `hash` of this `function` makes of a file.
    fn digest(&self, _function: &'static str, path: &AbsPath, hash: Hash<'_>) -> io::Result<SmolStr> {
        hash(&mut disk::open_file(path.as_path())?.0)
    }

    /// Follows links. `None` when there is nothing at `path`.
    fn kind(&self, path: &AbsPath) -> io::Result<Option<FileKind>> {
        FileKind::at(path)
    }

    /// The names in a directory, in any order, each with its [`kind`](Files::kind). A broken link is `Other`.
    fn list(&self, dir: &AbsPath) -> io::Result<Listing> {
        FileKind::within(dir).map(Listing::from)
    }

    /// Where the text of a template is registered, for diagnostics to point into.
    fn sources(&self) -> &Sources;

    /// Where `regex`, `regexall` and `replace` keep what they compile.
    fn regexes(&self) -> &RegexCache;

    /// The string that `function` made of these `bytes` of `path` before, or else what `make` gives.
    fn derived(
        &self,
        _function: &'static str,
        _path: &AbsPath,
        _bytes: &Arc<[u8]>,
        make: &dyn Fn() -> Option<SmolStr>,
    ) -> Option<SmolStr> {
        make()
    }

    /// The template that was parsed from `path` before, or else what `parse` gives. It is called after
    /// [`read`](Files::read) of the same path.
    fn template(
        &self,
        _path: &AbsPath,
        parse: &dyn Fn() -> Result<Arc<Expr>, Diagnostics>,
    ) -> Result<Arc<Expr>, Diagnostics> {
        parse()
    }

    /// Tells that a volatile function was called, perhaps from inside a template, so the result is not to be reused.
    fn saw_volatile(&self) {}
}

pub type Hash<'a> = &'a dyn Fn(&mut dyn io::Read) -> io::Result<SmolStr>;

pub type Listing = Arc<[(String, FileKind)]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    /// A device, socket or pipe.
    Other,
}

impl FileKind {
    /// Follows links. `None` when there is nothing at `path`.
    pub fn at(path: &AbsPath) -> io::Result<Option<Self>> {
        match fs::metadata(path.as_path()) {
            Ok(metadata) => Ok(Some(metadata.file_type().into())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The names in `dir`, each with its kind.
    pub fn within(dir: &AbsPath) -> io::Result<Vec<(String, Self)>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let kind = match entry.file_type()? {
                link if link.is_symlink() => fs::metadata(entry.path()).map_or(link, |target| target.file_type()),
                other => other,
            };
            Ok((entry.file_name().to_string_lossy().into_owned(), kind.into()))
        };
        fs::read_dir(dir.as_path())?.map(describe).collect()
    }
}

impl From<fs::FileType> for FileKind {
    fn from(file_type: fs::FileType) -> Self {
        match file_type {
            _ if file_type.is_file() => Self::File,
            _ if file_type.is_dir() => Self::Directory,
            _ => Self::Other,
        }
    }
}

/// The real files, as seen from one directory.
pub struct Disk<'a> {
    pub base_dir: AbsPath,
    pub sources: &'a Sources,
    pub regexes: RegexCache,
}

impl Files for Disk<'_> {
    fn base_dir(&self) -> AbsPath {
        self.base_dir.clone()
    }

    fn current_dir(&self) -> io::Result<AbsPath> {
        AbsPath::new(env::current_dir()?)
    }

    fn sources(&self) -> &Sources {
        self.sources
    }

    fn regexes(&self) -> &RegexCache {
        &self.regexes
    }
}
