//! Source addresses: `[getter::]location[//subdir][?query]`, with go-getter's shorthands.

use std::fmt;

use paths::AbsPath;

use crate::FetchError;
use crate::archive::Format;
use crate::url::Url;

/// A package to fetch whole, and the directory in it that holds the module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub package: Package,
    /// Clean and relative; `.` for the package's root.
    pub subdir: String,
    /// The `getter::` prefix, whether written or implied by a shorthand.
    pub(crate) getter: Option<String>,
    pub(crate) url: Url,
}

/// How a package is fetched.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Package {
    /// A directory, or an archive.
    Local(AbsPath),
    Git(Url),
    Mercurial(Url),
    Registry(Url),
    /// An archive, or a file that is the package's only one.
    HttpFile(Url),
    /// A page that names another source.
    HttpPage(Url),
    S3(Url),
    Gcs(Url),
    Oci(Url),
    Unknown {
        getter: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid source `{address}`: {reason}")]
pub struct AddressError {
    address: String,
    reason: &'static str,
}

impl AddressError {
    pub(crate) fn new(address: &str, reason: &'static str) -> Self {
        Self { address: split_query(&diag::redact_address(address)).0.to_owned(), reason }
    }
}

/// Terragrunt and the engines read some addresses differently.
#[derive(Clone, Copy)]
enum Reader<'a> {
    Terragrunt { unit_dir: &'a AbsPath },
    Engine,
}

impl Source {
    /// Reads a unit's `terraform.source`. Whatever is no URL and no shorthand is a path from `unit_dir`.
    pub fn parse(text: &str, unit_dir: &AbsPath) -> Result<Self, AddressError> {
        let address = without_needless_scheme(if text.is_empty() { "." } else { text });
        Self::read(address, Reader::Terragrunt { unit_dir }).map_err(|reason| AddressError::new(text, reason))
    }

    /// Reads the source of a module call that is neither a relative path nor in a registry.
    pub fn parse_remote(text: &str) -> Result<Self, AddressError> {
        Self::read(text, Reader::Engine).map_err(|reason| AddressError::new(text, reason))
    }

    /// Reads the source that the server at `page` names. It has no say over this machine's directories.
    pub(crate) fn referred(location: &str, page: &str) -> Result<Self, FetchError> {
        let is_relative = ["/", "./", "../"].iter().any(|start| location.starts_with(start));
        let source =
            Self::parse_remote(&if is_relative { cloud::http::resolve(page, location) } else { location.into() })?;
        match source.package {
            Package::Local(_) => Err(FetchError::answer(page, "names a path on this machine as the source")),
            _ => Ok(source),
        }
    }

    fn read(text: &str, reader: Reader<'_>) -> Result<Self, &'static str> {
        let (forced, rest) = split_getter(text);
        if let Some(fault) = diag::login_fault(text).filter(|_| !reader.takes_for_path(rest)) {
            return Err(fault);
        }
        let (location, mut subdir) = split_subdir(rest);
        let (implied, mut url) = match Url::parse(&location) {
            Some(url) => (None, url),
            None => {
                let (location, query) = split_query(&location);
                match expand_shorthand(location, reader)? {
                    Some((getter, expanded)) => {
                        let (expanded, inner) = split_subdir(&format!("{expanded}?{query}"));
                        subdir = inner.into_iter().chain(subdir).reduce(|inner, outer| format!("{inner}/{outer}"));
                        (Some(getter), Url::parse(&expanded).ok_or("it is not a URL")?)
                    }
                    None if location.is_empty() => return Err("nothing stands before the `//`"),
                    None => (None, Url::of_file(reader.path(location)?.as_str(), query)),
                }
            }
        };
        let getter = forced.or(implied);
        let is_local = getter.unwrap_or(url.scheme()) == "file";
        let path = if is_local { paths::clean(&url.path()) } else { url.path().into_owned() };
        // An engine sends the path as it is written, where `%2F` is not `/`.
        if (subdir.is_some() && matches!(reader, Reader::Terragrunt { .. })) || path != url.path() {
            url.set_path(&path);
        }
        let subdir = paths::clean(subdir.unwrap_or_default().trim_start_matches('/'));
        if subdir == ".." || subdir.starts_with("../") {
            return Err("the directory after `//` lies outside the package");
        }
        let package = match getter.unwrap_or(url.scheme()) {
            "file" => Package::Local(reader.path(&on_this_system(&path))?),
            "git" | "ssh" => Package::Git(url.clone()),
            "hg" => Package::Mercurial(url.clone()),
            "tfr" if matches!(reader, Reader::Terragrunt { .. }) => Package::Registry(url.clone()),
            "http" | "https" if reader.takes_for_page(&url) => Package::HttpPage(url.clone()),
            "http" | "https" => Package::HttpFile(url.clone()),
            "s3" => Package::S3(url.clone()),
            "gcs" => Package::Gcs(url.clone()),
            "oci" => Package::Oci(url.clone()),
            other => Package::Unknown { getter: other.to_owned() },
        };
        Ok(Self { package, subdir, getter: getter.map(str::to_owned), url })
    }
}

/// The path of a `file:` URL. On Windows, `/C:/a` is on a drive and `/server/share/a` on a share.
fn on_this_system(path: &str) -> String {
    match path.strip_prefix('/').filter(|_| cfg!(windows)) {
        Some(rest) if rest.get(1..2) == Some(":") => rest.to_owned(),
        Some(_) => format!("/{path}"),
        None => path.to_owned(),
    }
}

impl Reader<'_> {
    fn path(self, location: &str) -> Result<AbsPath, &'static str> {
        let Self::Terragrunt { unit_dir } = self else {
            return AbsPath::new(location)
                .map_err(|_| "it is no URL and no registry address, and a local path must start with `./` or `../`");
        };
        // go-getter follows the unit's directory when that is itself a link, so that `..` means what it does in a shell.
        let is_relative = std::path::Path::new(location).is_relative();
        let followed = (is_relative && unit_dir.as_path().is_symlink())
            .then(|| std::fs::canonicalize(unit_dir).and_then(AbsPath::new).ok())
            .flatten();
        Ok(followed.as_ref().unwrap_or(unit_dir).join(location))
    }

    /// A directory's name may have an `@` in it.
    fn takes_for_path(self, location: &str) -> bool {
        let exists = || self.path(split_query(location).0).is_ok_and(|path| path.as_path().exists());
        location.starts_with('.') || (location.starts_with('/') && !location.starts_with("//")) || exists()
    }

    /// Of what is no archive, Terragrunt downloads a file as it is, and only asks at an address that ends in `/`.
    fn takes_for_page(self, url: &Url) -> bool {
        matches!(Format::of(url), Ok(None)) && (matches!(self, Self::Engine) || url.path().ends_with('/'))
    }
}

