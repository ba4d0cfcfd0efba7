//! A `plugin` block.

use diag::Diagnostics;

use super::Options;

#[derive(Default)]
pub(crate) struct Plugin {
    pub(crate) enabled: bool,
    /// `None` for a plugin that is put in place by hand.
    pub(crate) release: Option<Release>,
    /// What is left for the plugin itself to read.
    pub(crate) options: Options,
}

/// A release on GitHub, or on a GitHub Enterprise server.
pub(crate) struct Release {
    pub(crate) host: String,
    /// `owner/name`
    pub(crate) repository: String,
    pub(crate) version: String,
    pub(crate) signature: Signature,
    pub(crate) signing_key: Option<String>,
}

/// What must vouch for a release's checksums.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signature {
    Auto,
    Attestation,
    Pgp,
    None,
}

impl Plugin {
    pub(super) fn enabled() -> Self {
        Self { enabled: true, ..Self::default() }
    }

    pub(super) fn decode(mut options: Options) -> Result<Self, Diagnostics> {
        let enabled = options.take_enabled()?;
        let release = Release::decode(&options)?;
        options.remove(&["source", "version", "signature", "signing_key"]);
        Ok(Self { enabled, release, options })
    }
}

impl Release {
    pub(crate) fn source(&self) -> String {
        format!("{}/{}", self.host, self.repository)
    }

    fn decode(options: &Options) -> Result<Option<Self>, Diagnostics> {
        let text = |name| options.text(name).map(|text| text.filter(|text| !text.is_empty()));
        let (source, version) = match (text("source")?, text("version")?) {
            (Some(source), Some(version)) => (source, version),
            (Some(_), None) => return Err(options.invalid("source", "It needs a `version` beside it.")),
            (None, Some(_)) => return Err(options.invalid("version", "It needs a `source` beside it.")),
            (None, None) => return Ok(None),
        };
        // Each of these becomes the name of a directory.
        let is_name = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['/', '\\']);
        let (host, repository) = match source.split('/').collect::<Vec<_>>()[..] {
            [host, owner, name] if [host, owner, name].into_iter().all(is_name) => (host, format!("{owner}/{name}")),
            _ => return Err(options.invalid("source", "Write `HOST/OWNER/REPOSITORY`.")),
        };
        if !is_name(&version) {
            return Err(options.invalid("version", "Write the release's number, such as `0.45.0`."));
        }
        let choices = [
            ("auto", Signature::Auto),
            ("attestation", Signature::Attestation),
            ("pgp", Signature::Pgp),
            ("none", Signature::None),
        ];
        let signature = options.choice("signature", &choices)?.unwrap_or(Signature::Auto);
        let signing_key = text("signing_key")?;
        if signing_key.is_some() && matches!(signature, Signature::Attestation | Signature::None) {
            return Err(options.invalid("signature", "With a `signing_key`, write `pgp` or `auto`."));
        }
        Ok(Some(Self { host: host.to_owned(), repository, version, signature, signing_key }))
    }
}
