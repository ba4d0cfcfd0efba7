//! An answer, whose body is read as it arrives.

use std::io::{self, Read};

use serde::de::DeserializeOwned;
use ureq::BodyReader;
use ureq::http::response::Parts;

use super::url;
use crate::Error;

/// The most that is read of a body that is wanted whole, such as a listing or a token.
const MAX_DOCUMENT: u64 = 64 << 20;

/// Reading it gives the body. One that ends before its stated length is an error, never a short read.
pub struct Response {
    url: String,
    head: Parts,
    body: BodyReader<'static>,
}

impl Response {
    pub(super) fn new(url: String, response: ureq::http::Response<ureq::Body>) -> Self {
        let (head, body) = response.into_parts();
        Self { url, head, body: body.into_reader() }
    }

    pub fn status(&self) -> u16 {
        self.head.status.as_u16()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name)?.to_str().ok()
    }

    /// Where the answer came from, after redirects. It may be signed: print it through [`shown`](super::shown).
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn require_success(self) -> Result<Self, Error> {
        if self.is_success() { Ok(self) } else { Err(self.refusal("", "")) }
    }

    /// The whole body, which may have 64 MiB.
    pub fn bytes(&mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        match self.by_ref().take(MAX_DOCUMENT + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 > MAX_DOCUMENT => Err(self.unexpected("at most 64 MiB")),
            Ok(_) => Ok(bytes),
            Err(error) => Err(Error::Transport { address: url::shown(&self.url), cause: error.to_string() }),
        }
    }

    pub fn text(&mut self) -> Result<String, Error> {
        String::from_utf8(self.bytes()?).map_err(|_| self.unexpected("text"))
    }

    /// The error does not quote the body, which may hold a token.
    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        serde_json::from_slice(&self.bytes()?).map_err(|_| self.unexpected("the expected JSON"))
    }

    pub(crate) fn is_success(&self) -> bool {
        self.head.status.is_success()
    }

    /// Keeps one line of the service's message, and none about a signature, where it would quote the request.
    pub(crate) fn refusal(&self, code: &str, message: &str) -> Error {
        let line = message.lines().next().filter(|_| !code.contains("Signature")).unwrap_or_default();
        let [code, message] = [code, line].map(|text| text.chars().filter(|c| !c.is_control()).take(400).collect());
        Error::Refused { address: url::shown(&self.url), status: self.status(), code, message }
    }

    /// The refusal in a JSON body, as OAuth servers, Google's APIs and Azure's each word theirs.
    pub(crate) fn json_refusal(mut self) -> Error {
        let body: serde_json::Value = self.json().unwrap_or_default();
        let text = |pointers: &[&str]| pointers.iter().find_map(|at| body.pointer(at)?.as_str()).unwrap_or_default();
        let code = text(&["/error", "/error/code", "/error/errors/0/reason", "/error/status"]);
        self.refusal(code, text(&["/error_description", "/error/message"]))
    }

    pub(crate) fn unexpected(&self, expected: &'static str) -> Error {
        Error::Unexpected { address: url::shown(&self.url), expected }
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.body.read(buffer)
    }
}
