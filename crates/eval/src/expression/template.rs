use diag::{Diagnostic, Span};
use syntax::{Expr, TemplateFor, TemplatePart};
use unicode_segmentation::UnicodeSegmentation;
use value::{MAX_TEXT, Marks, SmolStr, Type, Unknown, Value, normalize};

use super::{Evaluator, anything};
use crate::{limits, work};

/// A string that is being put together.
#[derive(Default)]
struct Text {
    /// Everything before the first unknown part.
    known: String,
    open: bool,
    marks: Marks,
}

impl Text {
    fn push(&mut self, part: &Value) {
        self.marks |= part.marks();
        self.open |= !part.is_known();
        self.push_str(part.as_str().unwrap_or_default());
    }

    fn push_str(&mut self, text: &str) {
        if !self.open {
            self.known.push_str(text);
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn template(&mut self, parts: &[TemplatePart], span: Span) -> Value {
        let mut text = Text::default();
        for part in parts {
            match part {
                TemplatePart::Text { text: literal, .. } => text.push_str(literal),
                TemplatePart::Interpolation(expr) => text.push(&self.interpolation(expr)),
                TemplatePart::If(choice) => {
                    let mut arm = |parts| self.attempt(|this| this.template(parts, choice.span));
                    let arms = [arm(&choice.then), arm(&choice.otherwise)];
                    text.push(&self.choose(&choice.condition, arms, choice.span));
                }
                TemplatePart::For(each) => text.push(&self.template_for(each)),
            }
            if text.known.len() > MAX_TEXT {
                self.exceed(limits::too_large(span));
            }
            if self.exceeded.is_some() {
                return anything();
            }
        }
        self.spend(work::steps_to_make(text.known.len()), span);
        let value: Value = match text.open {
            true => Unknown { prefix: certain_prefix(&text.known), ..Unknown::not_null(Type::String) }.into(),
            false => text.known.into(),
        };
        value.with_marks(text.marks)
    }

    fn interpolation(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        let advice = match value.convert(&Type::String) {
            _ if !value.is_known() => return value,
            _ if value.is_null() => "Give it a default, as with `coalesce`.",
            Ok(text) => return text,
            Err(_) => "Turn it into one with `jsonencode` or `join`.",
        };
        let help = format!("This is {}, which cannot be part of a string. {advice}", value.describe());
        self.fail(Diagnostic::error("Invalid value in a template", expr.span).help(help), value.marks());
        "".into()
    }

    fn template_for(&mut self, each: &TemplateFor) -> Value {
        let collection = self.collection(&each.clause);
        let mut text = Text { open: !collection.is_known(), marks: collection.marks(), ..Text::default() };
        self.for_each_member(&each.clause, &collection, each.span, |this| {
            let turn = this.template(&each.body, each.span);
            text.push(&turn);
            if text.known.len() > MAX_TEXT {
                this.exceed(limits::too_large(each.span));
            }
            0
        });
        if text.open { Value::unknown(Type::String) } else { text.known.into() }.with_marks(text.marks)
    }
}

/// How a string that starts with `known` is sure to begin. What follows could combine with the last character, unless
/// that is one of the usual delimiters.
pub(crate) fn certain_prefix(known: &str) -> SmolStr {
    const LONGEST: usize = 128;
    let known = normalize(known[..known.floor_char_boundary(LONGEST)].into());
    match known.grapheme_indices(true).next_back() {
        Some((start, last)) if last.len() > 1 || !"-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'".contains(last) => {
            known[..start].into()
        }
        _ => known,
    }
}
