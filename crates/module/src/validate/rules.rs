//! What the language demands of blocks beyond their shape.

use super::Checker;
use crate::{Address, Rule};

impl Checker<'_> {
    pub(super) fn rules(&mut self) {
        let module = &self.node.module;
        for variable in module.variables.values() {
            let own = Address::Variable(variable.name.clone());
            for Rule { condition, .. } in variable.validations() {
                let mut addresses =
                    eval::references(condition).into_iter().flat_map(|it| Address::parse(it, module.engine));
                if !addresses.any(|(address, _)| address == own) {
                    let help = format!("It must use `var.{}`.", variable.name);
                    self.error("The condition ignores its variable", condition.span, help);
                }
            }
        }
        for import in module.imports.iter().filter(|_| !self.is_root).collect::<Vec<_>>() {
            self.error("Only a root module can import", import.header_span(), "Move the block to the root module.");
        }
    }
}
