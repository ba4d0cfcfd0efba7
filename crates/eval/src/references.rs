use syntax::{Body, Call, Expr, ExprKind, ForClause, ObjectKey, Postfix, Reference, TemplatePart};

/// The references that `expr` may ask its scope for, in source order. Variables of `for` are left out.
pub fn references(expr: &Expr) -> Vec<&Reference> {
    let mut finder = Finder::default();
    finder.expr(expr);
    finder.found
}

/// The [`references`] of every attribute in `body`, at any depth.
pub fn references_in(body: &Body) -> Vec<&Reference> {
    let (mut finder, mut pending) = (Finder::default(), vec![body]);
    while let Some(body) = pending.pop() {
        finder.all(body.attributes.iter().map(|attribute| &attribute.value));
        pending.extend(body.blocks.iter().map(|block| &block.body));
    }
    finder.found
}

/// The function calls anywhere in `expr`, each before those in its arguments.
pub fn calls(expr: &Expr) -> Vec<&Call> {
    let mut finder = Finder::default();
    finder.expr(expr);
    finder.calls
}

/// Whether there is a `for` anywhere in `expr`.
pub fn has_loop(expr: &Expr) -> bool {
    let mut finder = Finder::default();
    finder.expr(expr);
    finder.has_loop
}

#[derive(Default)]
struct Finder<'a> {
    calls: Vec<&'a Call>,
    has_loop: bool,
    found: Vec<&'a Reference>,
    bound: Vec<&'a str>,
}

impl<'a> Finder<'a> {
    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Error => {}
            ExprKind::Reference(reference) if self.bound.contains(&reference.root.text.as_str()) => {}
            ExprKind::Reference(reference) => self.found.push(reference),
            ExprKind::Interpolation(inner) | ExprKind::Parentheses(inner) | ExprKind::Unary(_, inner) => {
                self.expr(inner)
            }
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(elements) => self.all(elements),
            ExprKind::Call(call) => {
                self.calls.push(call);
                self.all(&call.arguments);
            }
            ExprKind::Object(items) => {
                for item in items {
                    if let ObjectKey::Expr(key) = &item.key {
                        self.expr(key);
                    }
                    self.expr(&item.value);
                }
            }
            ExprKind::Traversal(traversal) => {
                self.expr(&traversal.base);
                self.steps(&traversal.steps);
            }
            ExprKind::Binary(binary) => {
                self.expr(&binary.first);
                self.all(binary.rest.iter().map(|(_, operand)| operand));
            }
            ExprKind::Conditional(choice) => self.all([&choice.condition, &choice.then, &choice.otherwise]),
            ExprKind::For(each) => self.inside(&each.clause, |finder| {
                finder.all(each.key.iter().chain([&each.value]).chain(&each.condition));
            }),
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn steps(&mut self, steps: &'a [Postfix]) {
        for step in steps {
            match step {
                Postfix::Step(_) => {}
                Postfix::Index { key, .. } => self.expr(key),
                Postfix::Splat(splat) => self.steps(&splat.each),
            }
        }
    }

    fn template(&mut self, parts: &'a [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Text { .. } => {}
                TemplatePart::Interpolation(expr) => self.expr(expr),
                TemplatePart::If(choice) => {
                    self.expr(&choice.condition);
                    self.template(&choice.then);
                    self.template(&choice.otherwise);
                }
                TemplatePart::For(each) => self.inside(&each.clause, |finder| finder.template(&each.body)),
            }
        }
    }

    fn inside(&mut self, clause: &'a ForClause, body: impl FnOnce(&mut Self)) {
        self.has_loop = true;
        self.expr(&clause.collection);
        let outer = self.bound.len();
        self.bound.extend(clause.key_variable.iter().chain([&clause.value_variable]).map(|name| name.text.as_str()));
        body(self);
        self.bound.truncate(outer);
    }
}
