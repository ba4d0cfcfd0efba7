//! Quoted strings, heredocs and standalone templates.
//!
//! A template is first read as a flat list of pieces, because `~` and `<<-` act on its lines whatever directives they
//! lie in. The directives are matched up afterwards.

use std::borrow::Cow;

use diag::{Diagnostic, Span};

use super::{Newlines, Parsed, Parser};
use crate::ast::{Expr, ExprKind, ForClause, TemplateFor, TemplateIf, TemplatePart};
use crate::text::{normalize, unescape};
use crate::token::{Token, TokenKind::*};

const DIRECTIVES: [&str; 5] = ["if", "else", "endif", "for", "endfor"];

enum Piece<'a> {
    Text(Cow<'a, str>),
    Interpolation(Expr),
    If(Box<Expr>),
    For(Box<ForClause>),
    /// `else`, `endif` or `endfor`
    Closer(&'a str),
}

type Pieces<'a> = Vec<(Piece<'a>, Span)>;

impl<'a> Parser<'a> {
    pub(super) fn template(&mut self) -> Parsed<ExprKind> {
        let opener = self.take();
        let quoted = opener.kind == OpenQuote;
        if self.kind() == Text && self.second(self.newlines).kind == CloseQuote {
            let text = self.literal_text(true);
            self.take();
            return Ok(ExprKind::String(normalize(&text)));
        }
        let mut pieces = self.pieces(quoted)?;
        if !self.eat(if quoted { CloseQuote } else { CloseHeredoc }) {
            return Err(self.unclosed(opener, ""));
        }
        if self.text_of(opener).starts_with("<<-") {
            dedent(&mut pieces);
        }
        Ok(self.assemble(pieces))
    }

    pub(super) fn standalone_template(&mut self) -> Parsed<Expr> {
        let pieces = self.pieces(false)?;
        self.expect(End, "the end of the template")?;
        Ok(Expr { kind: self.assemble(pieces), span: self.span(0, self.text.len() as u32) })
    }

    /// Takes a `Text` token, and gives its value.
    pub(super) fn literal_text(&mut self, quoted: bool) -> Cow<'a, str> {
        let token = self.take();
        let (text, invalid) = unescape(self.text_of(token), quoted);
        if let Some(escape) = invalid {
            let span = self.span(token.start + escape.start as u32, token.start + escape.end as u32);
            self.diagnostics.push(Diagnostic::error("Invalid escape", span).help(
                r#"The escapes are \n, \r, \t, \", \\, and a character's number as \uXXXX or \UXXXXXXXX. Write a backslash twice."#,
            ));
        }
        match text.strip_suffix("\r\n") {
            Some(line) if !quoted && !self.keeps_carriage_returns => Cow::Owned([line, "\n"].concat()),
            _ => text,
        }
    }

    fn pieces(&mut self, quoted: bool) -> Parsed<Pieces<'a>> {
        let mut pieces = Pieces::new();
        let mut open_directives = 0;
        while matches!(self.kind(), Text | OpenInterpolation | OpenDirective) {
            let first = self.token();
            let piece = if first.kind == Text {
                self.stripped_text(quoted)
            } else {
                self.depth += open_directives;
                let piece = self.bracketed(CloseSequence, Newlines::Ignored, Self::sequence);
                self.depth -= open_directives;
                piece?
            };
            match piece {
                Piece::If(_) | Piece::For(_) => open_directives += 1,
                Piece::Closer("endif" | "endfor") => open_directives = open_directives.saturating_sub(1),
                _ => {}
            }
            pieces.push((piece, self.span_from(first)));
        }
        Ok(pieces)
    }

    /// A `~` strips only the token next to it, which in a heredoc is at most one line.
    fn stripped_text(&mut self, quoted: bool) -> Piece<'a> {
        let follows_tilde = self.text[..self.token().start as usize].ends_with("~}")
            && self.tokens[self.position.saturating_sub(1)].kind == CloseSequence;
        let mut text = self.literal_text(quoted);
        if follows_tilde {
            text = text.trim_start().to_owned().into();
        }
        if matches!(self.kind(), OpenInterpolation | OpenDirective) && self.text_of(self.token()).ends_with('~') {
            text = text.trim_end().to_owned().into();
        }
        Piece::Text(text)
    }

    fn sequence(&mut self, opener: Token) -> Parsed<Piece<'a>> {
        if opener.kind == OpenInterpolation {
            return self.expression().map(Piece::Interpolation);
        }
        let keyword = self.expect(Identifier, "`if`, `else`, `endif`, `for` or `endfor`")?;
        match self.text_of(keyword) {
            "if" => Ok(Piece::If(Box::new(self.expression()?))),
            "for" => Ok(Piece::For(Box::new(self.for_clause()?))),
            word if DIRECTIVES.contains(&word) => Ok(Piece::Closer(word)),
            word => Err(self.fail(
                Diagnostic::error(format!("Unknown directive `{word}`"), self.span_of(keyword))
                    .help("For a literal `%{`, write `%%{`.")
                    .suggest(word, DIRECTIVES),
            )),
        }
    }

    fn assemble(&mut self, pieces: Pieces<'a>) -> ExprKind {
        let is_lone = pieces.len() == 1;
        let mut pieces = pieces.into_iter().peekable();
        let parts = parts(&mut pieces).and_then(|parts| match pieces.next() {
            Some((Piece::Closer(word), span)) => {
                Err(Box::new(Diagnostic::error(format!("This `{word}` closes nothing"), span)))
            }
            _ => Ok(parts),
        });
        match parts.map(<[TemplatePart; 1]>::try_from) {
            Ok(Ok([TemplatePart::Text { text, .. }])) => ExprKind::String(text),
            Ok(Ok([TemplatePart::Interpolation(expr)])) if is_lone => ExprKind::Interpolation(Box::new(expr)),
            Ok(Ok(part)) => ExprKind::Template(part.into()),
            Ok(Err(parts)) if parts.is_empty() => ExprKind::String("".into()),
            Ok(Err(parts)) => ExprKind::Template(parts.into()),
            Err(mismatch) => {
                self.diagnostics.push(*mismatch);
                ExprKind::Error
            }
        }
    }
}

