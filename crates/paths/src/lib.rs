//! Paths as configurations see them: UTF-8, separated by `/`, and normalized without asking the disk.
//!
//! Symbolic links are never resolved, because a unit's working directory is named after the path as it was written.

mod windows;

use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// An absolute path with no `.`, `..`, doubled or trailing separator, so that equal text means the same place.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AbsPath(Arc<str>);

impl AbsPath {
    /// Fails on a path that is relative or is not UTF-8.
    pub fn new(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        match path.to_str() {
            Some(text) if path.is_absolute() => Ok(Self(clean_absolute(&with_slashes(text)).into())),
            _ => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                format!("{} is not an absolute path in UTF-8", path.display()),
            )),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn as_path(&self) -> &Path {
        Path::new(self.as_str())
    }

    /// Resolves `path` from this directory. An absolute `path` stands for itself.
    pub fn join(&self, path: &str) -> Self {
        let path = with_slashes(path);
        let absolute = Path::new(&*path).is_absolute();
        Self(clean_absolute(&if absolute { path } else { [self.as_str(), "/", &path].concat().into() }).into())
    }

    /// `None` at the root.
    pub fn parent(&self) -> Option<Self> {
        let root = volume_len(&self.0);
        let end = self.0.rfind('/')?.max(root);
        (self.0.len() > root).then(|| Self(self.0[..end].into()))
    }

    /// The directory that holds this file. The root holds itself.
    pub fn dir(&self) -> Self {
        self.parent().unwrap_or_else(|| self.clone())
    }

    /// This path, then each directory above it.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// The last component, which is empty at the root.
    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// Whether this is `dir` or lies below it.
    pub fn is_within(&self, dir: &Self) -> bool {
        self.0
            .strip_prefix(dir.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || dir.0.ends_with('/'))
    }

    /// The way from `base` to here, or `.` when they are the same. From another drive, it is this path.
    pub fn relative_to(&self, base: &Self) -> String {
        if cfg!(windows) && !windows::on_one_volume(&self.0, &base.0) {
            return self.to_string();
        }
        let (mut here, mut there) = (self.components().peekable(), base.components().peekable());
        while here.peek().is_some() && here.peek() == there.peek() {
            here.next();
            there.next();
        }
        let steps: Vec<&str> = there.map(|_| "..").chain(here).collect();
        if steps.is_empty() { ".".to_owned() } else { steps.join("/") }
    }

    fn components(&self) -> impl Iterator<Item = &str> {
        self.0[volume_len(&self.0)..].split('/').filter(|part| !part.is_empty())
    }
}

/// The shortest path that is lexically the same as `path`, which may be relative. An empty result is `.`.
pub fn clean(path: &str) -> String {
    clean_below(path.split_at(root_len(path)))
}

/// As [`clean`], for an absolute path or glob. On Windows it keeps the `//` of a share.
pub fn clean_absolute(path: &str) -> String {
    clean_below(path.split_at(volume_len(path)))
}

fn clean_below((root, rest): (&str, &str)) -> String {
    let mut cleaned = String::with_capacity(root.len() + rest.len());
    cleaned.push_str(root);
    // What stands before `floor` cannot be cancelled by a `..`.
    let mut floor = root.len();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." if cleaned.len() > floor => cleaned.truncate(cleaned.rfind('/').unwrap_or(0).max(floor)),
            ".." if !root.is_empty() => {}
            _ => {
                if cleaned.len() > root.len() {
                    cleaned.push('/');
                }
                cleaned.push_str(part);
                if part == ".." {
                    floor = cleaned.len();
                }
            }
        }
    }
    if cleaned.is_empty() { ".".to_owned() } else { cleaned }
}

/// The length of a leading `/`, or of `C:/` on Windows.
fn root_len(path: &str) -> usize {
    match path.as_bytes() {
        [b'/', ..] => 1,
        [_, b':', b'/', ..] if cfg!(windows) => 3,
        _ => 0,
    }
}

/// The length of the root of an absolute path, which on Windows may be a share.
fn volume_len(absolute: &str) -> usize {
    if cfg!(windows) { windows::volume(absolute).len() } else { 1 }
}

fn with_slashes(path: &str) -> std::borrow::Cow<'_, str> {
    if cfg!(windows) { windows::respelled(path).into() } else { path.into() }
}

impl AsRef<Path> for AbsPath {
    fn as_ref(&self) -> &Path {
        self.as_path()
    }
}

impl fmt::Display for AbsPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for AbsPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> AbsPath {
        AbsPath::new(text).unwrap()
    }

    #[test]
    fn cleaning_is_lexical() {
        for (written, cleaned) in [
            ("", "."),
            ("a/..", "."),
            ("a//b/./c/", "a/b/c"),
            ("../../a/../b", "../../b"),
            ("a/../../b/..", ".."),
            ("/../a/..", "/"),
            ("//a/b/../c", "/a/c"),
        ] {
            assert_eq!(clean(written), cleaned, "{written}");
        }
    }

    #[test]
    fn joins_and_relates() {
        assert_eq!(path("/a/b").join("../c"), path("/a/c"));
        assert_eq!(path("/a/b").join("/c/"), path("/c"));
        assert_eq!(path("/a/b").relative_to(&path("/a/c/d")), "../../b");
        assert_eq!(path("/a").relative_to(&path("/")), "a");
        assert_eq!(path("/a").relative_to(&path("/a")), ".");
        assert!(AbsPath::new("a").is_err());
    }

    #[test]
    fn knows_what_is_above() {
        assert_eq!(path("/a/b").ancestors().collect::<Vec<_>>(), [path("/a/b"), path("/a"), path("/")]);
        assert!(path("/a/b").is_within(&path("/a")) && path("/a").is_within(&path("/")));
        assert!(!path("/ab").is_within(&path("/a")));
    }
}
