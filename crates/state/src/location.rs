//! The place of a state, in a form that can be compared.

use std::fmt;

use paths::AbsPath;

/// Two units share a state exactly when their locations are equal. It prints without any secret.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Location {
    File(AbsPath),
    Object {
        /// `s3`, `gs` or `azure`.
        scheme: &'static str,
        /// Where the bucket's name is unique: a partition, a cloud, or a custom endpoint.
        realm: String,
        bucket: String,
        /// With the workspace.
        key: String,
    },
    Url(String),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.fmt(f),
            Self::Object { scheme, bucket, key, .. } => write!(f, "{scheme}://{bucket}/{key}"),
            Self::Url(url) => f.write_str(&cloud::http::shown(url)),
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Joins the parts of a key as the engine does, like those of a path.
pub(crate) fn join(parts: &[&str]) -> String {
    paths::clean(&parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"))
}
