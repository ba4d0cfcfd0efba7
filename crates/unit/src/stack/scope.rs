//! `unit.NAME.path` and `stack.NAME.path`, on top of what any expression in a stack file sees.

use diag::{Diagnostic, Diagnostics};
use eval::{Resolved, Scope};
use rustc_hash::FxHashMap;
use syntax::{Call, Reference};
use value::Value;

use super::{Component, ComponentKind};
use crate::STACK_FILE;
use crate::nested::Reason;
use crate::scope::{FileScope, resolved, step};

pub(super) struct StackScope<'a> {
    pub(super) file: FileScope<'a>,
    components: FxHashMap<(ComponentKind, &'a str), &'a Component>,
    /// Whether the nested stacks have been generated, so that `stack.NAME.CHILD` can be looked up.
    pub(super) sees_nested: bool,
}

impl<'a> StackScope<'a> {
    pub(super) fn new(file: FileScope<'a>, components: &'a [Component]) -> Self {
        let components = components.iter().map(|it| ((it.kind, it.name.as_str()), it)).collect();
        Self { file, components, sees_nested: false }
    }

    /// Goes on from `component`, which the reference's first `consumed` steps have led to.
    fn descend(&self, component: &Component, reference: &Reference, consumed: usize) -> Result<Resolved, Diagnostics> {
        let Some(name) = child_name(reference, consumed).filter(|_| component.kind == ComponentKind::Stack) else {
            return resolved(address(component), consumed);
        };
        if !self.sees_nested {
            let error =
                Diagnostic::error("Only `autoinclude` can refer to what is in a nested stack", reference.span());
            return Err(error.into());
        }
        let file = component.dir.join(STACK_FILE);
        let nested = self.file.unit.nest(&file, Reason::Dependency, reference.span(), |file| file.stack())?.0?;
        // Of a unit and a stack with one name, Terragrunt takes the stack.
        let named = nested.components.iter().filter(|child| child.name == name);
        match named.max_by_key(|child| child.kind == ComponentKind::Stack) {
            Some(child) => self.descend(child, reference, consumed + 1),
            None => Err(Diagnostic::error(format!("The stack `{}` has no `{name}`", component.name), reference.span())
                .suggest(name, nested.components.iter().map(|child| child.name.as_str()).chain(["path"]))
                .into()),
        }
    }
}

impl Scope for StackScope<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Resolved, Diagnostics> {
        let kind = match reference.root.text.as_str() {
            "unit" => ComponentKind::Unit,
            "stack" => ComponentKind::Stack,
            _ => return self.file.resolve(reference),
        };
        let of_kind = self.components.values().filter(|component| component.kind == kind);
        let Some(name) = step(reference, 0) else {
            return resolved(Value::object(of_kind.map(|it| (it.name.as_str(), address(it)))), 0);
        };
        match self.components.get(&(kind, name.as_str())) {
            Some(component) => self.descend(component, reference, 1),
            None => Err(Diagnostic::error(format!("There is no `{} \"{name}\"`", kind.block_name()), reference.span())
                .suggest(name, of_kind.map(|component| component.name.as_str()))
                .into()),
        }
    }

    fn call(&self, call: &Call, args: &[Value]) -> Result<Value, Diagnostics> {
        self.file.call(call, args)
    }
}

/// The reference's step number `index`, unless it asks for a part of an address.
pub(super) fn child_name(reference: &Reference, index: usize) -> Option<&str> {
    step(reference, index).map(|name| name.as_str()).filter(|name| !matches!(*name, "name" | "path"))
}

fn address(component: &Component) -> Value {
    Value::object([("name", component.name.as_str().into()), ("path", Value::from(component.dir.as_str()))])
}
