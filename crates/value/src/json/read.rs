//! A reader of our own, because numbers must keep every digit and broken surrogates must be read as Go reads them.

use smol_str::SmolStr;

use crate::{ConvertError, Entry, MAX_DEPTH, MAX_SIZE, Number, Value};

const MAX_VALUES: usize = MAX_SIZE / Value::BASE_SIZE;

/// Why a text is not the JSON that was wanted. It quotes nothing of the text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("invalid JSON at line {line}, column {column}: {reason}")]
    Syntax { line: usize, column: usize, reason: String },
    #[error("the JSON is nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("the JSON holds more than {MAX_VALUES} values")]
    TooLarge,
    #[error("the JSON does not describe a type")]
    NotAType,
    #[error("the JSON does not match its type: {0}")]
    Mismatch(#[from] ConvertError),
}

/// An array is a tuple, an object an object, and `null` has no type.
pub fn parse(text: &str) -> Result<Value, ReadError> {
    parse_until(text, b"")
}

/// As `jsondecode`, which also stops at a closing bracket too many.
pub fn decode(text: &str) -> Result<Value, ReadError> {
    parse_until(text, b"]}")
}

fn parse_until(text: &str, stops: &[u8]) -> Result<Value, ReadError> {
    let mut reader = Reader { text, offset: 0, values: 0 };
    let value = reader.value(0)?;
    match reader.peek_token() {
        Some(next) if !stops.contains(&next) => Err(reader.error("more text follows the value")),
        _ => Ok(value),
    }
}

struct Reader<'a> {
    text: &'a str,
    offset: usize,
    values: usize,
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Result<Value, ReadError> {
        self.values += 1;
        match self.peek_token() {
            _ if self.values > MAX_VALUES => Err(ReadError::TooLarge),
            Some(b'[' | b'{') if depth == MAX_DEPTH => Err(ReadError::TooDeep),
            Some(b'[') => self.sequence("]", |reader| reader.value(depth + 1)).map(Value::tuple),
            Some(b'{') => self.object(depth),
            Some(b'"') => self.string().map(Value::from),
            Some(b'-' | b'0'..=b'9') => self.number().map(Value::from),
            _ if self.eat("true") => Ok(true.into()),
            _ if self.eat("false") => Ok(false.into()),
            _ if self.eat("null") => Ok(Value::NULL),
            _ => Err(self.error("expected a value")),
        }
    }

    /// A key may repeat if its values are of one type. The last wins.
    fn object(&mut self, depth: usize) -> Result<Value, ReadError> {
        let mut entries: Vec<Entry> = self.sequence("}", |reader| {
            if reader.peek_token() != Some(b'"') {
                return Err(reader.error("expected a key in double quotes"));
            }
            let key = reader.string()?;
            if !reader.eat_token(":") {
                return Err(reader.error("expected `:`"));
            }
            Ok((key, reader.value(depth + 1)?))
        })?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        if entries.array_windows().any(|[a, b]| a.0 == b.0 && !a.1.has_type_of(&b.1)) {
            return Err(self.error("the object that ends here repeats a key with a value of another type"));
        }
        Ok(Value::object(entries))
    }

    /// Reads from the opening bracket to `close`.
    fn sequence<T>(
        &mut self,
        close: &str,
        item: impl Fn(&mut Self) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        self.offset += 1;
        let mut items = Vec::new();
        while !self.eat_token(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.error(format!("expected `,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn string(&mut self) -> Result<SmolStr, ReadError> {
        self.offset += 1;
        let mut unescaped = String::new();
        loop {
            let start = self.offset;
            self.skip_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\'));
            let plain = &self.text[start..self.offset];
            if self.eat("\"") {
                return Ok(if unescaped.is_empty() { plain.into() } else { (unescaped + plain).into() });
            }
            if !self.eat("\\") {
                return Err(self.error("expected the string to be closed"));
            }
            unescaped.push_str(plain);
            unescaped.push(self.escape().ok_or_else(|| self.error("invalid escape"))?);
        }
    }

    fn escape(&mut self) -> Option<char> {
        let letter = self.text.as_bytes().get(self.offset)?;
        if let Some(index) = b"\"\\/bfnrt".iter().position(|known| known == letter) {
            self.offset += 1;
            return Some(char::from(b"\"\\/\x08\x0c\n\r\t"[index]));
        }
        let first = self.code_unit("u")?;
        let after_first = self.offset;
        if let Some(single) = char::from_u32(first.into()) {
            return Some(single);
        }
        let pair = self.code_unit("\\u").and_then(|second| char::decode_utf16([first, second]).next()?.ok());
        if pair.is_none() {
            self.offset = after_first;
        }
        pair.or(Some(char::REPLACEMENT_CHARACTER))
    }

    fn code_unit(&mut self, prefix: &str) -> Option<u16> {
        let digits =
            self.text[self.offset..].strip_prefix(prefix)?.get(..4).filter(|digits| !digits.starts_with('+'))?;
        let unit = u16::from_str_radix(digits, 16).ok()?;
        self.offset += prefix.len() + 4;
        Some(unit)
    }

    fn number(&mut self) -> Result<Number, ReadError> {
        let start = self.offset;
        self.eat("-");
        let mut well_formed = self.eat("0") || self.digits();
        if self.eat(".") {
            well_formed &= self.digits();
        }
        if self.eat("e") || self.eat("E") {
            _ = self.eat("+") || self.eat("-");
            well_formed &= self.digits();
        }
        if !well_formed {
            return Err(self.error("expected a digit"));
        }
        self.text[start..self.offset].parse::<Number>().map_err(|error| self.error(error.to_string()))
    }

    fn digits(&mut self) -> bool {
        self.skip_while(|byte| byte.is_ascii_digit()) > 0
    }

    fn peek_token(&mut self) -> Option<u8> {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
        self.text.as_bytes().get(self.offset).copied()
    }

    fn eat_token(&mut self, token: &str) -> bool {
        self.peek_token().is_some() && self.eat(token)
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.text.as_bytes()[self.offset..].starts_with(expected.as_bytes());
        if found {
            self.offset += expected.len();
        }
        found
    }

    fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> usize {
        let count = self.text.as_bytes()[self.offset..].iter().take_while(|&&byte| skip(byte)).count();
        self.offset += count;
        count
    }

    fn error(&self, reason: impl Into<String>) -> ReadError {
        let before = &self.text[..self.offset];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        ReadError::Syntax { line: before.matches('\n').count() + 1, column, reason: reason.into() }
    }
}
