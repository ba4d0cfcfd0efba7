//! The words of a YAML document: space, indicators, anchors, tags and plain scalars.

use std::borrow::Cow;

use crate::function::{Error, Result};

pub(super) struct Scanner<'a> {
    /// Every line ends with `\n`, and there is no NUL, which stands for the end.
    text: &'a str,
    pub position: usize,
    pub line_start: usize,
    /// Whether this is inside `[ ]` or `{ }`, where indentation means nothing.
    pub in_flow: bool,
    /// Whether a block collection may start here: only indentation and `- `, `? ` or `: ` come before on the line.
    pub may_open_block: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, position: 0, line_start: 0, in_flow: false, may_open_block: true }
    }

    pub(super) fn fail<T>(&self, reason: impl AsRef<str>) -> Result<T> {
        let line = self.text[..self.line_start].matches('\n').count() + 1;
        let column = self.since(self.line_start).chars().count() + 1;
        Err(Error::argument(0, format!("invalid YAML at line {line}, column {column}: {}", reason.as_ref())))
    }

    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    pub(super) fn peek_at(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.position + ahead).copied().unwrap_or(0)
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub(super) fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.position]
    }

    pub(super) fn column(&self) -> isize {
        (self.position - self.line_start) as isize
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.position += usize::from(found);
        found
    }

    pub(super) fn eat_newline(&mut self) -> bool {
        let found = self.eat(b'\n');
        if found {
            self.line_start = self.position;
        }
        found
    }

    /// `accept` must treat all bytes beyond ASCII alike.
    pub(super) fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        let start = self.position;
        self.position += self.text.as_bytes()[start..].iter().take_while(|&&byte| accept(byte)).count();
        self.since(start)
    }

    pub(super) fn take_line(&mut self) -> &'a str {
        self.take_while(|byte| byte != b'\n')
    }

    /// Whether `-`, `?` or `:` stands here as an indicator, rather than as the start of a word.
    pub(super) fn at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && (is_separator(self.peek_at(1)) || (self.in_flow && indicator != b'-'))
    }

    pub(super) fn at_marker(&self, marker: &str) -> bool {
        self.column() == 0 && self.rest().starts_with(marker) && is_separator(self.peek_at(marker.len()))
    }

    pub(super) fn at_document_end(&self) -> bool {
        self.peek() == 0 || self.at_marker("---") || self.at_marker("...")
    }

    /// Skips space and comments.
    pub(super) fn skip_space(&mut self) -> Result<()> {
        loop {
            match self.peek() {
                b'\t' if self.may_open_block && !self.in_flow => return self.fail("a tab cannot indent"),
                b' ' | b'\t' => self.position += 1,
                b'#' => drop(self.take_line()),
                _ if self.eat_newline() => self.may_open_block = true,
                _ => return Ok(()),
            }
        }
    }

    /// Steps over `length` bytes of punctuation, and the space after them.
    pub(super) fn skip_indicator(&mut self, length: usize, may_open_block: bool) -> Result<()> {
        self.position += length;
        self.may_open_block = may_open_block;
        self.skip_space()
    }

    /// Reads `&name` or `*name`.
    pub(super) fn anchor(&mut self) -> Result<&'a str> {
        self.position += 1;
        let name = self.take_while(is_word);
        if name.is_empty() || !(is_separator(self.peek()) || b"?:,]}%@`".contains(&self.peek())) {
            return self.fail("the name of an anchor consists of letters, digits, `-` and `_`");
        }
        self.skip_indicator(0, false)?;
        Ok(name)
    }

    /// Reads a tag as it is written, with its `!`.
    pub(super) fn tag(&mut self) -> Result<&'a str> {
        let tag = self.take_while(|byte| !is_separator(byte));
        self.skip_indicator(0, false)?;
        Ok(tag)
    }

    /// Reads a scalar without quotes, which goes on over the lines that are indented by more than `indent`.
    pub(super) fn plain(&mut self, indent: isize) -> Result<Cow<'a, str>> {
        if b",[]{}#&*!|>'\"%@`".contains(&self.peek()) || b"-?:".iter().any(|&byte| self.at_indicator(byte)) {
            return self.fail(format!("a value cannot start with `{}` here", char::from(self.peek())));
        }
        let mut text = Cow::Borrowed(self.plain_line());
        self.may_open_block = false;
        loop {
            let mut newlines = 0;
            while is_blank(self.peek()) || self.peek() == b'\n' {
                if self.eat_newline() {
                    newlines += 1;
                } else if self.peek() == b'\t' && newlines > 0 && self.column() <= indent {
                    return self.fail("a tab cannot indent");
                } else {
                    self.position += 1;
                }
            }
            self.may_open_block = newlines > 0;
            let goes_on = newlines > 0 && (self.in_flow || self.column() > indent) && !self.at_document_end();
            let line = if goes_on && self.peek() != b'#' { self.plain_line() } else { "" };
            if line.is_empty() {
                return Ok(text);
            }
            fold(text.to_mut(), newlines);
            text.to_mut().push_str(line);
        }
    }

    fn plain_line(&mut self) -> &'a str {
        let start = self.position;
        loop {
            match self.peek() {
                0 | b'\n' => break,
                b':' if is_separator(self.peek_at(1)) => break,
                b' ' | b'\t' if self.peek_at(1) == b'#' => break,
                b',' | b'?' | b'[' | b']' | b'{' | b'}' if self.in_flow => break,
                _ => self.position += 1,
            }
        }
        self.since(start).trim_end_matches([' ', '\t'])
    }
}

/// One line end between two lines of a scalar is a space; of several, the first is dropped.
pub(super) fn fold(text: &mut String, newlines: usize) {
    if newlines == 1 { text.push(' ') } else { text.extend(std::iter::repeat_n('\n', newlines - 1)) }
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | 0)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}
