//! Why a call failed.

/// No variant holds a secret: an address is without its credentials and its query, where signatures go.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the request to {address} failed: {cause}")]
    Transport { address: String, cause: String },
    #[error("{address} answered {status}{}", explain(code, message))]
    Refused {
        address: String,
        status: u16,
        /// The service's name for the error, such as `NoSuchKey`. May be empty.
        code: String,
        message: String,
    },
    #[error("{address} did not answer with {expected}")]
    Unexpected { address: String, expected: &'static str },
    #[error("the bucket `{0}` does not exist")]
    NoBucket(String),
    /// The settings or the environment do not say how to make the call, or as whom.
    #[error("{0}")]
    Setup(String),
}

impl Error {
    /// The HTTP status of a refusal.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// The service's name for a refusal, or nothing.
    pub fn code(&self) -> &str {
        match self {
            Self::Refused { code, .. } => code,
            _ => "",
        }
    }
}

/// `None` in place of the one refusal that is expected, such as "no such key".
pub(crate) fn tolerate<T>(result: Result<T, Error>, code: &str) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.code() == code => Ok(None),
        other => other.map(Some),
    }
}

fn explain(code: &str, message: &str) -> String {
    match (code, message) {
        ("", "") => String::new(),
        (only, "") | ("", only) => format!(" ({only})"),
        _ => format!(" ({code}: {message})"),
    }
}
