use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use value::MAX_TEXT;

use super::charset::Charset;
use super::{Context, gzip};
use crate::function::{Error, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Decodes Base64 that holds UTF-8 text.
    fn base64decode(base64: &str) -> Result<String> {
        into_text(decode_base64(base64)?)
    }

    /// Encodes the UTF-8 bytes of `text` as Base64.
    fn base64encode(text: &str) -> String {
        encode_base64(text)
    }

    /// Reverses `base64gzip`.
    fn base64gunzip(base64: &str) -> Result<String> {
        let mut bytes = Vec::new();
        let compressed = decode_base64(base64)?;
        let read = flate2::bufread::MultiGzDecoder::new(&*compressed).take(MAX_TEXT as u64 + 1).read_to_end(&mut bytes);
        Error::check_length(read.map_err(|error| Error::argument(0, format!("it does not hold gzip data: {error}")))?)?;
        into_text(bytes)
    }

    /// Compresses `text` with gzip, to the same bytes as OpenTofu, and encodes them as Base64.
    fn base64gzip(text: &str) -> String {
        encode_base64(gzip::compress(text.as_bytes()))
    }

    /// Decodes Base64 that holds text in `encoding`, an IANA name such as `UTF-16LE`.
    fn textdecodebase64(base64: &str, encoding: &str) -> Result<String> {
        let text = charset(encoding)?.decode(&decode_base64(base64)?);
        text.ok_or_else(|| Error::argument(0, format!("it holds bytes that mean nothing in {encoding}")))
    }

    /// Writes `text` in `encoding`, an IANA name such as `UTF-16LE`, and encodes the bytes as Base64.
    fn textencodebase64(text: &str, encoding: &str) -> Result<String> {
        let bytes = charset(encoding)?.encode(text);
        bytes.map(encode_base64).ok_or_else(|| Error::argument(0, format!("it has characters that {encoding} lacks")))
    }

    /// Reverses `urlencode`.
    fn urldecode(text: &str) -> Result<String> {
        let starts_with_byte = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        if !text.split('%').skip(1).all(starts_with_byte) {
            return Err(Error::argument(0, "every `%` must be followed by two hexadecimal digits"));
        }
        into_text(percent_encoding::percent_decode_str(&text.replace('+', " ")).collect())
    }

    /// Escapes `text` for a URL's query. A space becomes `+`.
    fn urlencode(text: &str) -> String {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
        percent_encoding::utf8_percent_encode(text, ESCAPED).to_string().replace(' ', "+")
    }
}

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub(super) fn encode_base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64.encode(bytes)
}

/// Reads a first argument. As in Go, line ends are skipped.
pub(super) fn decode_base64(text: &str) -> Result<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).map_err(|_| Error::argument(0, "it is not padded, standard Base64"))
}

pub(super) fn into_text(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| Error::new("the result is not UTF-8 text"))
}

fn charset(name: &str) -> Result<Charset> {
    Charset::named(name).ok_or_else(|| Error::argument(1, format!("{name:?} is not the IANA name of a known encoding")))
}
