use std::io::{BufRead, BufReader, Read};

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;
use value::SmolStr;

use super::encoding::{decode_base64, encode_base64, into_text};
use super::filesystem::{locate, unreadable};
use super::{Context, private_key};
use crate::function::{Error, Result};
use crate::take_steps;

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// The SHA-256 hash of `text`, in Base64.
    fn base64sha256(text: &str) -> String {
        encode_base64(Sha256::digest(text))
    }

    /// The SHA-512 hash of `text`, in Base64.
    fn base64sha512(text: &str) -> String {
        encode_base64(Sha512::digest(text))
    }

    /// Hashes a password of up to 72 bytes with a new random salt. `cost` is 10 unless it is from 4 to 31.
    #[effect(Volatile)]
    fn bcrypt(password: &str, cost: Option<i64>) -> Result<String> {
        if password.len() > 72 {
            return Err(Error::argument(0, "it is longer than 72 bytes"));
        }
        let cost = match cost {
            Some(32..) => return Err(Error::argument(1, "it must be at most 31")),
            // Each doubles the time, and this one takes ten seconds.
            Some(17..) => return Err(Error::TooLong),
            Some(cost @ 4..) => cost as u32,
            _ => 10,
        };
        take_steps(64 << cost);
        Ok(bcrypt::hash_with_result(password, cost).map_err(Error::new)?.format_for_version(bcrypt::Version::TwoA))
    }

    /// The SHA-256 hash of a file's bytes, in Base64.
    #[effect(Reads)]
    fn filebase64sha256(&context, path: &str) -> Result<SmolStr> {
        hash_file::<Sha256>(context, "filebase64sha256", path, encode_base64)
    }

    /// The SHA-512 hash of a file's bytes, in Base64.
    #[effect(Reads)]
    fn filebase64sha512(&context, path: &str) -> Result<SmolStr> {
        hash_file::<Sha512>(context, "filebase64sha512", path, encode_base64)
    }

    /// The MD5 hash of a file's bytes, in hexadecimal.
    #[effect(Reads)]
    fn filemd5(&context, path: &str) -> Result<SmolStr> {
        hash_file::<Md5>(context, "filemd5", path, hex::encode)
    }

    /// The SHA-1 hash of a file's bytes, in hexadecimal.
    #[effect(Reads)]
    fn filesha1(&context, path: &str) -> Result<SmolStr> {
        hash_file::<Sha1>(context, "filesha1", path, hex::encode)
    }

    /// The SHA-256 hash of a file's bytes, in hexadecimal.
    #[effect(Reads)]
    fn filesha256(&context, path: &str) -> Result<SmolStr> {
        hash_file::<Sha256>(context, "filesha256", path, hex::encode)
    }

    /// The SHA-512 hash of a file's bytes, in hexadecimal.
    #[effect(Reads)]
    fn filesha512(&context, path: &str) -> Result<SmolStr> {
        hash_file::<Sha512>(context, "filesha512", path, hex::encode)
    }

    /// The MD5 hash of `text`, in hexadecimal.
    fn md5(text: &str) -> String {
        hex::encode(Md5::digest(text))
    }

    /// Decrypts Base64 that was encrypted with RSA and PKCS #1 v1.5 padding. `private_key` is in PKCS #1, PKCS #8 or
    /// OpenSSH form, without a passphrase.
    fn rsadecrypt(ciphertext: &str, private_key: &str) -> Result<String> {
        let ciphertext = decode_base64(ciphertext)?;
        let key = private_key::parse(private_key);
        let key = key.ok_or_else(|| Error::argument(1, "it is not an RSA private key in PEM without a passphrase"))?;
        into_text(key.pkcs1v15_decrypt(&ciphertext).map_err(|_| Error::new("the key does not decrypt the ciphertext"))?)
    }

    /// The SHA-1 hash of `text`, in hexadecimal.
    fn sha1(text: &str) -> String {
        hex::encode(Sha1::digest(text))
    }

    /// The SHA-256 hash of `text`, in hexadecimal.
    fn sha256(text: &str) -> String {
        hex::encode(Sha256::digest(text))
    }

    /// The SHA-512 hash of `text`, in hexadecimal.
    fn sha512(text: &str) -> String {
        hex::encode(Sha512::digest(text))
    }

    /// A new random UUID.
    #[effect(Volatile)]
    fn uuid() -> String {
        Uuid::new_v4().to_string()
    }

    /// The version 5 UUID of `name`. `namespace` is `dns`, `url`, `oid`, `x500` or a UUID.
    fn uuidv5(namespace: &str, name: &str) -> Result<String> {
        let namespace = match namespace {
            "dns" => Uuid::NAMESPACE_DNS,
            "url" => Uuid::NAMESPACE_URL,
            "oid" => Uuid::NAMESPACE_OID,
            "x500" => Uuid::NAMESPACE_X500,
            _ => Uuid::try_parse(&namespace.to_ascii_lowercase())
                .map_err(|_| Error::argument(0, "it must be \"dns\", \"url\", \"oid\", \"x500\" or a UUID"))?,
        };
        Ok(Uuid::new_v5(&namespace, name.as_bytes()).to_string())
    }
}

/// Reads the file in pieces, so it may be of any size.
fn hash_file<D: Digest>(
    context: &Context,
    function: &'static str,
    path: &str,
    encode: fn(Vec<u8>) -> String,
) -> Result<SmolStr> {
    let hash = |file: &mut dyn Read| {
        let (mut hasher, mut file) = (D::new(), BufReader::with_capacity(64 << 10, file));
        while let piece @ [_, ..] = file.fill_buf()? {
            hasher.update(piece);
            let length = piece.len();
            file.consume(length);
        }
        Ok(encode(hasher.finalize().to_vec()).into())
    };
    let path = locate(context, path)?;
    context.files.digest(function, &path, &hash).map_err(|error| unreadable(&path, &error))
}
