//! From the way a string is written to its value.

use std::borrow::Cow;
use std::ops::Range;

use smol_str::SmolStr;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The value of a `Text` token. Backslashes count only in quotes. Also gives the first bad escape, if any.
pub(crate) fn unescape(written: &str, quoted: bool) -> (Cow<'_, str>, Option<Range<usize>>) {
    let is_special = |byte: u8| matches!(byte, b'$' | b'%') || quoted && byte == b'\\';
    let (mut value, mut invalid) = (String::new(), None);
    let (mut copied, mut offset) = (0, 0);
    while let Some(plain) = written.as_bytes()[offset..].iter().copied().position(is_special) {
        offset += plain;
        let (character, length) = match written.as_bytes()[offset..] {
            [b'$', b'$', b'{', ..] => ('$', 2),
            [b'%', b'%', b'{', ..] => ('%', 2),
            [b'\\', ..] => backslash_escape(&written[offset..]).unwrap_or_else(|| {
                let end = written.ceil_char_boundary(offset + 2);
                invalid.get_or_insert(offset..end);
                (char::REPLACEMENT_CHARACTER, end - offset)
            }),
            _ => {
                offset += 1;
                continue;
            }
        };
        value.push_str(&written[copied..offset]);
        value.push(character);
        offset += length;
        copied = offset;
    }
    (if copied == 0 { Cow::Borrowed(written) } else { Cow::Owned(value + &written[copied..]) }, invalid)
}

/// The character, and the length of its escape.
fn backslash_escape(text: &str) -> Option<(char, usize)> {
    let code_point = |length| Some((char::from_u32(hexadecimal(text.get(2..length)?)?)?, length));
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        b'"' => Some(('"', 2)),
        b'\\' => Some(('\\', 2)),
        b'u' => code_point(6),
        b'U' => code_point(10),
        _ => None,
    }
}

/// At most eight digits, with no sign.
pub(crate) fn hexadecimal(digits: &str) -> Option<u32> {
    digits.chars().try_fold(0, |value, digit| Some(value * 16 + digit.to_digit(16)?))
}

pub(crate) fn normalize(text: &str) -> SmolStr {
    if text.is_ascii() || is_nfc(text) { SmolStr::new(text) } else { text.nfc().collect() }
}
