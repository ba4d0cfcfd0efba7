//! What becomes of an input on its way to a variable. It travels as text, so types are more forgiving than in a call.

use diag::{Diagnostic, Sources, Span};
use module::{Given, Module, Origin, Variable};
use syntax::Expr;
use value::{Marks, Type, Value};

use crate::Finding;
use crate::outputs::may_be_document;
use crate::rules::{INPUT_TYPE, STRINGIFIED_INPUT};

pub(crate) struct Delivery<'a> {
    pub(crate) module: &'a Module,
    pub(crate) variable: &'a Variable,
    pub(crate) sources: &'a Sources,
    /// Where the input is written, and how if that is known.
    pub(crate) span: Span,
    pub(crate) expr: Option<&'a Expr>,
}

impl Delivery<'_> {
    /// The value that the variable has when it is given the input `value`.
    pub(crate) fn of(&self, value: &Value) -> Result<Value, Finding> {
        let (variable, shape) = (self.variable, value.shape());
        let is_collection = !value.is_null() && (shape.is_sequence() || shape.is_mapping());
        let given = match &variable.constraint.ty {
            Type::String | Type::Dynamic if is_collection && variable.takes_plain_text() => return self.as_json(value),
            Type::Dynamic if variable.takes_plain_text() && !value.is_null() => {
                value.convert(&Type::String).unwrap_or_else(|_| variable.unknown())
            }
            _ if shape == Type::String && !variable.takes_plain_text() && !value.is_null() => {
                return self.as_code(value);
            }
            // A list of unknown length may well have the length of a tuple.
            ty if !value.is_wholly_known() && has_tuple(ty) => return Ok(variable.unknown()),
            _ => value.plain(),
        };
        variable.accept(&given, Some(self.span)).map_err(|errors| self.refusal(errors.first()))
    }

    /// A collection for a variable that takes text.
    fn as_json(&self, value: &Value) -> Result<Value, Finding> {
        let (name, is_typed) = (&self.variable.name, self.variable.constraint.ty == Type::String);
        let is_decoded = self.module.files.iter().any(|file| file.source.text.contains(&format!("decode(var.{name})")));
        if is_decoded {
            return Ok(self.variable.unknown());
        }
        // An object that is written out may be meant as a document, such as a policy.
        let is_document = value.entries().is_some() || value.members().any(|member| member.entries().is_some());
        if is_typed && !is_document {
            let errors = self.variable.accept(value, Some(self.span)).err().unwrap_or_default();
            return Err(self.refusal(errors.first()));
        }
        let finding = STRINGIFIED_INPUT.at(self.span, format!("The variable `{name}` gets this as a string of JSON"));
        let help = if is_typed { "If that is meant, say so with `jsonencode`." } else { "Give the variable a `type`." };
        Err(finding.related(self.variable.block.header_span(), "declared here").help(help))
    }

    /// Text for a variable that reads it as an expression.
    fn as_code(&self, text: &Value) -> Result<Value, Finding> {
        let variable = self.variable;
        if text.is_known() {
            let given = Given { value: text.clone(), origin: Origin::Environment };
            return given.for_variable(variable, self.sources).map_err(|errors| {
                let finding = self.refusal(errors.first());
                match (&variable.constraint.ty, text.as_str()) {
                    (_, Some(text)) if text.trim_start().starts_with(['[', '{']) => finding,
                    (Type::Dynamic, _) => finding.help("With `type = any`, text is read as code. Use `jsonencode`."),
                    (ty, _) => finding.help(format!("Expected {}, found a string.", ty.describe())),
                }
            });
        }
        let is_plain_output = text.marks().contains(Marks::OUTPUT) && self.expr.is_some_and(|it| !may_be_document(it));
        match variable.accept(text, Some(self.span)) {
            Err(errors) if is_plain_output => Err(self.refusal(errors.first())),
            _ => Ok(variable.unknown()),
        }
    }

    fn refusal(&self, cause: Option<&Diagnostic>) -> Finding {
        let finding = INPUT_TYPE.at(self.span, format!("Invalid value for variable `{}`", self.variable.name));
        let help = cause.and_then(|cause| cause.help.clone()).unwrap_or_default();
        finding.related(self.variable.block.header_span(), "declared here").help(help)
    }
}

fn has_tuple(ty: &Type) -> bool {
    match ty {
        Type::Tuple(_) => true,
        Type::Object(attributes) => attributes.values().any(|attribute| has_tuple(&attribute.ty)),
        _ => ty.element().is_some_and(has_tuple),
    }
}
