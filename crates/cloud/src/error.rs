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
}

fn explain(code: &str, message: &str) -> String {
    match (code, message) {
        ("", "") => String::new(),
        (only, "") | ("", only) => format!(" ({only})"),
        _ => format!(" ({code}: {message})"),
    }
}
