//! Every expression of a module: that it can be evaluated, and what it depends on.

use diag::{Diagnostic, Diagnostics, Span};
use syntax::{Attribute, Block, Body, Expr, ExprKind, ObjectKey};
use value::{Marks, SmolStr, Type, Value};

use super::cycles::Part;
use super::provisioners::is_keyword_argument;
use super::{Checker, Uses, warning};
use crate::declarations::{argument, require};
use crate::evaluator::{anything, iterator_name};
use crate::{Address, Bindings, Engine, Output, Provider, Repetition, Resource, ResourceName, Rule};

/// Arguments of a resource that the language reads, and the provider never sees.
const META_ARGUMENTS: [&str; 4] = ["count", "for_each", "provider", "depends_on"];

/// Where an expression stands.
#[derive(Clone, Default)]
pub(super) struct Site {
    pub(super) bindings: Bindings,
    pub(super) has_self: bool,
    /// In a `dynamic` block that may give no blocks, only references are checked.
    is_dead: bool,
    /// The `check` block, whose data source nothing outside it may use.
    pub(super) check: Option<SmolStr>,
    /// The resource that cannot be named here, since it is not there yet.
    pub(super) resource: Option<ResourceName>,
    /// In a condition of a variable, a resource or a `check`, whose result only a plan looks at.
    pub(super) is_condition: bool,
    pub(super) is_call: bool,
}

pub(super) struct Walker<'c, 'a> {
    pub(super) checker: &'c mut Checker<'a>,
    /// What the expressions since the last part refer to.
    pub(super) used: Vec<Part>,
    uses: Uses,
}

impl Checker<'_> {
    pub(super) fn expressions(&mut self) -> Uses {
        let mut walker = Walker { checker: self, used: Vec::new(), uses: Uses::default() };
        walker.values();
        walker.checker.node.module.resources.values().for_each(|resource| walker.resource(resource));
        walker.calls();
        walker.others();
        walker.uses
    }
}

impl Walker<'_, '_> {
    fn values(&mut self) {
        let (module, top) = (&self.checker.node.module, &Site::default());
        for (name, variable) in &module.variables {
            self.rules(&variable.block.body, "validation", &Site { is_condition: true, ..Site::default() });
            let part = Part::Variable(name.clone());
            self.used.retain(|used| *used != part);
            self.finish(part, variable.block.header_span());
        }
        for (name, local) in &module.locals {
            if self.references(&local.attribute().value, top) {
                let errors = self.checker.evaluator.local(name).and_then(Result::err);
                self.checker.errors.extend(errors.unwrap_or_default());
            }
            self.finish(Part::Local(name.clone()), local.span());
        }
        module.outputs.values().for_each(|output| self.output(output));
    }

    fn output(&mut self, output: &Output) {
        let (name, body, top) = (&output.name, &output.block.body, &Site::default());
        let span = output.block.header_span();
        if let Some(expr) = output.value()
            && let Some(value) = self.expr(expr, top)
        {
            if value.is_sensitive() && !output.sensitive && self.checker.is_root {
                let error = Diagnostic::error(format!("The output `{name}` would show a sensitive value"), span);
                self.marked_output(error.help("Add `sensitive = true` to it."), expr);
            }
            if value.deep_marks().contains(Marks::EPHEMERAL) && !output.ephemeral {
                let error = Diagnostic::error(format!("The output `{name}` would store an ephemeral value"), expr.span);
                let help = "Use `ephemeralasnull`, or, in a module that another calls, add `ephemeral = true`.";
                self.marked_output(error.help(help), expr);
            }
        }
        for rule in Rule::all_in(body, "precondition") {
            if self.rule(rule, top) == Some(false) {
                self.checker.error("The precondition fails", rule.condition.span, "It is false for any values.");
            }
        }
        self.depends_on(body, top);
        self.finish(Part::Output(name.clone()), span);
    }

    /// OpenTofu's `validate` loses the marks of an untyped collection in a `for`, and leaves the fault to a plan.
    fn marked_output(&mut self, fault: Diagnostic, value: &Expr) {
        let module = &self.checker.node.module;
        let behind = module.behind(vec![value]);
        let mut exprs = behind.iter().filter_map(|address| module.local_expr(address)).chain([value]);
        let is_untyped = |address: &Address| match address {
            Address::Variable(name) => module.variables.get(name).is_some_and(|it| it.constraint.ty == Type::Dynamic),
            other => matches!(other, Address::Resource(_) | Address::Call(_)),
        };
        let waits_for_plan =
            module.engine == Engine::OpenTofu && exprs.any(eval::has_loop) && behind.iter().any(is_untyped);
        self.checker.errors.push(if waits_for_plan { warning(fault) } else { fault });
    }

