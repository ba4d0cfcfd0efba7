//! Wording a mistake, and finding where to go on after it.
//!
//! Parsing resumes at the start of a line. Brackets say which line, and where they do not balance, indentation does.

use diag::{Diagnostic, Span};

use super::{Newlines, Parsed, Parser, Reported};
use crate::ast::MAX_DEPTH;
use crate::lexer::BOM;
use crate::token::{Token, TokenKind, TokenKind::*, nesting};

const LONE_CARRIAGE_RETURN: &str = "A line ends with LF or CRLF, not with a carriage return alone.";

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error("Nested too deeply", span)
        .help(format!("The limit is {MAX_DEPTH} levels. Move inner parts into locals."))
}

impl Parser<'_> {
    pub(super) fn unexpected(&mut self, expected: &str) -> Reported {
        let diagnostic = self.bad_token().unwrap_or_else(|| self.mismatch(expected));
        self.fail(diagnostic)
    }

    pub(super) fn unexpected_with(&mut self, expected: &str, help: &str) -> Reported {
        let diagnostic = self.bad_token().unwrap_or_else(|| self.mismatch(expected).help(help));
        self.fail(diagnostic)
    }

    pub(super) fn missing_expression(&mut self) -> Reported {
        let help = match self.kind() {
            _ if is_bad_heredoc(&self.tokens[self.position..]) => {
                "A heredoc starts with `<<NAME` or `<<-NAME`, with no quotes and nothing after it, not even a space."
            }
            Newline | LineComment => "To continue an expression on the next line, put it in parentheses.",
            _ => return self.unexpected("an expression"),
        };
        self.unexpected_with("an expression", help)
    }

    /// The next token should have closed `opener`, or been one of the `alternatives`, which end in "or ".
    pub(super) fn unclosed(&mut self, opener: Token, alternatives: &str) -> Reported {
        let (written, span) = (self.text_of(opener).trim_end(), self.span_of(opener));
        let closer = match opener.kind {
            OpenParen => ")",
            OpenBracket => "]",
            OpenQuote => "\"",
            OpenHeredoc => written.trim_start_matches(['<', '-']),
            _ => "}",
        };
        let diagnostic = match (opener.kind, self.kind()) {
            (OpenQuote, MissingQuote | End) => Diagnostic::error("This string is not closed on its line", span)
                .help("Add the closing quote. For text of several lines, use `\\n` or a heredoc."),
            (OpenHeredoc, End) => Diagnostic::error("This heredoc is never closed", span)
                .help(format!("It ends at a line that holds only `{closer}`, and that line needs a line end too.")),
            // Skipping an earlier mistake may have taken the closer with it.
            (_, End) if self.quiet_until.is_some() => return Reported,
            (_, End) => Diagnostic::error(format!("This `{written}` is never closed"), span),
            _ => self
                .bad_token()
                .unwrap_or_else(|| self.mismatch(&format!("{alternatives}`{closer}`")).related(span, "opened here")),
        };
        self.fail(diagnostic)
    }

    fn mismatch(&self, expected: &str) -> Diagnostic {
        let token = self.token();
        let (found, end) = match token.kind {
            Newline | LineComment | MissingQuote => ("the end of the line".into(), token.start),
            End => ("the end of the text".into(), token.end),
            OpenQuote => ("a string".into(), token.end),
            OpenHeredoc => ("a heredoc".into(), token.start + 2),
            _ => (format!("`{}`", self.text_of(token)), token.end),
        };
        Diagnostic::error(format!("Expected {expected}, found {found}"), self.span(token.start, end))
    }

    /// What is wrong with the next token, when it would be wrong anywhere.
    fn bad_token(&self) -> Option<Diagnostic> {
        let token = Some(self.token()).filter(|token| token.kind == Invalid)?;
        let written = self.text_of(token);
        if written.starts_with("/*") {
            return Some(Diagnostic::error("This comment is never closed", self.span(token.start, token.start + 2)));
        }
        let help = match written {
            "'" | "`" | "“" | "”" | "‘" | "’" => "Strings go in straight double quotes.",
            ";" => "Attributes are separated by line ends, and items by commas.",
            "&" | "|" | "^" | "~" => "There are no bitwise operators. The logical ones are `&&`, `||` and `!`.",
            "$" => "`${ }` is only for the inside of a string. Elsewhere, write the expression by itself.",
            "\r" => LONE_CARRIAGE_RETURN,
            _ if written.trim().is_empty() => "It looks like a space, but only plain spaces and tabs are.",
            _ => "It can only be used in a string or a comment.",
        };
        let shown = if written == "'" { written.to_owned() } else { written.escape_debug().to_string() };
        Some(Diagnostic::error(format!("Unexpected character `{shown}`"), self.span_of(token)).help(help))
    }

    /// Where carriage returns are the only line ends, a comment takes all the rest of the file with it.
    pub(super) fn reject_comment_that_hides_the_file(&mut self) {
        let Some(&comment) = self.tokens.iter().rev().nth(1).filter(|token| token.kind == LineComment) else { return };
        if let Some(offset) = self.text_of(comment).trim_end().find('\r').filter(|_| !self.text.contains('\n')) {
            let span = self.span(comment.start, comment.start + offset as u32);
            self.diagnostics.push(Diagnostic::error("This comment never ends", span).help(LONE_CARRIAGE_RETURN));
        }
    }

    /// Reports a mistake at the next token, unless its line already has one.
    pub(super) fn fail(&mut self, diagnostic: Diagnostic) -> Reported {
        let offset = self.token().start as usize;
        if self.quiet_until.is_none_or(|until| offset > until) {
            self.diagnostics.push(diagnostic);
            self.quiet_until = Some(self.text[offset..].find('\n').map_or(self.text.len(), |length| offset + length));
        }
        Reported
    }

    /// Refuses text that nests too deeply, and reads no further.
    pub(super) fn give_up(&mut self) -> Reported {
        if self.quiet_until != Some(usize::MAX) {
            self.diagnostics.push(too_deep(self.span_of(self.token())));
        }
        (self.position, self.quiet_until) = (self.tokens.len() - 1, Some(usize::MAX));
        Reported
    }

    /// Goes on inside a bracket only while the indentation says that it is still open.
    pub(super) fn skip_bracketed_item(&mut self, start: usize, closer: TokenKind, opener_indent: usize) -> Parsed<()> {
        let is_inside = |parser: &Self, index| parser.indent(index).is_some_and(|indent| indent > opener_indent);
        if !is_inside(self, start) {
            return Err(Reported);
        }
        let mistake = self.position;
        self.skip_item(start, closer);
        if self.kind() == closer || is_inside(self, self.position) && self.kind().nesting() >= 0 {
            return Ok(());
        }
        self.position = mistake;
        Err(Reported)
    }

    /// Moves past the mistake in the item whose first token is at `start`: to the next item, or to `closer`.
    pub(super) fn skip_item(&mut self, start: usize, closer: TokenKind) {
        let item_indent = self.indent(start).unwrap_or(0);
        let trusts_brackets = *self.is_balanced.get_or_init(|| is_balanced(&self.tokens));
        let mut open = Vec::new();
        let mut index = start;
        loop {
            let kind = self.tokens[index].kind;
            let is_next_item = || {
                self.indent(index).is_some_and(|indent| match kind {
                    Newline | LineComment | BlockComment => false,
                    _ if open.is_empty() => indent <= item_indent && !continues_expression(kind),
                    _ if trusts_brackets => false,
                    _ if kind.nesting() < 0 => indent < item_indent,
                    _ => indent <= item_indent && self.looks_like_item(index),
                })
            };
            let has_moved = index > start && index >= self.position;
            if kind == End || has_moved && (kind == closer && open.is_empty() || is_next_item()) {
                break;
            }
            match kind {
                MissingQuote => self.forget_strings_on_line(&mut open, index),
                _ if kind == OpenQuote || kind.nesting() > 0 || is_bad_heredoc(&self.tokens[index..]) => {
                    open.push(index)
                }
                _ if kind == CloseQuote || kind.nesting() < 0 => drop(open.pop()),
                _ => {}
            }
            index += 1;
        }
        if self.quiet_until != Some(usize::MAX) {
            self.position = index;
        }
    }

    /// A string that is not closed swallows the rest of its line, and so any brackets that would have closed there.
    fn forget_strings_on_line(&self, open: &mut Vec<usize>, index: usize) {
        let line_start = self.tokens[..index].iter().rposition(|token| token.kind.ends_line()).unwrap_or(0);
        open.truncate(open.partition_point(|&opener| opener < line_start));
    }

    /// Passes closing brackets whose openers were lost with a mistake.
    pub(super) fn skip_stray_closers(&mut self, closer: TokenKind) {
        while self.kind() != closer && self.kind().nesting() < 0 {
            self.skip_item(self.position, closer);
        }
    }

    fn looks_like_item(&self, index: usize) -> bool {
        let second = || self.tokens[self.skip_from(index + 1, Newlines::Significant)].kind;
        self.tokens[index].kind == Identifier && matches!(second(), Equals | OpenBrace | OpenQuote)
    }

    /// The indent of a token that is the first on its line.
    fn indent(&self, index: usize) -> Option<usize> {
        let previous = index.checked_sub(1).map(|previous| self.tokens[previous]);
        match previous {
            None => Some(self.line_indent(self.tokens[index])),
            Some(previous) => previous.kind.ends_line().then(|| (self.tokens[index].start - previous.end) as usize),
        }
    }

    pub(super) fn line_indent(&self, token: Token) -> usize {
        let line = self.text[..token.start as usize].rsplit(['\n', BOM]).next().unwrap_or_default();
        line.len() - line.trim_start_matches([' ', '\t']).len()
    }
}

fn is_balanced(tokens: &[Token]) -> bool {
    let loses_track = |index: usize| tokens[index].kind == MissingQuote || is_bad_heredoc(&tokens[index..]);
    nesting(tokens) == 0 && !(0..tokens.len()).any(loses_track)
}

fn is_bad_heredoc(tokens: &[Token]) -> bool {
    matches!(tokens, [Token { kind: Less, .. }, Token { kind: Less, .. }, ..])
}

/// Whether a line that starts so carries on the line before, as it could inside parentheses.
fn continues_expression(kind: TokenKind) -> bool {
    matches!(kind, Question | Colon | Dot | And | Or | Plus | OpenBrace | Comma)
}
