//! Everything that can be found wrong with a stack without providers and without a deployment.

use diag::{Diagnostic, Diagnostics, Span};
use eval::TypeConstraint;
use module::{Engine, Loader, Tree};
use rustc_hash::FxHashSet;
use syntax::{Block, Expr, ExprKind, ObjectItem, ObjectKey};
use value::{Marks, Type, Value};

use crate::Stack;
use crate::declarations::{Declarations, Item, argument, name};
use crate::expressions::{Evaluator, declared_type, provider_type};
use crate::providers::{Need, filled_slots, needed_slots};
use crate::stack::{calls_stack, removed_address};

impl Stack {
    /// The mistakes in the stack, its deployments, its embedded stacks and all their modules, each once.
    pub fn validate(&self, loader: &Loader) -> Diagnostics {
        let mut checker = Checker { loader, seen: FxHashSet::default(), found: Diagnostics::default() };
        checker.stack(self);
        checker.found.distinct()
    }
}

struct Checker<'a> {
    loader: &'a Loader,
    /// The addresses of the stacks and trees that are done.
    seen: FxHashSet<usize>,
    found: Diagnostics,
}

/// A variable of a module or a stack.
struct Parameter<'a> {
    name: &'a str,
    constraint: TypeConstraint,
    is_required: bool,
    refuses_ephemeral: bool,
    span: Span,
}

impl<'l> Checker<'l> {
    fn is_new<T>(&mut self, shared: &T) -> bool {
        self.seen.insert(std::ptr::from_ref(shared).addr())
    }

    fn error(&mut self, summary: String, span: Span, help: &str) {
        self.found.push(Diagnostic::error(summary, span).help(help));
    }

    fn stack(&mut self, stack: &Stack) {
        if !self.is_new(stack) {
            return;
        }
        self.found.extend(stack.diagnostics.iter().cloned());
        self.required_providers(stack);
        let evaluator = self.expressions(stack, &stack.declarations);
        for (index, item) in stack.declarations.items.values().enumerate() {
            let Some(block) = item.block() else { continue };
            self.block(stack, block, |name| evaluator.evaluate(argument(block, name)?, item).ok());
            let parameters = if let Some(tree) = stack.tree(index) {
                self.module(tree);
                self.slots(stack, block, tree, |expr| evaluator.evaluate(expr, item).ok());
                module_parameters(tree).filter(|_| block.kind.text == "component")
            } else {
                stack.embedded(index).inspect(|embedded| self.stack(embedded)).map(stack_parameters)
            };
            parameters.iter().for_each(|parameters| self.inputs(item, parameters, &evaluator));
        }
        if let Some(deployments) = &stack.deployments {
            let (evaluator, parameters) = (self.expressions(stack, deployments), stack_parameters(stack));
            deployments
                .blocks("deployment")
                .for_each(|(index, _)| self.inputs(&deployments.items[index], &parameters, &evaluator));
        }
    }

