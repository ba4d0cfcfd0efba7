//! A call's arguments against the called module's variables.

use diag::Diagnostic;
use value::Marks;

use super::Checker;
use crate::declarations::arguments;
use crate::{Bindings, Evaluator, Module, ModuleCall};

impl Checker<'_> {
    pub(super) fn arguments(&mut self, call: &ModuleCall, child: &Module) {
        for name in call.arguments().map(|argument| &argument.name) {
            if !child.variables.contains_key(&name.text) {
                let error = Diagnostic::error(format!("Unknown argument `{}`", name.text), name.span)
                    .help(format!("The module `{}` has no such variable.", call.name));
                self.errors.push(error.suggest(&name.text, child.variables.keys().map(|name| name.as_str())));
            }
        }
        let inside = Evaluator::for_any_values(self.loader, self.root, child);
        let instance = Bindings::of_any_instance(&call.block.body);
        for variable in child.variables.values() {
            let (name, declared) = (&variable.name, variable.block.header_span());
            let argument = call.argument(name);
            if variable.is_required() && !arguments(&call.base).any(|argument| argument.name.text == *name) {
                let error = Diagnostic::error(format!("Missing argument `{name}`"), call.block.header_span());
                self.errors.push(error.related(declared, "this variable has no default").help(match argument {
                    Some(_) => "An override file cannot be the only one to set a required argument.",
                    None => "Set it in the call.",
                }));
            }
            let Some(expr) = argument.map(|argument| &argument.value) else {
                self.errors.extend(inside.validate(variable, &variable.unset(), declared));
                continue;
            };
            // The expression's own faults are found with those of all the others.
            let Ok(value) = self.evaluator.evaluate(expr, &instance) else { continue };
            if value.deep_marks().contains(Marks::EPHEMERAL) && !variable.ephemeral {
                let help = "Add `ephemeral = true` to the variable.";
                self.error(format!("The variable `{name}` cannot take an ephemeral value"), expr.span, help);
            }
            match variable.accept(&value, Some(expr.span)) {
                Ok(value) => self.errors.extend(inside.validate(variable, &value, expr.span)),
                Err(errors) if value.is_null() => self.errors.extend(errors),
                // OpenTofu blames the variable for a value that does not convert.
                Err(errors) => self.errors.extend(errors.into_iter().map(|error| {
                    let error = Diagnostic { span: Some(declared), related: Vec::new(), ..error };
                    error.related(expr.span, "this value does not fit its type")
                })),
            }
        }
    }
}
