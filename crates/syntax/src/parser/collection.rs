//! What stands between brackets: tuples, objects, `for` expressions and the arguments of calls.

use super::{Newlines, Parsed, Parser, error_node};
use crate::ast::{Call, Expr, ExprKind, For, ForClause, Name, ObjectItem, ObjectKey};
use crate::token::{Token, TokenKind, TokenKind::*};

impl Parser<'_> {
    pub(super) fn collection(&mut self) -> Parsed<ExprKind> {
        let closer = if self.kind() == OpenBrace { CloseBrace } else { CloseBracket };
        if self.is_keyword(self.second(Newlines::Ignored), "for") {
            self.bracketed(closer, Newlines::Ignored, Self::for_expression)
        } else if closer == CloseBrace {
            self.bracketed(closer, Newlines::Significant, Self::object)
        } else {
            self.bracketed(closer, Newlines::Ignored, Self::tuple)
        }
    }

    fn tuple(&mut self, opener: Token) -> Parsed<ExprKind> {
        self.items(opener, CloseBracket, Self::expression, |error| error).map(ExprKind::Tuple)
    }

    fn object(&mut self, opener: Token) -> Parsed<ExprKind> {
        let broken = |error: Expr| ObjectItem { key: ObjectKey::Expr(error.clone()), value: error };
        self.items(opener, CloseBrace, Self::object_item, broken).map(ExprKind::Object)
    }

    fn object_item(&mut self) -> Parsed<ObjectItem> {
        let is_bare = self.kind() == Identifier && matches!(self.second(self.newlines).kind, Equals | Colon);
        let key =
            if is_bare { self.name("a key").map(ObjectKey::Bare) } else { self.expression().map(ObjectKey::Expr) }?;
        if !(self.eat(Equals) || self.eat(Colon)) {
            return Err(self.unexpected("`=` after the key"));
        }
        Ok(ObjectItem { key, value: self.expression()? })
    }

    pub(super) fn call(&mut self, first: Name) -> Parsed<ExprKind> {
        let name = if self.kind() == DoubleColon { self.namespaced_name(first)? } else { first };
        let opener = self.token();
        let mut expands_last = false;
        let mut argument = |parser: &mut Self| {
            let argument = parser.expression()?;
            expands_last = parser.eat(Ellipsis);
            if expands_last && parser.kind() != CloseParen {
                return Err(parser.unexpected_with("`)`", "Only the last argument can be expanded with `...`."));
            }
            Ok(argument)
        };
        let arguments = self.bracketed(CloseParen, Newlines::Ignored, |parser, opener| {
            parser.items(opener, CloseParen, &mut argument, |error| error)
        })?;
        Ok(ExprKind::Call(Box::new(Call { name, arguments, expands_last, arguments_span: self.span_from(opener) })))
    }

    fn namespaced_name(&mut self, first: Name) -> Parsed<Name> {
        let (mut text, mut span) = (first.text.to_string(), first.span);
        while self.eat(DoubleColon) {
            let next = self.name("a function's name after `::`")?;
            text.extend(["::", &next.text]);
            span = span.to(next.span);
        }
        if self.kind() != OpenParen {
            return Err(self.unexpected("`(` after the function's name"));
        }
        Ok(Name { text: text.into(), span })
    }

    /// Separated items up to `closer`. Where parsing can go on after a mistake, `broken` makes an item of the error node.
    fn items<T>(
        &mut self,
        opener: Token,
        closer: TokenKind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
        broken: impl Fn(Expr) -> T,
    ) -> Parsed<Box<[T]>> {
        let mut items = Vec::new();
        let mut opener_indent = None;
        loop {
            self.skip_newlines();
            if self.kind() == closer || self.kind() == End {
                return Ok(items.into());
            }
            let start = self.position;
            match item(self).and_then(|item| self.separator(opener, closer).map(|()| item)) {
                Ok(item) => items.push(item),
                Err(_) => {
                    let indent = *opener_indent.get_or_insert_with(|| self.line_indent(opener));
                    self.skip_bracketed_item(start, closer, indent)?;
                    items.push(broken(error_node(self.span_from(self.tokens[start]))));
                }
            }
        }
    }

    fn separator(&mut self, opener: Token, closer: TokenKind) -> Parsed<()> {
        if self.kind() == closer || self.kind().ends_line() || self.eat(Comma) {
            return Ok(());
        }
        Err(self.unclosed(opener, if closer == CloseBrace { "`,`, a new line or " } else { "`,` or " }))
    }

    fn for_expression(&mut self, opener: Token) -> Parsed<ExprKind> {
        self.take();
        let clause = self.for_clause()?;
        self.expect(Colon, "`:` after the collection")?;
        let (mut key, mut groups) = (None, false);
        let mut value = self.expression()?;
        if opener.kind == OpenBrace {
            self.expect(Arrow, "`=>` between the key and the value")?;
            key = Some(std::mem::replace(&mut value, self.expression()?));
            groups = self.eat(Ellipsis);
        } else if matches!(self.kind(), Arrow | Ellipsis) {
            return Err(self.unexpected_with("`if` or `]`", "A `for` with keys makes an object, and goes in braces."));
        }
        let condition = if self.eat_keyword("if") { Some(self.expression()?) } else { None };
        Ok(ExprKind::For(Box::new(For { clause, key, value, groups, condition })))
    }

    /// What follows the word `for`, in an expression or a directive.
    pub(super) fn for_clause(&mut self) -> Parsed<ForClause> {
        let first = self.name("a variable's name after `for`")?;
        let (key_variable, value_variable) =
            if self.eat(Comma) { (Some(first), self.name("a second variable's name")?) } else { (None, first) };
        if !self.eat_keyword("in") {
            return Err(self.unexpected("`in` after the variables"));
        }
        Ok(ForClause { key_variable, value_variable, collection: self.expression()? })
    }
}