    /// References, cycles, and whatever evaluation finds, such as an output that a component lacks.
    fn expressions<'a>(&mut self, stack: &Stack, declarations: &'a Declarations) -> Evaluator<'a>
    where
        'l: 'a,
    {
        let evaluator = Evaluator::new(stack, declarations, self.loader.sources());
        for item in declarations.items.values() {
            for expr in item.expressions() {
                self.found.absorb(evaluator.check_references(expr, item).and_then(|()| evaluator.evaluate(expr, item)));
            }
        }
        for cycle in declarations.graph().cycles() {
            let path: Vec<_> =
                cycle.iter().filter_map(|&index| Some(declarations.items.get_index(index)?.0.as_str())).collect();
            self.error(
                format!("`{}` depends on itself", path[0]),
                declarations.items[cycle[0]].span(),
                &format!("The cycle is {}.", path.join(" -> ")),
            );
        }
        evaluator
    }

    fn required_providers(&mut self, stack: &Stack) {
        for (place, (name, required)) in stack.required_providers.iter().enumerate() {
            let source = required.source.qualified(Engine::Terraform);
            let earlier = stack
                .required_providers
                .values()
                .take(place)
                .find(|other| other.source.qualified(Engine::Terraform) == source);
            self.found.extend(
                earlier.map(|first| module::duplicate(&format!("name for {source}"), required.span, first.span)),
            );
            match (required.source.namespace == "builtin", &required.version) {
                (false, None) => self.error(
                    format!("The provider `{name}` lacks a `version`"),
                    required.span,
                    "Write `{ source = \"…\", version = \"…\" }`.",
                ),
                (true, Some(_)) => self.error(
                    format!("The provider `{name}` takes no `version`"),
                    required.span,
                    "It is part of Terraform.",
                ),
                _ => {}
            }
        }
    }

    /// The rules of one kind of block. `value` gives that of an argument, if it has one.
    fn block(&mut self, stack: &Stack, block: &Block, value: impl Fn(&str) -> Option<Value>) {
        let span_of = |name| argument(block, name).map_or(block.header_span(), |expr| expr.span);
        match block.kind.text.as_str() {
            "provider" if stack.provider_source(&block.labels[0].text).is_none() => {
                let kind = &block.labels[0];
                self.error(
                    format!("The provider `{}` is not declared", kind.text),
                    kind.span,
                    "Add it to the stack's `required_providers`.",
                );
            }
            kind @ ("variable" | "output") => {
                let name = if kind == "variable" { "default" } else { "value" };
                if let Some(reference) = argument(block, "default").and_then(|it| eval::references(it).pop()) {
                    self.error(
                        "A `default` cannot refer to anything".to_owned(),
                        reference.span(),
                        "Write the value out.",
                    );
                }
                if let (Some(constraint), Some(value)) = (self.found.absorb(declared_type(block)), value(name))
                    && let Err(error) = constraint.apply(&value)
                {
                    self.error(
                        format!("`{name}` does not have the declared type"),
                        span_of(name),
                        &eval::sentence(error),
                    );
                }
            }
            "removed" => self.removed(stack, block),
            _ => {}
        }
        if value("for_each")
            .is_some_and(|all| !matches!(all.shape(), Type::Dynamic | Type::Map(_) | Type::Object(_) | Type::Set(_)))
        {
            self.error(
                "Invalid `for_each`".to_owned(),
                span_of("for_each"),
                "It must be a map, or a set of strings. `toset` makes one of a list.",
            );
        }
        let is_call = |expr: &Expr| {
            eval::references(expr).first().is_some_and(|it| matches!(&*it.root.text, "component" | "stack"))
        };
        match argument(block, "depends_on").map(|list| &list.kind) {
            Some(ExprKind::Tuple(elements)) if elements.iter().all(is_call) => {}
            Some(_) => self.error(
                "Invalid `depends_on`".to_owned(),
                span_of("depends_on"),
                "It is a list of `component.NAME` and `stack.NAME`.",
            ),
            None => {}
        }
    }

    fn removed(&mut self, stack: &Stack, block: &Block) {
        let Some(from) = argument(block, "from") else { return };
        let (what, foreign) = if calls_stack(block) { ("stack", "providers") } else { ("component", "inputs") };
        if let Some(attribute) = block.body.attribute(foreign) {
            self.error(format!("A removed {what} takes no `{foreign}`"), attribute.name.span, "Leave it out.");
        }
        if argument(block, "for_each").is_some() && !eval::references(from).iter().any(|it| it.root.text == "each") {
            self.error(
                "`from` does not use `each`".to_owned(),
                from.span,
                "With `for_each`, give it a key such as `[each.key]`.",
            );
        }
        match removed_address(block)
            .filter(|from| matches!(&*from.root.text, "component" | "stack") && !from.steps.is_empty())
        {
            None => self.error("Invalid `from`".to_owned(), from.span, "Write `component.NAME` or `stack.NAME`."),
            Some(whole)
                if whole.steps.len() == 1
                    && whole.span() == from.span
                    && matches!(stack.declarations.resolve(whole), Some(Ok(_))) =>
            {
                self.error(
                    "What is removed is still declared".to_owned(),
                    from.span,
                    "Delete its block, or name only some of its instances.",
                );
            }
            Some(_) => {}
        }
    }

    fn module(&mut self, tree: &Tree) {
        if !self.is_new(tree) {
            return;
        }
        self.found.extend(module::validate(self.loader, tree).diagnostics);
        for module in tree.nodes().into_iter().map(|node| &node.module) {
            for provider in module.providers.values() {
                self.error(
                    "A module in a stack cannot have a `provider` block".to_owned(),
                    provider.block.header_span(),
                    "Move the block to the stack, and pass it in the component's `providers`.",
                );
            }
            let provisioners =
                module.resources.values().flat_map(|resource| resource.block.body.blocks_of("provisioner"));
            for provisioner in provisioners.filter(|provisioner| name(provisioner) == "local-exec") {
                self.error(
                    "A module in a stack cannot run `local-exec`".to_owned(),
                    provisioner.header_span(),
                    "Stacks are applied where no program of yours is installed.",
                );
            }
        }
    }

    /// Terraform passes over an entry that no resource needs.
    fn slots(&mut self, stack: &Stack, block: &Block, tree: &Tree, value: impl Fn(&Expr) -> Option<Value>) {
        let filled = filled_slots(block, &mut self.found);
        for (slot, Need { source: wanted, span: needed_at }) in needed_slots(tree) {
            let Some(expr) = filled.get(&slot) else {
                let error = Diagnostic::error(format!("The module is given no provider `{slot}`"), block.header_span());
                let help = format!("Add `{slot} = provider.{}.NAME` to `providers`.", slot.name);
                self.found.push(error.related(needed_at, "needed here").help(help));
                continue;
            };
            let given = stack.providers_in(expr);
            if value(expr).is_some_and(|it| ![Type::Dynamic, provider_type()].contains(&it.ty())) {
                let help = "Write `provider.TYPE.NAME`, with a key if that block has `for_each`.";
                self.error(format!("`{slot}` is not given one provider configuration"), expr.span, help);
            } else if !given.is_empty() && !given.contains(&wanted) {
                let help = format!("The module wants {wanted}, and this is {}.", given[0]);
                self.error(format!("The wrong provider for `{slot}`"), expr.span, &help);
            }
        }
    }

    fn inputs(&mut self, item: &Item, parameters: &[Parameter], evaluator: &Evaluator) {
        let written = item.block().and_then(|block| argument(block, "inputs"));
        let Ok(inputs) = written.map_or(Ok(Value::empty_object()), |expr| evaluator.evaluate(expr, item)) else {
            return;
        };
        let span = written.map_or(item.span(), |expr| expr.span);
        let Some(entries) = inputs.entries() else {
            if inputs.is_known() {
                self.error("Invalid `inputs`".to_owned(), span, "It must be an object.");
            }
            return;
        };
        for missing in
            parameters.iter().filter(|parameter| parameter.is_required && inputs.get(parameter.name).is_none())
        {
            self.found.push(
                Diagnostic::error(format!("The input `{}` is missing", missing.name), span)
                    .related(missing.span, "declared here"),
            );
        }
        for (name, value) in entries {
            let span = written.and_then(|object| entry(object, name)).map_or(span, |entry| entry.key.span());
            let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
                let warning = Diagnostic::warning(format!("No variable takes the input `{name}`"), span);
                self.found.push(warning.suggest(name, parameters.iter().map(|parameter| parameter.name)));
                continue;
            };
            if let Err(error) = parameter.constraint.apply(value) {
                self.error(format!("The input `{name}` has the wrong type"), span, &eval::sentence(error));
            } else if parameter.refuses_ephemeral && value.deep_marks().contains(Marks::EPHEMERAL) {
                let error = Diagnostic::error(format!("The input `{name}` cannot be ephemeral"), span);
                self.found.push(error.related(parameter.span, "declared without `ephemeral = true`"));
            }
        }
    }
}

/// `None` when a file did not parse, so that some may be missing.
fn module_parameters(tree: &Tree) -> Option<Vec<Parameter<'_>>> {
    let module = &tree.node.module;
    let parameters = module.variables.values().map(|variable| Parameter {
        name: &variable.name,
        constraint: variable.constraint.clone(),
        is_required: variable.is_required(),
        refuses_ephemeral: !variable.ephemeral,
        span: variable.block.header_span(),
    });
    module.syntax_errors.is_empty().then(|| parameters.collect())
}

fn stack_parameters(stack: &Stack) -> Vec<Parameter<'_>> {
    let parameters = stack.declarations.blocks("variable").map(|(_, block)| Parameter {
        name: name(block),
        constraint: declared_type(block).unwrap_or_else(|_| Type::Dynamic.into()),
        is_required: argument(block, "default").is_none(),
        refuses_ephemeral: false,
        span: block.header_span(),
    });
    parameters.collect()
}

fn entry<'a>(object: &'a Expr, key: &str) -> Option<&'a ObjectItem> {
    let ExprKind::Object(items) = &object.kind else { return None };
    items.iter().rfind(|item| matches!(&item.key, ObjectKey::Bare(name) if name.text == key))
}
