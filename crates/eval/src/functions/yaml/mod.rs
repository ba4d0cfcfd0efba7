//! YAML as OpenTofu reads and writes it.

mod decode;
mod encode;
mod resolve;
mod scanner;
mod strings;

pub(super) use decode::decode;
pub(super) use encode::encode;

/// What a letter after a backslash stands for.
const ESCAPES: [(u8, char); 15] = [
    (b'0', '\0'),
    (b'a', '\x07'),
    (b'b', '\x08'),
    (b't', '\t'),
    (b'n', '\n'),
    (b'v', '\x0b'),
    (b'f', '\x0c'),
    (b'r', '\r'),
    (b'e', '\x1b'),
    (b'"', '"'),
    (b'\\', '\\'),
    (b'N', '\u{85}'),
    (b'_', '\u{a0}'),
    (b'L', '\u{2028}'),
    (b'P', '\u{2029}'),
];
