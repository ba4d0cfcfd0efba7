//! URLs that print as Go's `net/url` prints them, since working directories are named after that text.

use std::borrow::Cow;
use std::fmt;

use diag::{is_public_parameter, redact};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_USER: &AsciiSet = &RESERVED.remove(b'$').remove(b'&').remove(b'+').remove(b',').remove(b';').remove(b'=');
const IN_PATH: &AsciiSet = &IN_USER.remove(b'/').remove(b':').remove(b'@');
/// What an already escaped path may hold besides the characters that [`IN_PATH`] leaves alone.
const IN_WRITTEN_PATH: &AsciiSet =
    &IN_PATH.remove(b'!').remove(b'\'').remove(b'(').remove(b')').remove(b'*').remove(b'[').remove(b']').remove(b'%');

/// Prints without its credentials.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Url {
    scheme: String,
    /// `[user[:password]@]host[:port]`, escaped. `None` when no `//` follows the scheme.
    authority: Option<String>,
    /// Escaped.
    path: String,
    /// Decoded, and sorted by name.
    query: Vec<(String, String)>,
}

impl Url {
    /// `None` when `text` does not start with a scheme.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once(':')?;
        let in_scheme = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.');
        let is_drive = cfg!(windows) && scheme.len() == 1;
        if !scheme.starts_with(|c: char| c.is_ascii_alphabetic()) || !scheme.chars().all(in_scheme) || is_drive {
            return None;
        }
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = match rest.strip_prefix("//") {
            Some(rest) => {
                let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                (Some(escape_authority(authority)), path)
            }
            None => (None, rest),
        };
        let path = if is_escaped(path) { path.to_owned() } else { escape(&decode(path), IN_PATH) };
        Some(Self { scheme: scheme.to_ascii_lowercase(), authority, path, query: parse_query(query) })
    }

    /// The `file:` URL of an absolute path.
    pub(crate) fn of_file(path: &str, query: &str) -> Self {
        let path = if path.starts_with('/') { path.to_owned() } else { format!("/{path}") };
        let path = if is_escaped(&path) && !path.contains('%') { path } else { escape(&path, IN_PATH) };
        Self { scheme: "file".to_owned(), authority: Some(String::new()), path, query: parse_query(query) }
    }

    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    /// With its port.
    pub(crate) fn host(&self) -> &str {
        self.authority.as_deref().and_then(|authority| authority.rsplit('@').next()).unwrap_or_default()
    }

    pub(crate) fn has_credentials(&self) -> bool {
        self.authority.as_ref().is_some_and(|authority| authority.contains('@'))
    }

    /// Without credentials and without the query.
    pub(crate) fn origin(&self) -> String {
        redact(&self.exposed())
    }

    pub(crate) fn path(&self) -> Cow<'_, str> {
        decode(&self.path)
    }

    /// Forgets how the path was escaped, as Go does whenever a path is changed.
    pub(crate) fn set_path(&mut self, path: &str) {
        self.path = escape(path, IN_PATH);
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The parameters but those in `except`, escaped and sorted.
    pub(crate) fn query(&self, except: &[&str]) -> String {
        let escape = |text: &str| escape(text, RESERVED).replace("%20", "+");
        let kept = self.query.iter().filter(|(name, _)| !except.contains(&name.as_str()));
        kept.map(|(name, value)| format!("{}={}", escape(name), escape(value))).collect::<Vec<_>>().join("&")
    }

    /// All but the parameters in `except`, credentials included. This text is never shown.
    pub(crate) fn exposed_without(&self, except: &[&str]) -> String {
        match self.query(except) {
            query if query.is_empty() => self.exposed(),
            query => format!("{}?{query}", self.exposed()),
        }
    }

    /// Everything before the query, credentials included. This text is never shown.
    pub(crate) fn exposed(&self) -> String {
        match &self.authority {
            Some(authority) => format!("{}://{authority}{}", self.scheme, self.path),
            None => format!("{}:{}", self.scheme, self.path),
        }
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = self.exposed();
        for (index, (name, value)) in self.query.iter().enumerate() {
            shown.push(if index == 0 { '?' } else { '&' });
            shown += &match (is_public_parameter(name), value.is_empty()) {
                (true, _) => format!("{name}={value}"),
                (false, false) => format!("{name}=***"),
                (false, true) => "***".to_owned(),
            };
        }
        f.write_str(&redact(&shown))
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn escape_authority(authority: &str) -> String {
    let Some((credentials, host)) = authority.rsplit_once('@') else { return authority.to_owned() };
    let parts: Vec<_> = credentials.splitn(2, ':').map(|part| escape(&decode(part), IN_USER)).collect();
    format!("{}@{host}", parts.join(":"))
}

fn parse_query(query: &str) -> Vec<(String, String)> {
    let decode = |text: &str| decode(&text.replace('+', " ")).into_owned();
    let pairs = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let mut pairs: Vec<_> = pairs.map(|(name, value)| (decode(name), decode(value))).collect();
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs
}

fn is_escaped(path: &str) -> bool {
    Cow::from(utf8_percent_encode(path, IN_WRITTEN_PATH)) == path
}

fn escape(text: &str, set: &'static AsciiSet) -> String {
    utf8_percent_encode(text, set).to_string()
}

fn decode(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}
