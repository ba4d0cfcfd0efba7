//! The evaluator. As in HCL, an expression that fails still has a value, an unknown, so that the rest can be checked
//! and so that an arm of `?:` that is not taken still has a type.

mod calls;
mod conditional;
mod loops;
mod operators;
mod template;
mod traversal;

use diag::{Diagnostic, Diagnostics, Span};
use syntax::{Expr, ExprKind, ObjectItem, ObjectKey, Reference};
use value::{MAX_SIZE, Marks, Number, SmolStr, Type, Value};

pub(crate) use self::template::certain_prefix;
pub(crate) use self::traversal::{known_names, member};
use crate::work::{Work, take_steps};
use crate::{Scope, limits};

/// Enough stack for the deepest expression. Locals, templates and files lead to others, so each asks for it anew.
const STACK_PER_EXPRESSION: usize = 1 << 20;

/// The value of `expr`, or all that is wrong with it.
pub fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Value, Diagnostics> {
    let (variables, faults, work) = (Vec::new(), Vec::new(), Work::start());
    let mut evaluator = Evaluator { scope, variables, faults, exceeded: None, work, held: 0, secret: false };
    let value = stacker::maybe_grow(STACK_PER_EXPRESSION, 8 * STACK_PER_EXPRESSION, || evaluator.expr(expr));
    match evaluator.exceeded {
        Some(limit) => Err(limit.into()),
        None if evaluator.faults.is_empty() => Ok(value),
        None => {
            Err(evaluator.faults.into_iter().flat_map(|fault| fault.diagnostics).collect::<Diagnostics>().distinct())
        }
    }
}

struct Evaluator<'a> {
    scope: &'a dyn Scope,
    /// Those of the enclosing loops, innermost last.
    variables: Vec<(SmolStr, Value)>,
    faults: Vec<Fault>,
    /// A limit that was passed. Nothing more is evaluated then.
    exceeded: Option<Diagnostic>,
    work: Work,
    /// The memory of the values that wait to become parts or arguments of others.
    held: usize,
    /// Whether this is the body of a loop over a sensitive collection, whose members carry no mark of their own.
    secret: bool,
}

/// A summary quotes only the source. Whatever comes from a value goes in the help, where it can be withheld.
struct Fault {
    diagnostics: Diagnostics,
    /// `MOCK` when a mock is to blame, so that the fallback of `try` depends on it.
    blame: Marks,
}

/// A value, and faults that may yet be forgiven.
struct Attempt {
    value: Value,
    faults: Vec<Fault>,
}

