//! The little that requests need to know of URLs.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// `text` as one segment of a path, or one name or value of a query.
pub fn escape(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, RESERVED).into()
}

/// As [`escape`], but slashes stay.
pub(crate) fn escape_path(text: &str) -> Cow<'_, str> {
    const IN_PATH: &AsciiSet = &RESERVED.remove(b'/');
    utf8_percent_encode(text, IN_PATH).into()
}

/// `url` without its credentials and its query, either of which may be secret.
pub fn shown(url: &str) -> String {
    let parts = Parts::of(url);
    // A password with a `/` in it seems to be a port and a path.
    diag::redact(&format!("{}{}", parts.origin(), parts.path))
}

/// What `reference` means on the page at `base`.
pub fn resolve(base: &str, reference: &str) -> String {
    let (base, relative) = (Parts::of(base), Parts::of(reference));
    if !relative.scheme.is_empty() {
        return reference.to_owned();
    }
    if reference.starts_with("//") {
        return format!("{}:{reference}", base.scheme);
    }
    let (path, query) = match relative.path {
        "" if relative.query.is_empty() => (base.path.to_owned(), base.query),
        "" => (base.path.to_owned(), relative.query),
        absolute if absolute.starts_with('/') => (absolute.to_owned(), relative.query),
        name => (format!("{}/{name}", base.path.rsplit_once('/').unwrap_or_default().0), relative.query),
    };
    let separator = if query.is_empty() { "" } else { "?" };
    format!("{}{}{separator}{query}", base.origin(), without_dot_segments(&path))
}

fn without_dot_segments(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(kept.pop()),
            name => kept.push(name),
        }
    }
    kept.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    format!("/{}", kept.join("/"))
}

/// `url` without its user and password, and those.
pub(super) fn take_credentials(url: String) -> (String, Option<(String, String)>) {
    let Some(credentials) = Parts::of(&url).credentials else { return (url, None) };
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    (url.replacen(&format!("{credentials}@"), "", 1), Some((unescape(user).into(), unescape(password).into())))
}

fn unescape(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// A URL or a relative reference, as written. What it lacks is empty.
pub(crate) struct Parts<'a> {
    pub(crate) scheme: &'a str,
    credentials: Option<&'a str>,
    /// With its port.
    pub(crate) host: &'a str,
    pub(crate) path: &'a str,
    pub(crate) query: &'a str,
}

impl<'a> Parts<'a> {
    pub(crate) fn of(url: &'a str) -> Self {
        let url = url.split_once('#').map_or(url, |(url, _)| url);
        let (url, query) = url.split_once('?').unwrap_or((url, ""));
        let Some((scheme, rest)) = url.split_once("://").filter(|(scheme, _)| !scheme.contains('/')) else {
            return Self { scheme: "", credentials: None, host: "", path: url, query };
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (credentials, host) = authority.rsplit_once('@').map_or((None, authority), |(it, host)| (Some(it), host));
        Self { scheme, credentials, host, path, query }
    }

    pub(crate) fn origin(&self) -> String {
        if self.scheme.is_empty() { String::new() } else { format!("{}://{}", self.scheme, self.host) }
    }

    /// The host without its port or brackets.
    pub(crate) fn host_name(&self) -> &'a str {
        match self.host.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next(),
            None => self.host.split(':').next(),
        }
        .unwrap_or_default()
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.scheme.eq_ignore_ascii_case("https")
    }
}