/// The package, without credentials and without the subdirectory.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.package, &self.getter) {
            (Package::Local(dir), _) => dir.fmt(f),
            (_, Some(getter)) => write!(f, "{getter}::{}", self.url),
            (_, None) => self.url.fmt(f),
        }
    }
}

const FORGES: [&str; 3] = ["github.com/", "gitlab.com/", "bitbucket.org/"];

/// `https://github.com/o/r` means the git repository, not the web page.
fn without_needless_scheme(text: &str) -> &str {
    match text.split_once("://") {
        Some((scheme, rest))
            if (scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https"))
                && (FORGES.iter().any(|forge| rest.starts_with(forge))
                    || rest.starts_with("www.googleapis.com/storage/")
                    || scp_like(rest).is_some()) =>
        {
            rest
        }
        _ => text,
    }
}

/// The getter and the URL that a shorthand stands for.
fn expand_shorthand(location: &str, reader: Reader<'_>) -> Result<Option<(&'static str, String)>, &'static str> {
    let (host, path) = location.split_once('/').unwrap_or((location, ""));
    let is_known = host != "gitlab.com" || matches!(reader, Reader::Terragrunt { .. });
    Ok(Some(if is_known && FORGES.iter().any(|forge| location.starts_with(forge)) {
        let (owner, rest) = path.split_once('/').ok_or("a repository is written as host/owner/name")?;
        let (name, inner) = rest.split_once('/').unwrap_or((rest, ""));
        let repository = format!("https://{host}/{owner}/{}.git", name.strip_suffix(".git").unwrap_or(name));
        ("git", if inner.is_empty() { repository } else { format!("{repository}//{inner}") })
    } else if let Some((host, path)) = scp_like(location) {
        ("git", format!("ssh://git@{host}/{}", path.strip_prefix('/').unwrap_or(path)))
    } else if host.ends_with(".googleapis.com") {
        let object = path.split_once('/').filter(|(_, object)| object.split('/').count() >= 3);
        let (_, object) = object.ok_or("a Cloud Storage object is written as host/storage/v1/bucket/name")?;
        ("gcs", format!("https://www.googleapis.com/storage/{object}"))
    } else if let Some(service) = host.strip_suffix(".amazonaws.com") {
        let url = match service.split('.').collect::<Vec<_>>()[..] {
            [_] => format!("https://{location}"),
            [bucket, region] => format!("https://{region}.amazonaws.com/{bucket}/{path}"),
            [bucket, "s3", region] => format!("https://s3.{region}.amazonaws.com/{bucket}/{path}"),
            _ => return Err("the host is not one of S3's"),
        };
        ("s3", url)
    } else {
        return Ok(None);
    }))
}

/// The host and path of `git@host:path`.
fn scp_like(location: &str) -> Option<(&str, &str)> {
    location.strip_prefix("git@")?.split_once(':').filter(|(host, path)| !host.is_empty() && !path.is_empty())
}

fn split_getter(text: &str) -> (Option<&str>, &str) {
    match text.split_once("::") {
        Some((getter, rest)) if !getter.is_empty() && getter.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
            (Some(getter), rest)
        }
        _ => (None, text),
    }
}

pub(crate) fn split_query(text: &str) -> (&str, &str) {
    text.split_once('?').unwrap_or((text, ""))
}

/// The address without its `//subdir` but with its query, and that subdirectory.
pub(crate) fn split_subdir(text: &str) -> (String, Option<String>) {
    let (location, query) = text.split_at(text.find('?').unwrap_or(text.len()));
    let start = location.find("://").map_or(0, |at| at + 3);
    match location[start..].split_once("//") {
        Some((root, subdir)) => ([&location[..start], root, query].concat(), Some(subdir.to_owned())),
        None => (text.to_owned(), None),
    }
}
