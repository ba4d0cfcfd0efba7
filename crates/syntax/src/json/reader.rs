//! JSON as a tree with spans. Unlike a general reader, it keeps the order and the repeats of an object's keys.

use std::borrow::Cow;

use diag::{Diagnostic, SourceFile, Span};

use crate::ast::MAX_DEPTH;
use crate::lexer::BOM;
use crate::limits::{MAX_TOKENS, too_many_tokens};
use crate::parser::too_deep;
use crate::text::hexadecimal;

pub(super) struct Node<'a> {
    pub(super) value: Json<'a>,
    pub(super) span: Span,
}

pub(super) enum Json<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    String(JsonString<'a>),
    Array(Vec<Node<'a>>),
    Object(Vec<Property<'a>>),
}

pub(super) type Property<'a> = (JsonString<'a>, Node<'a>);

pub(super) struct JsonString<'a> {
    pub(super) text: Cow<'a, str>,
    /// Includes the quotes.
    pub(super) span: Span,
    /// The end of each escape, as an offset in `text` and in the file.
    pub(super) escapes: Vec<(u32, u32)>,
}

type Read<T> = Result<T, Box<Diagnostic>>;

/// Stops at the first mistake: without sure brackets, the schema cannot tell what the rest is.
pub(super) fn read(file: &SourceFile) -> Read<Node<'_>> {
    let mut reader = Reader { file, tokens: 0, offset: if file.text.starts_with(BOM) { BOM.len_utf8() } else { 0 } };
    let root = reader.node(1)?;
    if reader.peek().is_some() { Err(reader.unexpected("the end of the file")) } else { Ok(root) }
}

struct Reader<'a> {
    file: &'a SourceFile,
    offset: usize,
    tokens: usize,
}

impl<'a> Reader<'a> {
    fn node(&mut self, depth: usize) -> Read<Node<'a>> {
        let first = self.peek();
        let start = self.offset;
        self.tokens += 2;
        let value = match first {
            _ if self.tokens > MAX_TOKENS => return Err(Box::new(too_many_tokens(self.span_from(start)))),
            _ if depth > MAX_DEPTH => return Err(Box::new(too_deep(self.span_from(start)))),
            Some(b'"') => Json::String(self.string()?),
            Some(b'[') => Json::Array(self.items(b']', |reader| reader.node(depth + 1))?),
            Some(b'{') => Json::Object(self.items(b'}', |reader| reader.property(depth + 1))?),
            _ => self.word()?,
        };
        Ok(Node { value, span: self.span_from(start) })
    }

    fn items<T>(&mut self, closer: u8, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        self.offset += 1;
        let mut items = Vec::new();
        while !self.eat(closer) {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.unexpected(&format!("`,` or `{}`", char::from(closer))));
            }
            if self.peek() == Some(closer) {
                return Err(Box::new(self.unexpected("another item").help("JSON allows no comma after the last.")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn property(&mut self, depth: usize) -> Read<Property<'a>> {
        if self.peek() != Some(b'"') {
            return Err(self.unexpected("a name in quotes"));
        }
        let name = self.string()?;
        if self.eat(b':') { Ok((name, self.node(depth)?)) } else { Err(self.unexpected("`:`")) }
    }

    fn word(&mut self) -> Read<Json<'a>> {
        let in_word = |character: char| character.is_ascii_alphanumeric() || matches!(character, '+' | '-' | '.');
        let word = self.rest().split(|character| !in_word(character)).next().unwrap_or_default();
        let value = match word {
            "null" => Json::Null,
            "true" => Json::Bool(true),
            "false" => Json::Bool(false),
            _ if is_number(word) => Json::Number(word),
            _ => return Err(self.unexpected("a JSON value")),
        };
        self.offset += word.len();
        Ok(value)
    }

    fn string(&mut self) -> Read<JsonString<'a>> {
        let start = self.offset;
        self.offset += 1;
        let (mut text, mut escapes) = (Cow::Borrowed(""), Vec::new());
        loop {
            let rest = self.rest();
            let plain = rest.bytes().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count();
            text += &rest[..plain];
            self.offset += plain;
            match rest.as_bytes().get(plain) {
                Some(b'"') => break,
                Some(b'\\') => {
                    let (character, length) = escape(self.rest()).ok_or_else(|| self.invalid_escape())?;
                    text.to_mut().push(character);
                    self.offset += length;
                    escapes.push((text.len() as u32, self.offset as u32));
                }
                _ => return Err(self.unexpected("the closing quote")),
            }
        }
        self.offset += 1;
        Ok(JsonString { text, span: self.span_from(start), escapes })
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        self.offset += self.rest().bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')).count();
        self.rest().bytes().next()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    fn rest(&self) -> &'a str {
        &self.file.text[self.offset..]
    }

    fn span_from(&self, start: usize) -> Span {
        Span { file: self.file.id, start: start as u32, end: self.offset as u32 }
    }

    fn next_character_span(&self) -> Span {
        Span { end: self.file.text.ceil_char_boundary(self.offset + 1) as u32, ..self.span_from(self.offset) }
    }

    fn invalid_escape(&self) -> Box<Diagnostic> {
        Box::new(Diagnostic::error("Invalid escape", self.next_character_span()).help("Write a backslash twice."))
    }

    fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        let found = match self.rest().chars().next() {
            None => "the end of the file".into(),
            Some('\n' | '\r') => "the end of the line".into(),
            Some(character) if character.is_ascii_graphic() => format!("`{character}`"),
            Some(character) => format!("`{}`", character.escape_debug()),
        };
        Box::new(Diagnostic::error(format!("Expected {expected}, found {found}"), self.next_character_span()))
    }
}

/// The character, and the length of its escape.
fn escape(text: &str) -> Option<(char, usize)> {
    let character = match text.as_bytes().get(1)? {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        &same @ (b'"' | b'\\' | b'/') => char::from(same),
        _ => {
            let unit = |start: usize| Some(hexadecimal(text.get(start..start + 6)?.strip_prefix("\\u")?)? as u16);
            let units = std::iter::once(unit(0)?).chain(unit(6));
            // Go reads half a surrogate pair as the replacement character.
            let character = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}

fn is_number(word: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let (decimal, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    [whole, fraction, exponent].into_iter().all(is_digits) && (whole == "0" || !whole.starts_with('0'))
}
