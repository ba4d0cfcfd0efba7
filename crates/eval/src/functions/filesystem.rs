use std::io;
use std::sync::Arc;

use diag::Diagnostics;
use paths::AbsPath;
use pattern::{Glob, GlobDialect};
use value::{SmolStr, Type, Value};

use super::encoding::encode_base64;
use super::{Context, Dialect};
use crate::FileKind;
use crate::function::{Error, Result};
use crate::limits::{self, DEEP, MAX_DEEP_DIRS};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Makes `path` absolute, starting from the directory in which Terrane runs.
    #[effect(Reads)]
    fn abspath(&context, path: &str) -> Result<String> {
        Ok(context.files.current_dir().map_err(Error::new)?.join(path).to_string())
    }

    /// The last part of `path`.
    fn basename(path: &str) -> SmolStr {
        let last = path.rsplit(std::path::is_separator).find(|part| !part.is_empty());
        last.unwrap_or(if path.is_empty() { "." } else { "/" }).into()
    }

    /// `path` without its last part.
    fn dirname(path: &str) -> String {
        paths::clean(path.replace(std::path::MAIN_SEPARATOR, "/").trim_end_matches(|c| c != '/'))
    }

    /// The text of a file, which must be UTF-8. Here and in the other functions that read files, a relative path
    /// starts from the directory of the file that holds the call, and `~` is the home directory.
    #[effect(Reads)]
    fn file(&context, path: &str) -> Result<SmolStr> {
        let bytes = read(context, path)?;
        Error::check_length(bytes.len())?;
        let decode = || str::from_utf8(&bytes).ok().and_then(|text| Value::from(text).as_text().cloned());
        let text = context.files.derived("file", &locate(context, path)?, &bytes, &decode);
        text.map_or_else(|| as_text(&bytes, path).map(SmolStr::from), Ok)
    }

    /// The bytes of a file, in Base64.
    #[effect(Reads)]
    fn filebase64(&context, path: &str) -> Result<SmolStr> {
        let bytes = read(context, path)?;
        Error::check_length(bytes.len() / 3 * 4)?;
        let encode = || Some(encode_base64(&bytes).into());
        Ok(context.files.derived("filebase64", &locate(context, path)?, &bytes, &encode).unwrap_or_default())
    }

    /// Tells whether there is a file at `path`. Anything else there, such as a directory, is an error.
    #[effect(Reads)]
    fn fileexists(&context, path: &str) -> Result<bool> {
        let path = locate(context, path)?;
        match context.files.kind(&path).map_err(|error| unreadable(&path, &error))? {
            None => Ok(false),
            Some(FileKind::File) => Ok(true),
            Some(FileKind::Directory) => Err(Error::argument(0, format!("{path} is a directory, not a file"))),
            Some(FileKind::Other) => Err(Error::argument(0, format!("{path} is not a regular file"))),
        }
    }

    /// The set of files in `directory` that match `pattern`, as paths from there. A pattern may hold `*`, `**`, `?`,
    /// `[a-z]`, `[^a-z]` and `{a,b}`.
    #[effect(Reads)]
    fn fileset(&context, directory: &str, pattern: &str) -> Result<Value> {
        let base = context.files.base_dir();
        let dialect = match context.dialect {
            Dialect::OpenTofu => GlobDialect::Doublestar,
            Dialect::Terragrunt => GlobDialect::DoublestarV1,
        };
        // Wildcards count in `directory` too, but not in the part of it that is only where the configuration lies.
        let root = base.join(directory);
        let shared = base.ancestors().find(|ancestor| root.is_within(ancestor)).unwrap_or_else(|| root.clone());
        let whole = [&Glob::escape(shared.as_str()), root.relative_to(&shared).as_str(), pattern].join("/");
        let glob = Glob::new(&paths::clean_absolute(&whole), dialect).map_err(|error| Error::argument(1, error))?;
        let found = find_files(context, &glob)?;
        Ok(Value::set(Type::String, found.iter().map(|path| path.relative_to(&root).into())))
    }

    /// Replaces a leading `~` with the home directory.
    #[effect(Reads)]
    fn pathexpand(&context, path: &str) -> Result<String> {
        let Some(rest) = path.strip_prefix('~') else { return Ok(path.to_owned()) };
        if !rest.is_empty() && !rest.starts_with(['/', '\\']) {
            return Err(Error::argument(0, "`~` stands only for the current user's home directory"));
        }
        let home = context.files.home_dir().ok_or_else(|| Error::new("the home directory is not known"))?;
        Ok(home.join(&format!("./{rest}")).to_string())
    }
}

pub(super) fn locate(context: &Context, path: &str) -> Result<AbsPath> {
    Ok(context.files.base_dir().join(&pathexpand(context, path)?))
}

/// Reads the file that a first argument names.
pub(super) fn read(context: &Context, path: &str) -> Result<Arc<[u8]>> {
    let path = locate(context, path)?;
    context.files.read(&path).map_err(|error| unreadable(&path, &error))
}

pub(super) fn as_text<'a>(bytes: &'a [u8], path: &str) -> Result<&'a str> {
    let advice = "`filebase64` reads any bytes";
    diag::as_text(bytes).map_err(|error| Error::argument(0, format!("cannot read {path}: {error}; {advice}")))
}

pub(super) fn unreadable(path: &AbsPath, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::argument(0, format!("there is no file {path}")),
        io::ErrorKind::FileTooLarge => Error::TooLarge,
        _ => Error::argument(0, format!("cannot read {path}: {error}")),
    }
}

/// The files that match an absolute glob. Follows links, and passes over directories that cannot be read.
pub fn find_files(&Context { files, dialect, .. }: &Context, glob: &Glob) -> Result<Vec<AbsPath>> {
    // Terragrunt's `**` passes over broken links.
    let is_broken_link = |path: &AbsPath| dialect == Dialect::OpenTofu && !matches!(files.kind(path), Ok(Some(_)));
    let absolute = |path| AbsPath::new(path).map_err(Error::new);
    if let Some(path) = glob.literal() {
        let path = absolute(path)?;
        return Ok(Vec::from_iter(matches!(files.kind(&path), Ok(Some(FileKind::File))).then_some(path)));
    }
    let (mut found, mut pending) = (Vec::new(), vec![absolute(glob.base_dir())?]);
    let depth = |dir: &str| dir.matches('/').count();
    let (mut size, mut deep_dirs) = (0, 0);
    while let Some(dir) = pending.pop() {
        deep_dirs += usize::from(depth(dir.as_str()) > depth(glob.base_dir()) + DEEP);
        if deep_dirs > MAX_DEEP_DIRS {
            return Err(Diagnostics::from(limits::too_branched(glob.base_dir())).into());
        }
        for (name, kind) in files.list(&dir).unwrap_or_default().iter() {
            let path = dir.join(name);
            let kept = match kind {
                FileKind::Directory if glob.may_match_below(path.as_str()) => &mut pending,
                FileKind::File if glob.is_match(path.as_str()) => &mut found,
                FileKind::Other if glob.is_match(path.as_str()) && is_broken_link(&path) => {
                    return Err(Error::new(format!("the link {path} matches, but leads nowhere")));
                }
                _ => continue,
            };
            size += path.as_str().len() + Value::BASE_SIZE;
            Error::check_size(size)?;
            kept.push(path);
        }
    }
    Ok(found)
}