    fn resource(&mut self, resource: &Resource) {
        let (body, part) = (&resource.block.body, Part::Resource(resource.name.clone()));
        let site = Site { check: resource.check.clone(), ..self.repetition(body) };
        let early = Site { resource: Some(resource.name.clone()), ..site.clone() };
        for attribute in body.attributes.iter().filter(|it| !META_ARGUMENTS.contains(&it.name.text.as_str())) {
            self.attribute(attribute, &early);
        }
        let late = Site { has_self: true, ..site.clone() };
        let has_provisioner = body.blocks_of("provisioner").next().is_some();
        for block in &body.blocks {
            match block.kind.text.as_str() {
                "lifecycle" => self.lifecycle(&block.body, &early),
                "connection" if !has_provisioner => self.unvalidated(|walker| walker.block(block, &late)),
                "connection" | "provisioner" => self.block(block, &late),
                _ => self.block(block, &early),
            }
        }
        self.depends_on(body, &site);
        resource.provider.key.as_ref().map(|key| self.expr(key, &site));
        self.used.retain(|used| *used != part);
        self.used.push(Part::Provider(resource.provider.name.clone()));
        self.finish(part, resource.block.header_span());
    }

    fn lifecycle(&mut self, body: &Body, site: &Site) {
        let condition = Site { is_condition: true, ..site.clone() };
        self.rules(body, "precondition", &condition);
        self.rules(body, "postcondition", &Site { has_self: true, ..condition });
        if let Some(triggers) = argument(body, "replace_triggered_by") {
            self.unvalidated(|walker| _ = walker.references(triggers, site));
        }
    }

    fn calls(&mut self) {
        for (name, call) in &self.checker.node.module.calls {
            let site = Site { is_call: true, ..self.repetition(&call.block.body) };
            self.depends_on(&call.block.body, &site);
            for key in call.providers.iter().filter_map(|passed| passed.in_caller.key.as_ref()) {
                self.expr(key, &site);
            }
            self.finish(Part::Instances(name.clone()), call.block.header_span());
            for argument in call.arguments() {
                self.expr(&argument.value, &site);
                self.finish(Part::Argument(name.clone(), argument.name.text.clone()), argument.name.span);
            }
        }
    }

    fn others(&mut self) {
        let module = &self.checker.node.module;
        for provider in module.providers.values() {
            self.provider(provider);
        }
        for (name, check) in &module.checks {
            self.rules(
                &check.body,
                "assert",
                &Site { check: Some(name.clone()), is_condition: true, ..Site::default() },
            );
        }
        for Block { body, .. } in module.imports.iter().map(|block| &**block) {
            let site = Site { bindings: Bindings::of_any_instance(body), ..Site::default() };
            for expr in ["for_each", "id", "identity"].iter().filter_map(|name| argument(body, name)) {
                self.references(expr, &site);
            }
        }
    }

    fn provider(&mut self, provider: &Provider) {
        let body = &provider.block.body;
        let site = self.repetition(body);
        let is_dynamic = |address: &Address| matches!(address, Address::Resource(_) | Address::Call(_));
        if let Some(for_each) = argument(body, "for_each")
            && self.checker.node.module.behind(vec![for_each]).iter().any(is_dynamic)
        {
            let help = "A provider's instances may depend on variables and locals, but on no resource or output.";
            self.checker.error("Invalid `for_each`", for_each.span, help);
        }
        let configure = |walker: &mut Self| {
            let attributes = body.attributes.iter().filter(|it| it.name.text != "for_each");
            attributes.for_each(|attribute| walker.attribute(attribute, &site));
            body.blocks.iter().for_each(|block| walker.block(block, &site));
        };
        if self.checker.may_use(&provider.name) {
            configure(self)
        } else {
            self.unvalidated(configure)
        }
        self.finish(Part::Provider(provider.name.clone()), provider.block.header_span());
    }

    /// Walks what the engine's `validate` passes over, where a fault is therefore only a warning.
    fn unvalidated(&mut self, walk: impl FnOnce(&mut Self)) {
        let earlier = std::mem::take(&mut self.checker.errors);
        walk(self);
        let faults = std::mem::replace(&mut self.checker.errors, earlier);
        self.checker.errors.extend(faults.into_iter().map(warning));
    }

    fn finish(&mut self, part: Part, span: Span) {
        self.uses.insert(part, (span, std::mem::take(&mut self.used)));
    }

    /// Checks `count` and its kin, and gives the site of the block's other arguments.
    fn repetition(&mut self, body: &Body) -> Site {
        for repetition in Repetition::all_in(body) {
            let evaluate = |walker: &mut Self| {
                walker.checker.errors.absorb(walker.checker.evaluator.repetition(repetition));
            };
            match (self.references(repetition.expr(), &Site::default()), repetition) {
                (false, _) => {}
                (true, Repetition::Enabled(_)) => self.unvalidated(evaluate),
                (true, _) => evaluate(self),
            }
        }
        Site { bindings: Bindings::of_any_instance(body), ..Site::default() }
    }

