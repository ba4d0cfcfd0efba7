//! Recursive descent over the tokens. A mistake unwinds to the nearest item that starts a line: see `recovery`.

mod body;
mod collection;
mod expression;
mod recovery;
mod template;

use std::cell::OnceCell;

use diag::{Diagnostic, Diagnostics, FileId, SourceFile, Span};

pub(crate) use self::body::drop_repeated;
pub(crate) use self::expression::number;
pub(crate) use self::recovery::too_deep;
use crate::ast::{Body, Expr, ExprKind, MAX_DEPTH, Name};
use crate::lexer::{Mode, tokenize_up_to};
use crate::limits::{MAX_TOKENS, too_many_tokens, within_limits};
use crate::token::{Token, TokenKind};

/// Parses a configuration file. Line ends in its heredocs become `\n`, however the file was saved.
pub fn parse(file: &SourceFile) -> (Body, Diagnostics) {
    within_limits(file, Body::default, || {
        let mut parser = Parser::new(&file.text, Mode::Code, Origin::of(file), Newlines::Significant);
        parser.keeps_carriage_returns = false;
        let body = parser.body(TokenKind::End, parser.span(0, file.text.len() as u32));
        parser.reject_comment_that_hides_the_file();
        (body, in_source_order(parser.diagnostics))
    })
}

/// Parses one expression, which may run over several lines.
pub fn parse_expression(file: &SourceFile) -> (Expr, Diagnostics) {
    within_limits(file, || error_node(Span::default()), || expression_at(&file.text, Origin::of(file), 0))
}

/// Parses a template that stands alone, as `templatefile` reads it.
pub fn parse_template(file: &SourceFile) -> (Expr, Diagnostics) {
    within_limits(file, || error_node(Span::default()), || template_at(&file.text, Origin::of(file), 0))
}

pub(crate) fn expression_at(text: &str, origin: Origin<'_>, depth: usize) -> (Expr, Diagnostics) {
    Parser::new(text, Mode::Code, origin, Newlines::Ignored).whole(depth, |parser| {
        let expr = parser.expression()?;
        parser.expect(TokenKind::End, "the end of the expression")?;
        Ok(expr)
    })
}

pub(crate) fn template_at(text: &str, origin: Origin<'_>, depth: usize) -> (Expr, Diagnostics) {
    Parser::new(text, Mode::Standalone, origin, Newlines::Ignored)
        .whole(depth, |parser| parser.nested(Parser::standalone_template))
}

pub(crate) fn in_source_order(mut diagnostics: Vec<Diagnostic>) -> Diagnostics {
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    Diagnostics::from_iter(diagnostics).abridged()
}

fn error_node(span: Span) -> Expr {
    Expr { kind: ExprKind::Error, span }
}

/// Where the text being parsed lies in its file: it is all of it, or the value of a JSON string.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub(crate) file: FileId,
    /// Offsets in the text, ascending, each with its offset in the file. The two advance together until the next.
    pub(crate) anchors: &'a [(u32, u32)],
}

impl Origin<'_> {
    fn of(file: &SourceFile) -> Self {
        Self { file: file.id, anchors: &[] }
    }

    fn locate(self, offset: u32) -> u32 {
        let passed = self.anchors.partition_point(|&(in_text, _)| in_text <= offset);
        self.anchors[..passed].last().map_or(offset, |(in_text, in_file)| in_file + (offset - in_text))
    }
}

/// A mistake that has been reported, and that the code which met it cannot go on from.
struct Reported;

type Parsed<T> = Result<T, Reported>;

#[derive(Clone, Copy, PartialEq)]
enum Newlines {
    Significant,
    Ignored,
}

