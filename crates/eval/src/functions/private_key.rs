//! Reads RSA private keys.

use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::DecodePrivateKey;
use rsa::{BoxedUint, PrivateKey};

pub(super) fn parse(text: &str) -> Option<PrivateKey> {
    let block = pem::parse(text).ok()?;
    match block.tag() {
        "RSA PRIVATE KEY" => PrivateKey::from_pkcs1_der(block.contents()).ok(),
        "PRIVATE KEY" => PrivateKey::from_pkcs8_der(block.contents()).ok(),
        "OPENSSH PRIVATE KEY" => openssh(block.contents()),
        _ => None,
    }
}

/// The layout is in OpenSSH's `PROTOCOL.key`.
fn openssh(bytes: &[u8]) -> Option<PrivateKey> {
    let ([cipher, _derivation, _options], rest) = fields(bytes.strip_prefix(b"openssh-key-v1\0")?)?;
    let one_key = rest.strip_prefix(&1_u32.to_be_bytes()).filter(|_| cipher == b"none")?;
    let ([_public, private], _) = fields(one_key)?;
    let (_check, private) = private.split_at_checked(8)?;
    let ([algorithm, numbers @ ..], _) = fields::<7>(private)?;
    let [n, e, d, _coefficient, p, q] = numbers.map(BoxedUint::from_be_slice_vartime);
    (algorithm == b"ssh-rsa").then(|| PrivateKey::from_components(n, e, d, vec![p, q]).ok())?
}

/// Takes `N` fields, each after its length, and gives the rest too.
fn fields<const N: usize>(mut bytes: &[u8]) -> Option<([&[u8]; N], &[u8])> {
    let mut fields = [&[][..]; N];
    for field in &mut fields {
        let (length, rest) = bytes.split_first_chunk()?;
        (*field, bytes) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    }
    Some((fields, bytes))
}
