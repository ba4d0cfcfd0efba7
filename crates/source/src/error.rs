//! Why a package could not be fetched.

use std::io;

use crate::{AddressError, Version};

/// Completes "Cannot get SOURCE: ". No variant holds a secret.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("`{0}` is no kind of source that Terrane knows")]
    UnknownGetter(String),
    #[error("the `{name}` parameter {fault}")]
    Parameter { name: &'static str, fault: &'static str },
    #[error("{0}")]
    Location(&'static str),
    #[error("the repository has no branch, tag or commit `{0}`")]
    NoSuchRef(String),
    #[error("{host} has no such module")]
    NoSuchModule { host: String },
    #[error("no version matches {wanted}. {}", list_versions(listed))]
    NoSuchVersion { wanted: String, listed: Vec<Version> },
    #[error("the package has no directory `{0}`")]
    NoSuchSubdir(String),
    #[error("`{pattern}` must match one directory of the package, and matches {}", matches.join(", "))]
    AmbiguousSubdir { pattern: String, matches: Vec<String> },
    #[error("its {algorithm} checksum is {actual}, where {expected} was expected")]
    Checksum { algorithm: &'static str, expected: String, actual: String },
    #[error("it holds {0:?}, which would lie outside its directory")]
    Escapes(String),
    #[error("it exceeds the limit of {0}")]
    TooLarge(&'static str),
    #[error("it cannot be unpacked as {kind}: {cause}")]
    Damaged { kind: &'static str, cause: io::Error },
    #[error(transparent)]
    Request(#[from] cloud::Error),
    #[error("{cause}. {advice}")]
    Denied { cause: cloud::Error, advice: String },
    #[error("{address} {fault}")]
    Answer { address: String, fault: &'static str },
    #[error("the download broke off: {0}")]
    Download(io::Error),
    #[error("cannot read {file}: {cause}")]
    Settings { file: String, cause: String },
    #[error("{program} failed: {message}")]
    Program { program: String, message: String },
    #[error("cannot run {program}: {cause}")]
    NoProgram { program: String, cause: io::Error },
    #[error("cannot write to the store: {0}")]
    Store(#[from] io::Error),
}

impl FetchError {
    pub(crate) fn answer(url: &str, fault: &'static str) -> Self {
        Self::Answer { address: cloud::http::shown(url), fault }
    }
}

/// `listed` is sorted, newest first.
fn list_versions(listed: &[Version]) -> String {
    const SHOWN: usize = 20;
    let newest: Vec<_> = listed.iter().take(SHOWN).map(Version::to_string).collect();
    match listed {
        [] => "The registry lists none".to_owned(),
        [.., oldest] if listed.len() > SHOWN => {
            format!("The registry has {}, and {} more back to {oldest}", newest.join(", "), listed.len() - SHOWN)
        }
        _ => format!("The registry has {}", newest.join(", ")),
    }
}
