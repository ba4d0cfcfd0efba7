//! Evaluating a stack's expressions with everything unknown that only a deployment or an apply can tell.

use diag::{Diagnostic, Diagnostics, Sources};
use eval::functions::{Context, Dialect};
use eval::{Disk, RegexCache, Resolved, Scope, TypeConstraint};
use syntax::{Block, Call, Expr, ExprKind, Reference};
use value::{Marks, Type, Value};

use crate::Stack;
use crate::declarations::{Declarations, Item, argument, name};

pub(crate) struct Evaluator<'a> {
    declarations: &'a Declarations,
    disk: Disk<'a>,
    /// One for each item.
    values: Vec<Value>,
}

impl<'a> Evaluator<'a> {
    /// `declarations` are the stack's own or its deployments.
    pub(crate) fn new(stack: &Stack, declarations: &'a Declarations, sources: &'a Sources) -> Self {
        let value = |(index, item): (usize, &Item)| {
            let Some(block) = item.block() else { return Value::unknown(Type::Dynamic) };
            let flag = argument(block, "ephemeral").and_then(|it| eval::evaluate(it, &eval::Constant).ok()?.as_bool());
            let marks = if flag == Some(true) { Marks::EPHEMERAL } else { Marks::NONE };
            Value::unknown(stack.type_of(index, block)).with_marks(marks)
        };
        let disk = Disk { base_dir: stack.dir.clone(), sources, regexes: RegexCache::default() };
        let mut evaluator =
            Self { declarations, disk, values: declarations.items.values().enumerate().map(value).collect() };
        // With a cycle there is no order, and the locals stay unknown.
        for index in declarations.graph().order().unwrap_or_default() {
            if let Item::Local(local) = &declarations.items[index]
                && let Ok(value) = evaluator.evaluate(&local.value, &declarations.items[index])
            {
                evaluator.values[index] = value;
            }
        }
        evaluator
    }

    /// `expr` is part of `item`.
    pub(crate) fn evaluate(&self, expr: &Expr, item: &Item) -> Result<Value, Diagnostics> {
        eval::evaluate(expr, &self.within(item, expr))
    }

    /// Unlike evaluation, this also finds a wrong name where `try`, `?:` or an unknown would hide it.
    pub(crate) fn check_references(&self, expr: &Expr, item: &Item) -> Result<(), Diagnostics> {
        let scope = self.within(item, expr);
        eval::references(expr)
            .into_iter()
            .filter_map(|reference| scope.resolve(reference).err())
            .flatten()
            .collect::<Diagnostics>()
            .or(())
    }

    fn within<'s>(&'s self, item: &'s Item, expr: &Expr) -> Within<'s> {
        let for_each = item.block().and_then(|block| argument(block, "for_each"));
        Within { evaluator: self, item, has_each: for_each.is_some_and(|for_each| !std::ptr::eq(for_each, expr)) }
    }
}

struct Within<'a> {
    evaluator: &'a Evaluator<'a>,
    item: &'a Item,
    has_each: bool,
}

impl Scope for Within<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        let declarations = self.evaluator.declarations;
        if let Some(found) = declarations.resolve(reference) {
            let (index, consumed) = found?;
            return Ok(Resolved { value: self.evaluator.values[index].clone(), consumed });
        }
        let root = reference.root.text.as_str();
        let ty = match root {
            "each" if self.has_each => Type::object([("key", Type::String), ("value", Type::Dynamic)]),
            "each" => {
                return Err(Diagnostic::error("`each` is not available here", reference.span())
                    .help("It exists only in a block that has `for_each`.")
                    .into());
            }
            "terraform" => Type::object([("applying", Type::Bool)]),
            "context" if self.item.block().is_some_and(|block| block.kind.text == "deployment_auto_approve") => {
                Type::Dynamic
            }
            _ if self.item.block().is_some_and(|block| iterates_as(&block.body, root)) => Type::Dynamic,
            _ => {
                return Err(Diagnostic::error(format!("`{root}` means nothing in a stack"), reference.root.span)
                    .suggest(root, declarations.roots())
                    .into());
            }
        };
        Ok(Resolved { value: Value::unknown(ty), consumed: 0 })
    }

    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        if call.name.text.starts_with("provider::") || call.name.text == "ephemeralasnull" {
            return Ok(Value::unknown(Type::Dynamic));
        }
        Context::new(Dialect::OpenTofu, &self.evaluator.disk).call(call, args)
    }
}

/// Whether a `dynamic` block in a provider's configuration has `variable` as its iterator.
fn iterates_as(body: &syntax::Body, variable: &str) -> bool {
    body.blocks.iter().any(|block| {
        let iterator =
            argument(block, "iterator").and_then(|expr| Some(eval::references(expr).first()?.root.text.as_str()));
        block.kind.text == "dynamic" && iterator.unwrap_or(name(block)) == variable
            || iterates_as(&block.body, variable)
    })
}

impl Stack {
    fn type_of(&self, index: usize, block: &Block) -> Type {
        let one = match (block.kind.text.as_str(), self.tree(index), self.embedded(index)) {
            ("variable", ..) => {
                return declared_type(block).map_or(Type::Dynamic, |constraint| constraint.ty.without_optional());
            }
            ("identity_token", ..) => return Type::object([("jwt", Type::String), ("jwt_filename", Type::String)]),
            ("provider", ..) => provider_type(),
            ("component", Some(tree), _) if tree.node.module.syntax_errors.is_empty() => {
                Type::object(tree.node.module.outputs.keys().map(|name| (name.clone(), Type::Dynamic)))
            }
            ("stack", _, Some(stack)) => Type::object(
                stack.declarations.blocks("output").map(|(index, output)| (name(output), stack.type_of(index, output))),
            ),
            _ => return Type::Dynamic,
        };
        if argument(block, "for_each").is_some() { Type::map(one) } else { one }
    }
}

/// Stands for one configuration of any provider.
pub(crate) fn provider_type() -> Type {
    Type::object([("(provider configuration)", Type::Bool)])
}

/// The `type` of a variable or an output. One that holds a provider configuration is taken as `any`.
pub(crate) fn declared_type(block: &Block) -> Result<TypeConstraint, Diagnostics> {
    match argument(block, "type") {
        Some(expr) if !holds_provider(expr) => TypeConstraint::parse(expr),
        _ => Ok(Type::Dynamic.into()),
    }
}

fn holds_provider(ty: &Expr) -> bool {
    match &ty.kind {
        ExprKind::Call(call) => call.name.text == "providerconfig" || call.arguments.iter().any(holds_provider),
        ExprKind::Object(attributes) => attributes.iter().any(|attribute| holds_provider(&attribute.value)),
        ExprKind::Tuple(elements) => elements.iter().any(holds_provider),
        _ => false,
    }
}
