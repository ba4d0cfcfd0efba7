use http::{HeaderMap, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};

use crate::wire::Malformed;

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Status {
    pub code: Code,
    pub message: String,
    /// The `grpc-status-details-bin` header: a `google.rpc.Status` in base64, or nothing.
    pub details: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub u32);

impl Code {
    const OK: Self = Self(0);
    pub const UNKNOWN: Self = Self(2);
    pub const INVALID_ARGUMENT: Self = Self(3);
    pub const NOT_FOUND: Self = Self(5);
    pub const FAILED_PRECONDITION: Self = Self(9);
    pub const UNIMPLEMENTED: Self = Self(12);
    pub const INTERNAL: Self = Self(13);
    /// Also when the connection is lost.
    pub const UNAVAILABLE: Self = Self(14);
}

const CODE: &str = "grpc-status";
const MESSAGE: &str = "grpc-message";
const DETAILS: &str = "grpc-status-details-bin";

impl Status {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: String::new() }
    }

    /// How the call ended, if `headers` say so.
    pub(super) fn read(headers: &HeaderMap) -> Option<Result<(), Self>> {
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let code = Code(text(CODE).parse().ok()?);
        let message = percent_decode(text(MESSAGE).as_bytes()).decode_utf8_lossy().into_owned();
        Some(if code == Code::OK { Ok(()) } else { Err(Self { code, message, details: text(DETAILS).to_owned() }) })
    }

    pub(super) fn trailers(failure: Option<&Self>) -> HeaderMap {
        let mut trailers = HeaderMap::new();
        trailers.insert(CODE, failure.map_or(Code::OK, |status| status.code).0.into());
        if let Some(Self { message, details, .. }) = failure {
            let message = utf8_percent_encode(message, NON_ALPHANUMERIC).to_string();
            for (name, text) in [(MESSAGE, &message), (DETAILS, details)] {
                if let Some(value) = HeaderValue::from_str(text).ok().filter(|value| !value.is_empty()) {
                    trailers.insert(name, value);
                }
            }
        }
        trailers
    }
}

impl From<h2::Error> for Status {
    fn from(error: h2::Error) -> Self {
        Self::new(Code::UNAVAILABLE, format!("the connection is lost: {error}"))
    }
}

impl From<Malformed> for Status {
    fn from(error: Malformed) -> Self {
        Self::new(Code::INTERNAL, error.to_string())
    }
}
