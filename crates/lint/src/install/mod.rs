//! `--init`: installing a plugin from a release on GitHub.

mod attestation;
mod github;
mod pgp;

use std::fs;
use std::io::{self, Cursor, Read};

use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;
use sha2::{Digest, Sha256};

use self::github::GitHub;
use crate::config::{Release, Signature};
use crate::{Linter, rulesets};

const CHECKSUMS: &str = "checksums.txt";
/// Of an archive, and of the program in it.
const MAX_SIZE: u64 = 1 << 30;
/// All releases of this owner are signed, so one that seems not to be has lost its signature on the way.
const OFFICIAL_OWNER: &str = "terraform-linters/";

/// The reason, as a phrase.
type Failure = Box<dyn std::error::Error>;

pub struct Installed {
    pub name: String,
    pub source: String,
    pub version: String,
    /// Whether a signature vouched for it. Its checksum always does.
    pub is_signed: bool,
}

impl Linter {
    /// Installs those plugins of the config for `dir` that have a `source` and are not there yet.
    pub fn install_plugins(&self, dir: &AbsPath, mut tell: impl FnMut(Installed)) -> Result<(), Diagnostics> {
        let found = self.config(dir)?;
        let client = cloud::Client::new(self.context.environment.clone());
        for (name, plugin) in found.config.plugins.iter().filter(|(name, it)| !rulesets::is_bundled(name, it)) {
            let program = rulesets::program(&self.context, &found, name, plugin);
            let Some(release) = plugin.release.as_ref().filter(|_| !program.as_path().is_file()) else { continue };
            let is_signed = install(&GitHub::new(&client, release), name, release, &program).map_err(|cause| {
                let error = Diagnostic::error(format!("Cannot install the plugin `{name}`"), plugin.options.header);
                error.help(eval::sentence(cause))
            })?;
            let (source, version) = (release.source(), release.version.clone());
            tell(Installed { name: name.to_string(), source, version, is_signed });
        }
        Ok(())
    }
}

/// Nothing is written before all is verified. Tells whether there was a signature.
fn install(github: &GitHub<'_>, name: &str, release: &Release, program: &AbsPath) -> Result<bool, Failure> {
    let assets = github.assets()?;
    let checksums = github.download(&assets, CHECKSUMS)?;
    let is_signed = verify_signature(github, &assets, release, &checksums)?;

    let archive_name = format!("tflint-ruleset-{name}_{}.zip", source::platform());
    let listed = String::from_utf8_lossy(&checksums);
    let mut lines = listed.lines().filter_map(|line| line.split_once(char::is_whitespace));
    let (expected, _) = (lines.find(|(_, file)| file.trim().trim_start_matches('*') == archive_name))
        .ok_or_else(|| format!("{CHECKSUMS} does not list {archive_name}"))?;
    let archive = github.download(&assets, &archive_name)?;
    if !sha256(&archive).eq_ignore_ascii_case(expected) {
        return Err(format!("{archive_name} does not have the checksum that {CHECKSUMS} lists").into());
    }
    unpack(&archive, program)
        .map_err(|error| format!("cannot unpack {} from {archive_name}: {error}", program.name()))?;
    Ok(is_signed)
}

fn verify_signature(
    github: &GitHub<'_>,
    assets: &github::Assets,
    release: &Release,
    checksums: &[u8],
) -> Result<bool, Failure> {
    let by_key = |key: &str| pgp::verify(checksums, &github.download(assets, &format!("{CHECKSUMS}.sig"))?, key);
    let attested = |bundles: &[String]| attestation::verify(checksums, bundles, &release.source());
    match (release.signature, &release.signing_key) {
        (Signature::None, _) => return Ok(false),
        (Signature::Pgp, Some(key)) => by_key(key)?,
        (Signature::Pgp, None) => return Err("`signature = \"pgp\"` needs a `signing_key`".into()),
        (Signature::Attestation, _) => attested(&github.attestations(&sha256(checksums))?)?,
        (Signature::Auto, key) => match (github.public_attestations(&sha256(checksums))?, key) {
            (bundles, _) if !bundles.is_empty() => attested(&bundles)?,
            (_, Some(key)) => by_key(key)?,
            (_, None) if release.repository.starts_with(OFFICIAL_OWNER) => {
                let advice = "Upgrade the plugin, or set its `signing_key`, or `signature = \"none\"`";
                return Err(format!("the release has no attestation. {advice}").into());
            }
            (_, None) => return Ok(false),
        },
    }
    Ok(true)
}

/// The program appears whole or not at all.
fn unpack(archive: &[u8], program: &AbsPath) -> Result<(), Failure> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive))?;
    let mut packed = archive.by_name(program.name())?.take(MAX_SIZE + 1);
    fs::create_dir_all(program.dir())?;
    let staged = disk::Draft::of(program.as_path(), disk::Readers::Owner)?;
    if io::copy(&mut packed, &mut staged.file())? > MAX_SIZE {
        return Err("it is larger than 1 GiB".into());
    }
    #[cfg(unix)]
    staged.file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(staged.replace()?)
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
