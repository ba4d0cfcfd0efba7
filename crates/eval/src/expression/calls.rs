use diag::Diagnostic;
use syntax::{Call, Expr};
use value::{Marks, Type, Value};

use super::{Evaluator, Fault, anything};
use crate::work::steps_of_call;

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Value {
        let name = call.name.text.as_str();
        match (name.strip_prefix("core::").unwrap_or(name), &*call.arguments) {
            ("try", [_, ..]) if !call.expands_last => return self.first_success(&call.arguments),
            ("can", [only]) if !call.expands_last => return self.succeeds(only),
            _ => {}
        }
        let earlier = self.faults.len();
        let mut args: Vec<Value> = call.arguments.iter().map(|argument| self.expr(argument)).collect();
        if self.faults.len() > earlier || self.exceeded.is_some() {
            return anything();
        }
        // How many arguments there are can depend on a mock too.
        let mut mock = Marks::NONE;
        if let Some(written) = call.arguments.last().filter(|_| call.expands_last)
            && let Some(last) = args.pop()
        {
            mock = last.marks() & Marks::PROVENANCE;
            let Some(elements) = last.elements() else { return self.not_expanded(&last, written) };
            args.extend(elements.iter().map(|element| element.clone().with_marks(last.marks())));
        }
        let span = call.name.span.to(call.arguments_span);
        match self.scope.call(call, &args) {
            Ok(result) => {
                self.spend(steps_of_call(name, &args, &result), span);
                result.with_marks(mock)
            }
            Err(diagnostics) => {
                // What the call evaluated before it failed counts too.
                self.spend(0, span);
                self.fail(diagnostics, mock | args.iter().map(Value::deep_marks).collect())
            }
        }
    }

    fn not_expanded(&mut self, last: &Value, written: &Expr) -> Value {
        if !last.is_known() && (last.is_untyped() || last.shape().is_sequence()) {
            return anything().with_marks(last.marks());
        }
        let help = format!("`...` needs a list, set or tuple, but this is {}.", last.describe());
        self.fail(Diagnostic::error("The argument cannot be expanded", written.span).help(help), last.marks())
    }

    /// `try`. What is not wholly known might still fail, so the result could then be any of the arguments.
    fn first_success(&mut self, arguments: &[Expr]) -> Value {
        let mut faults = Vec::new();
        for argument in arguments {
            let attempt = self.attempt(|this| this.expr(argument));
            if attempt.faults.is_empty() {
                let value = attempt.value;
                let value = if value.is_wholly_known() {
                    value
                } else {
                    anything().with_marks(value.deep_marks() & Marks::PROVENANCE)
                };
                return value.with_marks(blame(&faults));
            }
            faults.extend(attempt.faults);
        }
        self.faults.extend(faults);
        anything()
    }

    /// `can`
    fn succeeds(&mut self, argument: &Expr) -> Value {
        let attempt = self.attempt(|this| this.expr(argument));
        if !attempt.faults.is_empty() {
            return Value::from(false).with_marks(blame(&attempt.faults));
        }
        let answer = if attempt.value.is_wholly_known() { true.into() } else { Value::unknown(Type::Bool) };
        answer.with_marks(attempt.value.deep_marks() & Marks::PROVENANCE)
    }
}

fn blame(faults: &[Fault]) -> Marks {
    faults.iter().map(|fault| fault.blame).collect()
}
