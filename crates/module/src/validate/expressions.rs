//! Every expression of a module: that its references exist, that it can be evaluated, and what it depends on.

use diag::{Diagnostics, Span};
use syntax::{Attribute, Block, Body, Expr, ExprKind, ObjectKey, Reference, StepKind};
use value::{SmolStr, Type, Value};

use super::cycles::Part;
use super::{Checker, Uses};
use crate::declarations::{argument, require, written_list};
use crate::evaluator::{anything, iterator_name};
use crate::{Address, Bindings, Repetition, Rule};

/// Arguments of a resource that the language reads, and the provider never sees.
const META_ARGUMENTS: [&str; 4] = ["count", "for_each", "provider", "depends_on"];

/// Where an expression stands.
#[derive(Clone, Default)]
struct Site {
    bindings: Bindings,
    has_self: bool,
    /// In a `dynamic` block that may give no blocks, only references are checked.
    is_dead: bool,
    /// The `check` block, whose data source nothing outside it may use.
    check: Option<SmolStr>,
}

struct Walker<'c, 'a> {
    checker: &'c mut Checker<'a>,
    /// What the expressions since the last part refer to.
    used: Vec<Part>,
    uses: Uses,
}

impl Checker<'_> {
    pub(super) fn expressions(&mut self) -> Uses {
        let mut walker = Walker { checker: self, used: Vec::new(), uses: Uses::default() };
        walker.values();
        walker.resources();
        walker.calls();
        walker.others();
        walker.uses
    }
}

