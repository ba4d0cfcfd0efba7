//! Rewriting an expression of an `autoinclude` so that it means the same in the unit. What only the stack file knows
//! becomes a literal. Function calls, and the variables of the unit, are left for the unit to evaluate.

use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, SourceFile, Span};
use syntax::{Body, Conditional, Expr, ExprKind, ObjectKey, Reference, TemplatePart};
use value::{Kind, Marks, Type, Value, hcl};

use super::scope::StackScope;
use crate::scope::step;

pub(super) struct Partial<'a> {
    pub(super) scope: &'a StackScope<'a>,
    pub(super) errors: Diagnostics,
    /// Those of every value that became a literal.
    pub(super) marks: Marks,
    /// Whether `unit` and `stack` are left as they are.
    pub(super) defers_components: bool,
    autoinclude: &'a Body,
    source: Option<Arc<SourceFile>>,
}

type Edit = (Span, String);

impl<'a> Partial<'a> {
    pub(super) fn new(scope: &'a StackScope<'a>, autoinclude: &'a Body) -> Self {
        let source = scope.file.unit.repository.sources().get(autoinclude.span.file);
        Self {
            scope,
            errors: Diagnostics::default(),
            marks: Marks::default(),
            defers_components: false,
            autoinclude,
            source,
        }
    }

    /// `expr` with each constant part evaluated, as far down as Terragrunt goes, and substituted below that.
    pub(super) fn reduced(&mut self, expr: &Expr) -> String {
        if self.is_constant(expr) {
            return self.evaluate(expr).map_or_else(|| self.spliced(expr.span, []), |value| hcl::to_string(&value));
        }
        let edits: Vec<Edit> = match &expr.kind {
            ExprKind::Interpolation(inner) => return self.unwrapped(inner),
            ExprKind::Parentheses(inner) if !self.is_for_unit(inner) => return self.unwrapped(inner),
            ExprKind::Parentheses(inner) => vec![self.edit(inner)],
            ExprKind::Template(parts) => return self.template(parts).unwrap_or_else(|| self.substituted(expr)),
            ExprKind::Conditional(choice) => match self.chosen(choice) {
                Some(arm) => return self.reduced(arm),
                None => vec![self.condition(&choice.condition), self.edit(&choice.then), self.edit(&choice.otherwise)],
            },
            ExprKind::Tuple(elements) => elements.iter().map(|element| self.edit(element)).collect(),
            ExprKind::Call(call) => {
                let before = std::mem::take(&mut self.errors);
                let edits = call.arguments.iter().map(|argument| self.edit(argument)).collect();
                let found = std::mem::replace(&mut self.errors, before);
                // An argument that fails here stays as it is, and fails in the unit, where it is caught.
                if !matches!(call.name.text.as_str(), "try" | "can") {
                    self.errors.extend(found);
                }
                edits
            }
            ExprKind::Object(items) => {
                let mut edits = Vec::new();
                for item in items {
                    if let ObjectKey::Expr(key) = &item.key {
                        edits.push((key.span, self.substituted(key)));
                    }
                    edits.push(self.edit(&item.value));
                }
                edits
            }
            _ => return self.substituted(expr),
        };
        self.spliced(expr.span, edits)
    }

    /// `expr` as it is written, but for the references that would mean nothing in the unit.
    pub(super) fn substituted(&mut self, expr: &Expr) -> String {
        let mut edits = Vec::new();
        for reference in eval::references(expr) {
            if self.is_deferred(reference) {
                continue;
            }
            let span = reference.span();
            match eval::evaluate(&Expr { kind: ExprKind::Reference(reference.clone()), span }, self.scope) {
                Ok(value) => edits.extend(self.admit(value, span).map(|value| (span, operand(&value)))),
                // A `try` may be waiting for this failure, and the unit has `values` of its own.
                Err(_) if reference.root.text == "values" || !eval::calls(expr).is_empty() => {}
                Err(errors) => self.errors.extend(errors),
            }
        }
        self.spliced(expr.span, edits)
    }

    fn edit(&mut self, expr: &Expr) -> Edit {
        (expr.span, self.reduced(expr))
    }

    /// Drops the brackets around `inner`, unless its line breaks need them.
    fn unwrapped(&mut self, inner: &Expr) -> String {
        let text = self.reduced(inner);
        let is_closed =
            matches!(inner.kind, ExprKind::Call(_) | ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::For(_));
        if is_closed || !text.contains('\n') { text } else { format!("({text})") }
    }