    fn rules(&mut self, body: &Body, kind: &'static str, site: &Site) {
        Rule::all_in(body, kind).for_each(|rule| _ = self.rule(rule, site));
    }

    /// Whether the rule holds, if that is known.
    fn rule(&mut self, Rule { condition, error_message }: Rule<'_>, site: &Site) -> Option<bool> {
        self.expr(error_message, site);
        let value = self.expr(condition, site)?;
        let holds = require(&value, &Type::Bool, "condition", condition.span);
        let soften = |fault| if site.is_condition { warning(fault) } else { fault };
        self.checker
            .errors
            .absorb(holds.map_err(|faults| Diagnostics::from_iter(faults.into_iter().map(soften))))?
            .as_bool()
    }

    fn body(&mut self, body: &Body, site: &Site) {
        body.attributes.iter().for_each(|attribute| self.attribute(attribute, site));
        body.blocks.iter().for_each(|block| self.block(block, site));
    }

    fn block(&mut self, block: &Block, site: &Site) {
        match block.kind.text.as_str() {
            "dynamic" => self.dynamic(block, site),
            "provisioner" => {
                let is_keyword = |it: &&Attribute| is_keyword_argument(&it.name.text);
                block.body.attributes.iter().filter(|it| !is_keyword(it)).for_each(|it| self.attribute(it, site));
                block.body.blocks.iter().for_each(|block| self.block(block, site));
            }
            _ => self.body(&block.body, site),
        }
    }

    /// The content is checked once, for any member of the collection.
    fn dynamic(&mut self, block: &Block, site: &Site) {
        let is_sound = argument(&block.body, "for_each").is_none_or(|expr| self.references(expr, site));
        let expand = || self.checker.evaluator.dynamic_blocks(block, &site.bindings);
        let blocks = (is_sound && !site.is_dead).then(expand).and_then(|result| self.checker.errors.absorb(result));
        let Some(name) = iterator_name(block) else { return };
        if !site.is_dead {
            self.dynamic_shape(block);
        }
        let iterator = Value::object([("key", anything()), ("value", anything())]);
        let inner = Site {
            bindings: site.bindings.with_iterator(name, iterator),
            is_dead: blocks.flatten().is_none_or(|blocks| blocks.is_empty()),
            ..site.clone()
        };
        argument(&block.body, "labels").map(|labels| self.expr(labels, &inner));
        block.body.blocks_of("content").for_each(|content| self.body(&content.body, &inner));
    }

    fn dynamic_shape(&mut self, block: &Block) {
        const HELP: &str = "A `dynamic` block has `for_each`, `iterator`, `labels` and one `content` block.";
        for name in block.body.attributes.iter().map(|attribute| &attribute.name) {
            if !matches!(&*name.text, "for_each" | "iterator" | "labels") {
                self.checker.error(format!("Unknown argument `{}`", name.text), name.span, HELP);
            }
        }
        if !matches!(&block.body.blocks[..], [only] if only.kind.text == "content") {
            self.checker.error("Invalid `dynamic` block", block.header_span(), HELP);
        }
    }

    /// Without the provider's schema, a `dynamic` block in JSON looks like an object. Its iterators are still bound.
    fn attribute(&mut self, attribute: &Attribute, site: &Site) {
        let mut iterators = Vec::new();
        json_iterators(&attribute.name.text, &attribute.value, false, &mut iterators);
        if iterators.is_empty() {
            self.expr(&attribute.value, site);
        } else {
            let bind = |bindings: Bindings, name| bindings.with_iterator(name, anything());
            let bindings = iterators.into_iter().fold(site.bindings.clone(), bind);
            self.references(&attribute.value, &Site { bindings, ..site.clone() });
        }
    }

    fn expr(&mut self, expr: &Expr, site: &Site) -> Option<Value> {
        if !self.references(expr, site) || site.is_dead {
            return None;
        }
        self.checker.errors.absorb(self.checker.evaluator.evaluate(expr, &site.bindings))
    }
}

fn json_iterators(key: &str, value: &Expr, in_dynamic: bool, found: &mut Vec<SmolStr>) {
    match &value.kind {
        ExprKind::String(name) if in_dynamic && key == "iterator" => found.push(name.clone()),
        ExprKind::Tuple(elements) => {
            elements.iter().for_each(|element| json_iterators(key, element, in_dynamic, found))
        }
        ExprKind::Object(items) => {
            for item in items {
                if let ObjectKey::Expr(Expr { kind: ExprKind::String(inner), .. }) = &item.key {
                    found.extend((key == "dynamic").then(|| inner.clone()));
                    json_iterators(inner, &item.value, in_dynamic || key == "dynamic", found);
                }
            }
        }
        _ => {}
    }
}