/// Removes the indent that all lines share. Blank lines neither count nor change.
fn dedent(pieces: &mut Pieces<'_>) {
    let mut indent = usize::MAX;
    let mut lines = Vec::new();
    let mut starts_line = true;
    for (piece, span) in pieces {
        let Piece::Text(text) = piece else {
            if std::mem::take(&mut starts_line) {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if std::mem::replace(&mut starts_line, ends_line) && !(ends_line && text.trim_start().is_empty()) {
            indent = indent.min(text.chars().take_while(|character| character.is_whitespace()).count());
            lines.push((text, span));
        }
    }
    for (text, span) in lines {
        let length: usize = text.chars().take(indent).map(char::len_utf8).sum();
        match text {
            Cow::Borrowed(text) => *text = &text[length..],
            Cow::Owned(text) => text.replace_range(..length, ""),
        }
        span.start += length as u32;
    }
}

type Remaining<'a> = std::iter::Peekable<std::vec::IntoIter<(Piece<'a>, Span)>>;

/// The parts up to the next closer that is not their own.
fn parts(pieces: &mut Remaining<'_>) -> Result<Vec<TemplatePart>, Box<Diagnostic>> {
    let mut found = Vec::with_capacity(pieces.len().min(4));
    while let Some((piece, mut span)) = pieces.next_if(|(piece, _)| !matches!(piece, Piece::Closer(_))) {
        match piece {
            Piece::Text(mut text) => {
                while let Some((Piece::Text(more), last)) = pieces.next_if(|(next, _)| matches!(next, Piece::Text(_))) {
                    text.to_mut().push_str(&more);
                    span = span.to(last);
                }
                if !text.is_empty() {
                    found.push(TemplatePart::Text { text: normalize(&text), span });
                }
            }
            Piece::Interpolation(expr) => found.push(TemplatePart::Interpolation(expr)),
            Piece::If(condition) => {
                let then = parts(pieces)?.into();
                let has_else = pieces.next_if(|(next, _)| matches!(next, Piece::Closer("else"))).is_some();
                let otherwise = if has_else { parts(pieces)?.into() } else { Box::default() };
                let span = close(pieces, "endif", span)?;
                found.push(TemplatePart::If(Box::new(TemplateIf { condition: *condition, then, otherwise, span })));
            }
            Piece::For(clause) => {
                let body = parts(pieces)?.into();
                let span = close(pieces, "endfor", span)?;
                found.push(TemplatePart::For(Box::new(TemplateFor { clause: *clause, body, span })));
            }
            Piece::Closer(_) => break,
        }
    }
    Ok(found)
}

/// Takes the closer of the directive at `opener`, and gives the span of the whole.
fn close(pieces: &mut Remaining<'_>, closer: &str, opener: Span) -> Result<Span, Box<Diagnostic>> {
    Err(Box::new(match pieces.next() {
        Some((Piece::Closer(word), span)) if word == closer => return Ok(opener.to(span)),
        Some((Piece::Closer(word), span)) => {
            Diagnostic::error(format!("Expected `{closer}`, found `{word}`"), span).related(opener, "opened here")
        }
        _ => Diagnostic::error(format!("This directive has no `{closer}`"), opener),
    }))
}
