//! Reads scalars in quotes, and those in blocks after `|` or `>`.

use std::borrow::Cow;
use std::iter::repeat_n;

use super::ESCAPES;
use super::scanner::{Scanner, fold, is_blank};
use crate::function::Result;

impl<'a> Scanner<'a> {
    /// Unlike YAML 1.2, this lets the later lines have any indentation.
    pub(super) fn quoted(&mut self) -> Result<Cow<'a, str>> {
        let quote = self.peek();
        self.position += 1;
        self.may_open_block = false;
        let is_ordinary = |byte: u8| byte != quote && byte != b'\n' && (byte != b'\\' || quote == b'\'');
        let mut text = Cow::Borrowed("");
        loop {
            if self.at_document_end() {
                return self.fail("a quoted string is never closed");
            }
            let run = self.take_while(is_ordinary);
            let run = if self.peek() == b'\n' { run.trim_end_matches([' ', '\t']) } else { run };
            text += run;
            if self.peek() == b'\n' {
                fold(text.to_mut(), self.skip_line_ends());
            } else if self.eat(b'\\') {
                self.escape(text.to_mut())?;
            } else if self.eat(quote) {
                if quote == b'"' || !self.eat(quote) {
                    return Ok(text);
                }
                text.to_mut().push('\'');
            }
        }
    }

    /// Skips line ends and the indentation after each, and counts them.
    fn skip_line_ends(&mut self) -> usize {
        let mut newlines = 0;
        while self.eat_newline() {
            newlines += 1;
            self.take_while(is_blank);
        }
        newlines
    }

    fn escape(&mut self, text: &mut String) -> Result<()> {
        let letter = self.peek();
        let digits = match letter {
            b'\n' => {
                text.extend(repeat_n('\n', self.skip_line_ends() - 1));
                return Ok(());
            }
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            _ => 0,
        };
        let meaning = match letter {
            b' ' | b'\t' | b'\'' => Some(char::from(letter)),
            _ if digits == 0 => ESCAPES.iter().find(|(written, _)| *written == letter).map(|(_, meaning)| *meaning),
            _ => (self.rest().get(1..=digits).filter(|hex| !hex.starts_with('+')))
                .and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?)),
        };
        let Some(meaning) = meaning else { return self.fail("this escape is not known") };
        text.push(meaning);
        self.position += 1 + digits;
        Ok(())
    }

    /// Reads the header, and the lines that are indented by more than `parent_indent`.
    pub(super) fn block(&mut self, parent_indent: isize) -> Result<String> {
        let folds = self.peek() == b'>';
        self.position += 1;
        let (chomping, stated_indent) = self.block_header()?;
        let mut indent = stated_indent.map(|more| parent_indent.max(0) + more);
        let (mut newlines, widest) = self.skip_block_indentation(indent)?;
        let indent = *indent.get_or_insert(widest.max(parent_indent + 1).max(1));

        let mut text = String::new();
        let mut after_flush_line = false;
        while self.column() == indent && self.peek() != 0 {
            let is_flush = !is_blank(self.peek());
            if folds && is_flush && after_flush_line {
                fold(&mut text, newlines);
            } else {
                text.extend(repeat_n('\n', newlines));
            }
            after_flush_line = is_flush;
            text.push_str(self.take_line());
            newlines = self.skip_block_indentation(Some(indent))?.0;
        }
        let kept = match chomping {
            Some(b'+') => newlines,
            None if !text.is_empty() => newlines.min(1),
            _ => 0,
        };
        text.extend(repeat_n('\n', kept));
        self.may_open_block = true;
        Ok(text)
    }

    /// Gives the `+` or `-` and the indentation that may follow `|` or `>`, in either order.
    fn block_header(&mut self) -> Result<(Option<u8>, Option<isize>)> {
        let (mut chomping, mut indent) = (None, None);
        loop {
            match self.peek() {
                sign @ (b'+' | b'-') if chomping.is_none() => chomping = Some(sign),
                digit @ b'1'..=b'9' if indent.is_none() => indent = Some(isize::from(digit - b'0')),
                _ => break,
            }
            self.position += 1;
        }
        self.take_while(is_blank);
        if self.peek() == b'#' {
            self.take_line();
        }
        if !self.eat_newline() && self.peek() != 0 {
            return self.fail("the text of a block starts on the next line");
        }
        Ok((chomping, indent))
    }

    /// Skips empty lines and up to `indent` spaces of the next. Gives the number of line ends and the widest line.
    fn skip_block_indentation(&mut self, indent: Option<isize>) -> Result<(usize, isize)> {
        let indent = indent.unwrap_or(isize::MAX);
        let (mut newlines, mut widest) = (0, 0);
        loop {
            while self.column() < indent && self.eat(b' ') {}
            widest = widest.max(self.column());
            if self.column() < indent && self.peek() == b'\t' {
                return self.fail("a tab cannot indent");
            }
            if !self.eat_newline() {
                return Ok((newlines, widest));
            }
            newlines += 1;
        }
    }
}
