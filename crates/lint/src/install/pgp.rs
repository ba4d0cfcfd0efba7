//! Detached OpenPGP signatures, which the `gpgv` program checks.

use std::fs;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Failure;

/// Only `armored_key` is trusted, whatever keys the user has.
pub(super) fn verify(text: &[u8], signature: &[u8], armored_key: &str) -> Result<(), Failure> {
    let key = dearmor(armored_key).ok_or("`signing_key` is not a PGP public key block")?;
    let home = disk::Scratch::new()?;
    for (name, bytes) in [("key.gpg", &key[..]), ("text.sig", signature), ("text", text)] {
        fs::write(home.path().join(name), bytes)?;
    }
    let mut gpgv = Command::new("gpgv");
    gpgv.current_dir(home.path()).args(["--homedir", ".", "--keyring", "./key.gpg", "text.sig", "text"]);
    let ended =
        gpgv.output().map_err(|error| format!("a PGP signature needs `gpgv`, which is part of GnuPG: {error}"))?;
    if ended.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&ended.stderr);
    Err(format!("the checksums are not signed by `signing_key` ({})", said.lines().last().unwrap_or_default()).into())
}

/// `gpgv` reads only binary keys.
fn dearmor(armored: &str) -> Option<Vec<u8>> {
    let (_, rest) = armored.split_once("-----BEGIN PGP PUBLIC KEY BLOCK-----")?;
    let (body, _) = rest.split_once("-----END")?;
    // Headers have a colon, and the line of the checksum starts with `=`.
    let is_data = |line: &&str| !(line.contains(':') || (line.starts_with('=') && line.len() == 5));
    BASE64_STANDARD.decode(body.lines().map(str::trim).filter(is_data).collect::<String>()).ok()
}