    /// A `?:` that is itself a condition keeps its brackets.
    fn condition(&mut self, condition: &Expr) -> Edit {
        let mut inner = condition;
        while let ExprKind::Parentheses(next) | ExprKind::Interpolation(next) = &inner.kind {
            inner = next;
        }
        match inner.kind {
            ExprKind::Conditional(_) => (condition.span, format!("({})", self.reduced(inner))),
            _ => self.edit(condition),
        }
    }

    fn chosen<'e>(&mut self, choice: &'e Conditional) -> Option<&'e Expr> {
        let condition = self.is_constant(&choice.condition).then(|| self.evaluate(&choice.condition))??;
        Some(if condition.convert(&Type::Bool).ok()?.as_bool()? { &choice.then } else { &choice.otherwise })
    }

    /// `None` when there are directives.
    fn template(&mut self, parts: &[TemplatePart]) -> Option<String> {
        let (mut out, mut text) = (String::new(), String::new());
        for part in parts {
            let expr = match part {
                TemplatePart::Text { text: written, .. } => {
                    text.push_str(written);
                    continue;
                }
                TemplatePart::Interpolation(expr) => expr,
                TemplatePart::If(_) | TemplatePart::For(_) => return None,
            };
            let constant = self.is_constant(expr).then(|| self.evaluate(expr)?.convert(&Type::String).ok()).flatten();
            match constant.as_ref().and_then(Value::as_str) {
                Some(constant) => text.push_str(constant),
                None => {
                    // A `$` in front of the `${` would escape it.
                    let dollars = text.split_off(text.trim_end_matches('$').len());
                    let dollars = if dollars.is_empty() { dollars } else { format!("${{\"{dollars}\"}}") };
                    out += &format!("{}{dollars}${{{}}}", escaped(&std::mem::take(&mut text)), self.reduced(expr));
                }
            }
        }
        Some(format!("\"{out}{}\"", escaped(&text)))
    }

    fn evaluate(&mut self, expr: &Expr) -> Option<Value> {
        let value = self.errors.absorb(eval::evaluate(expr, self.scope))?;
        self.admit(value, expr.span)
    }

    /// Gives back a value that can be written down.
    fn admit(&mut self, value: Value, span: Span) -> Option<Value> {
        self.marks |= value.deep_marks();
        if !value.is_wholly_known() {
            self.errors.push(Diagnostic::error("This is not known when the stack is generated", span));
            return None;
        }
        Some(value)
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        eval::calls(expr).is_empty() && !self.is_for_unit(expr)
    }

    fn is_for_unit(&self, expr: &Expr) -> bool {
        eval::references(expr).into_iter().any(|reference| self.is_deferred(reference))
    }

    fn is_deferred(&self, reference: &Reference) -> bool {
        let defines = |body: &Body| {
            let name = step(reference, 0);
            body.blocks_of("locals").any(|block| name.is_some_and(|name| block.body.attribute(name).is_some()))
        };
        match reference.root.text.as_str() {
            "dependency" | "feature" => true,
            "unit" | "stack" => self.defers_components,
            "local" => defines(self.autoinclude) && !defines(&self.scope.file.file().body),
            _ => false,
        }
    }

    /// The text of `span`, with `edits`, which are in order, made to it.
    fn spliced(&self, span: Span, edits: impl IntoIterator<Item = Edit>) -> String {
        let source = self.source.as_ref().map_or("", |file| &file.text);
        let written = |range| source.get(range).unwrap_or_default();
        let (mut out, mut position) = (String::new(), span.start as usize);
        for (replaced, text) in edits {
            out.extend([written(position..replaced.start as usize), &text]);
            position = replaced.end as usize;
        }
        (out + written(position..span.end as usize)).replace("\r\n", "\n")
    }
}

/// A literal that any operator or `for` treats as it would the value.
fn operand(value: &Value) -> String {
    let text = hcl::to_string(value);
    match value.kind() {
        Kind::Set(_) => format!("toset({text})"),
        Kind::List(_) => format!("tolist({text})"),
        Kind::Map(_) => format!("tomap({text})"),
        _ => text,
    }
}

fn escaped(text: &str) -> String {
    let quoted = hcl::quote(text);
    quoted[1..quoted.len() - 1].to_owned()
}
