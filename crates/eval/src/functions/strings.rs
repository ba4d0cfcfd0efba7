use unicode_segmentation::UnicodeSegmentation;
use value::{SmolStr, Type, Unknown, Value};

use super::Context;
use crate::function::{Error, Of, Perhaps, Rest, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Removes all line ends from the end of `text`.
    fn chomp(text: &str) -> SmolStr {
        text.trim_end_matches(['\r', '\n']).into()
    }

    /// Tells whether `text` ends with `suffix`.
    fn endswith(text: &str, suffix: &str) -> bool {
        text.ends_with(suffix)
    }

    /// Puts `spaces` spaces at the start of every line but the first.
    fn indent(spaces: i64, text: &str) -> Result<String> {
        let spaces = usize::try_from(spaces).map_err(|_| Error::argument(0, "it must not be negative"))?;
        Error::check_length(spaces)?;
        replace_text(text, "\n", &["\n", &" ".repeat(spaces)].concat())
    }

    /// Joins the strings of one or more lists, with `separator` between them.
    fn join(separator: &str, list: Vec<&str>, more: Rest<Vec<&str>>) -> Result<String> {
        let mut texts = list;
        texts.extend(more.iter().flatten());
        let separators = separator.len().saturating_mul(texts.len().saturating_sub(1));
        Error::check_length(texts.iter().map(|text| text.len()).fold(separators, usize::saturating_add))?;
        Ok(texts.join(separator))
    }

    /// Makes each letter lower case.
    fn lower(text: &str) -> String {
        text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect()
    }

    /// Replaces every `search` in `text`. Between slashes, as in `"/a+/"`, `search` is a regular expression, and
    /// `replacement` may name its groups as `$1` or `$${name}`.
    fn replace(&context, text: &str, search: &str, replacement: &str) -> Result<String> {
        let Some(pattern) = search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
            return replace_text(text, search, replacement);
        };
        let regex = context.files.regexes().get(pattern).map_err(|error| Error::argument(1, error))?;
        regex.replace_all(text, replacement, value::MAX_TEXT).ok_or(Error::TooLarge)
    }

    /// Cuts `text` at every `separator`. An empty separator cuts between all code points.
    fn split(separator: &str, text: &str) -> Result<Vec<SmolStr>> {
        Error::check_size(text.matches(separator).count() * Value::BASE_SIZE)?;
        Ok(match separator {
            "" => text.split_inclusive(|_| true).map(SmolStr::from).collect(),
            _ => text.split(separator).map(SmolStr::from).collect(),
        })
    }

    /// Tells whether `text` begins with `prefix`.
    fn startswith(#[accepts(Unknown)] text: Of<&str>, prefix: &str) -> Perhaps<bool> {
        match text.as_unknown() {
            None => Perhaps::Known(text.as_str().is_some_and(|text| text.starts_with(prefix))),
            Some(unknown) if unknown.prefix.len() >= prefix.len() => Perhaps::Known(unknown.prefix.starts_with(prefix)),
            Some(_) => Perhaps::Unknown(Unknown::not_null(Type::Bool).into()),
        }
    }

    /// Tells whether `part` occurs in `text`.
    fn strcontains(text: &str, part: &str) -> bool {
        text.contains(part)
    }

    /// Reverses the characters of `text`. A letter keeps its accents.
    fn strrev(text: &str) -> String {
        text.graphemes(true).rev().collect()
    }

    /// Takes up to `length` characters from `offset` on. A negative offset counts from the end, and a negative length
    /// takes all the rest.
    fn substr(text: &str, offset: i64, length: i64) -> SmolStr {
        let count = |count: i64| usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
        let start = match offset {
            0.. => first_characters(text, count(offset)).len(),
            _ => text.grapheme_indices(true).rev().nth(count(offset) - 1).map_or(0, |(start, _)| start),
        };
        // After a negative offset, OpenTofu reads a length of zero as all the rest.
        let takes_rest = length < 0 || (length == 0 && offset < 0);
        if takes_rest { &text[start..] } else { first_characters(&text[start..], count(length)) }.into()
    }

    /// Makes the first letter of each word upper case. `_` and digits belong to a word.
    fn title(text: &str) -> String {
        let separates = |c: char| if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() };
        let before = std::iter::once(' ').chain(text.chars());
        text.chars().zip(before).map(|(c, before)| if separates(before) { to_title(c) } else { c }).collect()
    }

    /// Removes from both ends of `text` every character that occurs in `characters`.
    fn trim(text: &str, characters: &str) -> SmolStr {
        text.trim_matches(|c| characters.contains(c)).into()
    }

    /// Removes `prefix` once from the start of `text`, if it is there.
    fn trimprefix(text: &str, prefix: &str) -> SmolStr {
        text.strip_prefix(prefix).unwrap_or(text).into()
    }

    /// Removes white space, line ends included, from both ends of `text`.
    fn trimspace(text: &str) -> SmolStr {
        text.trim().into()
    }

    /// Removes `suffix` once from the end of `text`, if it is there.
    fn trimsuffix(text: &str, suffix: &str) -> SmolStr {
        text.strip_suffix(suffix).unwrap_or(text).into()
    }

    /// Makes each letter upper case. One that would become two, such as `ß`, stays.
    fn upper(text: &str) -> String {
        text.chars().map(to_upper).collect()
    }
}

/// The first `count` characters of `text`, as a reader counts them.
pub(super) fn first_characters(text: &str, count: usize) -> &str {
    text.grapheme_indices(true).nth(count).map_or(text, |(end, _)| &text[..end])
}

fn replace_text(text: &str, search: &str, replacement: &str) -> Result<String> {
    if replacement.len() > search.len() {
        Error::check_length(text.matches(search).count().saturating_mul(replacement.len()))?;
    }
    Ok(text.replace(search, replacement))
}

/// Unicode's simple mapping, of one character to one.
fn to_upper(c: char) -> char {
    let shifted = |by: u32| char::from_u32(u32::from(c) + by).unwrap_or(c);
    let mut full = c.to_uppercase();
    match c {
        // Greek with a subscript iota, whose full mapping is two letters.
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => shifted(8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => shifted(9),
        _ if full.len() == 1 => full.next().unwrap_or(c),
        _ => c,
    }
}

fn to_title(c: char) -> char {
    match c {
        // Digraphs have a form of their own, and Georgian has none.
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        '\u{10d0}'..='\u{10ff}' => c,
        _ => to_upper(c),
    }
}
