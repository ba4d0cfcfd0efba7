//! The hash that a file is expected to have.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use crate::FetchError;

#[derive(Clone, Copy)]
struct Algorithm {
    name: &'static str,
    hex_digits: usize,
    hash: fn(&mut dyn Read) -> io::Result<String>,
}

const SHA256: Algorithm = Algorithm { name: "sha256", hex_digits: 64, hash: hash::<Sha256> };
const ALGORITHMS: [Algorithm; 4] = [
    Algorithm { name: "md5", hex_digits: 32, hash: hash::<Md5> },
    Algorithm { name: "sha1", hex_digits: 40, hash: hash::<Sha1> },
    SHA256,
    Algorithm { name: "sha512", hex_digits: 128, hash: hash::<Sha512> },
];

pub(crate) struct Checksum {
    algorithm: Algorithm,
    hex: String,
}

impl Checksum {
    /// `algorithm:hex`, or the digits alone, whose count tells the algorithm.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (name, hex) = text.split_once(':').map_or((None, text), |(name, hex)| (Some(name), hex));
        let algorithm = ALGORITHMS.into_iter().find(|algorithm| algorithm.hex_digits == hex.len())?;
        (is_hex(hex) && name.is_none_or(|name| name.eq_ignore_ascii_case(algorithm.name)))
            .then(|| Self { algorithm, hex: hex.to_ascii_lowercase() })
    }

    /// The checksum of the file at `path` in a list as `sha256sum` or BSD's `md5` prints it. A line with no name is for
    /// any file.
    pub(crate) fn listed(list: &str, path: &str) -> Option<Self> {
        list.trim_start_matches('\u{feff}').lines().find_map(|line| {
            let (hex, name) = match line.trim().rsplit_once(") = ") {
                Some((head, hex)) => (hex, head.split_once('(')?.1),
                None => line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), "")),
            };
            let name = name.trim_start().trim_start_matches(['*', '?']).trim_start_matches("./");
            (name.is_empty() || path.strip_suffix(name)?.ends_with('/')).then(|| Self::parse(hex))?
        })
    }

    pub(crate) fn of(mut contents: impl Read) -> io::Result<Self> {
        Ok(Self { algorithm: SHA256, hex: (SHA256.hash)(&mut contents)? })
    }

    pub(crate) fn verify(&self, mut contents: impl Read) -> Result<(), FetchError> {
        match (self.algorithm.hash)(&mut contents)? {
            actual if actual == self.hex => Ok(()),
            actual => Err(FetchError::Checksum { algorithm: self.algorithm.name, expected: self.hex.clone(), actual }),
        }
    }

    pub(crate) fn hex(&self) -> &str {
        &self.hex
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.algorithm.name, self.hex)
    }
}

pub(crate) fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn hash<D: Digest>(contents: &mut dyn Read) -> io::Result<String> {
    let (mut hasher, mut contents) = (D::new(), BufReader::with_capacity(1 << 16, contents));
    while let chunk @ [_, ..] = contents.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        contents.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}
