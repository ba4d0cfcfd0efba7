use diag::{Diagnostic, Diagnostics};
use syntax::{Call, Reference};
use value::Value;

use crate::functions::Context;

/// What names mean in an expression.
pub trait Scope {
    /// The value of the reference's root and some of its first steps; the evaluator applies the rest. This is what
    /// lets a scope compute `local.x` without the other locals. Variables of `for` never come here.
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics>;

    /// Calls come here with their arguments evaluated and `...` expanded, so a scope can record and remember them.
    /// The evaluator answers `try` and `can` by itself.
    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics>;
}

#[derive(Clone, Debug)]
pub struct Resolved {
    pub value: Value,
    /// How many of the steps after the root led to `value`.
    pub consumed: usize,
}

/// The scope of an expression that may use no variable and no function.
pub struct Constant;

impl Scope for Constant {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        let error = Diagnostic::error("Variables are not allowed here", reference.span());
        Err(error.help("Write the value itself. Text needs double quotes.").into())
    }

    fn call(&self, call: &Call, _: &[Value]) -> Result<Value, Diagnostics> {
        Err(Diagnostic::error("Functions are not allowed here", call.name.span).help("Write the value itself.").into())
    }
}

/// A scope with the standard functions, whose variables are the members of a map or an object.
pub struct Variables<'a> {
    pub values: &'a Value,
    pub context: Context<'a>,
}

impl Scope for Variables<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        let root = &reference.root;
        match self.values.get(&root.text) {
            Some(value) => Ok(Resolved { value: value.clone(), consumed: 0 }),
            None => {
                let known = self.values.entries().unwrap_or_default().iter().map(|(name, _)| name.as_str());
                let error = Diagnostic::error(format!("Unknown variable `{}`", root.text), root.span);
                Err(error.suggest(&root.text, known).into())
            }
        }
    }

    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        self.context.call(call, args)
    }
}
