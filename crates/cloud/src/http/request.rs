//! What to ask for.

use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::url;
use crate::Error;

/// Its headers and body may be secret, so it cannot be printed.
#[derive(Clone)]
pub struct Request {
    pub(crate) method: &'static str,
    pub(crate) url: String,
    /// With names in lower case.
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) body: Vec<u8>,
    pub(crate) route: Route,
    /// A file of the certificates to trust, in place of the system's.
    pub(crate) roots: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    /// Through the environment's proxy, and wherever the server redirects.
    Open,
    /// As `Open`, but a redirect is the answer, since the request is signed or meant for one address.
    Fixed,
    /// To a service of this machine, with no proxy and no redirect. It may well be absent, so it has this long.
    Local(Duration),
}

impl Request {
    /// A user and password in `url` are sent as basic authentication.
    pub fn get(url: impl Into<String>) -> Self {
        Self::new("GET", url)
    }

    pub fn new(method: &'static str, url: impl Into<String>) -> Self {
        let (url, credentials) = url::take_credentials(url.into());
        let request = Self { method, url, headers: Vec::new(), body: Vec::new(), route: Route::Open, roots: None };
        match credentials {
            Some((user, password)) => request.basic_auth(&user, &password),
            None => request,
        }
    }

    /// Sets or replaces a header. None but `Accept` follows a redirect to another host or port.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        let name = name.to_ascii_lowercase();
        self.headers.retain(|(other, _)| *other != name);
        self.headers.push((name, value.into()));
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", format!("Bearer {token}"))
    }

    pub fn basic_auth(self, user: &str, password: &str) -> Self {
        self.header("authorization", format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
    }

    /// Adds a parameter to the query.
    pub fn query(mut self, name: &str, value: &str) -> Self {
        let separator = if self.url.contains('?') { '&' } else { '?' };
        self.url = format!("{}{separator}{}={}", self.url, url::escape(name), url::escape(value));
        self
    }

    pub fn body(mut self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self.header("content-type", content_type)
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        let fields = fields.iter().map(|(name, value)| format!("{}={}", url::escape(name), url::escape(value)));
        self.body("application/x-www-form-urlencoded", fields.collect::<Vec<_>>().join("&"))
    }

    pub(crate) fn json(self, body: &serde_json::Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub(crate) fn routed(self, route: Route) -> Self {
        Self { route, ..self }
    }

    /// A body may hold credentials, so only a request without one is sent on.
    pub(super) fn is_redirectable(&self) -> bool {
        self.route == Route::Open && matches!(self.method, "GET" | "HEAD")
    }

    pub(super) fn redirected_to(&self, location: &str) -> Result<Self, Error> {
        let mut next = Self::new(self.method, url::resolve(&self.url, location));
        let (from, to) = (url::Parts::of(&self.url), url::Parts::of(&next.url));
        if from.is_secure() && !to.is_secure() {
            return Err(self.failure(format!("it is redirected to {}, which is not encrypted", url::shown(&next.url))));
        }
        let stays = from.origin().eq_ignore_ascii_case(&to.origin());
        next.roots = self.roots.clone();
        let kept = self.headers.iter().filter(|(name, _)| stays || name == "accept");
        Ok(kept.fold(next, |next, (name, value)| next.header(name, value)))
    }

    pub(crate) fn failure(&self, cause: impl Into<String>) -> Error {
        Error::Transport { address: url::shown(&self.url), cause: cause.into() }
    }
}
