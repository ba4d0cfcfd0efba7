//! Operators, postfix steps, names and numbers.

use diag::{Diagnostic, Span};

use super::{Newlines, Parsed, Parser};
use crate::ast::{self, *};
use crate::token::{Token, TokenKind, TokenKind::*};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let first = parser.operators(0)?;
            if parser.kind() == Question { parser.conditional(first) } else { Ok(first) }
        })
    }

    fn conditional(&mut self, condition: Expr) -> Parsed<Expr> {
        self.sink()?;
        self.take();
        let then = self.expression()?;
        self.expect(Colon, "`:` and the value for a false condition")?;
        let otherwise = self.expression()?;
        let span = condition.span.to(otherwise.span);
        Ok(Expr { kind: ExprKind::Conditional(Box::new(Conditional { condition, then, otherwise })), span })
    }

    /// An operand, and the operators after it whose precedence is at least `lowest`.
    fn operators(&mut self, lowest: u8) -> Parsed<Expr> {
        let mut expr = self.operand()?;
        while let Some((_, precedence)) = binary_operator(self.kind()).filter(|(_, precedence)| *precedence >= lowest) {
            expr = self.operators_of(precedence, expr)?;
        }
        Ok(expr)
    }

    fn operators_of(&mut self, precedence: u8, first: Expr) -> Parsed<Expr> {
        self.sink()?;
        let (mut rest, mut span) = (Vec::new(), first.span);
        while let Some((operator, _)) = binary_operator(self.kind()).filter(|(_, next)| *next == precedence) {
            self.take();
            let operand = self.nested(|parser| parser.operators(precedence + 1))?;
            span = span.to(operand.span);
            rest.push((operator, operand));
        }
        Ok(Expr { kind: ExprKind::Binary(Box::new(Binary { first, rest: rest.into() })), span })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let first = self.token();
        let kind = match first.kind {
            Identifier => self.named(),
            TokenKind::Number => Ok(ExprKind::Number(self.number())),
            OpenQuote | OpenHeredoc => self.template(),
            OpenBracket | OpenBrace => self.collection(),
            OpenParen => self.parentheses(),
            Minus => self.unary(UnaryOperator::Negate),
            Bang => self.unary(UnaryOperator::Not),
            _ => Err(self.missing_expression()),
        }?;
        let term = Expr { kind, span: self.span_from(first) };
        if matches!(self.kind(), Dot | OpenBracket) { self.traversal(first, term) } else { Ok(term) }
    }

    fn parentheses(&mut self) -> Parsed<ExprKind> {
        let inner = self.bracketed(CloseParen, Newlines::Ignored, |parser, _| parser.expression())?;
        Ok(ExprKind::Parentheses(Box::new(inner)))
    }

    fn unary(&mut self, operator: UnaryOperator) -> Parsed<ExprKind> {
        self.take();
        Ok(ExprKind::Unary(operator, Box::new(self.nested(Self::operand)?)))
    }

    fn named(&mut self) -> Parsed<ExprKind> {
        let name = self.name("a name")?;
        Ok(match name.text.as_str() {
            _ if matches!(self.kind(), OpenParen | DoubleColon) => return self.call(name),
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            "null" => ExprKind::Null,
            _ => ExprKind::Reference(Reference { root: name, steps: Box::default() }),
        })
    }

    fn traversal(&mut self, first: Token, mut base: Expr) -> Parsed<Expr> {
        let mut steps = self.postfix_steps()?;
        if let ExprKind::Reference(reference) = &mut base.kind {
            let fixed = steps.iter().take_while(|step| matches!(step, Postfix::Step(_))).count();
            let mut own = Vec::with_capacity(fixed);
            own.extend(
                steps.drain(..fixed).filter_map(|step| if let Postfix::Step(step) = step { Some(step) } else { None }),
            );
            reference.steps = own.into();
            base.span = reference.span();
        }
        if steps.is_empty() {
            return Ok(base);
        }
        self.sink()?;
        let kind = ExprKind::Traversal(Box::new(Traversal { base, steps: steps.into() }));
        Ok(Expr { kind, span: self.span_from(first) })
    }

    fn postfix_steps(&mut self) -> Parsed<Vec<Postfix>> {
        let mut steps = Vec::new();
        while matches!(self.kind(), Dot | OpenBracket) {
            steps.push(match (self.kind(), self.second(self.newlines).kind) {
                (_, Star) => self.splat().map(Postfix::Splat),
                (Dot, _) => self.dotted_step().map(Postfix::Step),
                _ => self.index(),
            }?);
        }
        Ok(steps)
    }

    fn splat(&mut self) -> Parsed<Splat> {
        let opener = self.take();
        self.take();
        let legacy = opener.kind == Dot;
        if !legacy && !self.eat(CloseBracket) {
            return Err(self.unclosed(opener, ""));
        }
        let marker = self.span_from(opener);
        let mut each = if legacy { Vec::new() } else { self.nested(Self::postfix_steps)? };
        while self.kind() == Dot {
            each.push(Postfix::Step(self.dotted_step()?));
        }
        Ok(Splat { legacy, marker, each: each.into() })
    }

    fn dotted_step(&mut self) -> Parsed<Step> {
        let dot = self.take();
        let kind = match self.kind() {
            TokenKind::Number if self.text_of(self.token()).contains('.') => {
                return Err(self.unexpected_with("one index", "Write indexes in a row with brackets, as in `[0][1]`."));
            }
            TokenKind::Number => StepKind::LegacyIndex(self.number()),
            Star => return Err(self.unexpected_with("a name", "One `.*` cannot follow another. Use `[*]`.")),
            _ => StepKind::Attribute(self.name("a name after the dot")?.text),
        };
        Ok(Step { kind, span: self.span_from(dot) })
    }

    fn index(&mut self) -> Parsed<Postfix> {
        let opener = self.token();
        let key = self.bracketed(CloseBracket, Newlines::Ignored, |parser, _| parser.expression())?;
        let span = self.span_from(opener);
        Ok(match key.kind {
            ExprKind::String(name) => Postfix::Step(Step { kind: StepKind::Key(name), span }),
            ExprKind::Number(index) => Postfix::Step(Step { kind: StepKind::Index(index), span }),
            _ => Postfix::Index { key, span },
        })
    }

    fn number(&mut self) -> ast::Number {
        let token = self.take();
        number(self.text_of(token), self.span_of(token), &mut self.diagnostics)
    }
}

