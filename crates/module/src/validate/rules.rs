//! What the language demands of blocks beyond their shape.

use syntax::{Body, Expr, ExprKind};

use super::Checker;
use super::references::written_reference;
use crate::declarations::{argument, flag, written_list};
use crate::{Address, Resource, Rule, Variable};

impl Checker<'_> {
    pub(super) fn rules(&mut self) {
        let module = &self.node.module;
        module.variables.values().for_each(|variable| self.validations(variable));
        for output in module.outputs.values() {
            self.conditions(&output.block.body, "precondition");
            if self.is_root && output.ephemeral {
                let help = "Only a module that another calls can have one.";
                self.error("A root module's output cannot be ephemeral", output.block.header_span(), help);
            }
        }
        module.resources.values().for_each(|resource| self.resource(resource));
        for check in module.checks.values() {
            self.conditions(&check.body, "assert");
            if check.body.blocks_of("assert").next().is_none() {
                self.error("The check asserts nothing", check.header_span(), "Add an `assert` block.");
            }
        }
    }

    fn validations(&mut self, variable: &Variable) {
        let (own, engine) = (Address::Variable(variable.name.clone()), self.root.engine);
        for Rule { condition, .. } in variable.validations() {
            let mut addresses = eval::references(condition).into_iter().flat_map(|it| Address::parse(it, engine));
            if !addresses.any(|(address, _)| address == own) {
                let help = format!("It must use `var.{}`.", variable.name);
                self.error("The condition ignores its variable", condition.span, help);
            }
        }
    }

    fn conditions(&mut self, body: &Body, kind: &'static str) {
        for rule in Rule::all_in(body, kind).filter(|rule| eval::references(rule.condition).is_empty()) {
            self.error(
                "The condition checks nothing",
                rule.condition.span,
                "It must refer to something in the module.",
            );
        }
    }

    fn resource(&mut self, resource: &Resource) {
        let body = &resource.block.body;
        self.provisioners(body);
        body.blocks_of("lifecycle").for_each(|lifecycle| self.lifecycle(&lifecycle.body));
        if let Some(repetition) = resource.repetition().filter(|_| resource.check.is_some()) {
            let summary = format!("A data source in a `check` block cannot take `{}`", repetition.name());
            self.error(summary, repetition.expr().span, "Move it out of the block.");
        }
    }

    fn lifecycle(&mut self, body: &Body) {
        for name in ["create_before_destroy", "prevent_destroy"] {
            flag(body, name, &mut self.errors);
        }
        for kind in ["precondition", "postcondition"] {
            self.conditions(body, kind);
        }
        let is_all = |expr: &&Expr| matches!(&expr.kind, ExprKind::Reference(it) if it.root.text == "all");
        if let Some(list) = argument(body, "ignore_changes").filter(|expr| !is_all(expr)) {
            for expr in written_list(list, &mut self.errors).iter().filter(|expr| written_reference(expr).is_none()) {
                let help = "List attributes such as `tags[\"Name\"]`, or write `ignore_changes = all`.";
                self.error("Invalid `ignore_changes`", expr.span, help);
            }
        }
        if let Some(list) = argument(body, "replace_triggered_by") {
            written_list(list, &mut self.errors).iter().for_each(|expr| self.trigger(expr));
        }
    }

    fn trigger(&mut self, expr: &Expr) {
        let addresses = eval::references(expr).into_iter().map(|it| Address::parse(it, self.root.engine));
        let subjects: Vec<_> =
            addresses.filter(|it| !matches!(it, Ok((Address::CountIndex | Address::EachKey, _)))).collect();
        if !matches!(subjects[..], [Ok((Address::Resource(_), _))]) {
            let help = "Name one resource. Its index may use `count.index` or `each.key`.";
            self.error("Invalid `replace_triggered_by`", expr.span, help);
        }
    }
}
