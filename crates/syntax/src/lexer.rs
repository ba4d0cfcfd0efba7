//! Splits text into tokens. It never fails: what is not HCL becomes a token that the parser refuses.

use memchr::{memchr, memmem};

use crate::token::{Token, TokenKind, TokenKind::*};

pub(crate) const BOM: char = '\u{feff}';

/// The tokens of a configuration file or an expression, comments included.
pub fn tokenize(text: &str) -> Vec<Token> {
    tokenize_up_to(usize::MAX, text, Mode::Code)
}

/// Stops early once there are more than `most`.
pub(crate) fn tokenize_up_to<'a>(most: usize, text: &'a str, mode: Mode<'a>) -> Vec<Token> {
    Lexer::new(text, mode).run(most)
}

/// Whether `name` can be written without quotes, as an attribute's name or after a dot.
pub fn is_identifier(name: &str) -> bool {
    !name.is_empty() && identifier_length(name) == name.len()
}

#[derive(Clone, Copy)]
pub(crate) enum Mode<'a> {
    Code,
    /// Inside `${ }` or `%{ }`, with this many braces of its own open.
    Sequence {
        braces: u32,
    },
    Quoted,
    Heredoc {
        marker: &'a str,
    },
    Standalone,
}

struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    tokens: Vec<Token>,
    mode: Mode<'a>,
    /// The modes to go back to, each with the offset at which it was left.
    suspended: Vec<(Mode<'a>, usize)>,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str, mode: Mode<'a>) -> Self {
        let offset = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        Self { text, offset, tokens: Vec::with_capacity(text.len().min(1 << 20) / 4 + 2), mode, suspended: Vec::new() }
    }

    fn run(mut self, most: usize) -> Vec<Token> {
        while self.offset < self.text.len() && self.tokens.len() <= most {
            match (self.mode, self.rest()) {
                (Mode::Code | Mode::Sequence { .. }, _) => self.code(),
                (_, [b'$', b'{', ..]) => self.open_sequence(OpenInterpolation),
                (_, [b'%', b'{', ..]) => self.open_sequence(OpenDirective),
                (Mode::Quoted, _) => self.quoted(),
                (Mode::Heredoc { marker }, _) => self.heredoc(marker),
                (Mode::Standalone, _) => self.standalone(),
            }
        }
        self.emit(End, 0);
        self.tokens
    }

    fn code(&mut self) {
        self.offset += self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let rest = self.rest();
        let (kind, length) = match rest {
            [] => return,
            [b'\n', ..] => (Newline, 1),
            [b'\r', b'\n', ..] => (Newline, 2),
            [b'0'..=b'9', ..] => (Number, number_length(rest)),
            [b'#', ..] | [b'/', b'/', ..] => (LineComment, memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)),
            [b'/', b'*', inside @ ..] => {
                memmem::find(inside, b"*/").map_or((Invalid, rest.len()), |end| (BlockComment, end + 4))
            }
            [b'"', ..] => return self.enter(Mode::Quoted, OpenQuote, 1),
            [b'<', b'<', ..] => return self.open_heredoc(),
            [b'{', ..] => return self.open_brace(),
            [b'}', ..] => return self.close_brace(CloseBrace, 1),
            [b'~', b'}', ..] => return self.close_brace(CloseSequence, 2),
            [b'[', ..] => (OpenBracket, 1),
            [b']', ..] => (CloseBracket, 1),
            [b'(', ..] => (OpenParen, 1),
            [b')', ..] => (CloseParen, 1),
            [b'=', b'=', ..] => (EqualEqual, 2),
            [b'=', b'>', ..] => (Arrow, 2),
            [b'=', ..] => (Equals, 1),
            [b',', ..] => (Comma, 1),
            [b'.', b'.', b'.', ..] => (Ellipsis, 3),
            [b'.', ..] => (Dot, 1),
            [b':', b':', ..] => (DoubleColon, 2),
            [b':', ..] => (Colon, 1),
            [b'?', ..] => (Question, 1),
            [b'!', b'=', ..] => (NotEqual, 2),
            [b'!', ..] => (Bang, 1),
            [b'|', b'|', ..] => (Or, 2),
            [b'&', b'&', ..] => (And, 2),
            [b'<', b'=', ..] => (LessOrEqual, 2),
            [b'<', ..] => (Less, 1),
            [b'>', b'=', ..] => (GreaterOrEqual, 2),
            [b'>', ..] => (Greater, 1),
            [b'+', ..] => (Plus, 1),
            [b'-', ..] => (Minus, 1),
            [b'*', ..] => (Star, 1),
            [b'/', ..] => (Slash, 1),
            [b'%', ..] => (Percent, 1),
            _ => match identifier_length(&self.text[self.offset..]) {
                0 => (Invalid, self.text.ceil_char_boundary(self.offset + 1) - self.offset),
                length => (Identifier, length),
            },
        };
        self.emit(kind, length);
    }

    fn open_brace(&mut self) {
        if let Mode::Sequence { braces } = &mut self.mode {
            *braces += 1;
        }
        self.emit(OpenBrace, 1);
    }

    fn close_brace(&mut self, kind: TokenKind, length: usize) {
        match &mut self.mode {
            Mode::Sequence { braces: 0 } => return self.leave(CloseSequence, length),
            Mode::Sequence { braces } => *braces -= 1,
            _ => {}
        }
        self.emit(kind, length);
    }

    fn open_sequence(&mut self, kind: TokenKind) {
        let strips = self.rest().get(2) == Some(&b'~');
        self.enter(Mode::Sequence { braces: 0 }, kind, 2 + usize::from(strips));
    }

    fn open_heredoc(&mut self) {
        let start = if self.rest().get(2) == Some(&b'-') { 3 } else { 2 };
        let after = &self.text[self.offset + start..];
        let (marker, after) = after.split_at(identifier_length(after));
        match line_end_length(after.as_bytes()) {
            Some(line_end) if !marker.is_empty() => {
                self.enter(Mode::Heredoc { marker }, OpenHeredoc, start + marker.len() + line_end);
            }
            _ => self.emit(Less, 1),
        }
    }

    fn quoted(&mut self) {
        match self.rest() {
            [b'"', ..] => self.leave(CloseQuote, 1),
            [b'\n', ..] | [b'\r', b'\n', ..] => self.abandon_string(),
            [b'\r', ..] => self.emit(Invalid, 1),
            rest => self.emit(Text, text_length::<true>(rest)),
        }
    }

    /// Guesses where a string that runs past its line was meant to end, so that later text is read as usual.
    fn abandon_string(&mut self) {
        let line_start = self.text[..self.offset].rfind('\n').unwrap_or(0);
        let on_this_line = self.suspended.iter().rev().take_while(|(_, left)| *left >= line_start).count();
        let outermost = (self.suspended.len() - on_this_line..self.suspended.len())
            .find(|&index| matches!(self.suspended[index].0, Mode::Code | Mode::Sequence { .. }));
        self.suspended.truncate(outermost.map_or(usize::MAX, |index| index + 1));
        self.leave(MissingQuote, 0);

        // A next quote that ends its line belongs to a string written over several lines.
        let rest = self.rest();
        if let Some(quote) = memchr(b'"', rest)
            && (quote + 1 == rest.len() || line_end_length(&rest[quote + 1..]).is_some())
        {
            self.emit(Text, quote + 1);
        }
    }

    fn heredoc(&mut self, marker: &str) {
        let rest = self.rest();
        let length = text_length::<false>(rest);
        let starts_line = self.text.as_bytes()[self.offset - 1] == b'\n';
        match line_end_length(&rest[length..]) {
            Some(_) if starts_line && self.text[self.offset..][..length].trim() == marker => {
                self.leave(CloseHeredoc, length);
            }
            Some(line_end) => self.emit(Text, length + line_end),
            None if length == 0 => self.emit(Invalid, 1),
            None => self.emit(Text, length),
        }
    }

    fn standalone(&mut self) {
        let rest = self.rest();
        match text_length::<false>(rest) {
            // HCL takes all that follows a lone carriage return as plain text.
            0 if line_end_length(rest).is_none() => self.emit(Text, rest.len()),
            length => self.emit(Text, length + line_end_length(&rest[length..]).unwrap_or(0)),
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    fn enter(&mut self, mode: Mode<'a>, kind: TokenKind, length: usize) {
        self.suspended.push((std::mem::replace(&mut self.mode, mode), self.offset));
        self.emit(kind, length);
    }

    fn leave(&mut self, kind: TokenKind, length: usize) {
        self.mode = self.suspended.pop().map_or(Mode::Code, |(mode, _)| mode);
        self.emit(kind, length);
    }

    fn emit(&mut self, kind: TokenKind, length: usize) {
        self.tokens.push(Token { kind, start: self.offset as u32, end: (self.offset + length) as u32 });
        self.offset += length;
    }
}

fn line_end_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

/// How much literal text comes before a template sequence, the line's end or, in quotes, the closing quote.
fn text_length<const QUOTED: bool>(bytes: &[u8]) -> usize {
    let is_special = |byte: &u8| matches!(byte, b'$' | b'%' | b'\n' | b'\r') || QUOTED && matches!(byte, b'"' | b'\\');
    let mut length = 0;
    while let Some(plain) = bytes[length..].iter().position(is_special) {
        length += plain;
        length += match bytes[length..] {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [b'$' | b'%', b'{', ..] | [b'"' | b'\n' | b'\r', ..] => return length,
            [b'\\', escaped, ..] if !matches!(escaped, b'\n' | b'\r') => 2,
            _ => 1,
        };
    }
    bytes.len()
}

/// Takes any run of digits, dots and exponents that does not end in a dot, as HCL does: `1.2.3` is one bad number.
fn number_length(bytes: &[u8]) -> usize {
    let (mut scanned, mut length) = (0, 0);
    loop {
        match bytes[scanned..] {
            [b'0'..=b'9', ..] => length = scanned + 1,
            [b'.', ..] | [b'e' | b'E', b'0'..=b'9', ..] => {}
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => scanned += 1,
            _ => return length,
        }
        scanned += 1;
    }
}

fn identifier_length(text: &str) -> usize {
    if !text.starts_with(|first: char| first == '_' || unicode_ident::is_xid_start(first)) {
        return 0;
    }
    let ascii = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')).count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|next: char| next != '-' && !unicode_ident::is_xid_continue(next)).unwrap_or(text.len())
}