/// Reads a number token of either syntax. A malformed one is reported, and counts as zero.
pub(crate) fn number(text: &str, span: Span, diagnostics: &mut Vec<Diagnostic>) -> ast::Number {
    let integer = if text.starts_with('-') { None } else { text.parse().ok() };
    let is_well_formed = || {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        digits.matches('.').count() <= 1 && exponent.parse::<i32>().is_ok()
    };
    if integer.is_some() || is_well_formed() {
        return ast::Number { text: text.into(), integer };
    }
    diagnostics.push(
        Diagnostic::error("Invalid number", span)
            .help("A number has at most one dot, and an exponent that fits 32 bits. Put a version in quotes."),
    );
    ast::Number { text: "0".into(), integer: Some(0) }
}

/// The operator and its precedence. A higher one binds more tightly.
fn binary_operator(kind: TokenKind) -> Option<(BinaryOperator, u8)> {
    Some(match kind {
        Or => (BinaryOperator::Or, 0),
        And => (BinaryOperator::And, 1),
        EqualEqual => (BinaryOperator::Equal, 2),
        NotEqual => (BinaryOperator::NotEqual, 2),
        Less => (BinaryOperator::Less, 3),
        LessOrEqual => (BinaryOperator::LessOrEqual, 3),
        Greater => (BinaryOperator::Greater, 3),
        GreaterOrEqual => (BinaryOperator::GreaterOrEqual, 3),
        Plus => (BinaryOperator::Add, 4),
        Minus => (BinaryOperator::Subtract, 4),
        Star => (BinaryOperator::Multiply, 5),
        Slash => (BinaryOperator::Divide, 5),
        Percent => (BinaryOperator::Modulo, 5),
        _ => return None,
    })
}