impl Evaluator<'_> {
    fn expr(&mut self, expr: &Expr) -> Value {
        if self.exceeded.is_some() {
            return anything();
        }
        let held = self.held;
        let computed = match &expr.kind {
            ExprKind::Null => return Value::NULL,
            ExprKind::Bool(value) => return (*value).into(),
            ExprKind::Number(number) => return self.number(number, expr.span),
            ExprKind::String(text) => return text.clone().into(),
            ExprKind::Reference(reference) => return self.reference(reference),
            ExprKind::Interpolation(inner) | ExprKind::Parentheses(inner) => return self.expr(inner),
            ExprKind::Template(parts) => self.template(parts, expr.span),
            ExprKind::Tuple(elements) => Value::tuple(elements.iter().map(|element| self.expr(element))),
            ExprKind::Object(items) => self.object(items),
            ExprKind::Traversal(traversal) => self.traversal(traversal),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand),
            ExprKind::Binary(binary) => self.binary(binary),
            ExprKind::Conditional(conditional) => self.conditional(conditional),
            ExprKind::For(each) => self.for_expression(each, expr.span),
            ExprKind::Error => self.fail(Diagnostic::error("Invalid expression", expr.span), Marks::NONE),
        };
        self.held = held + limits::held_by(&computed);
        let limit = limits::check(&computed, expr.span);
        let limit = limit.or_else(|| (self.held > MAX_SIZE).then(|| limits::too_large(expr.span)));
        limit.map_or(computed, |limit| self.exceed(limit))
    }

    fn spend(&mut self, steps: usize, span: Span) {
        take_steps(steps);
        if self.work.is_too_much() {
            self.exceed(limits::too_long(span));
        }
    }

    fn number(&mut self, number: &syntax::Number, span: Span) -> Value {
        match number.text.parse::<Number>() {
            Ok(number) => number.into(),
            Err(error) => self.fail(Diagnostic::error("Invalid number", span).help(sentence(error)), Marks::NONE),
        }
    }

    fn reference(&mut self, reference: &Reference) -> Value {
        let variable = self.variables.iter().rfind(|(name, _)| *name == reference.root.text);
        let (value, consumed) = match variable {
            Some((_, value)) => (value.clone(), 0),
            None => match self.work.apart(|| self.scope.resolve(reference)) {
                Ok(resolved) => (resolved.value, resolved.consumed),
                Err(diagnostics) => return self.record(diagnostics, Marks::NONE),
            },
        };
        reference.steps.iter().skip(consumed).fold(value, |value, step| self.step(&value, step))
    }

    fn object(&mut self, items: &[ObjectItem]) -> Value {
        let mut entries = Vec::with_capacity(items.len());
        let mut marks = Marks::NONE;
        for item in items {
            let key = match &item.key {
                ObjectKey::Bare(name) => Some(name.text.clone()),
                ObjectKey::Expr(Expr { kind: ExprKind::Reference(_), span }) => {
                    let help = "Put it in parentheses to use its value as the key, or in quotes to use its text.";
                    self.fail(Diagnostic::error("Ambiguous key", *span).help(help), Marks::NONE);
                    None
                }
                ObjectKey::Expr(key) => {
                    let key = self.required(key, &Type::String, "Invalid key");
                    marks |= key.marks();
                    key.as_text().cloned()
                }
            };
            let value = self.expr(&item.value);
            entries.extend(key.map(|key| (key, value)));
        }
        if entries.len() == items.len() { Value::object(entries) } else { anything() }.with_marks(marks)
    }

    /// The value of `expr` as a `ty` that is not null, or else an unknown.
    fn required(&mut self, expr: &Expr, ty: &Type, summary: &str) -> Value {
        let value = self.expr(expr);
        self.require(&value, ty, summary, expr.span)
    }

    fn require(&mut self, value: &Value, ty: &Type, summary: &str, span: Span) -> Value {
        let help = match value.convert(ty) {
            Ok(converted) if !converted.is_null() => return converted,
            Ok(_) => format!("Expected {}, found null.", ty.describe()),
            Err(error) => sentence(error),
        };
        self.fail(Diagnostic::error(summary, span).help(help), value.marks())
    }

    /// Runs `evaluate`, and keeps its faults apart.
    fn attempt(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Attempt {
        let earlier = self.faults.len();
        let value = evaluate(self);
        Attempt { value, faults: self.faults.drain(earlier..).collect() }
    }

    /// Reports a fault, given the marks of the values that caused it, and gives what stands in for the result.
    fn fail(&mut self, diagnostics: impl Into<Diagnostics>, marks: Marks) -> Value {
        let mut diagnostics = diagnostics.into();
        if self.secret && !diagnostics.iter().any(limits::is_exceeded) {
            let help = "The details are hidden, because the loop's collection is sensitive.";
            diagnostics = diagnostics.into_iter().map(|diagnostic| diagnostic.help(help)).collect();
        }
        self.record(diagnostics, marks)
    }

    fn record(&mut self, diagnostics: Diagnostics, marks: Marks) -> Value {
        if let Some(limit) = diagnostics.iter().find(|diagnostic| limits::is_exceeded(diagnostic)) {
            return self.exceed(limit.clone());
        }
        self.faults.push(Fault { diagnostics, blame: marks & Marks::PROVENANCE });
        anything()
    }

    /// Notes that the faults after the first `earlier` were met only because of values with these marks.
    fn blame(&mut self, earlier: usize, marks: Marks) {
        if let Some(fault) = self.faults.get_mut(earlier) {
            fault.blame |= marks & Marks::PROVENANCE;
        }
    }

    fn exceed(&mut self, limit: Diagnostic) -> Value {
        self.exceeded.get_or_insert(limit);
        anything()
    }
}

/// An unknown of unknown type.
pub(crate) fn anything() -> Value {
    Value::unknown(Type::Dynamic)
}

/// `phrase` with a capital and a full stop.
pub fn sentence(phrase: impl ToString) -> String {
    let mut text = phrase.to_string();
    let is_address = text.split(' ').next().is_some_and(|word| word.contains('/'));
    if let Some(first) = text.get_mut(..1).filter(|_| !is_address) {
        first.make_ascii_uppercase();
    }
    if !text.ends_with(['.', '?', '\n']) {
        text.push('.');
    }
    text
}