impl Walker<'_, '_> {
    fn values(&mut self) {
        let (module, top) = (&self.checker.node.module, &Site::default());
        for (name, variable) in &module.variables {
            self.rules(&variable.block.body, "validation", top);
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
        for (name, output) in &module.outputs {
            let value = output.value().and_then(|expr| self.expr(expr, top));
            if self.checker.is_root && !output.sensitive && value.is_some_and(|value| value.is_sensitive()) {
                let summary = format!("The output `{name}` would show a sensitive value");
                self.checker.error(summary, output.block.header_span(), "Add `sensitive = true` to it.");
            }
            self.rules(&output.block.body, "precondition", top);
            self.depends_on(&output.block.body, top);
            self.finish(Part::Output(name.clone()), output.block.header_span());
        }
    }

    fn resources(&mut self) {
        for (name, resource) in &self.checker.node.module.resources {
            let (body, part) = (&resource.block.body, Part::Resource(name.clone()));
            let site = Site { check: resource.check.clone(), ..self.repetition(body) };
            let with_self = Site { has_self: true, ..site.clone() };
            for attribute in body.attributes.iter().filter(|it| !META_ARGUMENTS.contains(&it.name.text.as_str())) {
                self.attribute(attribute, &site);
            }
            let is_later = |block: &&Block| matches!(&*block.kind.text, "provisioner" | "connection");
            for block in body.blocks.iter().filter(|block| !is_later(block) && block.kind.text != "lifecycle") {
                self.block(block, &site);
            }
            for lifecycle in body.blocks_of("lifecycle") {
                self.rules(&lifecycle.body, "precondition", &site);
                self.rules(&lifecycle.body, "postcondition", &with_self);
                argument(&lifecycle.body, "replace_triggered_by").map(|expr| self.references(expr, &site));
            }
            // What follows may name the resource itself.
            let early = std::mem::take(&mut self.used);
            body.blocks.iter().filter(is_later).for_each(|block| self.block(block, &with_self));
            self.depends_on(body, &site);
            self.used.retain(|used| *used != part);
            resource.provider.key.as_ref().map(|key| self.expr(key, &site));
            self.used.extend(early.into_iter().chain([Part::Provider(resource.provider.name.clone())]));
            self.finish(part, resource.block.header_span());
        }
    }

    fn calls(&mut self) {
        for (name, call) in &self.checker.node.module.calls {
            let site = self.repetition(&call.block.body);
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
        for (name, provider) in &module.providers {
            let body = &provider.block.body;
            let site = Site { bindings: Bindings::of_any_instance(body), ..Site::default() };
            self.body(body, &site);
            self.finish(Part::Provider(name.clone()), provider.block.header_span());
        }
        for (name, check) in &module.checks {
            self.rules(&check.body, "assert", &Site { check: Some(name.clone()), ..Site::default() });
        }
        for Block { body, .. } in module.imports.iter().map(|block| &**block) {
            let site = Site { bindings: Bindings::of_any_instance(body), ..Site::default() };
            for expr in ["for_each", "id", "identity"].iter().filter_map(|name| argument(body, name)) {
                self.references(expr, &site);
            }
        }
    }

    fn finish(&mut self, part: Part, span: Span) {
        self.uses.insert(part, (span, std::mem::take(&mut self.used)));
    }

    /// Checks `count` and its kin, and gives the site of the block's other arguments.
    fn repetition(&mut self, body: &Body) -> Site {
        for repetition in Repetition::all_in(body) {
            if self.references(repetition.expr(), &Site::default()) {
                self.checker.errors.absorb(self.checker.evaluator.repetition(repetition));
            }
        }
        Site { bindings: Bindings::of_any_instance(body), ..Site::default() }
    }

    fn depends_on(&mut self, body: &Body, site: &Site) {
        let Some(list) = argument(body, "depends_on") else { return };
        for expr in written_list(list, &mut self.checker.errors) {
            match &expr.kind {
                ExprKind::Reference(reference) => _ = self.reference(reference, site),
                // Terraform 0.11 wrote references in quotes, and the engines still take them.
                ExprKind::String(_) => {}
                _ => self.checker.error("Invalid `depends_on`", expr.span, "Name a resource or a module call."),
            }
        }
    }

    fn rules(&mut self, body: &Body, kind: &'static str, site: &Site) {
        for Rule { condition, error_message } in Rule::all_in(body, kind) {
            if let Some(value) = self.expr(condition, site) {
                self.checker.errors.absorb(require(&value, &Type::Bool, "condition", condition.span));
            }
            self.references(error_message, site);
        }
    }

    fn body(&mut self, body: &Body, site: &Site) {
        body.attributes.iter().for_each(|attribute| self.attribute(attribute, site));
        body.blocks.iter().for_each(|block| self.block(block, site));
    }

    fn block(&mut self, block: &Block, site: &Site) {
        match block.kind.text.as_str() {
            "dynamic" => self.dynamic(block, site),
            "provisioner" => {
                let is_keyword = |it: &&Attribute| matches!(&*it.name.text, "when" | "on_failure");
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
        let iterator = Value::object([("key", anything()), ("value", anything())]);
        let inner = Site {
            bindings: site.bindings.with_iterator(name, iterator),
            is_dead: blocks.flatten().is_none_or(|blocks| blocks.is_empty()),
            ..site.clone()
        };
        argument(&block.body, "labels").map(|labels| self.expr(labels, &inner));
        block.body.blocks_of("content").for_each(|content| self.body(&content.body, &inner));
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

    /// Whether all are sound. Unlike evaluation, this looks into every branch and into `try`.
    fn references(&mut self, expr: &Expr, site: &Site) -> bool {
        eval::references(expr).into_iter().filter(|reference| !self.reference(reference, site)).count() == 0
    }

    fn reference(&mut self, reference: &Reference, site: &Site) -> bool {
        if site.bindings.iterator(&reference.root.text).is_some() {
            return true;
        }
        let Some(part) = self.checker.errors.absorb(self.part(reference, site)) else { return false };
        self.used.extend(part);
        true
    }

    fn part(&self, reference: &Reference, site: &Site) -> Result<Option<Part>, Diagnostics> {
        let module = &self.checker.node.module;
        let (address, consumed) = Address::parse(reference, module.engine)?;
        let rest = &reference.steps[consumed..];
        let misuse =
            |summary: String, help: &str| Err(diag::Diagnostic::error(summary, reference.span()).help(help).into());
        Ok(Some(match &address {
            Address::Variable(name) if module.variables.contains_key(name) => Part::Variable(name.clone()),
            Address::Local(name) if module.locals.contains_key(name) => Part::Local(name.clone()),
            Address::Call(name) if let Some(call) = module.calls.get(name) => {
                match rest.get(usize::from(is_keyed(call.repetition()))).and_then(|step| step.name()) {
                    Some(output) => Part::CallOutput(name.clone(), output.clone()),
                    None => Part::Call(name.clone()),
                }
            }
            Address::Resource(name) if let Some(resource) = module.resources.get(name) => {
                match (
                    rest.first().map(|step| matches!(step.kind, StepKind::Attribute(_))),
                    is_keyed(resource.repetition()),
                ) {
                    _ if resource.check.is_some() && resource.check != site.check => {
                        return misuse(format!("`{name}` is not available here"), "Only its `check` block can use it.");
                    }
                    (Some(true), true) => {
                        return misuse(
                            format!("`{name}` needs an index"),
                            "It has `count` or `for_each`, so choose an instance.",
                        );
                    }
                    (Some(false), false) => {
                        return misuse(format!("`{name}` takes no index"), "It has neither `count` nor `for_each`.");
                    }
                    _ => Part::Resource(name.clone()),
                }
            }
            Address::PathModule | Address::PathRoot | Address::PathCwd | Address::Workspace | Address::Applying => {
                return Ok(None);
            }
            Address::CountIndex if site.bindings.count_index.is_some() => return Ok(None),
            Address::EachKey | Address::EachValue if site.bindings.each.is_some() => return Ok(None),
            Address::Itself if site.has_self => return Ok(None),
            _ => return Err(module.undeclared(&address, reference.span()).into()),
        }))
    }
}

fn is_keyed(repetition: Option<Repetition<'_>>) -> bool {
    matches!(repetition, Some(Repetition::Count(_) | Repetition::ForEach(_)))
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
