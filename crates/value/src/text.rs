use smol_str::SmolStr;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// `text` in Unicode's normal form C, which every string and key is in.
pub fn normalize(text: SmolStr) -> SmolStr {
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

/// Whether `c` is a letter, mark, number, punctuation, symbol or the ASCII space.
pub(crate) fn is_printable(c: char) -> bool {
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    // The standard library has the table, but escapes a combining mark too when nothing precedes it.
    String::from_iter(['a', c]).escape_debug().count() == 2
}

/// Writes `c` as `\uXXXX` or `\UXXXXXXXX`.
pub(crate) fn push_unicode_escape(c: char, out: &mut String) {
    let code = u32::from(c);
    out.push_str(&if code <= 0xffff { format!("\\u{code:04x}") } else { format!("\\U{code:08x}") });
}
