use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use eval::{Constant, TypeConstraint, evaluate, sentence};
use syntax::{Block, Body, Expr, ExprKind};
use value::{Marks, SmolStr, Type, Value};

use super::{argument, deprecation, flag, text};

/// A `module` block gives these names a meaning of its own.
const RESERVED: [&str; 9] =
    ["source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "provider"];

#[derive(Debug)]
pub struct Variable {
    pub name: SmolStr,
    /// `any` when there is no `type`, or a broken one.
    pub constraint: TypeConstraint,
    /// Converted to the type. A broken one is unknown.
    pub default: Option<Value>,
    pub description: Option<SmolStr>,
    pub deprecated: Option<SmolStr>,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub nullable: bool,
    pub block: Arc<Block>,
}

impl Variable {
    pub(crate) fn decode(block: Arc<Block>, errors: &mut Diagnostics) -> Self {
        let (label, body) = (&block.labels[0], &block.body);
        if RESERVED.contains(&label.text.as_str()) {
            let error = Diagnostic::error(format!("A variable cannot be named `{}`", label.text), label.span);
            errors.push(error.help("The name has a meaning of its own in a `module` block."));
        }
        let constraint = argument(body, "type").and_then(|expr| errors.absorb(constraint(expr)));
        let constraint = constraint.unwrap_or_else(|| Type::Dynamic.into());
        let nullable = flag(body, "nullable", errors).unwrap_or(true);
        let default = argument(body, "default").map(|expr| {
            errors.absorb(default(expr, &constraint, nullable)).unwrap_or_else(|| Value::unknown(Type::Dynamic))
        });
        Self {
            name: label.text.clone(),
            constraint,
            default,
            description: text(body, "description", errors),
            deprecated: deprecation(body, errors),
            sensitive: flag(body, "sensitive", errors).unwrap_or(false),
            ephemeral: flag(body, "ephemeral", errors).unwrap_or(false),
            nullable,
            block,
        }
    }

    pub fn is_required(&self) -> bool {
        self.default.is_none()
    }

    /// Whether `-var` and `TF_VAR_` give a string as it stands. Otherwise their text is an expression.
    pub fn takes_plain_text(&self) -> bool {
        self.constraint.ty.is_primitive() || self.block.body.attribute("type").is_none()
    }

    pub fn validations(&self) -> impl Iterator<Item = Rule<'_>> {
        Rule::all_in(&self.block.body, "validation")
    }

    /// All that can be said of the variable without its value.
    pub fn unknown(&self) -> Value {
        self.marked(Value::unknown(self.constraint.ty.without_optional()))
    }

    /// The value that the variable has when it is given `value`, which is written at `span`.
    pub fn accept(&self, value: &Value, span: Option<Span>) -> Result<Value, Diagnostics> {
        let refuse = |help: String| {
            let declared = self.block.header_span();
            let error =
                Diagnostic::error(format!("Invalid value for variable `{}`", self.name), span.unwrap_or(declared));
            Diagnostics::from(if span.is_some() { error.related(declared, "declared here") } else { error }.help(help))
        };
        let converted = self.constraint.apply(&self.marked(value.clone())).map_err(|error| refuse(sentence(error)))?;
        match &self.default {
            _ if self.nullable || !converted.is_null() => Ok(converted),
            Some(default) => Ok(self.marked(default.clone())),
            None => Err(refuse("The variable has `nullable = false` and no default, so it cannot be null.".into())),
        }
    }

    /// The value that the variable has when it is given none: its default, or else an unknown.
    pub fn unset(&self) -> Value {
        self.default.clone().map_or_else(|| self.unknown(), |default| self.marked(default))
    }

    fn marked(&self, value: Value) -> Value {
        value.with_marks(if self.sensitive { Marks::SENSITIVE } else { Marks::NONE })
    }
}

fn constraint(expr: &Expr) -> Result<TypeConstraint, Diagnostics> {
    match &expr.kind {
        ExprKind::Reference(word) if word.steps.is_empty() && word.root.text == "list" => {
            Ok(Type::list(Type::Dynamic).into())
        }
        ExprKind::Reference(word) if word.steps.is_empty() && word.root.text == "map" => {
            Ok(Type::map(Type::Dynamic).into())
        }
        _ => TypeConstraint::parse(expr),
    }
}

fn default(expr: &Expr, constraint: &TypeConstraint, nullable: bool) -> Result<Value, Diagnostics> {
    let invalid = |help: String| Diagnostics::from(Diagnostic::error("Invalid default", expr.span).help(help));
    let value = constraint.apply(&evaluate(expr, &Constant)?).map_err(|error| invalid(sentence(error)))?;
    if value.is_null() && !nullable {
        return Err(invalid("The variable has `nullable = false`, so its default cannot be null.".into()));
    }
    Ok(value)
}

/// A `validation`, `precondition`, `postcondition` or `assert` block.
#[derive(Clone, Copy, Debug)]
pub struct Rule<'a> {
    pub condition: &'a Expr,
    pub error_message: &'a Expr,
}

impl<'a> Rule<'a> {
    pub(crate) fn all_in(body: &'a Body, kind: &'static str) -> impl Iterator<Item = Self> {
        body.blocks_of(kind).filter_map(|Block { body, .. }| {
            Some(Self { condition: argument(body, "condition")?, error_message: argument(body, "error_message")? })
        })
    }
}