struct Parser<'a> {
    text: &'a str,
    origin: Origin<'a>,
    tokens: Vec<Token>,
    /// The index of the next token that is not skipped.
    position: usize,
    /// Where the last token taken ends.
    taken_until: u32,
    newlines: Newlines,
    keeps_carriage_returns: bool,
    /// How deep in the tree the node being parsed lies.
    depth: usize,
    /// How deep the lowest node under it lies so far.
    deepest: usize,
    diagnostics: Vec<Diagnostic>,
    /// The end of the line of the last mistake that unwound. More of them before there would only follow from it.
    quiet_until: Option<usize>,
    /// Whether the text closes as many brackets as it opens. Only recovery asks.
    is_balanced: OnceCell<bool>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, mode: Mode<'a>, origin: Origin<'a>, newlines: Newlines) -> Self {
        let tokens = tokenize_up_to(MAX_TOKENS, text, mode);
        let mut parser = Self {
            text,
            origin,
            tokens,
            position: 0,
            taken_until: 0,
            newlines,
            keeps_carriage_returns: true,
            depth: 0,
            deepest: 0,
            diagnostics: Vec::new(),
            quiet_until: None,
            is_balanced: OnceCell::new(),
        };
        if let Some(&surplus) = parser.tokens.get(MAX_TOKENS).filter(|token| token.kind != TokenKind::End) {
            parser.diagnostics.push(too_many_tokens(parser.span_of(surplus)));
            parser.tokens.drain(..parser.tokens.len() - 1);
            parser.quiet_until = Some(usize::MAX);
        }
        parser.position = parser.skip_from(0, newlines);
        parser
    }

    fn whole(mut self, depth: usize, parse: impl FnOnce(&mut Self) -> Parsed<Expr>) -> (Expr, Diagnostics) {
        self.depth = depth;
        let expr = parse(&mut self).unwrap_or_else(|_| error_node(self.span(0, self.text.len() as u32)));
        (expr, in_source_order(self.diagnostics))
    }

    fn token(&self) -> Token {
        self.tokens[self.position]
    }

    fn kind(&self) -> TokenKind {
        self.token().kind
    }

    /// The token after the next.
    fn second(&self, newlines: Newlines) -> Token {
        self.tokens[self.skip_from((self.position + 1).min(self.tokens.len() - 1), newlines)]
    }

    fn skip_from(&self, mut index: usize, newlines: Newlines) -> usize {
        let is_skipped =
            |kind: TokenKind| kind == TokenKind::BlockComment || newlines == Newlines::Ignored && kind.ends_line();
        while is_skipped(self.tokens[index].kind) {
            index += 1;
        }
        index
    }

    fn take(&mut self) -> Token {
        let token = self.token();
        if token.kind != TokenKind::End {
            self.taken_until = token.end;
            self.position = self.skip_from(self.position + 1, self.newlines);
        }
        token
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.take();
        }
        found
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.is_keyword(self.token(), keyword) && self.eat(TokenKind::Identifier)
    }

    fn is_keyword(&self, token: Token, keyword: &str) -> bool {
        token.kind == TokenKind::Identifier && self.text_of(token) == keyword
    }

    fn skip_newlines(&mut self) {
        self.position = self.skip_from(self.position, Newlines::Ignored);
    }

    fn expect(&mut self, kind: TokenKind, expected: &str) -> Parsed<Token> {
        if self.kind() == kind { Ok(self.take()) } else { Err(self.unexpected(expected)) }
    }

    fn name(&mut self, expected: &str) -> Parsed<Name> {
        let token = self.expect(TokenKind::Identifier, expected)?;
        Ok(Name { text: self.text_of(token).into(), span: self.span_of(token) })
    }

    /// Takes the next token, which opens a bracket, what `inside` parses, and the `closer`.
    fn bracketed<T>(
        &mut self,
        closer: TokenKind,
        newlines: Newlines,
        inside: impl FnOnce(&mut Self, Token) -> Parsed<T>,
    ) -> Parsed<T> {
        let outside = std::mem::replace(&mut self.newlines, newlines);
        let opener = self.take();
        let parsed = inside(self, opener);
        self.newlines = outside;
        if parsed.is_ok() && !self.eat(closer) {
            return Err(self.unclosed(opener, ""));
        }
        parsed
    }

    /// Parses a child of the current node.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (depth, deepest) = (self.depth, self.deepest);
        self.depth += 1;
        self.deepest = depth;
        let parsed = self.sink().and_then(|()| parse(self));
        (self.depth, self.deepest) = (depth, self.deepest.max(deepest));
        parsed
    }

    /// Notes that what has been parsed of the current node moves one level down, as a left operand does.
    fn sink(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > MAX_DEPTH { Err(self.give_up()) } else { Ok(()) }
    }

    fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.range()]
    }

    fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.origin.file, start: self.origin.locate(start), end: self.origin.locate(end) }
    }

    fn span_of(&self, token: Token) -> Span {
        self.span(token.start, token.end)
    }

    /// From `first` to the last token taken.
    fn span_from(&self, first: Token) -> Span {
        self.span(first.start, self.taken_until.max(first.start))
    }
}
