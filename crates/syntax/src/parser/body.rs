//! Attributes and blocks.

use diag::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::{Parsed, Parser, error_node};
use crate::ast::{Attribute, Block, Body, Label, Name};
use crate::token::{Token, TokenKind, TokenKind::*};

impl Parser<'_> {
    /// Parses items up to `closer` or the end of the file, and takes neither.
    pub(super) fn body(&mut self, closer: TokenKind, span: Span) -> Body {
        let mut body = Body { span, ..Body::default() };
        loop {
            self.skip_newlines();
            if self.kind() == closer || self.kind() == End {
                drop_repeated(&mut body.attributes, &mut self.diagnostics);
                return body;
            }
            let start = self.position;
            if self.item(&mut body).is_err() {
                self.skip_item(start, closer);
                self.skip_stray_closers(closer);
            }
        }
    }

    fn item(&mut self, body: &mut Body) -> Parsed<()> {
        if self.kind() == OpenQuote {
            return Err(self.unexpected_with("an attribute or a block", "Their names are written without quotes."));
        }
        let name = self.name("an attribute or a block")?;
        let help = match self.kind() {
            Equals => {
                self.attribute(name, body)?;
                "Each attribute has a line of its own, and an expression spans lines only inside brackets."
            }
            OpenBrace | OpenQuote | Identifier => {
                self.block(name, body)?;
                "Nothing else goes on the line of a block's closing brace."
            }
            _ => return Err(self.unexpected(&format!("`=` or `{{` after `{}`", name.text))),
        };
        if self.kind().ends_line() || self.kind() == End {
            return Ok(());
        }
        Err(self.unexpected_with("the end of the line", help))
    }

    fn attribute(&mut self, name: Name, body: &mut Body) -> Parsed<()> {
        self.take();
        let first = self.token();
        let (value, outcome) = match self.expression() {
            Ok(value) => (value, Ok(())),
            Err(reported) => (error_node(self.span_from(first)), Err(reported)),
        };
        body.attributes.push(Attribute { name, value });
        outcome
    }

    fn block(&mut self, kind: Name, parent: &mut Body) -> Parsed<()> {
        let mut labels = Vec::new();
        while self.kind() != OpenBrace {
            labels.push(self.label()?);
        }
        let opener = self.take();
        let mut body = Body::default();
        let outcome = self.nested(|parser| parser.block_contents(opener, &mut body));
        body.span = self.span_from(opener);
        parent.blocks.push(Block { kind, labels, body });
        outcome
    }

    fn block_contents(&mut self, opener: Token, body: &mut Body) -> Parsed<()> {
        const ONE_LINE: &str = "A block on one line holds at most one attribute. For more, start a new line after `{`.";
        if self.kind().ends_line() || matches!(self.kind(), CloseBrace | End) {
            *body = self.body(CloseBrace, Span::default());
            return if self.eat(CloseBrace) { Ok(()) } else { Err(self.unclosed(opener, "")) };
        }
        let name = self.name("an attribute or the end of the line")?;
        if self.kind() != Equals {
            return Err(self.unexpected_with("`=`", ONE_LINE));
        }
        self.attribute(name, body)?;
        if self.eat(CloseBrace) { Ok(()) } else { Err(self.unexpected_with("`}`", ONE_LINE)) }
    }

    fn label(&mut self) -> Parsed<Label> {
        const EXPECTED: &str = "a label or `{`";
        let first = self.token();
        let text = match first.kind {
            Identifier => self.name(EXPECTED)?.text,
            OpenQuote => {
                self.take();
                let text = if self.kind() == Text { self.literal_text(true).into() } else { "".into() };
                if matches!(self.kind(), OpenInterpolation | OpenDirective) {
                    return Err(self.unexpected_with("plain text", "A label cannot be computed."));
                }
                if !self.eat(CloseQuote) {
                    return Err(self.unclosed(first, ""));
                }
                text
            }
            Equals => return Err(self.unexpected_with(EXPECTED, "A block takes no `=`, and an attribute no label.")),
            _ => return Err(self.unexpected_with(EXPECTED, "A block opens on the line of its name.")),
        };
        Ok(Label { text, quoted: first.kind == OpenQuote, span: self.span_from(first) })
    }
}

/// Keeps the first attribute of each name, and reports the others.
pub(crate) fn drop_repeated(attributes: &mut Vec<Attribute>, diagnostics: &mut Vec<Diagnostic>) {
    // Comparing every pair is quicker than hashing for the few attributes that most bodies have.
    const FEW: usize = 16;
    let repeats = |index: usize| attributes[..index].iter().any(|other| other.name.text == attributes[index].name.text);
    if attributes.len() <= FEW && !(1..attributes.len()).any(repeats) {
        return;
    }
    let mut first_spans = FxHashMap::default();
    attributes.retain(|Attribute { name, .. }| {
        let first = *first_spans.entry(name.text.clone()).or_insert(name.span);
        if first != name.span {
            let summary = format!("`{}` is set twice", name.text);
            diagnostics.push(Diagnostic::error(summary, name.span).related(first, "first set here"));
        }
        first == name.span
    });
}
