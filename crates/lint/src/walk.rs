//! One walk over a module's expressions, whose result all rules share.

use module::Module;
use syntax::{Block, Body, Expr, ExprKind, ObjectItem, ObjectKey, Postfix, TemplatePart};

/// An expression that is not a literal.
pub(crate) struct Node<'a> {
    pub(crate) expr: &'a Expr,
    /// The top-level block that it is in.
    pub(crate) block: Option<&'a Block>,
    pub(crate) role: Role,
    pub(crate) in_json: bool,
}

/// What an expression is to the one around it, as far as that decides about parentheses.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Whole,
    Key,
    /// Of an operator, or the condition of `?:`.
    Operand,
    /// An index, an attribute or a splat follows.
    Base,
}

/// Each comes before those inside it. Overridden expressions are among them.
pub(crate) fn nodes(module: &Module) -> Vec<Node<'_>> {
    let mut walker = Walker { nodes: Vec::new(), block: None, in_json: false };
    for file in &module.files {
        (walker.block, walker.in_json) = (None, file.is_json());
        walker.all(file.attributes.iter().map(|attribute| &attribute.value));
        for block in &file.blocks {
            walker.block = Some(block);
            walker.body(&block.body);
        }
    }
    walker.nodes
}

/// The value that an object has for a key that is written out.
pub(crate) fn member<'a>(items: &'a [ObjectItem], name: &str) -> Option<&'a Expr> {
    items.iter().rfind(|item| item.key.is(name)).map(|item| &item.value)
}

struct Walker<'a> {
    nodes: Vec<Node<'a>>,
    block: Option<&'a Block>,
    in_json: bool,
}

impl<'a> Walker<'a> {
    fn body(&mut self, body: &'a Body) {
        self.all(body.attributes.iter().map(|attribute| &attribute.value));
        body.blocks.iter().for_each(|block| self.body(&block.body));
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr, Role::Whole));
    }

    fn expr(&mut self, expr: &'a Expr, role: Role) {
        if matches!(expr.kind, ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_)) {
            return;
        }
        self.nodes.push(Node { expr, block: self.block, role, in_json: self.in_json });
        match &expr.kind {
            ExprKind::Interpolation(inner) | ExprKind::Parentheses(inner) => self.expr(inner, Role::Whole),
            ExprKind::Unary(_, operand) => self.expr(operand, Role::Operand),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(elements) => self.all(elements),
            ExprKind::Call(call) => self.all(&call.arguments),
            ExprKind::Object(items) => {
                for item in items {
                    if let ObjectKey::Expr(key) = &item.key {
                        self.expr(key, Role::Key);
                    }
                    self.expr(&item.value, Role::Whole);
                }
            }
            ExprKind::Traversal(traversal) => {
                self.expr(&traversal.base, Role::Base);
                self.steps(&traversal.steps);
            }
            ExprKind::Binary(binary) => {
                self.expr(&binary.first, Role::Operand);
                binary.rest.iter().for_each(|(_, operand)| self.expr(operand, Role::Operand));
            }
            ExprKind::Conditional(choice) => {
                self.expr(&choice.condition, Role::Operand);
                self.all([&choice.then, &choice.otherwise]);
            }
            ExprKind::For(each) => {
                self.all([&each.clause.collection].into_iter().chain(&each.key).chain([&each.value]));
                self.all(&each.condition);
            }
            _ => {}
        }
    }

    fn steps(&mut self, steps: &'a [Postfix]) {
        for step in steps {
            match step {
                Postfix::Step(_) => {}
                Postfix::Index { key, .. } => self.expr(key, Role::Whole),
                Postfix::Splat(splat) => self.steps(&splat.each),
            }
        }
    }

    fn template(&mut self, parts: &'a [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Text { .. } => {}
                TemplatePart::Interpolation(expr) => self.expr(expr, Role::Whole),
                TemplatePart::If(choice) => {
                    self.expr(&choice.condition, Role::Whole);
                    [&choice.then, &choice.otherwise].into_iter().for_each(|branch| self.template(branch));
                }
                TemplatePart::For(each) => {
                    self.expr(&each.clause.collection, Role::Whole);
                    self.template(&each.body);
                }
            }
        }
    }
}
